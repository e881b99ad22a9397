# The command line of the driver, the stages and compiled executables.
foreach name : ['arguments', 'driver', 'executables', 'flags', 'memory-budget', 'signals', 'stages', 'timeout']
  test(name, find_program(name), args: tools_folder, kwargs: shell_test)
endforeach
