// Calls that the host runs a slice at a time, and that can wait for the host. The script cannot
// tell.
//
//     ember::Task task(engine.get("simulate"), 1000);
//     while (task.run({.time = 2ms}) == ember::TaskStatus::paused) draw_frame();
//     double energy = task.result<double>();
#pragma once

#include "ember/handle.h"
#include "ember/options.h"

namespace ember {

class PromiseCore;
class TaskCore;

enum class TaskStatus : std::uint8_t {
  paused,  // It is new, or its slice ended, or what it waited for has come.
  running,
  waiting,  // For a Promise.
  finished,
  failed,
  cancelled,
};

// How long one `Task::run` may take. It ends at whichever comes first.
struct Slice {
  std::optional<std::uint64_t> instructions{};
  std::optional<std::chrono::nanoseconds> time{};
};

// A task fails when it passes one of these. Until they are set, it has the engine's.
struct TaskLimits {
  std::optional<std::uint64_t> instructions = Limits().instructions;  // In all its slices.
  std::optional<std::chrono::nanoseconds> timeout{};  // From now, pauses and waits included.
};

// Copies stand for the same task. It is cancelled when the last goes, unless a promise has it.
class EMBER_API Task {
public:
  Task() = default;
  // Nothing runs yet. Objects among the arguments are copied: the task outlasts this call.
  template <typename... Arguments>
  explicit Task(const Handle& function, Arguments&&... arguments) {
    function.with_value<void>([&](Stack& stack, Stack::Slot self) {
      (push_value(stack, std::forward<Arguments>(arguments)), ...);
      const Stack::Step path(stack, function);
      start(stack, self);
    });
  }

  // Runs it until the slice ends, or it waits or ends. If it fails, this throws the Error. A task
  // that is waiting goes on waiting, unless its timeout has passed.
  TaskStatus run(const Slice& slice = {}) const;
  // No more of the script runs, as when a budget ends. Host functions that it is inside get an
  // Error of kind `interrupted`. It does nothing to a task that is done.
  void cancel() const;
  void set_limits(const TaskLimits& limits) const;

  // What the function returned, as `Handle::call` gives it. It throws a failed task's Error again.
  template <typename Result = void>
  Result result() const {
    return results().with_value<Result>([this](Stack& stack, Stack::Slot self) {
      unpack_results(stack, self, Results<Result>::count);
      return Results<Result>::read(stack, self);
    });
  }
  TaskStatus status() const;
  bool is_done() const { return status() >= TaskStatus::finished; }
  std::uint64_t instructions() const;  // So far.

  // Whether it stands for a task, and the engine is still there.
  bool is_valid() const;
  friend bool operator==(const Task&, const Task&) = default;

private:
  friend class TaskCore;

  void start(Stack& stack, Stack::Slot function);
  const Handle& results() const;
  void unpack_results(Stack& stack, Stack::Slot slot, int wanted) const;

  std::shared_ptr<TaskCore> core_;
};

// Results that the host will have later. A host function returns one, and keeps a copy, to make its
// task wait. Any number of tasks may wait for one. If the last copy goes first, they get an error.
class EMBER_API Promise {
public:
  Promise();

  // Each can be called once, and gives the tasks that were waiting and can now be run. The values
  // become the host function's results, or the error that it raises.
  template <typename... Values>
  std::vector<Task> resolve(Values&&... values) const {
    return settle(false, pusher_of(keep(std::forward<Values>(values))...));
  }
  template <typename Value>
  std::vector<Task> reject(Value&& error) const {
    return settle(true, pusher_of(keep(std::forward<Value>(error))));
  }
  bool is_settled() const;

private:
  friend struct Results<Promise>;

  // The script gets the value when it next runs, and by then a view would dangle.
  template <typename Value>
  static auto keep(Value&& value) {
    using Plain = std::decay_t<Value>;
    if constexpr (std::is_same_v<Plain, std::string_view> || std::is_same_v<Plain, const char*> ||
                  std::is_same_v<Plain, char*>) {
      return std::string(value);
    } else {
      static_assert(!detail::View<Plain> || std::is_pointer_v<Plain>,
                    "this would dangle: give a std::string or a std::vector");
      return Plain(std::forward<Value>(value));
    }
  }
  // A value that cannot be copied goes to the first task, and leaves nil for the rest.
  template <typename... Values>
  static std::function<void(Stack&)> pusher_of(Values... values) {
    return [kept = std::make_shared<std::tuple<Values...>>(std::move(values)...)](Stack& stack) {
      std::apply([&](Values&... each) { (detail::push_part<Values, Values>(stack, each), ...); },
                 *kept);
    };
  }

  std::vector<Task> settle(bool is_error, std::function<void(Stack&)> push) const;
  int await(Stack& stack) const;

  std::shared_ptr<PromiseCore> core_;
};

template <>
struct Results<Promise> {
  static int push(Stack& stack, const Promise& promise) { return promise.await(stack); }
};

// It has no conversion: it can only be a host function's whole result.
template <>
struct Convert<Promise> {};

}  // namespace ember
