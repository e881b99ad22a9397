# Only Lua's headers are used.
lua_headers = dependency('lua5.4').partial_dependency(compile_args: true, includes: true)

capi_library = static_library(
  'capi',
  files(
    'auxiliary/arguments.cpp',
    'auxiliary/buffer.cpp',
    'auxiliary/files.cpp',
    'auxiliary/tables.cpp',
    'calls.cpp',
    'debug.cpp',
    'errors.cpp',
    'functions.cpp',
    'host.cpp',
    'stack.cpp',
    'state.cpp',
    'tables.cpp',
    'threads.cpp',
    'values.cpp',
  ),
  # Vectorising would merge the narrow stores of a value into one that cannot be forwarded.
  cpp_args: cpp.get_supported_arguments('-fno-tree-vectorize', '-fno-slp-vectorize'),
  dependencies: [engine_layer, lua_headers],
  cpp_pch: precompiled_header,
  kwargs: layer_options,
)
capi_layer = declare_dependency(link_with: capi_library, dependencies: [engine_layer, lua_headers])

# The whole API, for each way that an error can leave a C function.
whole_capi = {}
foreach way : ['jump', 'exception']
  chooser = static_library(
    'errors-by-' + way,
    'errors_by_' + way + '.cpp',
    dependencies: [engine_layer, lua_headers],
    kwargs: layer_options,
  )
  whole_capi += {
    way: declare_dependency(
      link_whole: [capi_library, chooser],
      dependencies: [engine_layer, lua_headers],
    ),
  }
endforeach

# For an executable whose scripts may load C modules: it offers them the API, and nothing else.
capi_exports = declare_dependency(
  dependencies: whole_capi['jump'],
  link_args: [
    '-Wl,--export-dynamic-symbol=lua_*',
    '-Wl,--export-dynamic-symbol=luaL_*',
    '-Wl,--export-dynamic-symbol=luaopen_*',
  ],
)

# In place of liblua5.4 and liblua5.4-c++.
lua_libraries = {}
installed_libraries = []
foreach name, way : {'ember-lua': 'jump', 'ember-lua-c++': 'exception'}
  library = shared_library(
    name,
    dependencies: whole_capi[way],
    link_args: [
      '-Wl,--gc-sections',
      '-Wl,-Bsymbolic-functions',
      '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
    ],
    link_depends: 'exports.map',
    version: meson.project_version(),
    install: true,
  )
  installed_libraries += library
  lua_libraries += {name: declare_dependency(link_with: library, dependencies: lua_headers)}
  meson.override_dependency(name, lua_libraries[name])
  import('pkgconfig').generate(
    name: name,
    description: 'Ember behind the C API of Lua 5.4; errors leave C functions by ' + way,
    libraries: ['-L${libdir}', '-l' + name],
    requires_private: 'lua5.4',  # For its headers.
  )
endforeach
ember_lua_dependency = lua_libraries['ember-lua']
ember_lua_cpp_dependency = lua_libraries['ember-lua-c++']
