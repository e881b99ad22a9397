# Both libraries go into each executable that reads documents, since loading a shared object costs
# more than a short script's run. A cross build can do without them.
libyaml = dependency('yaml-0.1', static: true, required: not meson.is_cross_build())
toml = dependency('tomlplusplus', required: not meson.is_cross_build())

document_sources = files('json_reader.cpp', 'kubernetes_lists.cpp', 'reading.cpp', 'tree_builder.cpp')
document_dependencies = [support_layer]
if libyaml.found() and toml.found()
  toml_library = static_library(
    'toml',
    'toml_reader.cpp',
    dependencies: [support_layer, toml.partial_dependency(includes: true)],
    # Optimising further doubles the time to compile it, and TOML files are small.
    override_options: get_option('optimization') in ['2', '3'] ? ['optimization=1'] : [],
    kwargs: layer_options,
  )
  document_sources += files('yaml_habits.cpp', 'yaml_reader.cpp', 'yaml_scalars.cpp')
  document_dependencies += [libyaml, declare_dependency(link_with: toml_library)]
else
  document_dependencies += declare_dependency(compile_args: '-DEMBER_WITHOUT_YAML_AND_TOML')
endif

document_library = static_library(
  'document',
  document_sources,
  dependencies: document_dependencies,
  kwargs: layer_options,
)
document_layer = declare_dependency(link_with: document_library, dependencies: support_layer)
