// Every flag of every executable, described once. Parsing, help, and the driver's choice of what
// to hand to which stage all derive from this table.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace ember::tools {

// Whom a flag concerns. An executable takes the flags of the groups that it belongs to.
enum FlagGroup : std::uint64_t {
  general_flags = 1 << 0,
  source_flags = 1 << 1,
  file_flags = 1 << 2,
  form_flags = 1 << 3,
  work_flags = 1 << 4,
  permission_flags = 1 << 5,
  run_flags = 1 << 6,
  trace_flags = 1 << 7,
  driver_flags = 1 << 8,
  check_flags = 1 << 9,
  fix_flags = 1 << 30,
  lexer_flags = 1 << 10,
  writer_flags = 1 << 11,
  runner_flags = 1 << 12,
  vm_flags = 1 << 13,
  strip_flags = 1 << 14,
  compile_flags = 1 << 15,
  backend_flags = 1 << 16,
  native_flags = 1 << 17,
  memory_flags = 1 << 18,
  stage_flags = 1 << 19,
  document_flags = 1 << 20,
  policy_flags = 1 << 21,
  measure_flags = 1 << 28,
  json_flags = std::uint64_t{1} << 40,
  annotate_flags = std::uint64_t{1} << 41,
  parser_flags = std::uint64_t{1} << 42,
  tree_flags = std::uint64_t{1} << 43,
  optimizer_flags = std::uint64_t{1} << 44,
  explore_flags = std::uint64_t{1} << 45,
};
using FlagGroups = std::uint64_t;

inline constexpr FlagGroups budget_flags = work_flags | memory_flags;
inline constexpr FlagGroups dump_flags = form_flags | json_flags | strip_flags;
inline constexpr FlagGroups script_flags =
    budget_flags | permission_flags | document_flags | run_flags | trace_flags;

