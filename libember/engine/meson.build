
engine_base = declare_dependency(
  include_directories: public_includes,
  dependencies: [compiler_layer, jit_layer, stdlib_layer, walker_layer],
)
engine_library = static_library(
  'engine',
  files(
    'any_chunk.cpp',
    'api_core.cpp',
    'api_engine.cpp',
    'api_error.cpp',
    'api_host.cpp',
    'api_stack.cpp',
    'modules.cpp',
    'near_miss.cpp',
    'run.cpp',
    'session.cpp',
    'session_failures.cpp',
    'session_loading.cpp',
    'statistics.cpp',
    'traceback.cpp',
  ),
  dependencies: engine_base,
  kwargs: layer_options,
)
engine_layer = declare_dependency(link_with: engine_library, dependencies: engine_base)

repl_library = static_library(
  'repl',
  files(
    'repl.cpp',
    'repl_commands.cpp',
    'repl_display.cpp',
    'repl_entry.cpp',
    'repl_evaluator.cpp',
    'repl_names.cpp',
    'repl_oracle.cpp',
    'repl_script.cpp',
  ),
  dependencies: engine_layer,
  kwargs: layer_options,
)
repl_layer = declare_dependency(link_with: repl_library, dependencies: engine_layer)
