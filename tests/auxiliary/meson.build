sample_module = shared_module(
  'sample',
  'sample.cpp',
  name_prefix: '',
  dependencies: lua_headers,
  # lua5.4 loads it too, and has no sanitizer's runtime.
  cpp_args: '-fno-sanitize=all',
  override_options: ['b_lundef=false'],
)
test(
  'auxiliary',
  find_program('check'),
  args: [tools_folder, sample_module],
  # ASan's strstr measures the whole text at each call, which makes luaL_addgsub quadratic.
  env: {'ASAN_OPTIONS': 'intercept_strstr=0'},
  kwargs: shell_test,
)
