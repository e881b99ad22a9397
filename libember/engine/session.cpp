// Puts a session together, and looks after its budgets and traces. Loading is in
// session_loading.cpp, and failures in session_failures.cpp.
#include "engine/session.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "coverage/coverage.h"
#include "engine/traceback.h"
#include "jit/optimizer.h"
#include "profiler/profiler.h"
#include "runtime/traced_values.h"
#include "stdlib/library.h"
#include "support/descriptor.h"
#include "vm/machine.h"
#include "walker/walker.h"

namespace ember {
namespace {

constexpr std::size_t trace_buffer_size = std::size_t{32} * 1024;

std::string_view folder_of(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  return slash == std::string_view::npos ? "." : path.substr(0, std::max<std::size_t>(slash, 1));
}

std::uint64_t at_most(std::optional<std::uint64_t> budget, std::uint64_t unlimited) {
  return std::min(budget.value_or(unlimited), unlimited);
}

}  // namespace

Session::Session(const SessionOptions& options, BackendKind backend)
    : instruction_trace_descriptor_(options.instruction_trace_descriptor),
      backend_(backend),
      profiler_(options.profiler),
      coverage_(options.coverage),
      state_(std::make_unique<State>()) {
  machine_ = std::make_unique<Machine>(*state_);
  machine_->monitor = profiler_.get();
  if (coverage_) machine_->probes = &coverage_->probes;
  // A native module has the C API's debug interface.
  const bool may_be_inspected = options.grants.debug || options.grants.native;
  machine_->shares_every_capture = may_be_inspected || options.traces.upvalues;
  if (options.jit && backend == BackendKind::vm) {
    optimizer_ = jit::attach_optimizer(*state_, *machine_,
                                       {.threshold = options.jit_threshold,
                                        .exact_locals = may_be_inspected,
                                        .stress_seed = options.jit_stress,
                                        .without = options.jit_without,
                                        .on_compiled = options.on_compiled});
  }
  walker_ = std::make_unique<Walker>(*state_);
  set_backend(backend);
  state_->loader = this;
  state_->on_wrapped_failure = [this](Thread& coroutine) { note_wrapped_failure(coroutine); };

  library_options_.grants = options.grants;
  library_options_.trusted = state_->shows_addresses = options.for_c_host;
  library_options_.seed = options.seed;
  library_options_.module_path = options.module_path
                                     ? *options.module_path
                                     : default_module_path(folder_of(options.script_path));
  library_options_.native_module_path =
      options.native_module_path ? *options.native_module_path
                                 : default_native_module_path(folder_of(options.script_path));
  environment_ = create_environment(*state_, library_options_);
  if (!options.for_c_host) open_all_libraries(thread());

  state_->heap.set_stress(options.gc_stress);
  state_->heap.set_collection_interval(options.gc_interval);
  if (options.gc_slices) state_->heap.use_smallest_slices();
  start_traces(options);
  set_budgets(options.budgets);
  reset_budgets();
  if (profiler_) profiler_->set_state(state_.get());
}

Session::~Session() {
  if (profiler_) profiler_->set_state(nullptr);
}

void Session::set_backend(BackendKind backend) {
  backend_ = backend;
  state_->set_backend(backend == BackendKind::vm ? static_cast<Backend&>(*machine_) : *walker_);
}

void Session::call_main(std::size_t slot) {
  Thread& running = thread();
  struct ExtraDepth {
    ~ExtraDepth() { state.set_max_depth(budget); }
    State& state;
    std::size_t budget;
  } const extra{*state_, state_->max_depth()};
  state_->set_max_depth(extra.budget + 1);
  running.push(new_native(*state_, main_chunk_caller, "?"));
  std::rotate(&running.at(slot), running.top - 1, running.top);
  running.push_frame(slot, all_results);
  running.call(slot + 1, all_results);
  running.pop_frame(static_cast<int>(running.size() - slot - 1));
}

void Session::walk_everything() {
  walker_->find_tree = [](const Code& code) {
    // The code keeps its tree alive, but the walker needs a share of its own.
    const auto* tree = static_cast<const SharedTree*>(Machine::attachment_of(code));
    return tree != nullptr ? *tree : nullptr;
  };
  set_backend(BackendKind::walker);
}

void Session::export_locals() { machine_->shares_every_capture = true; }

void Session::set_budgets(const Budgets& budgets) {
  budgets_ = budgets;
  instruction_limit_ = static_cast<std::int64_t>(at_most(budgets.instructions, Meter::unlimited));
  state_->heap.set_limit(at_most(budgets.memory, Heap::unlimited));
  state_->set_max_depth(at_most(budgets.depth, Heap::unlimited / sizeof(Frame)));
}

void Session::start_traces(const SessionOptions& options) {
  Traces& traces = state_->traces = options.traces;
  traces.write = [](std::string_view line) {
    std::fprintf(stderr, "%.*s\n", static_cast<int>(line.size()), line.data());
  };
  if (instruction_trace_descriptor_ < 0) return;
  start_numbering_objects(*state_);

  // Lines are held back unless they have to mingle with other output.
  const bool at_once = isatty(instruction_trace_descriptor_) != 0 ||
                       instruction_trace_descriptor_ == STDOUT_FILENO || traces.gc ||
                       traces.tables || traces.upvalues || traces.modules || traces.host ||
                       traces.inline_caches;
  traces.write_instruction = [this, at_once](std::string_view line) {
    instruction_trace_.append(line).push_back('\n');
    if (at_once || instruction_trace_.size() >= trace_buffer_size) flush_instruction_trace();
  };
}

void Session::flush_instruction_trace() {
  if (instruction_trace_.empty()) return;
  const std::string lines = std::exchange(instruction_trace_, {});
  flush_standard_output();
  write_all(instruction_trace_descriptor_, lines);
}

Completion Session::close() {
  return protect([&] { state_->close(); });
}

std::optional<Diagnostic> Session::flush() {
  try {
    flush_instruction_trace();
    flush_standard_output();
    return std::nullopt;
  } catch (DiagnosticError& error) {
    return std::move(error.diagnostic);
  }
}

RunStatistics Session::statistics() const {
  const HeapStatistics heap = state_->heap.statistics();
  return {.instructions = static_cast<std::uint64_t>(state_->meter.used()),
          .instruction_limit = budgets_.instructions,
          .allocations = heap.allocations,
          .live_objects = heap.live,
          .collections = heap.collections,
          .bytes_in_use = state_->heap.bytes_in_use(),
          .peak_bytes = heap.peak_bytes,
          .pauses = heap.pauses};
}

}  // namespace ember
