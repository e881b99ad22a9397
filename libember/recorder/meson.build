recorder_library = static_library(
  'recorder',
  files('frame_layouts.cpp', 'objects.cpp', 'recorder.cpp', 'stacks.cpp'),
  dependencies: engine_layer,
  kwargs: layer_options,
)
recorder_layer = declare_dependency(link_with: recorder_library, dependencies: engine_layer)
