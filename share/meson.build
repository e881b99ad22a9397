# The manual links to ../examples, so the two stay side by side.
documents = get_option('datadir') / 'doc' / 'ember'
install_subdir('doc', install_dir: documents / 'manual', strip_directory: true)
install_subdir('examples', install_dir: documents)

install_data('completions/_ember', install_dir: get_option('datadir') / 'zsh' / 'site-functions')
bash_completions = get_option('datadir') / 'bash-completion' / 'completions'
install_data('completions/ember.bash', rename: 'ember', install_dir: bash_completions)

man_pages = []
foreach program : executables
  if program.name() == 'ember-runtime'
    continue  # Nobody runs it; ember-link copies it.
  elif program.name() != 'ember'
    install_symlink(program.name(), pointing_to: 'ember', install_dir: bash_completions)
  endif
  man_pages += custom_target(
    output: program.name() + '.1',
    input: 'man/page.ember',
    command: [driver, '--allow-run', '@INPUT@', program, get_option('prefix') / documents / 'manual'],
    depends: executables,
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
endforeach

# All that `meson install --no-rebuild` needs, without the tests.
alias_target('product', executables, installed_libraries, man_pages)
