# Handlers end in jumps, which g++ makes only when it optimises, so even a debug build does so here.
# Vectorising would merge their narrow loads and stores into ones that the processor cannot forward.
vm_library = static_library(
  'vm',
  files(
    'arithmetic.cpp',
    'branches.cpp',
    'calls.cpp',
    'control.cpp',
    'fields.cpp',
    'function.cpp',
    'function_debug.cpp',
    'generic.cpp',
    'intrinsics.cpp',
    'items.cpp',
    'loops.cpp',
    'machine.cpp',
    'observer.cpp',
    'semantics.cpp',
    'variables.cpp',
  ),
  cpp_args: cpp.get_supported_arguments(
    '-fno-tree-vectorize',
    '-fno-slp-vectorize',
    '-fno-tree-loop-distribute-patterns',
    '-fno-crossjumping',
    '-fno-stack-protector',
    '-fcf-protection=none',
  ),
  override_options: ['optimization=2'],
  dependencies: [bytecode_layer, runtime_layer],
  kwargs: layer_options,
)
vm_layer = declare_dependency(link_with: vm_library, dependencies: [bytecode_layer, runtime_layer])
