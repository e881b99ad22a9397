# Each layer is compiled once. The shared library holds them all; a stage links only the layers it
# needs into itself, because loading shared objects would cost more than a short script's run.

# Only fmt's headers are used: support/format.cpp compiles its engine, once.
fmt_headers = dependency('fmt').partial_dependency(includes: true)
private_includes = include_directories('.')
public_includes = include_directories('include')
layer_options = {'gnu_symbol_visibility': 'hidden', 'pic': true}
precompiled_header = meson.current_source_dir() / 'runtime/precompiled.h'

subdir('support')
subdir('syntax')
subdir('analysis')
subdir('bytecode')
subdir('compiler')
subdir('runtime')
subdir('stdlib')
subdir('walker')
subdir('vm')
subdir('jit')
subdir('coverage')
subdir('profiler')
subdir('engine')
subdir('api')
subdir('capi')
subdir('repl')
# Only the tools use these, so a host that takes Ember as a subproject needs none of their libraries.
if not meson.is_subproject()
  subdir('document')
  subdir('policy')
  subdir('recorder')
endif

# The linker takes from the other layers what these need.
libember = shared_library(
  'ember',
  link_whole: [api_library, repl_library],
  dependencies: [engine_layer, whole_capi['jump']],
  link_args: [
    '-Wl,--gc-sections',
    '-Wl,-Bsymbolic-functions',
    '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  ],
  link_depends: 'exports.map',
  version: meson.project_version(),
  install: true,
)

# Meson copies in the objects of every layer that these use.
libember_static = static_library(
  'ember',
  link_whole: api_library,
  dependencies: [engine_layer, whole_capi['jump']],
  install: not meson.is_subproject(),
  build_by_default: not meson.is_subproject(),
)
installed_libraries += libember_static

# What a host builds against.
libember_dependency = declare_dependency(link_with: libember, include_directories: public_includes)
meson.override_dependency('ember', libember_dependency)
install_subdir('include/ember', install_dir: get_option('includedir'))
import('pkgconfig').generate(
  name: 'ember',
  description: 'Lua 5.4 with budgets and permissions, for C++ hosts',
  libraries: ['-L${libdir}', '-lember'],
  libraries_private: '-lboost_context',
)
subdir('cmake')
