program_options = dependency('boost', modules: ['program_options'], static: true)

tools_library = static_library(
  'tools',
  files(
    'command_line.cpp',
    'files.cpp',
    'pipeline.cpp',
    'script_options.cpp',
    'stage.cpp',
    'tool.cpp',
  ),
  dependencies: [support_layer, program_options],
  kwargs: layer_options,
)
tools_layer = declare_dependency(link_with: tools_library, dependencies: support_layer)

# What needs the engine stays apart, so that the other stages link without it.
runner_library = static_library(
  'runner',
  files('bundle.cpp', 'requirements.cpp', 'runner.cpp'),
  dependencies: [tools_layer, engine_layer],
  kwargs: layer_options,
)
runner_layer = declare_dependency(link_with: runner_library, dependencies: engine_layer)

# A stage runs for less time than it would take to load the C++ library, so it carries its own copy.
# Sanitizers need the shared one.
stage_link_arguments = ['-Wl,--gc-sections']
writer_link_arguments = stage_link_arguments
if get_option('b_sanitize') == 'none'
  stage_link_arguments += ['-static-libstdc++', '-static-libgcc', '-Wl,--exclude-libs,ALL']
  # Three of these start for every script, and none loads anything, so they carry the C library too.
  writer_link_arguments += ['-static-pie']
endif

language_server_layer = declare_dependency(
  sources: files('editor_file.cpp', 'language_server.cpp'),
  dependencies: analysis_layer,
)

native_listing_layer = declare_dependency(
  sources: files('native_listing.cpp'),
  dependencies: cpp.find_library('Zydis', has_headers: 'Zydis/Zydis.h'),
)

# ember-NAME is built from ember_NAME.cpp and these layers.
stage_layers = {
  'check': [analysis_layer],
  'lsp': [language_server_layer],
  'lex': [syntax_layer],
  'parse': [syntax_layer],
  'compile': [compiler_layer],
  'vm': [runner_layer],
  'interp': [runner_layer],
  'native': [runner_layer, native_listing_layer],
  'link': [runner_layer],
  'runtime': [runner_layer],
}

driver = executable(
  'ember',
  files('ember.cpp', 'line_editor.cpp', 'plan.cpp', 'repl_terminal.cpp'),
  link_with: libember,
  dependencies: [tools_layer, dependency('libedit')],
  link_args: ['-Wl,--gc-sections'],
  install: true,
  install_rpath: '$ORIGIN' / '..' / get_option('libdir'),
)
executables = [driver]
foreach name, layers : stage_layers
  executables += executable(
    'ember-' + name,
    'ember_' + name + '.cpp',
    dependencies: [tools_layer, layers],
    link_args: name in ['lex', 'parse', 'compile'] ? writer_link_arguments : stage_link_arguments,
    install: true,
  )
endforeach

alias_target('executables', executables)
tools_folder = meson.current_build_dir()
