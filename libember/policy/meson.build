policy_base = declare_dependency(dependencies: [engine_layer, document_layer, dependency('threads')])
policy_library = static_library(
  'policy',
  files(
    'documents.cpp',
    'evaluation.cpp',
    'finding.cpp',
    'folders.cpp',
    'given_tables.cpp',
    'judge.cpp',
    'policy_module.cpp',
    'policy_set.cpp',
    'reports/junit.cpp',
    'reports/report.cpp',
    'reports/sarif.cpp',
    'sandbox.cpp',
    'test_functions.cpp',
    'test_run.cpp',
    'workers.cpp',
  ),
  dependencies: policy_base,
  cpp_pch: precompiled_header,
  kwargs: layer_options,
)
policy_layer = declare_dependency(link_with: policy_library, dependencies: policy_base)
