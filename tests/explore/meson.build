# The teaching aids, and the page of `ember explore`.
test('teaching-aids', find_program('terminal'), args: tools_folder, kwargs: shell_test)
test('round-trips', find_program('round-trips'), args: tools_folder, kwargs: bulk_test)
test('recording', find_program('recording'), args: tools_folder, kwargs: shell_test)
test('page', find_program('page'), args: tools_folder, kwargs: shell_test + {'suite': 'too-slow-to-sanitize'})
