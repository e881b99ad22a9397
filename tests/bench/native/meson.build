calls_module = shared_module(
  'calls',
  'calls.cpp',
  name_prefix: '',
  dependencies: lua_library.partial_dependency(compile_args: true, includes: true),
  # lua5.4 loads it too, and has no sanitizer's runtime.
  cpp_args: '-fno-sanitize=all',
)
test(
  'benchmarks-native',
  find_program('check'),
  args: [tools_folder, calls_module],
  kwargs: shell_test,
)
