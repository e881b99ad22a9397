// The dot commands.
#include <algorithm>
#include <array>

#include "bytecode/bytecode_stream.h"
#include "bytecode/listing.h"
#include "repl/conversation.h"
#include "repl/oracle.h"
#include "runtime/object_kind_name.h"
#include "runtime/traced_values.h"
#include "support/characters.h"
#include "support/format.h"
#include "support/limit.h"
#include "support/suggest.h"
#include "support/text.h"
#include "syntax/formats/ast_stream.h"
#include "syntax/formats/token_stream.h"
#include "syntax/lexer.h"
#include "vm/function.h"

namespace ember {
namespace {

using characters::trimmed;

constexpr std::string_view blanks = " \t\r";
constexpr std::size_t max_trace_lines = 10'000;

std::string_view take_word(std::string_view& text) {
  text = trimmed(text);
  const std::string_view word = text.substr(0, text.find_first_of(blanks));
  text = trimmed(text.substr(word.size()));
  return word;
}

// The body of a text stream: the rest would only repeat what was just typed.
std::string listing(const std::function<void(StreamWriter&)>& write) {
  std::string text;
  StreamWriter writer(text, StreamForm::text);
  write(writer);
  const std::size_t begin = text.find_first_not_of('\n', text.find('\n'));
  const std::size_t end =
      std::min(text.find("\n.debug "), std::min(text.find("\n.source "), text.find("\n.end\n")));
  return end < begin ? "" : text.substr(begin, text.find_last_not_of('\n', end) + 2 - begin);
}

struct LimitName {
  std::string_view name;
  std::optional<std::uint64_t> Budgets::* member;
  LimitUnit unit;
};
constexpr std::array<LimitName, 3> limit_names = {{
    {"instructions", &Budgets::instructions, LimitUnit::count},
    {"memory", &Budgets::memory, LimitUnit::bytes},
    {"depth", &Budgets::depth, LimitUnit::count},
}};

}  // namespace

std::span<const Repl::Conversation::Command> Repl::Conversation::commands() {
  // clang-format off
  static constexpr std::array<Command, 15> table = {{
      {".tokens", "CODE", "show its tokens", &Conversation::tokens},
      {".ast", "CODE", "show its syntax tree", &Conversation::ast},
      {".disasm", "CODE", "show its bytecode, or that of the function that it names", &Conversation::disassemble},
      {".trace", "CODE", "run it, showing each instruction", &Conversation::trace},
      {".interp", "CODE", "try it on the VM and the tree walker; nothing changes", &Conversation::interp},
      {".stats", "", "counters, with the last entry's instructions", &Conversation::stats},
      {".gc", "", "collect garbage now", &Conversation::collect},
      {".heap", "", "live objects and bytes, by kind", &Conversation::heap},
      {".globals", "", "the variables that you have defined", &Conversation::globals},
      {".limits", "[NAME=N...]", "show or set instructions, memory and depth", &Conversation::limits},
      {".edit", "", "open the pending or last entry in $EDITOR, then run it", &Conversation::edit},
      {".save", "FILE", "write the entries that succeeded, as a script", &Conversation::save},
      {".load", "FILE", "run a file as one entry", &Conversation::load},
      {".help", "", "show this list", &Conversation::help},
      {".exit", "", "leave (also Ctrl-D)", &Conversation::exit},
  }};
  // clang-format on
  return table;
}

// In the middle of an entry, a line that begins with a dot usually goes on with an expression.
bool Repl::Conversation::is_command(std::string_view line) const {
  line = trimmed(line);
  if (!pending.empty()) return line == ".edit" || line == ".exit" || line == ".help";
  return line.starts_with('.') && is_name(line.substr(1, 1));
}

void Repl::Conversation::run_command(std::string_view line) {
  const std::string_view name = take_word(line);
  NearestName nearest(name);
  for (const Command& command : commands()) {
    nearest.consider(command.name);
    if (command.name != name) continue;
    if (line.empty() != command.operand.empty() && !command.operand.starts_with('[')) {
      throw DiagnosticError(
          {.kind = DiagnosticKind::usage,
           .message = formatted("{} takes {}", name, line.empty() ? command.operand : "nothing")});
    }
    return (this->*command.run)(line);
  }
  Diagnostic unknown{.kind = DiagnosticKind::usage,
                     .message = formatted("unknown command '{}'", name.substr(0, 40)),
                     .help = "`.help` lists the commands"};
  nearest.suggest(unknown);
  throw DiagnosticError(std::move(unknown));
}

Completions Repl::Conversation::complete(std::string_view line) {
  if (!line.starts_with('.') || !pending.empty() || line.find(' ') != std::string_view::npos) {
    return complete_name(evaluator, line);
  }
  Completions completions{line.size(), {}};
  for (const Command& command : commands()) {
    if (command.name.starts_with(line)) completions.names.emplace_back(command.name);
  }
  return completions;
}

void Repl::Conversation::help(std::string_view /*operand*/) {
  std::string text =
      "Type an expression or statements. Tab completes; Ctrl-C cancels or interrupts.\n";
  for (const Command& command : commands()) {
    append_formatted(text, "  {:<21} {}\n", formatted("{} {}", command.name, command.operand),
                     command.summary);
  }
  host_.page(text);
}

void Repl::Conversation::exit(std::string_view /*operand*/) { exit_status = 0; }

void Repl::Conversation::tokens(std::string_view operand) {
  host_.page(listing([&](StreamWriter& writer) {
    Lexer lexer(next_source(std::string(operand)), SourceForm::string);
    write_tokens(writer, lexer);
  }));
}

void Repl::Conversation::ast(std::string_view operand) {
  const ReplEntry entry = entry_for(operand);
  host_.page(listing([&](StreamWriter& writer) { write_ast(writer, *entry.tree); }));
}

void Repl::Conversation::disassemble(std::string_view operand) {
  if (const Value named = value_named(evaluator, operand); named.is_native()) {
    return host_.write(formatted("{} is built in, and has no bytecode\n", operand));
  } else if (named.is_closure() && named.as_closure()->code->backend.runs_bytecode) {
    const auto& function = static_cast<const Function&>(*named.as_closure()->code);
    return host_.page(listing([&](StreamWriter& writer) {
      const Program& program = *function.module->program;
      writer.begin(StreamKind::bytecode, program.source);
      write_listing(writer, program, function.prototype, Annotations::included);
      writer.finish();
    }));
  }
  ReplEntry entry = entry_for(operand);
  entry.keeps_locals = false;
  const CompiledEntry compiled = evaluator.compile(std::move(entry));
  host_.page(listing([&](StreamWriter& writer) { write_bytecode(writer, *compiled.program); }));
}

void Repl::Conversation::trace(std::string_view operand) {
  ReplEntry entry = entry_for(operand);
  std::string lines;
  std::size_t count = 0;
  conclude(evaluator.inspect([&] { start_numbering_objects(evaluator.session().state()); }));
  auto& sink = evaluator.session().state().traces.write_instruction;
  const auto previous = std::exchange(sink, [&](std::string_view line) {
    if (++count <= max_trace_lines) lines.append(line).append("\n");
  });
  const auto restore = [&] { sink = previous; };
  try {
    run_entry(std::move(entry), [&] {
      restore();
      if (count > max_trace_lines) {
        append_formatted(lines, "... and {} more\n", grouped_digits(count - max_trace_lines));
      }
      host_.page(lines);
    });
  } catch (...) {
    restore();
    throw;
  }
}

void Repl::Conversation::interp(std::string_view operand) {
  host_.page(compare_backends(evaluator, evaluator.compile(entry_for(operand))));
}

void Repl::Conversation::stats(std::string_view /*operand*/) { host_.write(statistics()); }

void Repl::Conversation::collect(std::string_view /*operand*/) {
  Session& session = evaluator.session();
  Heap& heap = session.state().heap;
  const std::size_t before = heap.bytes_in_use();
  session.reset_budgets();
  conclude(session.protect([&] {
    heap.collect(Heap::Scope::full);
    session.state().run_finalizers();
  }));
  const std::size_t after = heap.bytes_in_use();
  host_.write(formatted("freed {} bytes; {} in use\n",
                        grouped_digits(before - std::min(before, after)), grouped_digits(after)));
}

void Repl::Conversation::heap(std::string_view /*operand*/) {
  Census census{};
  conclude(evaluator.inspect(
      [&] { evaluator.session().state().heap.collect(Heap::Scope::full, &census); }));
  std::string text = formatted("{:<10}{:>14}{:>16}\n", "kind", "objects", "bytes");
  KindCensus total;
  const auto row = [&](std::string_view name, const KindCensus& counts) {
    append_formatted(text, "{:<10}{:>14}{:>16}\n", name, grouped_digits(counts.objects),
                     grouped_digits(counts.bytes));
  };
  for (std::size_t kind = 0; kind < census.size(); ++kind) {
    if (census[kind].objects != 0)
      row(object_kind_name(static_cast<ObjectKind>(kind)), census[kind]);
    total.objects += census[kind].objects;
    total.bytes += census[kind].bytes;
  }
  row("total", total);
  host_.page(text);
}

void Repl::Conversation::globals(std::string_view /*operand*/) {
  host_.page(list_variables(evaluator, predefined_));
}

void Repl::Conversation::limits(std::string_view operand) {
  Budgets budgets = evaluator.session().budgets();
  while (!operand.empty()) {
    const std::string_view setting = take_word(operand);
    const std::size_t equals = setting.find('=');
    const auto* limit = std::find_if(limit_names.begin(), limit_names.end(), [&](const auto& each) {
      return equals != std::string_view::npos && each.name == setting.substr(0, equals);
    });
    if (limit == limit_names.end()) {
      throw DiagnosticError({.kind = DiagnosticKind::usage,
                             .message = formatted("cannot set '{}'", setting),
                             .help = "write instructions=N, memory=BYTES or depth=N"});
    }
    budgets.*limit->member = parse_limit(limit->name, setting.substr(equals + 1), limit->unit);
  }
  evaluator.session().set_budgets(budgets);
  std::string text;
  for (const LimitName& limit : limit_names) {
    const auto value = budgets.*limit.member;
    append_formatted(text, "{}{}: {}", text.empty() ? "" : "  ", limit.name,
                     value ? grouped_digits(*value) : "none");
  }
  host_.write(text + "\n");
}

void Repl::Conversation::edit(std::string_view /*operand*/) {
  // Should the editor fail, what was pending is still there for the next `.edit`.
  if (!pending.empty()) last_entry_ = std::exchange(pending, {});
  std::string edited = host_.edit(last_entry_);
  if (edited.ends_with('\n')) edited.pop_back();
  pending = formatted("{}\n", without_byte_order_mark(edited));
  run_pending(true);
}

void Repl::Conversation::save(std::string_view operand) {
  host_.write_file(std::string(operand), script_.text());
  host_.write(formatted("saved to {}\n", quoted_string(operand)));
}

void Repl::Conversation::load(std::string_view operand) {
  run_file(formatted("@{}", operand), host_.read_file(std::string(operand)));
}

}  // namespace ember
