api_library = static_library(
  'api',
  files(
    'core.cpp',
    'coroutine.cpp',
    'engine.cpp',
    'error.cpp',
    'handle.cpp',
    'host_class.cpp',
    'host_function.cpp',
    'host_object.cpp',
    'measurements.cpp',
    'member_access.cpp',
    'promise.cpp',
    'stack.cpp',
    'task.cpp',
    'task_core.cpp',
    'task_stacks.cpp',
  ),
  dependencies: engine_layer,
  cpp_pch: precompiled_header,
  kwargs: layer_options,
)
api_layer = declare_dependency(link_with: api_library, dependencies: engine_layer)
