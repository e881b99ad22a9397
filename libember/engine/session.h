// One Lua universe, ready to use: a state, the standard library, both backends and a loader.
// Running a script, the REPL and the embedding API are all built on it.
//
//     Completion end = session.protect([&] {
//       const std::size_t slot = session.thread().size();
//       session.push_chunk(source, "=example", BackendKind::vm);
//       session.thread().call(slot, all_results);
//       ...the results are from `slot` up...
//     });
#pragma once

#include <memory>
#include <optional>

#include "engine/options.h"
#include "engine/statistics.h"
#include "runtime/state.h"
#include "syntax/parser.h"

namespace ember {

struct Program;
class Environment;
class Machine;
class Optimizer;
class Walker;

enum class BackendKind : std::uint8_t { vm, walker };

// How protected work ended. With neither member, it succeeded.
struct Completion {
  bool succeeded() const { return !diagnostic && !exit; }

  std::optional<Diagnostic> diagnostic;
  std::optional<ExitRequest> exit;
};

class Session : private Loader {
public:
  // `backend` is the one that runs what `load` and `require` make of source.
  explicit Session(const SessionOptions& options, BackendKind backend = BackendKind::vm);
  // Runs no script code: call `close` first if finalizers should run.
  ~Session() override;

  State& state() { return *state_; }
  Thread& thread() { return *state_->current; }
  Walker& walker() { return *walker_; }
  LibraryOptions& library_options() { return library_options_; }
  // The globals and libraries that the session began with.
  Environment& environment() { return *environment_; }

  // Anything that allocates or calls must happen inside `work`. On success the stack is as `work`
  // left it. Otherwise the stack is as it was before, and the session is still usable.
  template <typename Work>
  Completion protect(Work&& work) {
    Thread& running = thread();
    const Thread::Checkpoint checkpoint = running.checkpoint(running.size());
    try {
      work();
      return {};
    } catch (...) {
      return handle_current_exception(running, checkpoint);
    }
  }
  // The second half of `protect`, to be called inside a `catch`. After a script error, `on_raised`
  // is shown the value that was raised.
  Completion handle_current_exception(Thread& running, const Thread::Checkpoint& checkpoint,
                                      const std::function<void(const Value&)>& on_raised = {});

  // Notes in State::error the frames of a coroutine that it has ended, for a later diagnostic.
  void describe_failure(Thread& coroutine);

  // Calls a main chunk for all its results, as `lua` would: from a native function, by whose frame
  // a script tells that it is the program. Diagnostics and the depth budget leave that frame out.
  void call_main(std::size_t slot);

  // Each pushes a main function, whose first upvalue is the globals table and the rest fresh nils.
  // A program may keep the tree that it was compiled from, for `walk_everything`.
  Closure* push_program(std::shared_ptr<const Program> program,
                        std::shared_ptr<const ast::Chunk> tree = {});
  Closure* push_tree(std::shared_ptr<const ast::Chunk> tree);

  // Pushes source, or a dump of a tree or of bytecode. Bytecode always runs on the VM.
  Closure* push_chunk(std::string_view chunk, std::string_view name, BackendKind backend,
                      SourceForm form = SourceForm::string);

  // The backend for what `load` and `require` make of source, and for new coroutines.
  BackendKind backend() const { return backend_; }
  void set_backend(BackendKind backend);
  // From now on, what `load` and `require` compile keeps its tree.
  void keep_trees() { keeps_trees_ = true; }
  // Lets later chunks assign to the variables that a closure captured, as the REPL does.
  void export_locals();
  // From now on every function that has a tree is walked, even one that the VM made. There is no
  // way back, so the REPL does it in a forked process.
  void walk_everything();

  const Budgets& budgets() const { return budgets_; }
  void set_budgets(const Budgets& budgets);
  // Starts a new instruction budget, count and deadline, and forgets any halt or interrupt.
  void reset_budgets() {
    state_->meter.reset(instruction_limit_,
                        budgets_.timeout ? Meter::from_now(budgets_.timeout) : Meter::never);
    if (state_->heap.needs_poll()) state_->meter.request_poll();  // Finalizers may be waiting.
  }
  // Safe from another thread and from a signal handler.
  void interrupt() { state_->meter.interrupt(); }

  // Runs the remaining finalizers, on what is left of the budget.
  Completion close();
  // Writes out what the script printed and what was traced. A failure is of kind `output`.
  std::optional<Diagnostic> flush();
  RunStatistics statistics() const;

private:
  using SharedTree = std::shared_ptr<const ast::Chunk>;

  Closure* load(Thread& thread, std::string_view chunk, std::string_view chunk_name,
                bool from_file) override;
  Closure* instantiate(Thread& thread, std::string_view chunk, std::string_view name,
                       BackendKind backend, SourceForm form);
  Closure* instantiate(Thread& thread, ast::Chunk chunk, BackendKind backend);
  Closure* instantiate(Thread& thread, std::shared_ptr<const Program> program, SharedTree tree);
  Closure* with_globals(Closure* closure);
  void flush_instruction_trace();
  void start_traces(const SessionOptions& options);
  void note_wrapped_failure(Thread& coroutine);
  Diagnostic recover_from_script_error(Thread& running, const Thread::Checkpoint& checkpoint);

  Budgets budgets_;
  std::int64_t instruction_limit_ = 0;
  LibraryOptions library_options_;
  Environment* environment_ = nullptr;
  std::string instruction_trace_;  // Lines that are not written yet.
  int instruction_trace_descriptor_;
  BackendKind backend_;
  bool keeps_trees_ = false;
  std::shared_ptr<profiler::Profiler> profiler_;
  std::shared_ptr<coverage::Coverage> coverage_;
  std::unique_ptr<Machine> machine_;
  std::unique_ptr<Optimizer> optimizer_;
  std::unique_ptr<Walker> walker_;
  std::unique_ptr<State> state_;  // Last, so that it is destroyed before the backends.
};

}  // namespace ember
