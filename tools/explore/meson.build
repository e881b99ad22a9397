# The page's files are built into the executable. Its scripts share one scope, in this order.
fs = import('fs')
page_folder = meson.project_source_root() / 'share' / 'explore'
page_script = ''
foreach name : ['dom', 'source', 'program', 'links', 'list', 'panes', 'flow', 'run', 'memory', 'arrows', 'stepper', 'main']
  page_script += fs.read(page_folder / name + '.js')
endforeach
page_files = configure_file(
  input: 'page_files.cpp.in',
  output: 'page_files.cpp',
  configuration: {
    'HTML': fs.read(page_folder / 'page.html'),
    'STYLE': fs.read(page_folder / 'page.css'),
    'SCRIPT': page_script,
  },
)

explorer_layer = declare_dependency(
  sources: [files('machine_code.cpp', 'page.cpp', 'recording.cpp', 'stages.cpp'), page_files],
  dependencies: [recorder_layer, disassembler_layer],
)
