profiler_library = static_library(
  'profiler',
  files(
    'call_tree.cpp',
    'code_index.cpp',
    'profiler.cpp',
    'report.cpp',
    'setbacks.cpp',
    'stack_sample.cpp',
    'timer.cpp',
  ),
  cpp_args: cpp.get_supported_arguments('-Wno-invalid-offsetof'),
  dependencies: vm_layer,
  kwargs: layer_options,
)
profiler_layer = declare_dependency(link_with: profiler_library, dependencies: vm_layer)
