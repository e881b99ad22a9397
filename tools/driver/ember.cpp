// The driver. It picks the stages that a subcommand needs and runs them as processes; only the
// REPL does its work here.
#include <unistd.h>

#include <algorithm>
#include <array>

#include "common/script_arguments.h"
#include "common/stage.h"
#include "common/tool.h"
#include "driver/plan.h"
#include "driver/repl_terminal.h"
#include "support/descriptor.h"
#include "support/format.h"
#include "support/suggest.h"

namespace ember::tools {
namespace {

struct Subcommand {
  std::string_view name;
  std::string_view operands;
  std::string_view summary;
  FlagGroups flags;
  StreamKind kind = StreamKind::source;  // What its pipeline leads to, if it has one.
};

constexpr FlagGroups pipeline_flags = source_flags | driver_flags;
constexpr FlagGroups compiling_flags = parser_flags | optimizer_flags;
constexpr FlagGroups running_flags = pipeline_flags | compiling_flags | script_flags;
constexpr FlagGroups dumping_flags = pipeline_flags | file_flags | dump_flags | memory_flags;
constexpr FlagGroups all_flags = general_flags | dumping_flags | running_flags | check_flags |
                                 compile_flags | backend_flags | native_flags | annotate_flags |
                                 tree_flags | explore_flags | measure_flags | fix_flags;

// clang-format off
constexpr std::array<Subcommand, 12> subcommands = {{
    {"run", "SOURCE [ARG...]", "run a script (the default)", running_flags | backend_flags | measure_flags, StreamKind::bytecode},
    {"repl", "[SOURCE]", "evaluate what you type", source_flags | script_flags},
    {"tokens", "SOURCE", "show its tokens", dumping_flags, StreamKind::tokens},
    {"ast", "SOURCE", "show its syntax tree", dumping_flags | annotate_flags | tree_flags | parser_flags, StreamKind::ast},
    {"disassemble", "SOURCE", "show its bytecode, or its machine code", dumping_flags | compiling_flags | annotate_flags | native_flags, StreamKind::bytecode},
    {"trace", "SOURCE", "run it, showing each instruction", running_flags | backend_flags | file_flags | json_flags, StreamKind::bytecode},
    {"explore", "SOURCE -o FILE", "make a page of every stage and step", (running_flags & ~parser_flags) | file_flags | explore_flags},
    {"compile", "SOURCE -o FILE", "save it as bytecode, or as an executable", dumping_flags | running_flags | compile_flags, StreamKind::bytecode},
    {"lua", "[SCRIPT [ARG...]]", "stand in for `lua`, for code that you trust", 0},
    {"check", "PATH...", "find mistakes without running", 0},
    {"policy", "POLICY DOCUMENT...", "judge JSON, YAML and TOML files, as a gate for CI", 0},
    {"lsp", "", "serve an editor, over stdio", 0},
}};
// clang-format on

constexpr std::string_view source_help =
    "SOURCE is a path, `-e TEXT` or `-` for stdin, and may hold any stage's dump.\n";

constexpr std::string_view examples = R"(
  ember -e 'return 6 * 7'
  ember run --max-instructions 1e7 --input deployment.yaml script.ember
  ember policy policies/ manifests/
  ember-lex f.ember | ember-parse | ember-compile | ember-vm

`ember help SUBCOMMAND` lists its flags.)";

std::string overview() {
  std::string text = "Ember runs Lua 5.4, one executable for each stage.\n\n";
  for (const Subcommand& subcommand : subcommands) {
    append_formatted(text, "  ember {:<26} {}\n",
                     formatted("{} {}", subcommand.name, subcommand.operands), subcommand.summary);
  }
  return formatted("{}\n{}{}", text, source_help, examples);
}

const Subcommand* find_subcommand(std::string_view name) {
  const auto* found = std::find_if(subcommands.begin(), subcommands.end(),
                                   [&](const Subcommand& each) { return each.name == name; });
  return found == subcommands.end() ? nullptr : found;
}

[[noreturn]] void unknown_subcommand(const std::string& word) {
  Diagnostic diagnostic{.kind = DiagnosticKind::usage,
                        .message = formatted("unknown subcommand '{}'", word),
                        .help = "`ember --help` lists the subcommands"};
  NearestName nearest(word);
  for (const Subcommand& subcommand : subcommands) {
    nearest.consider(subcommand.name);
    if (word.size() >= 3 && subcommand.name.starts_with(word)) {
      diagnostic.help = formatted("did you mean `{}`?", subcommand.name);
    }
  }
  nearest.suggest(diagnostic);
  throw DiagnosticError(std::move(diagnostic));
}

// A word with no dot or slash that names no file was meant as a subcommand.
void reject_misspelt_subcommand(const std::string& word) {
  if (word == "-" || word.find_first_of("./") != std::string::npos) return;
  if (access(word.c_str(), F_OK) != 0) unknown_subcommand(word);
}

// `help run` means `--help run`.
Words as_help_flag(Words words) {
  const bool has_topic = words.size() > 1 && !words[1].starts_with('-') && words[1] != "help";
  if (has_topic && find_subcommand(words[1]) == nullptr) unknown_subcommand(words[1]);
  words[0] = spelling(Flag::help);
  return words;
}

class Driver {
public:
  explicit Driver(Words command) : command_(std::move(command)) {}

