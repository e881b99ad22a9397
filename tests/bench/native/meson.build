calls_module = shared_module(
  'calls',
  'calls.cpp',
  name_prefix: '',
  dependencies: lua_library.partial_dependency(compile_args: true, includes: true),
)
test(
  'benchmarks-native',
  find_program('check'),
  args: [tools_folder, calls_module],
  kwargs: shell_test,
)
