// The C++ stacks that tasks run on. A task borrows one for each slice, and holds on to it only if
// it pauses in place; see runtime/running_task.h.
#pragma once

#include <list>
#include <optional>
#include <span>
#include <vector>

#include "runtime/stack_switch.h"

namespace ember {

class TaskCore;

class TaskStack {
public:
  // Throws std::bad_alloc, as `unpack` does too.
  TaskStack();
  TaskStack(const TaskStack&) = delete;
  TaskStack& operator=(const TaskStack&) = delete;
  ~TaskStack();

  std::span<char> memory() const { return memory_; }
  // Copies out the few bytes that a stopped task has in use, and gives the pages back. The
  // addresses stay reserved, so `unpack` can put the bytes where they were.
  void pack();
  void unpack();

  TaskCore* holder = nullptr;
  std::optional<StackSwitch> flow;
  // While its holder is paused: what the stack counts for in the memory budget, and whether it
  // keeps its pages.
  std::size_t charged_bytes = 0;
  bool stays_resident = false;
  std::vector<char> packed;  // Empty unless it is packed. Reserve room before packing.

private:
  void* reserved_;
  std::span<char> memory_;
};

class TaskStacks {
public:
  using Position = std::list<TaskStack>::iterator;

  Position borrow(TaskCore& holder);
  void give_back(Position stack);
  TaskCore* any_holder() const { return borrowed_.empty() ? nullptr : borrowed_.back().holder; }
  void clear() { spare_.clear(); }

  std::size_t resident_count = 0;  // Of those whose holders are paused.

private:
  std::list<TaskStack> borrowed_;
  std::list<TaskStack> spare_;
};

}  // namespace ember
