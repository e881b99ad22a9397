repl_library = static_library(
  'repl',
  files(
    'commands.cpp',
    'display.cpp',
    'entry.cpp',
    'evaluator.cpp',
    'names.cpp',
    'oracle.cpp',
    'repl.cpp',
    'script.cpp',
  ),
  dependencies: engine_layer,
  kwargs: layer_options,
)
repl_layer = declare_dependency(link_with: repl_library, dependencies: engine_layer)
