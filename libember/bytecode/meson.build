bytecode_library = static_library(
  'bytecode',
  files(
    'flow.cpp',
    'open_registers.cpp',
    'verifier.cpp',
  ),
  dependencies: support_layer,
  kwargs: layer_options,
)
bytecode_layer = declare_dependency(link_with: bytecode_library, dependencies: support_layer)