  int main() {
    const int status = run_tool(line_, [&] { return run({command_.begin() + 1, command_.end()}); });
    if (status != 0 && owes_a_stream_) {
      StreamWriter writer(STDOUT_FILENO, StreamForm::text);
      pass_failure_on(writer, status);
    }
    return status;
  }

private:
  int run(Words words) {
    // Only here, since after a script these words are the script's own.
    line_.take_flags(words, all_flags | policy_flags);
    const bool may_be_named = !words.empty() && !line_.has(Flag::evaluate);
    if (may_be_named && words[0] == "help" && !line_.flags_ended())
      return run(as_help_flag(std::move(words)));
    const Subcommand* subcommand = may_be_named ? find_subcommand(words[0]) : nullptr;
    if (subcommand != nullptr) {
      words.erase(words.begin());
    } else if (answer_help(line_, overview(), 0)) {
      return 0;
    } else {
      if (may_be_named) reject_misspelt_subcommand(words[0]);
      const bool bare = words.empty() && !line_.has(Flag::evaluate);
      subcommand = find_subcommand(bare && isatty(STDIN_FILENO) != 0 ? "repl" : "run");
    }
    if (subcommand->flags == 0) delegate(*subcommand, words);
    owes_a_stream_ = (subcommand->flags & form_flags) != 0;
    take_the_rest(*subcommand, std::move(words));
    if (line_.has(Flag::native)) owes_a_stream_ = false;
    const std::string usage = formatted("ember {} [FLAG...] {}: {}\n{}", subcommand->name,
                                        subcommand->operands, subcommand->summary, source_help);
    if (answer_help(line_, usage, subcommand->flags | general_flags)) return 0;
    return subcommand->name == "repl" ? run_repl(line_) : run_stages(*subcommand);
  }

  [[noreturn]] void delegate(const Subcommand& subcommand, const Words& words) const {
    Words command = line_.words_for(all_flags | policy_flags);
    command.insert(command.begin(), sibling_executable(formatted("ember-{}", subcommand.name)));
    command.insert(command.end(), words.begin(), words.end());
    replace_process(command);
  }

  void take_the_rest(const Subcommand& subcommand, Words words) {
    if (!line_.has(Flag::evaluate)) line_.take_flags(words, all_flags);
    leading_words_.assign(command_.begin(), command_.end() - std::ssize(words));
    if (subcommand.name == "run" || (subcommand.name == "trace" && line_.has(Flag::evaluate))) {
      take_script_arguments(line_, std::move(words), all_flags);
    } else {
      line_.take_all(std::move(words), all_flags);
    }
    // Flags for running are harmless where nothing runs, so one alias can serve every subcommand.
    const Words misplaced = line_.words_for(~(subcommand.flags | general_flags | script_flags));
    if (!misplaced.empty()) {
      usage_error(formatted("`ember {}` does not take {}", subcommand.name, misplaced[0]));
    }
    refuse_together(Flag::executable, form_flags | json_flags);
    refuse_together(Flag::native, dump_flags | annotate_flags);
    refuse_together(Flag::interp, json_flags | measure_flags);
    line_.refuse_repeats();
  }

  void refuse_together(Flag flag, FlagGroups groups) const {
    if (const Words others = line_.words_for(groups); line_.has(flag) && !others.empty()) {
      usage_error(formatted("{} does not go with {}", spelling(flag), others[0]));
    }
  }

  int run_stages(const Subcommand& subcommand) {
    if (line_.operands.empty() && !line_.has(Flag::evaluate) && isatty(STDIN_FILENO) != 0) {
      usage_error(formatted("`ember {}` needs a source", subcommand.name),
                  "give a path, `-e TEXT`, or `-` for stdin");
    }
    Goal goal{line_.has(Flag::interp) ? StreamKind::ast : subcommand.kind, !owes_a_stream_};
    if (subcommand.name == "trace") goal.last_flags = {spelling(Flag::trace)};
    goal.explores = subcommand.name == "explore";
    goal.links = line_.has(Flag::executable);
    if (subcommand.name == "compile" && !goal.links) goal.last_flags = {spelling(Flag::binary)};
    goal.leading_words = leading_words_;
    const Plan plan(line_, goal);
    owes_a_stream_ = false;
    if (!line_.has(Flag::print_pipeline)) return run_pipeline(line_, plan.pipeline(), plan.input());
    write_all(STDOUT_FILENO, shell_text(plan.pipeline()));
    return 0;
  }

  const Words command_;
  Words leading_words_;  // Those of the command that come before the script.
  CommandLine line_;
  // A stage may be waiting on stdout, and no stage of the driver's own has been started to tell it.
  bool owes_a_stream_ = false;
};

}  // namespace
}  // namespace ember::tools

int main(int argc, char** argv) { return ember::tools::Driver({argv, argv + argc}).main(); }
