# For `find_package(ember)`. Paths are relative to these files, so that the prefix can be moved.
cmake_folder = get_option('libdir') / 'cmake' / 'ember'
up_to_prefix = '.'
foreach part : cmake_folder.split('/')
  up_to_prefix = up_to_prefix / '..'
endforeach

foreach name : ['ember-config.cmake', 'ember-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    format: 'cmake@',
    configuration: {
      'includes': up_to_prefix / get_option('includedir'),
      'version': meson.project_version(),
    },
    install_dir: cmake_folder,
  )
endforeach
