api_library = static_library(
  'api',
  files(
    'core.cpp',
    'engine.cpp',
    'error.cpp',
    'host.cpp',
    'stack.cpp',
  ),
  dependencies: engine_layer,
  kwargs: layer_options,
)
api_layer = declare_dependency(link_with: api_library, dependencies: engine_layer)