// X(identifier, "long name,short name", value, group, help). A value in brackets is optional.
// A flag without help is hidden: it is for Ember's own tests, or for the driver to give a stage.
// clang-format off
#define EMBER_FLAGS(X) \
  X(evaluate,         ",e",               "TEXT",     source,     "read TEXT in place of a file") \
  X(output_file,      ",o",               "FILE",     file,       "write the result or trace to FILE (- is stdout)") \
  X(interp,           "interp",           "",         backend,    "run on the tree walker instead of the VM") \
  X(print_pipeline,   "print-pipeline",   "",         driver,     "show the shell pipeline instead of running it") \
  X(executable,       "executable",       "",         compile,    "make a program that runs without Ember") \
  X(native,           "native",           "",         native,     "run it, and list the IR and x86-64 that the JIT made") \
  X(binary,           "binary",           "",         form,       "write the compact form") \
  X(json,             "json",             "",         json,       "write JSON") \
  X(dot,              "dot",              "",         form,       "draw an AST or bytecode for Graphviz") \
  X(lua,              "lua",              "",         tree,       "print the tree as Lua source") \
  X(annotate,         "annotate",         "",         annotate,   "add comments: what names mean, and source lines") \
  X(no_optimize,      "no-optimize",      "",         optimizer,  "compile the tree as written") \
  X(max_steps,        "max-steps",        "N",        explore,    "record the first N instructions (default: 100_000)") \
  X(strip,            "strip",            "",         strip,      "leave out the source text and debug names") \
  X(reformat,         "reformat",         "",         writer,     "read this stage's own output, to change its form") \
  X(chunk_name,       "chunk-name",       "PATH",     lexer,      "what messages call the source") \
  X(script_name,      "script-name",      "PATH",     runner,     "arg[0], whose folder `require` looks in") \
  X(program_fd,       "program-fd",       "N",        runner,     "read the program from descriptor N, in place of FILE") \
  X(started_by,       "started-by",       "WORD",     runner,     "") /* For the negative indices of `arg`. */ \
  X(supervised,       "supervised",       "",         stage,      "") /* The driver reports a writer's death. */ \
  X(trace,            "trace",            "",         vm,         "show each instruction or node as it runs") \
  X(format,           "format",           "FORMAT",   policy,     "report as human, json, github, sarif or junit") \
  X(data,             "data",             "PATH",     policy,     "add these documents' members to the global `data`") \
  X(exclude,          "exclude",          "PATTERN",  policy,     "leave out what matches in a folder of documents") \
  X(combine,          "combine",          "",         policy,     "judge all the documents at once") \
  X(fail_on_warn,     "fail-on-warn",     "",         policy,     "exit with 1 for a warning too") \
  X(test,             "test",             "",         policy,     "run the policies' _test files") \
  X(jobs,             "jobs",             "N",        policy,     "use N threads (default: one for each core)") \
  X(max_instructions, "max-instructions", "N",        work,       "stop after N instructions (default: none for a script)") \
  X(max_memory,       "max-memory",       "BYTES",    memory,     "stop at this much memory (default: 2G for a script)") \
  X(max_depth,        "max-depth",        "N",        work,       "allow N nested calls (default: 200_000)") \
  X(timeout,          "timeout",          "TIME",     work,       "stop after TIME, like 5s or 200ms (default: none)") \
  X(allow_read,       "allow-read",       "[=PATHS]", permission, "read files (under PATHS, split by commas)") \
  X(allow_write,      "allow-write",      "[=PATHS]", permission, "write, rename and remove files") \
  X(allow_env,        "allow-env",        "[=NAMES]", permission, "read environment variables") \
  X(allow_run,        "allow-run",        "",         permission, "start other programs") \
  X(allow_native,     "allow-native",     "",         permission, "load C modules, which can do anything") \
  X(allow_debug,      "allow-debug",      "",         permission, "use the whole debug library") \
  X(allow_all,        "allow-all,A",      "",         permission, "all of the above") \
  X(input,            "input",            "FILE",     run,        "set the global `input` from a document (- is stdin)") \
  X(input_format,     "input-format",     "FORMAT",   document,   "json, jsonl, yaml or toml, whatever the file's name") \
  X(output,           "output",           "FORMAT",   run,        "print what the script returns as text or json") \
  X(seed,             "seed",             "N",        run,        "make math.random repeatable") \
  X(stats,            "stats",            "",         run,        "print counters on exit") \
  X(no_jit,           "no-jit",           "",         run,        "only interpret") \
  X(jit_threshold,    "jit-threshold",    "N",        run,        "how soon code counts as hot") \
  X(jit_stress,       "jit-stress",       "SEED",     run,        "") /* Leaves compiled code at points that SEED picks. */ \
  X(jit_without,      "jit-without",      "NAMES",    run,        "") /* Switches optimisations off. */ \
  X(gc_every,         "gc-every",         "N",        run,        "") /* Collects every N allocations. */ \
  X(gc_slices,        "gc-slices",        "N",        run,        "") /* The same, in the smallest slices. */ \
  X(gc_stress,        "gc-stress",        "",         run,        "collect at every allocation") \
  X(profile,          "profile",          "[=FILE]",  measure,    "report where time went; FILE gets folded stacks") \
  X(profile_heap,     "profile-heap",     "[=FILE]",  measure,    "the same for the bytes that were allocated") \
  X(perf_map,         "perf-map",         "",         measure,    "name compiled code for `perf`") \
  X(coverage,         "coverage",         "FILE",     measure,    "add counts of what ran to FILE, in lcov's format") \
  X(trace_parser,     "trace-parser",     "",         parser,     "each rule that the parser enters, and each token") \
  X(trace_gc,         "trace-gc",         "",         trace,      "each collection, with its pause") \
  X(trace_tables,     "trace-tables",     "",         trace,      "changes of a table's storage and shape") \
  X(trace_upvalues,   "trace-upvalues",   "",         trace,      "open upvalues, and each close") \
  X(trace_modules,    "trace-modules",    "",         trace,      "how `require` finds each module") \
  X(trace_host,       "trace-host",       "",         trace,      "values crossing to and from native code") \
  X(trace_ic,         "trace-ic",         "",         trace,      "changes in inline caches") \
  X(trace_jit,        "trace-jit",        "",         trace,      "compilations, and exits from compiled code") \
  X(fix,              "fix",              "",         fix,        "make the safe fixes, in the files themselves") \
  X(ignore,           "ignore",           "NAMES",    check,      "findings to switch off, split by commas") \
  X(standard,         "std",              "NAME",     check,      "whose library to assume: lua51, luajit, +busted...") \
  X(definitions,      "definitions",      "FILE",     check,      "a Lua file that describes the host's globals") \
  X(no_config,        "no-config",        "",         check,      "read no .luacheckrc") \
  X(globals,          "globals",          "NAMES",    check,      "globals that the host defines, split by commas") \
  X(error_format,     "error-format",     "FORMAT",   general,    "human, json or github") \
  X(no_color,         "no-color",         "",         general,    "never use colour (also NO_COLOR)") \
  X(help,             "help,h",           "",         general,    "show this help") \
  X(help_all,         "help-all",         "",         general,    "show it with the meaning of every flag") \
  X(version,          "version",          "",         general,    "show the version")
// clang-format on

enum class Flag : std::uint8_t {
#define X(identifier, names, value, group, help) identifier,
  EMBER_FLAGS(X)
#undef X
};

struct FlagDescription {
  constexpr FlagDescription(Flag flag, const char* names, std::string_view value, FlagGroup group,
                            const char* help)
      : flag(flag), names(names), long_name(names), value(value), group(group), help(help) {
    if (const std::size_t comma = long_name.find(','); comma != std::string_view::npos) {
      letter = long_name[comma + 1];
      long_name = long_name.substr(0, comma);
    }
  }

  constexpr bool needs_value() const { return !value.empty() && !value.starts_with('['); }
  constexpr bool is_hidden() const { return *help == '\0'; }

  Flag flag;
  const char* names;           // As Boost takes them.
  std::string_view long_name;  // Without dashes. It may be empty.
  char letter = 0;             // The short name, if there is one.
  std::string_view value;
  FlagGroup group;
  const char* help;
};

inline constexpr std::array flag_descriptions = {
#define X(identifier, names, value, group, help) \
  FlagDescription{Flag::identifier, names, value, group##_flags, help},
    EMBER_FLAGS(X)
#undef X
};

constexpr const FlagDescription& describe(Flag flag) {
  return flag_descriptions[static_cast<std::size_t>(flag)];
}

}  // namespace ember::tools
