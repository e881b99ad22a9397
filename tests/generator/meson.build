test('generated-programs', find_program('check-programs'), args: tools_folder, kwargs: bulk_test)
test('library-calls', find_program('check-library'), args: tools_folder, kwargs: bulk_test)
test('hot-code', find_program('check-hot-code'), args: tools_folder, kwargs: bulk_test)
