// Task, which only checks that it has a core and passes each request on.
#include "api/task_core.h"

namespace ember {
namespace {

// A copy, since the script may destroy the Task that the host called.
std::shared_ptr<TaskCore> checked(const std::shared_ptr<TaskCore>& core) {
  if (!core) fail_usage("the task is empty");
  return core;
}

}  // namespace

void Task::start(Stack& stack, Stack::Slot function) { *this = TaskCore::start(stack, function); }

TaskStatus Task::run(const Slice& slice) const { return checked(core_)->run(slice); }
void Task::cancel() const { checked(core_)->cancel(); }
void Task::set_limits(const TaskLimits& limits) const { checked(core_)->set_limits(limits); }
TaskStatus Task::status() const { return checked(core_)->status(); }
std::uint64_t Task::instructions() const { return checked(core_)->instructions(); }
bool Task::is_valid() const { return core_ && core_->is_valid(); }

const Handle& Task::results() const { return checked(core_)->results(); }

void Task::unpack_results(Stack& stack, Stack::Slot slot, int wanted) const {
  Thread& thread = stack.thread();
  const Table& results = *thread.at(slot).as_table();  // The task keeps it alive.
  stack.truncate(slot);
  const int count = wanted == all_results ? core_->result_count() : wanted;
  for (int index = 1; index <= count; ++index) thread.push(results.get_item(index));
}

}  // namespace ember
