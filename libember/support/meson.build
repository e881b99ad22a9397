support_base = declare_dependency(include_directories: private_includes, dependencies: fmt_headers)
support_library = static_library(
  'support',
  files(
    'format.cpp',
    'numeral.cpp',
    'descriptor.cpp',
    'excerpt.cpp',
    'json_parser.cpp',
    'json_problem.cpp',
    'json_stream.cpp',
    'json_tree.cpp',
    'limit.cpp',
    'render.cpp',
    'suggest.cpp',
    'source.cpp',
    'source_lines.cpp',
    'stream.cpp',
    'stream_reader.cpp',
    'stream_scanner.cpp',
    'stream_writer.cpp',
    'text.cpp',
    'arithmetic.cpp',
  ),
  dependencies: [support_base, dependency('boost', version: '>=1.81')],
  kwargs: layer_options,
)
support_layer = declare_dependency(link_with: support_library, dependencies: support_base)
