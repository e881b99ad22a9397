# One name to a line, in alphabetical order.
unit_test_sources = files(
  'unit/analysis_test.cpp',
  'unit/bytecode_format_test.cpp',
  'unit/compiler_test.cpp',
  'unit/embedding_test.cpp',
  'unit/heap_test.cpp',
  'unit/jit_test.cpp',
  'unit/main.cpp',
  'unit/render_test.cpp',
  'unit/repl_test.cpp',
  'unit/session_test.cpp',
  'unit/stream_test.cpp',
  'unit/syntax_stream_test.cpp',
  'unit/syntax_test.cpp',
  'unit/table_test.cpp',
  'unit/verifier_test.cpp',
)
unit_test_layers = [
  analysis_layer,
  compiler_layer,
  repl_layer,
  support_layer,
]

boost_test = dependency('boost', modules: ['unit_test_framework'])
unit_tests = executable(
  'unit-tests',
  unit_test_sources,
  dependencies: [unit_test_layers, boost_test, dependency('threads')],
  cpp_args: '-DEMBER_SOURCE_DIRECTORY="@0@"'.format(meson.project_source_root()),
  # Boost.Test's macros take several times longer to optimise than the tests take to run.
  override_options: ['optimization=0'],
)
test('unit', unit_tests, timeout: 600)

# These use the built executables; see harness.sh.
shell_test = {'protocol': 'tap', 'depends': executables, 'timeout': 1200}
# These repeat what others cover, in bulk, and would take most of an hour under the sanitizers.
bulk_test = shell_test + {'suite': 'bulk'}

foreach mode : ['gc-stress', 'walker-gc-stress', 'vm', 'walker', 'text', 'no-jit', 'jit-0', 'jit-3']
  test(
    'scripts-' + mode,
    find_program('run-scripts'),
    args: [tools_folder, mode],
    kwargs: mode in ['gc-stress', 'vm', 'walker', 'jit-0'] ? shell_test : bulk_test,
  )
endforeach

foreach name : [
  'budgets', 'check', 'diagnostics', 'driver', 'editors', 'executables', 'flags', 'layers', 'manual',
  'jit', 'library', 'permissions', 'repl', 'samples', 'stages',
]
  test(name, find_program('tools' / name), args: tools_folder, kwargs: name == 'budgets' ? bulk_test : shell_test)
endforeach

foreach threshold : ['0', '3']
  test(
    'budgets-jit-' + threshold,
    find_program('tools/budgets'),
    args: [tools_folder, '--jit-threshold', threshold],
    kwargs: bulk_test,
  )
endforeach

foreach mode : ['vm', 'walker', 'jit-3']
  test('benchmarks-' + mode, find_program('bench/check'), args: [tools_folder, mode], kwargs: bulk_test)
endforeach

test('examples', find_program('examples/check'), args: tools_folder, kwargs: shell_test)
test(
  'generated-programs',
  find_program('../scripts/differential'),
  args: ['--count', '500', '--tools', tools_folder],
  depends: executables,
  suite: 'bulk',
  timeout: 600,
)
# These two programs come close to endless recursion, and to the length of a table with a hole.
foreach seed : ['127780', '129498']
  test(
    'generated-program-' + seed,
    find_program('../scripts/differential'),
    args: ['--seed', seed, '--count', '1', '--tools', tools_folder],
    depends: executables,
    suite: 'bulk',
  )
endforeach
test('library-calls', find_program('generator/check-library'), args: tools_folder, kwargs: bulk_test)
test('hot-code', find_program('generator/check-hot-code'), args: tools_folder, kwargs: bulk_test)
test('policy', find_program('examples/policy'), args: tools_folder, kwargs: shell_test)

example_host = executable('example-host', '../share/examples/host.cpp', dependencies: libember_dependency)
test('host', find_program('examples/host'), args: [tools_folder, example_host], kwargs: shell_test)

lua_library = dependency('lua5.4', required: false, disabler: true)
benchmark(
  'embedding',
  executable(
    'embedding-benchmark',
    'bench/embedding.cpp',
    dependencies: [libember_dependency, lua_library],
  ),
)

terminal_tests = executable(
  'terminal-tests',
  'tools/terminal_test.cpp',
  objects: unit_tests.extract_objects('unit/main.cpp'),
  dependencies: boost_test,
  override_options: ['optimization=0'],
)
test(
  'terminal',
  terminal_tests,
  env: {
    'EMBER': driver.full_path(),
    'LSAN_OPTIONS': 'print_suppressions=0:suppressions=' + meson.current_source_dir() / 'leak-ignores.txt',
  },
  depends: driver,
  timeout: 600,
)

subdir('fuzz')
