engine_base = declare_dependency(
  include_directories: public_includes,
  dependencies: [compiler_layer, coverage_layer, jit_layer, profiler_layer, stdlib_layer, walker_layer],
)
engine_library = static_library(
  'engine',
  files(
    'any_chunk.cpp',
    'chunk_cache.cpp',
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
  cpp_pch: precompiled_header,
  kwargs: layer_options,
)
engine_layer = declare_dependency(link_with: engine_library, dependencies: engine_base)
