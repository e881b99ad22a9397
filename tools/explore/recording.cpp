// The JIT sees nothing of a run while it is being recorded. So machine code comes from a second
// run, which is kept from having any effect.
#include "explore/recording.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "engine/session.h"
#include "explore/machine_code.h"
#include "recorder/recorder.h"
#include "support/format.h"
#include "support/render.h"
#include "support/text.h"

namespace ember::tools {
namespace {

// A page is outside the script's budgets, and a browser has to open it.
constexpr std::size_t max_step_bytes = std::size_t{128} << 20;
constexpr std::size_t max_output_bytes = std::size_t{1} << 20;
constexpr std::uint64_t max_repeated_instructions = 200'000'000;

class RunLog {
public:
  explicit RunLog(std::uint64_t max_steps) : max_steps_(max_steps) {}

  bool add_step(std::string_view step) {
    is_stopped_ = step_count_ == max_steps_ || steps_.size() + step.size() > max_step_bytes;
    if (is_stopped_) return false;
    (steps_ += step_count_++ == 0 ? "\n" : ",\n") += step;
    return true;
  }

  void add_output(bool is_error, std::string_view text) {
    const std::string_view kept = text.substr(0, max_output_bytes - output_size_);
    output_is_cut_ |= kept.size() < text.size();
    if (kept.empty()) return;
    output_size_ += kept.size();
    // What comes after the last step is there only at the end.
    const std::uint64_t step = step_count_ + (is_stopped_ ? 1 : 0);
    if (output_.empty() || output_.back().step != step || output_.back().is_error != is_error) {
      output_.push_back({step, is_error, ""});
    }
    output_.back().text += kept;
  }

  std::string json(const RunResult& result, const SourcePointer& script) const {
    std::string json =
        formatted(R"({{"stopped":{},"instructions":{},"status":{},"output_is_cut":{})", is_stopped_,
                  result.statistics.instructions, result.status, output_is_cut_);
    if (const auto& error = result.diagnostic) {
      append_json_string(json += R"(,"error":{"text":)", render(*error));
      if (const Span span = error->location.span; error->location.source == script) {
        append_formatted(json, R"(,"span":{{"line":{},"begin":{},"end":{}}})", span.line,
                         span.begin, span.end);
      }
      json += '}';
    }
    json += R"(,"output":[)";
    for (const Output& piece : output_) {
      append_formatted(json, R"({}{{"step":{},"is_error":{},"text":)",
                       &piece == output_.data() ? "" : ",\n", piece.step, piece.is_error);
      append_json_string(json, piece.text);
      json += '}';
    }
    ((json += R"(],"steps":[)") += steps_) += "]}";
    return json;
  }

private:
  struct Output {
    std::uint64_t step;  // How many instructions had been started.
    bool is_error;
    std::string text;
  };

  std::uint64_t max_steps_;
  std::uint64_t step_count_ = 0;
  bool is_stopped_ = false;
  std::string steps_;
  std::vector<Output> output_;
  std::size_t output_size_ = 0;
  bool output_is_cut_ = false;
};

// It has no permission that reaches outside, no stdin and no output, and goes no further than the
// first run did.
std::string compile_hot_code(const Program& program, RunOptions options, const RunResult& first) {
  MachineCodeLog log(program.source);
  options.grants = {.environment = options.grants.environment, .debug = options.grants.debug};
  options.traces = {};
  // Compiled code leaves the last few thousand instructions of a budget to the interpreter.
  constexpr std::uint64_t margin = 20'000;
  options.budgets.instructions =
      std::min(first.statistics.instructions, max_repeated_instructions) + margin;
  options.on_compiled = [&](const jit::Listing& listing) { log.add(listing); };
  options.on_created = [](Session& session) {
    LibraryOptions& library = session.library_options();
    library.reads_standard_input = false;
    library.output = library.errors = [](std::string_view) {};
  };
  const auto ended_by = [&](DiagnosticKind kind) {
    return first.diagnostic && first.diagnostic->kind == kind;
  };
  const bool is_out_of_time =
      ended_by(DiagnosticKind::interrupted) || ended_by(DiagnosticKind::timeout);
  if (options.jit && !is_out_of_time) run(program, options);
  return log.json();
}

}  // namespace

Recording record(const Program& program, const RunOptions& options, std::uint64_t max_steps) {
  RunOptions shared = options;
  std::optional<document::Input> input;
  if (options.read_input) {
    shared.read_input = [&](std::uint64_t room) {
      if (!input) input = options.read_input(room);
      return *input;
    };
  }

  RunLog log(max_steps);
  RunOptions recorded = shared;
  recorded.on_created = [&](Session& session) {
    session.library_options().output = [&](std::string_view text) { log.add_output(false, text); };
    session.library_options().errors = [&](std::string_view text) { log.add_output(true, text); };
    start_recording(session, [&](std::string_view step) { return log.add_step(step); });
  };
  RunResult result = run(program, recorded);
  if (options.read_input && !input) throw DiagnosticError(std::move(result.diagnostic.value()));
  return {result, log.json(result, program.source), compile_hot_code(program, shared, result)};
}

}  // namespace ember::tools
