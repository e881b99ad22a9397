// A whole script's life: its arguments and input, the call, its results, and the end of its state.
#include "engine/run.h"

#include <algorithm>

#include "bytecode/prototype.h"
#include "engine/session.h"
#include "engine/traceback.h"
#include "runtime/operations.h"
#include "stdlib/document_tables.h"
#include "stdlib/json.h"
#include "stdlib/library.h"
#include "support/render.h"

namespace ember {
namespace {

std::string script_name(const RunOptions& options, const Source& source) {
  if (!options.script_name.empty()) return options.script_name;
  if (!options.script_path.empty()) return options.script_path;
  return source.name.starts_with('@') ? source.name.substr(1) : short_source_name(source.name);
}

// Sets `arg`, and pushes the values of `...`.
void push_arguments(Thread& thread, std::string_view name, const RunOptions& options) {
  const std::vector<std::string>& words = options.arguments;
  State& state = thread.state;
  Table* table = new_table(state, words.size());
  state.globals->set_named(state, "arg", table);
  for (std::size_t index = 0; index < words.size(); ++index) {
    thread.push(new_string(state, words[index]));
    table->set_item(state, static_cast<Integer>(index) + 1, Value(thread.top[-1]));
  }
  table->set_item(state, 0, new_string(state, name));
  Integer index = -std::ssize(options.leading_words);
  for (const std::string& word : options.leading_words) {
    thread.push(new_string(state, word));
    table->set_item(state, index++, Value(thread.top[-1]));
    thread.pop();
  }
}

void write_result(Thread& thread, std::string_view text) {
  const OutputSink& sink = environment_of(thread.state).options.output;
  sink ? sink(text) : write_standard_output(text);
}

// As `print` would, whatever the script has done to `print`.
void print_results(Thread& thread, std::size_t first) {
  const std::size_t end = thread.size();
  for (std::size_t slot = first; slot < end; ++slot) {
    const std::string_view text = to_string(thread, thread.at(slot))->view();
    write_result(thread, text);
    write_result(thread, slot + 1 < end ? "\t" : "\n");
    thread.state.charge_bytes(text.size());
  }
}

void print_json(Thread& thread, std::size_t first) {
  if (thread.size() == first) thread.push({});
  write_result(thread, encode_json(thread, thread.at(first))->view());
  write_result(thread, "\n");
}

// `os.exit(code, true)` closes the variables that are still in scope, so it must come before the
// stack is abandoned.
void call_main(Session& session, std::size_t slot) {
  try {
    session.call_main(slot);
  } catch (const ExitRequest& request) {
    if (request.close_state) session.state().close();
    throw;
  }
}

bool was_halted(const Completion& end) {
  using enum DiagnosticKind;
  if (!end.diagnostic) return false;
  const DiagnosticKind kind = end.diagnostic->kind;
  return kind == instruction_budget || kind == memory_budget || kind == interrupted ||
         kind == timeout || kind == output || kind == internal;
}

void add_budget_help(Diagnostic& diagnostic) {
  if (diagnostic.kind == DiagnosticKind::instruction_budget) {
    diagnostic.help = "raise it with `--max-instructions`";
  } else if (diagnostic.kind == DiagnosticKind::memory_budget) {
    diagnostic.help = "raise it with `--max-memory`";
  } else if (diagnostic.kind == DiagnosticKind::timeout) {
    diagnostic.help = "raise it with `--timeout`";
  }
}

RunResult run_script(Session& session, const RunOptions& options, auto push_main) {
  Thread& thread = session.thread();
  State& state = session.state();
  session.library_options().modules = options.modules;
  const std::size_t slot = thread.size();
  Completion end = session.protect([&] {
    // The budget is for what the script does.
    state.meter.reset(Meter::unlimited);
    options.on_created(session);
    const Closure* main = push_main();
    push_arguments(thread, script_name(options, *main->code->source), options);
    session.reset_budgets();
    options.on_budgets_started();
    if (options.read_input) {
      const Heap& heap = state.heap;
      set_input(thread,
                options.read_input(heap.limit() - std::min(heap.limit(), heap.bytes_in_use())));
    }
    options.on_interruptible(&session);
    call_main(session, slot);
    state.check_interrupt();  // One that came after the script's last call or loop.
    options.output_json ? print_json(thread, slot) : print_results(thread, slot);
    thread.set_size(slot);
  });

  if (!end.diagnostic) options.on_interruptible(&session);
  RunResult result;
  const RunStatistics before_closing = session.statistics();
  if (!end.exit && !was_halted(end)) {
    Completion closed = session.close();
    if (!end.diagnostic && !closed.succeeded()) end = std::move(closed);
  }
  result.statistics = session.statistics();
  result.statistics.live_objects = before_closing.live_objects;

  std::optional<Diagnostic> lost_output = session.flush();
  options.on_interruptible(nullptr);
  result.output_line_is_open = session.environment().output_line_is_open;
  result.error_line_is_open = session.environment().error_line_is_open;
  result.diagnostic = end.diagnostic ? std::move(end.diagnostic) : std::move(lost_output);
  if (result.diagnostic) {
    add_budget_help(*result.diagnostic);
    result.status = exit_status(result.diagnostic->kind);
  } else if (end.exit) {
    result.status = end.exit->status;
  }
  return result;
}

}  // namespace

Diagnostic timeout_error() {
  Diagnostic diagnostic{DiagnosticKind::timeout, halt_message(DiagnosticKind::timeout)};
  add_budget_help(diagnostic);
  return diagnostic;
}

RunResult run(Program program, const RunOptions& options) {
  Session session(options, BackendKind::vm);
  return run_script(session, options, [&] {
    return session.push_program(std::make_shared<const Program>(std::move(program)));
  });
}

RunResult run(ast::Chunk chunk, const RunOptions& options) {
  Session session(options, BackendKind::walker);
  return run_script(session, options, [&] {
    return session.push_tree(std::make_shared<const ast::Chunk>(std::move(chunk)));
  });
}

}  // namespace ember
