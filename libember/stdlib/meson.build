stdlib_library = static_library(
  'stdlib',
  files(
    'access.cpp',
    'base_library.cpp',
    'collect_garbage.cpp',
    'coroutine_library.cpp',
    'debug_info.cpp',
    'debug_library.cpp',
    'file.cpp',
    'file_reading.cpp',
    'io_library.cpp',
    'library.cpp',
    'loading.cpp',
    'os_library.cpp',
    'package_library.cpp',
  ),
  dependencies: runtime_layer,
  kwargs: layer_options,
)
stdlib_layer = declare_dependency(link_with: stdlib_library, dependencies: runtime_layer)
