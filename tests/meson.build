# One name to a line, in alphabetical order.
unit_test_sources = files(
  'unit/main.cpp',
  'unit/render_test.cpp',
  'unit/stream_test.cpp',
)
unit_test_layers = [
  support_layer,
]

unit_tests = executable(
  'unit-tests',
  unit_test_sources,
  dependencies: [unit_test_layers, dependency('boost', modules: ['unit_test_framework'])],
  # Boost.Test's macros take several times longer to optimise than the tests take to run.
  override_options: ['optimization=0'],
)
test('unit', unit_tests, timeout: 600)
