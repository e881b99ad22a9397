// A promise, and the tasks that wait for it.
#include "api/task_core.h"

namespace ember {

class PromiseCore {
public:
  PromiseCore() = default;
  PromiseCore(const PromiseCore&) = delete;
  PromiseCore& operator=(const PromiseCore&) = delete;
  ~PromiseCore() {
    if (!waiting.empty()) settle({Member::pusher_of("the host dropped the promise"), true});
  }

  // Gives the tasks that were still waiting.
  std::vector<Task> settle(Answer given) {
    answer = std::make_shared<const Answer>(std::move(given));
    std::vector<Task> woken = std::exchange(waiting, {});
    std::erase_if(woken, [&](const Task& task) { return !TaskCore::of(task).answer(answer); });
    return woken;
  }

  std::shared_ptr<const Answer> answer;  // Null until it is settled.
  std::vector<Task> waiting;
};

namespace {

PromiseCore& checked(const std::shared_ptr<PromiseCore>& core) {
  if (!core) fail_usage("the promise has been moved from");
  return *core;
}

}  // namespace

Outcome Answer::deliver(Stack& stack) const {
  Thread& thread = stack.thread();
  const Stack::Slot first = stack.size();
  push(stack);
  if (!is_error) return Outcome::values(static_cast<int>(stack.size() - first));
  const Value error = thread.at(first);
  error.is_string() ? set_error_message(thread, error.as_string()->view(), 1)
                    : set_error_value(thread, error);
  return Outcome::raise();
}

Promise::Promise() : core_(std::make_shared<PromiseCore>()) {}

bool Promise::is_settled() const { return checked(core_).answer != nullptr; }

std::vector<Task> Promise::settle(bool is_error, std::function<void(Stack&)> push) const {
  if (is_settled()) fail_usage("the promise has already been resolved or rejected");
  return core_->settle({std::move(push), is_error});
}

int Promise::await(Stack& stack) const {
  if (is_settled()) {
    const Outcome outcome = core_->answer->deliver(stack);
    if (outcome.action == Outcome::Action::raise) throw ScriptError();
    return outcome.count;
  }
  const Task task = TaskCore::current(stack.core());
  if (!task.is_valid() || !TaskCore::of(task).can_pause())
    fail_usage("attempt to wait outside a task");
  core_->waiting.push_back(task);
  TaskCore::of(task).begin_wait();
  return HostFunction::waits;
}

}  // namespace ember
