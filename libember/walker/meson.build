walker_library = static_library(
  'walker',
  files(
    'activation.cpp',
    'assignments.cpp',
    'dump.cpp',
    'expressions.cpp',
    'loaded_tree.cpp',
    'native_stack.cpp',
    'outline.cpp',
    'protection.cpp',
    'statements.cpp',
    'tracing.cpp',
    'tree_code.cpp',
    'walker.cpp',
  ),
  dependencies: [syntax_layer, runtime_layer],
  cpp_pch: precompiled_header,
  kwargs: layer_options,
)
walker_layer = declare_dependency(link_with: walker_library, dependencies: [syntax_layer, runtime_layer])
