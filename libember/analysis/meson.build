analysis_library = static_library(
  'analysis',
  files(
    'check.cpp',
    'line_index.cpp',
    'navigation.cpp',
    'symbols.cpp',
  ),
  dependencies: syntax_layer,
  kwargs: layer_options,
)
analysis_layer = declare_dependency(link_with: analysis_library, dependencies: syntax_layer)
