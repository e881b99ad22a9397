// Gathers lines into entries, runs them, and shows what came of each.
#include "repl/repl.h"

#include <algorithm>

#include "repl/conversation.h"
#include "repl/display.h"
#include "stdlib/document_tables.h"
#include "stdlib/loading.h"
#include "support/format.h"
#include "support/limit.h"
#include "support/stream.h"

namespace ember {
namespace {

// Pending input is parsed again after each line, so it must stay small.
constexpr std::size_t max_pending_size = std::size_t{256} << 10;
constexpr std::ptrdiff_t max_pending_lines = 2000;
constexpr std::size_t max_kept_sources = 1000;
constexpr std::size_t max_kept_bytes = std::size_t{8} << 20;

std::string budget_help(DiagnosticKind kind, const Budgets& budgets) {
  if (kind == DiagnosticKind::instruction_budget) {
    const bool low = budgets.instructions.value_or(0) < 1'000'000'000;
    return formatted("raise it with `.limits instructions={}`", low ? "1e9" : "none");
  }
  const std::uint64_t gibibytes = budgets.memory.value_or(0) >> 30;
  return formatted("free something (`name = nil`), or raise it with `.limits memory={}G`",
                   std::max<std::uint64_t>(2 * gibibytes, 1));
}

// Charges for compiling as `load` does. A short entry is free, so that one can run in a full heap.
void require_room_to_compile(Session& session, std::string_view text) {
  constexpr std::size_t longest_free_entry = std::size_t{16} << 10;
  if (text.size() <= longest_free_entry) return;
  session.reset_budgets();
  const Completion end =
      session.protect([&] { const WorkingMemory memory(session.state().heap, text, ""); });
  if (!end.succeeded()) throw memory_budget_error();
}

}  // namespace

Repl::Conversation::Conversation(ReplHost& host, const SessionOptions& options,
                                 RenderOptions rendering)
    : evaluator(host, options),
      host_(host),
      rendering_(rendering),
      predefined_(global_names(evaluator)) {}

void Repl::Conversation::guarded(const std::function<void()>& work) {
  try {
    return work();
  } catch (DiagnosticError& error) {
    show(std::move(error.diagnostic));
  } catch (const std::bad_alloc&) {
    show({.message = "not enough memory"});
  } catch (const std::exception& error) {
    show({.kind = DiagnosticKind::internal, .message = error.what()});
  }
  pending.clear();
}

void Repl::Conversation::take_line(std::string_view line) {
  if (line.size() > max_line_size) {
    throw DiagnosticError(
        {.message = formatted("the line is longer than {} MiB", max_line_size >> 20)});
  }
  if (is_command(line)) return run_command(line);
  if (pending.empty() && line.find_first_not_of(" \t\r") == std::string_view::npos) return;
  if (pending.empty() && line.starts_with('=')) line.remove_prefix(1);  // As older Luas wanted it.
  require_room_to_compile(evaluator.session(), line);
  pending.append(line).append("\n");
  run_pending(true);
}

void Repl::Conversation::run_pending(bool more_may_come) {
  const std::shared_ptr<Source> source = next_source(pending);
  ReplEntry entry;
  try {
    entry = parse_entry(source);
  } catch (DiagnosticError& error) {
    if (error.diagnostic.input_ran_out && more_may_come) {
      const auto lines = std::count(pending.begin(), pending.end(), '\n');
      if (pending.size() <= max_pending_size && lines <= max_pending_lines) return;
      error.diagnostic.help =
          "the unfinished entry grew too long; put it in a file and `.load` that";
    }
    keep(source);
    last_entry_ = std::move(pending);
    throw;
  }
  keep(source);
  last_entry_ = std::exchange(pending, {});
  run_entry(std::move(entry));
}

void Repl::Conversation::run_file(std::string chunk_name, std::string text) {
  require_room_to_compile(evaluator.session(), text);
  if (detect_stream(text).kind != StreamKind::source) {
    run(read_dump(text, std::move(chunk_name)), {});
    return;
  }
  const auto source = std::make_shared<Source>(Source{std::move(chunk_name), std::move(text)});
  run_entry({.tree = std::make_shared<ast::Chunk>(parse(source, SourceForm::file)),
             .form = SourceForm::file});
}

std::shared_ptr<Source> Repl::Conversation::next_source(std::string text) const {
  return std::make_shared<Source>(
      Source{formatted("=<repl:{}>", entry_count_ + 1), std::move(text)});
}

void Repl::Conversation::keep(std::shared_ptr<Source> source) {
  ++entry_count_;
  // A function may outlive the text of its entry; its errors then have lines but no excerpt.
  while (kept_sources_.size() >= max_kept_sources || kept_bytes_ > max_kept_bytes) {
    kept_bytes_ -= kept_sources_.front()->text->size();
    kept_sources_.front()->text.reset();
    kept_sources_.pop_front();
  }
  kept_bytes_ += source->text->size();
  kept_sources_.push_back(std::move(source));
}

ReplEntry Repl::Conversation::entry_for(std::string_view text) {
  const std::shared_ptr<Source> source = next_source(formatted("{}\n", text));
  keep(source);
  return parse_entry(source);
}

void Repl::Conversation::run_entry(ReplEntry entry, const std::function<void()>& before_results) {
  const ReplScript::Part part = ReplScript::part_for(entry);
  if (run(evaluator.compile(std::move(entry)), before_results)) script_.add(part);
}

bool Repl::Conversation::run(const CompiledEntry& compiled,
                             const std::function<void()>& before_results) {
  std::string results;
  const Completion end = evaluator.run(compiled, [&](std::size_t slot) {
    Thread& thread = evaluator.session().thread();
    if (slot < thread.size()) results = display_values(thread, slot) + "\n";
  });
  if (before_results) before_results();
  conclude(end);
  if (!results.empty()) host_.page(results);
  if (results == "nil\n" &&
      (last_entry_ == "help\n" || last_entry_ == "exit\n" || last_entry_ == "quit\n")) {
    host_.write("help: commands begin with a dot, as `.help` and `.exit` do\n");
  }
  return end.succeeded();
}

void Repl::Conversation::conclude(const Completion& end) {
  const std::optional<Diagnostic> lost_output = evaluator.session().flush();
  if (end.exit) exit_status = end.exit->status;
  if (end.diagnostic || lost_output) show(end.diagnostic ? *end.diagnostic : *lost_output);
}

void Repl::Conversation::show(Diagnostic diagnostic) {
  const DiagnosticKind kind = diagnostic.kind;
  if (kind == DiagnosticKind::instruction_budget || kind == DiagnosticKind::memory_budget) {
    diagnostic = {.kind = kind,
                  .message = diagnostic.message,
                  .help = budget_help(kind, evaluator.session().budgets())};
  }
  // The declaration of an earlier entry's local has no place in this one.
  std::erase_if(diagnostic.notes, [](const Note& note) {
    return note.location.source && note.location.span.line == 0;
  });
  if (const SourcePointer& source = diagnostic.location.source;
      source && !source->text && source->name.starts_with("=<repl:")) {
    diagnostic.notes.emplace_back().message =
        "location unavailable: that entry's text is no longer kept";
  }
  // The line may hold the terminal's ^C; or a prompt, behind which a program would not look.
  if (kind == DiagnosticKind::interrupted || rendering_.format != ErrorFormat::human) {
    host_.write("\n");
  }
  host_.write(render(diagnostic, rendering_));
}

std::string Repl::Conversation::statistics() {
  RunStatistics now = evaluator.session().statistics();
  now.instructions = evaluator.statistics().instructions;
  return format_statistics(now);
}

void Repl::Conversation::close() {
  if (!pending.empty() && !exit_status) guarded([&] { run_pending(false); });
  evaluator.session().reset_budgets();
  conclude(evaluator.session().close());
}

Repl::Repl(ReplHost& host, const SessionOptions& options, RenderOptions rendering)
    : conversation_(std::make_unique<Conversation>(host, options, rendering)) {}

Repl::~Repl() = default;

std::string_view Repl::prompt() const { return conversation_->pending.empty() ? "> " : ">> "; }

void Repl::feed(std::string_view line) {
  conversation_->guarded([&] { conversation_->take_line(line); });
}

void Repl::load(std::string chunk_name, std::string text) {
  conversation_->guarded([&] { conversation_->run_file(std::move(chunk_name), std::move(text)); });
}

void Repl::set_input(const document::Input& input) {
  const Budgets budgets = session().budgets();
  const Completion end = conversation_->evaluator.inspect([&] {
    session().set_budgets(budgets);
    ember::set_input(session().thread(), input);
  });
  if (end.diagnostic) throw DiagnosticError(*end.diagnostic);
}

void Repl::discard_pending_input() { conversation_->pending.clear(); }
std::optional<int> Repl::exit_status() const { return conversation_->exit_status; }
void Repl::close() { conversation_->close(); }
void Repl::interrupt() { session().interrupt(); }
Completions Repl::complete(std::string_view line) { return conversation_->complete(line); }
const Budgets& Repl::budgets() const { return conversation_->evaluator.session().budgets(); }
Session& Repl::session() { return conversation_->evaluator.session(); }

std::string Repl::statistics() const { return conversation_->statistics(); }

}  // namespace ember
