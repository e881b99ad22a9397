jit_sources = files('unsupported.cpp')
if host_machine.cpu_family() == 'x86_64'
  cpp.has_header('xbyak/xbyak.h', required: true)
  jit_sources = files(
    'compiled_code.cpp',
    'emit_lookups.cpp',
    'emit_values.cpp',
    'emitter.cpp',
    'graph_builder.cpp',
    'helpers.cpp',
    'ir_text.cpp',
    'jit.cpp',
    'passes.cpp',
    'profile.cpp',
    'registers.cpp',
    'translate_calls.cpp',
    'translate_closures.cpp',
    'translate_comparisons.cpp',
    'translate_constructors.cpp',
    'translate_field_writes.cpp',
    'translate_fields.cpp',
    'translate_inlining.cpp',
    'translate_intrinsics.cpp',
    'translate_items.cpp',
    'translate_iterators.cpp',
    'translate_keys.cpp',
    'translate_loops.cpp',
    'translate_memory.cpp',
    'translate_metamethods.cpp',
    'translate_numbers.cpp',
    'translate_paths.cpp',
    'translate_real_calls.cpp',
    'translate_returns.cpp',
    'translate_strings.cpp',
    'translate_values.cpp',
    'translator.cpp',
  )
endif

# Compiled code finds members by offset, in classes that have base classes. Like the VM, this layer
# has handlers, and so is always optimised. g++ sees overreads in small_vector that cannot happen.
jit_library = static_library(
  'jit',
  jit_sources,
  cpp_args: cpp.get_supported_arguments(
    '-Wno-invalid-offsetof',
    '-Wno-missing-field-initializers',
    '-Wno-stringop-overread',
  ),
  override_options: ['optimization=2'],
  dependencies: vm_layer,
  kwargs: layer_options,
)
jit_layer = declare_dependency(link_with: jit_library, dependencies: vm_layer)
