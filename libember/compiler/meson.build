compiler_library = static_library(
  'compiler',
  files(
    'code_builder.cpp',
    'compiler.cpp',
    'conditions.cpp',
    'constructors.cpp',
    'data_encoder.cpp',
    'expressions.cpp',
    'places.cpp',
    'statements.cpp',
  ),
  dependencies: [syntax_layer, bytecode_layer],
  kwargs: layer_options,
)
compiler_layer = declare_dependency(
  link_with: compiler_library,
  dependencies: [syntax_layer, bytecode_layer],
)
