test(
  'generated-programs',
  find_program('../../scripts/differential'),
  args: ['--count', '500', '--tools', tools_folder],
  depends: executables,
  suite: 'bulk',
  timeout: 600,
)
# These two programs come close to endless recursion, and to the length of a table with a hole.
foreach seed : ['127780', '129498']
  test(
    'generated-program-' + seed,
    find_program('../../scripts/differential'),
    args: ['--kind', 'broad', '--seed', seed, '--count', '1', '--tools', tools_folder],
    depends: executables,
    suite: 'bulk',
  )
endforeach
test('library-calls', find_program('check-library'), args: tools_folder, kwargs: bulk_test)
test('hot-code', find_program('check-hot-code'), args: tools_folder, kwargs: bulk_test)
