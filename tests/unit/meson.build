# Each folder tests the layer of that name. One file to a line, in alphabetical order.
unit_test_sources = files(
  'analysis/analysis_test.cpp',
  'bytecode/bytecode_format_test.cpp',
  'bytecode/verifier_test.cpp',
  'compiler/compiler_test.cpp',
  'compiler/packing_test.cpp',
  'engine/session_test.cpp',
  'main.cpp',
  'repl/repl_test.cpp',
  'runtime/heap_test.cpp',
  'runtime/heap_verifier_test.cpp',
  'runtime/incremental_test.cpp',
  'runtime/table_test.cpp',
  'support/render_test.cpp',
  'support/stream_test.cpp',
  'syntax/syntax_stream_test.cpp',
  'syntax/syntax_test.cpp',
)
unit_test_layers = [
  analysis_layer,
  compiler_layer,
  engine_layer,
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
test_main = unit_tests.extract_objects('main.cpp')

subdir('api')

# A program of its own, because it replaces the functions that obtain memory.
failed_growth_tests = executable(
  'failed-growth-tests',
  'runtime/failed_growth_test.cpp',
  objects: test_main,
  dependencies: [engine_layer, boost_test],
  link_args: '-Wl,--wrap=malloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=mmap',
  override_options: ['optimization=0'],
)
test('failed-growth', failed_growth_tests, timeout: 1200)

# The tests of the C API use nothing else, so liblua5.4 can vouch for what they expect.
capi_tests = static_library(
  'capi-tests',
  files('capi/capi_control_test.cpp', 'capi/capi_values_test.cpp'),
  dependencies: [lua_headers, boost_test],
  override_options: ['optimization=0'],
)
foreach name, library : lua_libraries + {'lua5.4': dependency('lua5.4')}
  program = executable(
    'capi-tests-' + name,
    objects: test_main,
    link_whole: capi_tests,
    dependencies: [library, boost_test],
  )
  test('capi-' + name, program, timeout: 600)
  if name == 'ember-lua'
    foreach mode : ['interp', 'no-jit', 'jit-threshold=0', 'gc-stress', 'interp,gc-stress']
      test(
        'capi-' + mode.underscorify(),
        program,
        env: {'EMBER_LUA_MODE': mode},
        suite: mode == 'interp,gc-stress' ? 'too-slow-to-sanitize' : [],
        timeout: 600,
      )
    endforeach
  endif
endforeach

if host_machine.cpu_family() == 'x86_64'
  subdir('jit')
endif
