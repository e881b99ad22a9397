# Static, because loading one more shared object would cost more than a short script's run.
boost_context = dependency('boost', modules: ['context'], static: true)

runtime_library = static_library(
  'runtime',
  files(
    'c_function.cpp',
    'calls.cpp',
    'conversions.cpp',
    'coroutine.cpp',
    'count_hook.cpp',
    'error.cpp',
    'function.cpp',
    'heap/allocator.cpp',
    'heap/heap.cpp',
    'heap/large_cells.cpp',
    'heap/malloc_holes.cpp',
    'heap/marker.cpp',
    'heap/verifier.cpp',
    'inspect.cpp',
    'meter.cpp',
    'native.cpp',
    'operations.cpp',
    'raw_userdata.cpp',
    'shape.cpp',
    'stack_switch.cpp',
    'state.cpp',
    'string.cpp',
    'string_table.cpp',
    'table.cpp',
    'table_fields.cpp',
    'table_items.cpp',
    'thread.cpp',
    'watch.cpp',
  ),
  dependencies: [support_layer, boost_context],
  # Or else runtime/string.h would hide the C library's.
  implicit_include_directories: false,
  kwargs: layer_options,
)
runtime_layer = declare_dependency(link_with: runtime_library, dependencies: support_layer)
