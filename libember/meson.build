# Each layer is compiled once. The shared library holds them all; a stage links only the layers it
# needs into itself, because loading shared objects would cost more than a short script's run.

# Only fmt's headers are used: support/format.cpp compiles its engine, once.
fmt_headers = dependency('fmt').partial_dependency(includes: true)
private_includes = include_directories('.')
public_includes = include_directories('include')
layer_options = {'gnu_symbol_visibility': 'hidden', 'pic': true}

subdir('support')
subdir('syntax')
subdir('analysis')
subdir('bytecode')
subdir('compiler')
subdir('runtime')
subdir('stdlib')
subdir('walker')
subdir('engine')

if is_variable('engine_layer')
  repl_library = static_library(
    'repl',
    files(
      'engine/repl.cpp',
      'engine/repl_commands.cpp',
      'engine/repl_display.cpp',
      'engine/repl_entry.cpp',
      'engine/repl_evaluator.cpp',
      'engine/repl_names.cpp',
      'engine/repl_oracle.cpp',
      'engine/repl_script.cpp',
    ),
    dependencies: engine_layer,
    kwargs: layer_options,
  )
  repl_layer = declare_dependency(link_with: repl_library, dependencies: engine_layer)

  # The linker takes from the other layers what these two need.
  libember = shared_library(
    'ember',
    link_whole: [engine_library, repl_library],
    dependencies: engine_layer,
    link_args: ['-Wl,--gc-sections', '-Wl,-Bsymbolic-functions'],
    version: meson.project_version(),
    install: true,
  )
endif
