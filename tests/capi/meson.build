# One set of objects, linked with each implementation.
sequences = static_library(
  'sequences',
  files(
    'sequences/auxiliary_steps.cpp',
    'sequences/call_steps.cpp',
    'sequences/choices.cpp',
    'sequences/debug_steps.cpp',
    'sequences/main.cpp',
    'sequences/record.cpp',
    'sequences/state_steps.cpp',
    'sequences/value_steps.cpp',
  ),
  dependencies: lua_library.partial_dependency(compile_args: true, includes: true),
  override_options: ['optimization=0'],
)
test(
  'capi-sequences',
  find_program('check-sequences'),
  args: [
    tools_folder,
    executable('sequences-on-lua', link_whole: sequences, dependencies: lua_library),
    executable('sequences-on-ember', link_whole: sequences, dependencies: ember_lua_dependency),
  ],
  kwargs: bulk_test,
)

test('capi-modules', find_program('check-modules'), args: tools_folder, kwargs: shell_test)
test('capi-commands', find_program('check-commands'), args: tools_folder, kwargs: bulk_test)
