syntax_library = static_library(
  'syntax',
  files(
    'arena.cpp',
    'constants.cpp',
    'hints.cpp',
    'lexer.cpp',
    'lexer_strings.cpp',
    'origins.cpp',
    'parse_errors.cpp',
    'parse_expressions.cpp',
    'parse_statements.cpp',
    'parser.cpp',
    'resolver.cpp',
    'scopes.cpp',
    'scopes_jumps.cpp',
  ),
  dependencies: support_layer,
  kwargs: layer_options,
)
syntax_layer = declare_dependency(link_with: syntax_library, dependencies: support_layer)
