jit_tests = executable(
  'jit-tests',
  files(
    'budget_test.cpp',
    'builder_test.cpp',
    'host_test.cpp',
    'ir_verifier_test.cpp',
    'known_memory_test.cpp',
    'loops_test.cpp',
    'number_and_list_intrinsics_test.cpp',
    'optimizations_test.cpp',
    'passes_test.cpp',
    'probes_test.cpp',
    'register_allocator_test.cpp',
    'runtime_rules_test.cpp',
    'string_intrinsics_test.cpp',
  ),
  objects: test_main,
  dependencies: [api_layer, boost_test, dependency('threads')],
  cpp_args: '-Wno-missing-field-initializers',
  override_options: ['optimization=0'],
)
test('jit-units', jit_tests, timeout: 600)
