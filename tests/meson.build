# One name to a line, in alphabetical order.
unit_test_sources = files(
  'unit/analysis_test.cpp',
  'unit/bytecode_format_test.cpp',
  'unit/compiler_test.cpp',
  'unit/main.cpp',
  'unit/render_test.cpp',
  'unit/stream_test.cpp',
  'unit/syntax_stream_test.cpp',
  'unit/syntax_test.cpp',
  'unit/verifier_test.cpp',
)
unit_test_layers = [
  analysis_layer,
  compiler_layer,
  support_layer,
]

unit_tests = executable(
  'unit-tests',
  unit_test_sources,
  dependencies: [unit_test_layers, dependency('boost', modules: ['unit_test_framework'])],
  cpp_args: '-DEMBER_SOURCE_DIRECTORY="@0@"'.format(meson.project_source_root()),
  # Boost.Test's macros take several times longer to optimise than the tests take to run.
  override_options: ['optimization=0'],
)
test('unit', unit_tests, timeout: 600)
