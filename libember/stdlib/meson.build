stdlib_library = static_library(
  'stdlib',
  files(
    'library.cpp',
  ),
  dependencies: runtime_layer,
  kwargs: layer_options,
)
stdlib_layer = declare_dependency(link_with: stdlib_library, dependencies: runtime_layer)
