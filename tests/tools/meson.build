foreach name : [
  'budgets', 'check', 'diagnostics', 'driver', 'editors', 'executables', 'flags', 'layers', 'manual',
  'arguments', 'jit', 'library', 'memory-budget', 'signals', 'permissions', 'repl', 'samples', 'stages',
]
  test(name, find_program(name), args: tools_folder, kwargs: name == 'budgets' ? bulk_test : shell_test)
endforeach

foreach threshold : ['0', '3']
  test(
    'budgets-jit-' + threshold,
    find_program('budgets'),
    args: [tools_folder, '--jit-threshold', threshold],
    kwargs: bulk_test,
  )
endforeach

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
  depends: driver,
  timeout: 600,
)
