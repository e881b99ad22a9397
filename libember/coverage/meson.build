coverage_library = static_library(
  'counting',  # Meson keeps the name 'coverage' for itself.
  files('coverage.cpp', 'instrument.cpp', 'summary.cpp', 'tracefile.cpp'),
  dependencies: vm_layer,
  kwargs: layer_options,
)
coverage_layer = declare_dependency(link_with: coverage_library, dependencies: vm_layer)
