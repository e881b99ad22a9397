// What stands behind a Task: switching to it and back, and how it ends.
#pragma once

#include "api/core.h"
#include "runtime/running_task.h"
#include "walker/native_stack.h"

namespace ember {

// How a promise was settled.
struct Answer {
  // Gives the outcome of the host function that returned the promise.
  Outcome deliver(Stack& stack) const;

  std::function<void(Stack&)> push;
  bool is_error;
};

class TaskCore final : public RunningTask {
public:
  // For the function in that slot, with the arguments above it.
  static Task start(Stack& stack, Stack::Slot function);
  static Task current(EngineCore& core);
  static TaskCore& of(const Task& task) { return *task.core_; }

  bool is_valid() const { return value_.is_valid(); }
  TaskStatus status() const {
    return status_ < TaskStatus::finished && !is_valid() ? TaskStatus::cancelled : status_;
  }
  TaskStatus run(const Slice& slice);
  void cancel();
  void set_limits(const TaskLimits& limits);
  std::uint64_t instructions();
  // A table, once the task has finished.
  const Handle& results() const;
  int result_count() const { return result_count_; }

  // The running task's next pause is a wait, which lasts until `answer`.
  void begin_wait() { is_waiting_ = true; }
  // False if it was not waiting.
  bool answer(std::shared_ptr<const Answer> answer);

  void pause_in_place() override;
  Outcome take_answer(Thread& thread) override;

private:
  // What belongs to one flow of control, though the engine or the C++ library has one place for it.
  struct Flow {
    void exchange(EngineCore& core);

    int depth = 1;
    bool running_finalizer = false;
    Landing* landing = nullptr;
    NativeStack::Place walker_place;
    // The C++ ABI's `__cxa_eh_globals`: a task may pause inside a `catch` or a destructor.
    struct {
      void* caught = nullptr;
      unsigned uncaught = 0;
    } exceptions;
  };

  EngineCore& core() const { return *value_.core_; }
  State& state() const { return core().session->state(); }
  template <typename Use>
  void use_account(const Use& use);

  void take_turn();
  void attach();
  void detach();
  void run_body();
  bool run_function();
  void keep_results();
  void charge_for_stack(bool may_pack);

  // While it is unfinished, its innermost thread, which keeps the others alive. Then its results.
  Handle value_;
  std::weak_ptr<TaskCore> self_;
  // While it is running, this is the account of whatever is running it.
  Meter::Account account_;
  TaskCore* inner_ = nullptr;  // A task that one of its host functions is running.
  std::optional<TaskStacks::Position> stack_;
  Flow flow_;
  std::shared_ptr<const Answer> answer_;
  std::exception_ptr failure_;
  int result_count_ = 0;
  std::uint8_t nesting_ = 0;  // How many tasks are running it, while it is running.
  TaskStatus status_ = TaskStatus::paused;
  bool is_waiting_ = false;
  bool is_cancelled_ = false;
};

}  // namespace ember
