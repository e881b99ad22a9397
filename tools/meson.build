program_options = dependency('boost', modules: ['program_options'], static: true)

tools_library = static_library(
  'tools',
  files(
    'common/command_line.cpp',
    'common/files.cpp',
    'common/help.cpp',
    'common/memory_budget.cpp',
    'common/pipeline.cpp',
    'common/script_arguments.cpp',
    'common/script_options.cpp',
    'common/stage.cpp',
    'common/tool.cpp',
  ),
  dependencies: [support_layer, program_options],
  cpp_args: get_option('b_sanitize') == 'none' ? [] : ['-DEMBER_SANITIZED'],
  kwargs: layer_options,
)
tools_layer = declare_dependency(link_with: tools_library, dependencies: support_layer)

# Only the executables that read documents wait for, and link, the libraries for their formats.
input_library = static_library(
  'input',
  'common/input_flags.cpp',
  dependencies: [tools_layer, document_layer],
  kwargs: layer_options,
)
input_layer = declare_dependency(link_with: input_library, dependencies: document_layer)

# What needs the engine stays apart, so that the other stages link without it.
runner_library = static_library(
  'runner',
  files('common/deadline.cpp', 'common/interrupts.cpp', 'common/runner.cpp'),
  dependencies: [tools_layer, input_layer, engine_layer],
  kwargs: layer_options,
)
runner_layer = declare_dependency(link_with: runner_library, dependencies: engine_layer)

measurements_library = static_library(
  'measurements',
  'common/measurements.cpp',
  dependencies: [tools_layer, engine_layer],
  kwargs: layer_options,
)
measurements_layer = declare_dependency(link_with: measurements_library, dependencies: engine_layer)

bundle_library = static_library(
  'bundle',
  files('link/bundle.cpp', 'link/requirements.cpp'),
  dependencies: [tools_layer, runner_layer],
  kwargs: layer_options,
)
bundle_layer = declare_dependency(link_with: bundle_library, dependencies: runner_layer)

# A stage runs for less time than it would take to load the C++ library, so it carries its own copy.
# Sanitizers need the shared one.
stage_link_arguments = ['-Wl,--gc-sections']
writer_link_arguments = stage_link_arguments
if get_option('b_sanitize') == 'none'
  stage_link_arguments += ['-static-libstdc++', '-static-libgcc']
  # Three of these start for every script, and none loads anything, so they carry the C library too.
  writer_link_arguments += ['-static-pie']
endif

# A .luacheckrc is a program, so `check` and `lsp` need the engine.
project_library = static_library(
  'project',
  files('check/luacheckrc.cpp', 'check/project.cpp'),
  dependencies: [tools_layer, analysis_layer, engine_layer],
  kwargs: layer_options,
)
project_layer = declare_dependency(link_with: project_library, dependencies: [analysis_layer, engine_layer])

language_server_layer = declare_dependency(
  sources: files(
    'lsp/answers.cpp',
    'lsp/editor_workspace.cpp',
    'lsp/language_server.cpp',
    'lsp/protocol.cpp',
  ),
  dependencies: project_layer,
)

zydis = cpp.find_library('Zydis', has_headers: 'Zydis/Zydis.h')
disassembler_layer = declare_dependency(
  link_with: static_library('disassembler', 'native/disassembler.cpp', dependencies: [support_layer, zydis]),
  dependencies: zydis,
)

native_listing_layer = declare_dependency(
  sources: files('native/native_listing.cpp'),
  dependencies: disassembler_layer,
)

subdir('explore')

# ember-lua loads libedit when it needs it, by a name that differs between distributions.
libedit = dependency('libedit')
libedit_name = run_command(
  'readelf', '--dynamic', libedit.get_variable('libdir') / 'libedit.so',
  env: {'LC_ALL': 'C'},
  check: true,
).stdout().split('soname: [')[1].split(']')[0]

standalone_layer = declare_dependency(
  sources: files('lua/calls.cpp', 'lua/interactive.cpp', 'lua/line_reader.cpp', 'lua/measuring.cpp', 'lua/options.cpp'),
  compile_args: '-DEMBER_LIBEDIT="@0@"'.format(libedit_name),
  dependencies: [capi_exports, libedit.partial_dependency(compile_args: true)],
)

# Each executable ember-NAME: the folder that holds its ember_NAME.cpp, and the layers that it links.
programs = {
  'lex': ['stages', syntax_layer],
  'parse': ['stages', syntax_layer],
  'compile': ['stages', compiler_layer],
  'vm': ['stages', [runner_layer, measurements_layer, recorder_layer, capi_exports]],
  'interp': ['stages', [runner_layer, capi_exports]],
  'check': ['check', [project_layer, dependency('threads')]],
  'lsp': ['lsp', language_server_layer],
  'policy': ['policy', [policy_layer, input_layer, declare_dependency(sources: 'policy/progress_line.cpp')]],
  'native': ['native', [runner_layer, capi_exports, native_listing_layer]],
  'explore': ['explore', [runner_layer, capi_exports, explorer_layer]],
  'link': ['link', bundle_layer],
  'runtime': ['link', [bundle_layer, capi_exports]],
  'lua': ['lua', [standalone_layer, measurements_layer]],
}

driver = executable(
  'ember',
  files('driver/ember.cpp', 'driver/line_editor.cpp', 'driver/plan.cpp', 'driver/repl_terminal.cpp'),
  link_with: libember,
  dependencies: [tools_layer, input_layer, libedit],
  link_args: ['-Wl,--gc-sections'],
  install: true,
  install_rpath: '$ORIGIN' / '..' / get_option('libdir'),
)
executables = [driver]
foreach name, program : programs
  executables += executable(
    'ember-' + name,
    program[0] / 'ember_' + name + '.cpp',
    dependencies: [tools_layer, program[1]],
    link_args: name in ['lex', 'parse', 'compile'] ? writer_link_arguments : stage_link_arguments,
    install: true,
  )
endforeach

alias_target('executables', executables)
tools_folder = meson.current_build_dir()
