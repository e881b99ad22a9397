# These use the built executables; see harness.sh.
shell_test = {'protocol': 'tap', 'depends': executables, 'timeout': 1200}
# These repeat what others cover, in bulk. The sanitizers get a sample: see TEST_SAMPLE in harness.sh.
bulk_test = shell_test + {'suite': 'bulk'}

foreach mode : ['gc-stress', 'walker-gc-stress', 'gc-every', 'gc-slices', 'vm', 'walker', 'text', 'no-jit', 'no-optimize', 'jit-0', 'jit-5']
  test(
    'scripts-' + mode,
    find_program('run-scripts'),
    args: [tools_folder, mode],
    kwargs: mode in ['gc-every', 'vm', 'jit-0'] ? shell_test : bulk_test,
  )
endforeach

foreach mode : ['vm', 'walker', 'jit-3']
  test('benchmarks-' + mode, find_program('bench/check'), args: [tools_folder, mode], kwargs: bulk_test)
endforeach
test('benchmarks-command-line', find_program('bench/command-line'), args: tools_folder, kwargs: shell_test)

foreach subject : ['diagnostics', 'jit', 'layers', 'library', 'manual', 'permissions']
  test(subject, find_program(subject / 'check'), args: tools_folder, kwargs: shell_test)
endforeach
test('check', find_program('editors/check'), args: tools_folder, kwargs: shell_test)
test('editors', find_program('editors/lsp'), args: tools_folder, kwargs: shell_test)
foreach subject : ['coverage', 'profile']
  test('measuring-' + subject, find_program('measuring' / subject), args: tools_folder, kwargs: shell_test)
endforeach
test('standalone', find_program('standalone/command-line'), args: tools_folder, kwargs: shell_test)
test('luarocks', find_program('standalone/luarocks'), args: tools_folder, kwargs: shell_test)
test('samples', find_program('formats/stored-samples'), args: tools_folder, kwargs: shell_test)

test('budgets', find_program('budgets/check'), args: tools_folder, kwargs: bulk_test)
foreach threshold : ['0', '3']
  test(
    'budgets-jit-' + threshold,
    find_program('budgets/check'),
    args: [tools_folder, '--jit-threshold', threshold],
    kwargs: bulk_test,
  )
endforeach

test('examples', find_program('examples/check'), args: tools_folder, kwargs: shell_test)
foreach subject : ['command', 'documents', 'fails-closed', 'input']
  test('policy-' + subject, find_program('policy' / subject), args: tools_folder, kwargs: shell_test)
endforeach

example_host = executable('example-host', '../share/examples/host.cpp', dependencies: libember_dependency)
test('host', find_program('examples/host'), args: [tools_folder, example_host], kwargs: shell_test)

lua_library = dependency('lua5.4', required: false, disabler: true)
benchmark(
  'embedding',
  executable(
    'embedding-benchmark',
    'bench/embedding.cpp',
    # libember exports Lua's C API too, so it must come last, and meson would put a target first.
    dependencies: [lua_library, declare_dependency(link_args: libember.full_path())],
    include_directories: public_includes,
    link_depends: libember,
    build_rpath: meson.project_build_root() / 'libember',
  ),
)
benchmark('tasks', executable('tasks-benchmark', 'bench/tasks.cpp', dependencies: libember_dependency))

subdir('explore')
subdir('unit')
subdir('embedding')
subdir('tools')
subdir('repl')
subdir('auxiliary')
subdir('generator')
subdir('fuzz')
subdir('capi')
subdir('bench/native')
