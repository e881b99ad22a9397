# Whole hosts of the C++ API. Its unit tests are in unit/api.
unoptimised_host = {'dependencies': libember_dependency, 'override_options': ['optimization=0']}

test(
  'embedding-examples',
  find_program('examples'),
  args: [
    tools_folder,
    executable('entities', '../../share/examples/entities.cpp', kwargs: unoptimised_host),
    executable('event-loop', '../../share/examples/event_loop.cpp', kwargs: unoptimised_host),
  ],
  kwargs: shell_test,
)

manual_program = custom_target(
  output: 'manual.cpp',
  input: files(
    '../../share/doc/embedding.md',
    '../../share/doc/embedding-classes.md',
    '../../share/doc/embedding-tasks.md',
  ),
  command: [find_program('manual-as-program'), '@INPUT@'],
  capture: true,
)
test('embedding-manual', executable('manual', manual_program, kwargs: unoptimised_host))

test('embedding-compile-errors', find_program('compile-errors'), args: [tools_folder, cpp.cmd_array()], kwargs: shell_test)
test(
  'paused-programs',
  find_program('paused-programs'),
  args: [tools_folder, executable('pausing-host', 'pausing_host.cpp', kwargs: unoptimised_host)],
  kwargs: bulk_test,
)
