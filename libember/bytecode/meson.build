bytecode_library = static_library(
  'bytecode',
  files(
    'binary.cpp',
    'bytecode_stream.cpp',
    'flow.cpp',
    'graph.cpp',
    'json_reader.cpp',
    'json_writer.cpp',
    'listing_reader.cpp',
    'listing_writer.cpp',
    'paraphrase.cpp',
    'pools.cpp',
    'register_flow.cpp',
    'register_names.cpp',
    'verifier.cpp',
  ),
  dependencies: support_layer,
  kwargs: layer_options,
)
bytecode_layer = declare_dependency(link_with: bytecode_library, dependencies: support_layer)
