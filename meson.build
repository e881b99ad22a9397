project(
  'ember',
  'cpp',
  version: '0.1.0',
  meson_version: '>=1.0',
  default_options: [
    'cpp_std=c++20',
    'buildtype=release',
    'warning_level=2',
    'b_ndebug=if-release',
    # Precompiled headers would defeat ccache, and clang-tidy cannot read g++'s.
    'b_pch=false',
  ],
)

cpp = meson.get_compiler('cpp')
add_project_arguments(
  '-DEMBER_VERSION="@0@"'.format(meson.project_version()),
  # Lua rounds after every operation, so a multiply and an add must never be fused.
  '-ffp-contract=off',
  '-fno-math-errno',
  '-fno-semantic-interposition',
  '-ffunction-sections',
  '-fdata-sections',
  language: 'cpp',
)

if cpp.get_id() == 'gcc' and cpp.version().version_compare('<13')
  # It fires wrongly inside std::string (GCC bug 105329).
  add_project_arguments('-Wno-restrict', language: 'cpp')
endif

if cpp.get_id() == 'clang' and get_option('b_sanitize').contains('undefined')
  # The check of function types reads just before a callee, where the JIT's pages have nothing.
  add_project_arguments('-fno-sanitize=function', language: 'cpp')
endif

subdir('libember')
# A host that takes Ember as a subproject wants the library, and none of the tools' dependencies.
if not meson.is_subproject()
  subdir('tools')
  subdir('share')
  subdir('tests')
endif
