# RapidJSON is all headers.
json_library = dependency('RapidJSON', include_type: 'system')

syntax_library = static_library(
  'syntax',
  files(
    'aliases.cpp',
    'arena.cpp',
    'ast_binary.cpp',
    'ast_description.cpp',
    'ast_graph.cpp',
    'ast_json.cpp',
    'ast_stream.cpp',
    'ast_text_reader.cpp',
    'ast_text_writer.cpp',
    'constants.cpp',
    'hints.cpp',
    'json_stream.cpp',
    'json_tree.cpp',
    'lexer.cpp',
    'lexer_strings.cpp',
    'origins.cpp',
    'parse_errors.cpp',
    'parse_expressions.cpp',
    'parse_recovery.cpp',
    'parse_statements.cpp',
    'parser.cpp',
    'positions.cpp',
    'resolver.cpp',
    'scopes.cpp',
    'scopes_jumps.cpp',
    'text_values.cpp',
    'token_reader.cpp',
    'token_writer.cpp',
  ),
  dependencies: [support_layer, json_library],
  kwargs: layer_options,
)
syntax_layer = declare_dependency(link_with: syntax_library, dependencies: support_layer)
