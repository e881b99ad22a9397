# NAME_fuzzer.cpp is a libFuzzer target, and corpus/NAME holds its inputs. scripts/fuzz builds it
# with libFuzzer; in any other build it replays the corpus as a test.
fuzz_targets = [
  'bytecode',
  'repl',
  'source',
  'syntax_streams',
]

fuzzing = '-fsanitize=fuzzer-no-link' in get_option('cpp_args')
foreach name : fuzz_targets
  fuzzer = executable(
    name + '-fuzzer',
    [name + '_fuzzer.cpp'] + (fuzzing ? [] : ['replay.cpp']),
    dependencies: [api_layer, repl_layer, support_layer],
    link_args: fuzzing ? ['-fsanitize=fuzzer'] : [],
  )
  if not fuzzing
    test('corpus-' + name, fuzzer, args: meson.current_source_dir() / 'corpus' / name, timeout: 600)
  endif
endforeach
