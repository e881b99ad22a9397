test('repl', find_program('pipe'), args: tools_folder, kwargs: shell_test)

terminal_tests = executable(
  'terminal-tests',
  'terminal_test.cpp',
  objects: test_main,
  dependencies: boost_test,
  override_options: ['optimization=0'],
)
test(
  'terminal',
  terminal_tests,
  env: {
    'EMBER': driver.full_path(),
    'LSAN_OPTIONS': 'print_suppressions=0:suppressions=' + meson.project_source_root() / 'tests' / 'leak-ignores.txt',
  },
  depends: executables,
  timeout: 600,
)
