# A program of its own, which links the shared library as a host does.
api_tests = executable(
  'api-tests',
  files(
    'classes_test.cpp',
    'conversions_test.cpp',
    'embedding_test.cpp',
    'measuring_test.cpp',
    'tasks_test.cpp',
  ),
  objects: test_main,
  dependencies: [libember_dependency, boost_test, dependency('threads')],
  override_options: ['optimization=0'],
)
test('api', api_tests, timeout: 600)
