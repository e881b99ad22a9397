# RapidJSON is all headers.
json_library = dependency('RapidJSON', include_type: 'system')

syntax_library = static_library(
  'syntax',
  files(
    'aliases.cpp',
    'arena.cpp',
    'ast_description.cpp',
    'constants.cpp',
    'formats/ast_binary.cpp',
    'formats/ast_graph.cpp',
    'formats/ast_json.cpp',
    'formats/ast_stream.cpp',
    'formats/ast_text_reader.cpp',
    'formats/ast_text_writer.cpp',
    'formats/json_stream.cpp',
    'formats/json_tree.cpp',
    'formats/positions.cpp',
    'formats/text_values.cpp',
    'formats/token_reader.cpp',
    'formats/token_writer.cpp',
    'hints.cpp',
    'lexer.cpp',
    'lexer_strings.cpp',
    'origins.cpp',
    'parse_errors.cpp',
    'parse_expressions.cpp',
    'parse_recovery.cpp',
    'parse_statements.cpp',
    'parser.cpp',
    'resolver.cpp',
    'scopes.cpp',
    'scopes_jumps.cpp',
  ),
  dependencies: [support_layer, json_library],
  kwargs: layer_options,
)
syntax_layer = declare_dependency(link_with: syntax_library, dependencies: support_layer)
