// A task's turn: it takes over the meter and the current thread, runs on a borrowed C++ stack, and
// gives them back.
#include "api/task_core.h"

#include <cxxabi.h>

#include <cstring>

#include "api/host_function.h"
#include "api/host_object.h"
#include "runtime/coroutine.h"
#include "vm/machine.h"
#include "walker/walker.h"

namespace ember {
namespace {

// The function is in slot 1, and then its results are.
constexpr Thread::Checkpoint bottom{1, 0, 0, false, false};

// A stack that keeps its pages counts for this much beyond what is in use.
constexpr std::size_t resident_overhead = std::size_t{8} << 10;
// Stacks are packed once this many are resident, or they take an eighth of the memory budget.
constexpr std::size_t usual_resident_stacks = 2048;
// Those that cannot be packed stop here, well within Linux's 65,530 mappings for a process.
constexpr std::size_t most_resident_stacks = 16384;
// The frames below `charge_for_stack`'s caller when it switches.
constexpr std::size_t switching_bytes = 256;

std::int64_t count_or_unlimited(std::optional<std::uint64_t> count) {
  return static_cast<std::int64_t>(
      std::min<std::uint64_t>(count.value_or(Meter::unlimited), Meter::unlimited));
}

std::int64_t used_of(const Meter::Account& account) { return account.limit - account.reserve; }

}  // namespace

Task TaskCore::start(Stack& stack, Stack::Slot function) {
  EngineCore& core = stack.core();
  Thread& thread = stack.thread();
  State& state = thread.state;
  if (state.metamethod(thread.at(function), Metamethod::call).is_nil())
    stack.expect(function, ValueType::function);
  core.cancel_dropped_tasks();

  auto task = std::make_unique<TaskCore>();
  Thread* root = task->root = new_thread(state);
  task->value_ = core.handle_of(root);
  root->status = Thread::Status::normal;
  root->resumable = false;
  root->backend = state.backend;
  root->extra_space = state.main_thread->extra_space;
  const auto count = static_cast<int>(stack.size() - function);
  root->reserve(count);
  move_values(thread, *root, count);
  state.heap.remember(root);
  task->set_limits({core.options.limits.instructions, core.options.limits.timeout});

  Task made;
  made.core_ = {task.release(), [](TaskCore* dropped) {
                  std::unique_ptr<TaskCore> owned(dropped);
                  if (owned->status() < TaskStatus::finished)
                    dropped->core().drop(std::move(owned));
                }};
  made.core_->self_ = made.core_;
  return made;
}

Task TaskCore::current(EngineCore& core) {
  Task task;
  if (RunningTask* running = core.session->state().task)
    task.core_ = static_cast<TaskCore*>(running)->self_.lock();
  return task;
}

// A running task's account is in the meter, or has been put aside by the task that it is running.
template <typename Use>
void TaskCore::use_account(const Use& use) {
  if (status_ != TaskStatus::running) return use(account_);
  if (inner_ != nullptr) return use(inner_->account_);
  Meter& meter = state().meter;
  Meter::Account account;
  meter.exchange(account);
  use(account);
  meter.exchange(account);
}

void TaskCore::set_limits(const TaskLimits& limits) {
  EngineCore::alive(value_.core_.get());
  use_account([&](Meter::Account& account) {
    const std::int64_t used = used_of(account);
    account.limit = count_or_unlimited(limits.instructions);
    account.reserve = account.limit - used;
    account.deadline = Meter::from_now(limits.timeout);
  });
}

std::uint64_t TaskCore::instructions() {
  std::int64_t used = 0;
  use_account([&](const Meter::Account& account) { used = used_of(account); });
  return used;
}

TaskStatus TaskCore::run(const Slice& slice) {
  EngineCore& engine = EngineCore::alive(value_.core_.get());
  if (status_ == TaskStatus::running) fail_usage("cannot run a task that is already running");
  if (status_ >= TaskStatus::finished) fail_usage("cannot run a task that is done");
  if (account_.deadline != Meter::never && Meter::Clock::now() >= account_.deadline) {
    account_.halted = DiagnosticKind::timeout;
  } else if (status_ == TaskStatus::waiting) {
    return status_;
  }
  const std::int64_t used = used_of(account_);
  account_.pause_count =
      used + std::min(count_or_unlimited(slice.instructions), Meter::unlimited - used);
  account_.pause_time = slice.time ? Meter::from_now(slice.time) : Meter::never;
  if (engine.depth == 0) state().meter.forget_interrupt();

  const EngineCore::Visit visit(engine);
  const auto* outer = static_cast<TaskCore*>(state().task);
  if (outer != nullptr && outer->nesting_ >= Thread::max_native_depth)
    throw Error(Diagnostic{DiagnosticKind::runtime, "C stack overflow"});
  try {
    take_turn();
  } catch (const std::bad_alloc&) {
    throw Error(
        Diagnostic{DiagnosticKind::memory_budget, "there is no memory for the task's stack"});
  }
  if (status_ == TaskStatus::failed) std::rethrow_exception(failure_);
  return status_;
}

void TaskCore::cancel() {
  if (status() >= TaskStatus::finished) return;
  is_cancelled_ = true;
  use_account([](Meter::Account& account) { account.halted = DiagnosticKind::interrupted; });
  if (status_ == TaskStatus::running) return;

  const EngineCore::Visit visit(core());
  if (stack_) return take_turn();  // The halt unwinds its C++ calls.
  attach();
  root->abandon(bottom);
  status_ = TaskStatus::cancelled;
  detach();
}

const Handle& TaskCore::results() const {
  if (status_ == TaskStatus::failed) std::rethrow_exception(failure_);
  EngineCore::alive(value_.core_.get());
  if (status_ == TaskStatus::cancelled) fail_usage("the task has no result: it was cancelled");
  if (status_ != TaskStatus::finished) fail_usage("the task has no result yet");
  return value_;
}

bool TaskCore::answer(std::shared_ptr<const Answer> answer) {
  if (status() != TaskStatus::waiting) return false;
  answer_ = std::move(answer);
  is_waiting_ = false;
  status_ = TaskStatus::paused;
  return true;
}

Outcome TaskCore::take_answer(Thread& thread) {
  const std::shared_ptr<const Answer> answer = std::move(answer_);
  assert(answer != nullptr);
  Stack stack(core(), thread);
  try {
    return answer->deliver(stack);
  } catch (...) {
    turn_exception_into_error(core(), thread);
    return Outcome::raise();
  }
}

void TaskCore::Flow::exchange(EngineCore& core) {
  State& state = core.session->state();
  std::swap(depth, core.depth);
  std::swap(running_finalizer, state.running_finalizer);
  std::swap(landing, state.landing);
  core.session->walker().stack.exchange(walker_place);
  const auto mine = exceptions;
  void* globals = abi::__cxa_get_globals();
  std::memcpy(&exceptions, globals, sizeof exceptions);
  std::memcpy(globals, &mine, sizeof exceptions);
}

// Makes the task's threads the current ones. Stacks have no write barrier, so each is remembered.
void TaskCore::attach() {
  State& state = this->state();
  Thread& innermost = *core().kept[value_.index_].as_thread();
  switch_into(*state.current, *root);
  root->outer_depth = 1;  // As under a call from the host.
  root->status = Thread::Status::normal;
  for (Thread* thread = &innermost; thread != root; thread = thread->resumer)
    state.heap.remember(thread);
  innermost.status = Thread::Status::running;
  state.current = &innermost;
}

// While it is paused, other scripts see its coroutines as `normal`, and so cannot resume them.
void TaskCore::detach() {
  Thread& innermost = *state().current;
  const bool is_done = status_ >= TaskStatus::finished;
  innermost.status = Thread::Status::normal;
  switch_out_of(*root, is_done ? Thread::Status::dead : Thread::Status::normal);
  if (status_ != TaskStatus::finished)
    core().replace(value_.index_, is_done ? Value() : Value(&innermost));
}

// Only getting a stack can throw, and then nothing has changed. It is inlined because, after a
// switch of stacks, the processor mispredicts every return.
[[gnu::always_inline]] inline void TaskCore::take_turn() {
  EngineCore& engine = core();
  State& state = this->state();
  const ArgumentsInUse in_use(*state.current);
  if (stack_) {
    (*stack_)->unpack();
  } else {
    stack_ = engine.task_stacks.borrow(*this);
    (*stack_)->flow.emplace((*stack_)->memory(),
                            [](void* self) { static_cast<TaskCore*>(self)->run_body(); }, this);
  }
  TaskStack& stack = **stack_;

  auto* const outer = static_cast<TaskCore*>(std::exchange(state.task, this));
  if (outer != nullptr) outer->inner_ = this;
  nesting_ = outer != nullptr ? outer->nesting_ + 1 : 0;
  status_ = TaskStatus::running;
  attach();
  state.meter.exchange(account_);
  if (state.heap.needs_poll()) state.meter.request_poll();  // Finalizers may be waiting.
  flow_.exchange(engine);
  failure_ = stack.flow->resume();
  flow_.exchange(engine);
  state.meter.exchange(account_);
  if (is_cancelled_) {
    status_ = TaskStatus::cancelled;
  } else if (failure_) {
    status_ = TaskStatus::failed;
  } else if (status_ == TaskStatus::running) {
    status_ = is_waiting_ ? TaskStatus::waiting : TaskStatus::paused;
  }
  detach();
  if (outer != nullptr) outer->inner_ = nullptr;
  state.task = outer;

  if (stack.charged_bytes == 0) {
    engine.task_stacks.give_back(*std::exchange(stack_, std::nullopt));
  } else if (!stack.stays_resident) {
    stack.pack();
  }
}

// This is what runs on the task's stack. It throws an Error if the task fails.
void TaskCore::run_body() {
  try {
    state().charge(0);  // It may have timed out while it was paused.
    if (!run_function()) return;
    if (is_cancelled_) return root->abandon(bottom);
    keep_results();
    status_ = TaskStatus::finished;
  } catch (...) {
    core().rethrow_as_error(*root, bottom);
  }
}

// False if the VM has left its loop to pause.
bool TaskCore::run_function() {
  if (!root->backend->runs_bytecode) {
    root->call_yieldable(bottom.slot, all_results);
    return true;
  }
  auto& machine = static_cast<Machine&>(*root->backend);
  const Transfer transfer =
      next_instruction != nullptr
          ? machine.proceed(*root, std::exchange(next_instruction, nullptr))
          : machine.resume(*root, static_cast<int>(root->size() - bottom.slot - 1));
  if (transfer.kind == Transfer::Kind::failed) raise_pending_error(*root);
  return transfer.kind == Transfer::Kind::returned;
}

// They cannot stay on the thread, which a script may have got from `coroutine.running`.
void TaskCore::keep_results() {
  result_count_ = static_cast<int>(root->size() - bottom.slot);
  Table* table = new_table(state(), result_count_);
  root->push(table);
  table->initialize_items(state(), 0,
                          {&root->at(bottom.slot), static_cast<std::size_t>(result_count_)});
  core().replace(value_.index_, table);
  root->set_size(bottom.slot);
}

void TaskCore::pause_in_place() {
  if (!can_pause()) return;
  State& state = this->state();
  TaskStack& stack = **stack_;
  // The host, C code and the tree walker may each have handed out the address of a variable.
  charge_for_stack(core().depth == 1 && state.landing == nullptr && root->backend->runs_bytecode);
  stack.flow->suspend();
  state.heap.remove_external(std::exchange(stack.charged_bytes, 0));
  if (stack.stays_resident) --core().task_stacks.resident_count;
  state.charge(0);
}

void TaskCore::charge_for_stack(bool may_pack) {
  Heap& heap = state().heap;
  TaskStack& stack = **stack_;
  std::size_t& resident_count = core().task_stacks.resident_count;
  const std::size_t usual_count =
      std::min(usual_resident_stacks, heap.limit() / 8 / resident_overhead);
  stack.stays_resident = !may_pack || resident_count < usual_count;
  if (stack.stays_resident && resident_count >= most_resident_stacks)
    state().meter.halt(DiagnosticKind::memory_budget);

  // The tree walker may have gone on to a segment, which it has paid for.
  const std::span<char> memory = stack.memory();
  const std::size_t offset = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) -
                             reinterpret_cast<std::uintptr_t>(memory.data());
  const std::size_t in_use =
      (offset < memory.size() ? memory.size() - offset : 0) + switching_bytes;
  const std::size_t bytes = in_use + (stack.stays_resident ? resident_overhead : sizeof stack);
  if (!stack.stays_resident) stack.packed.reserve(in_use);
  heap.add_external(bytes);
  stack.charged_bytes = bytes;
  if (stack.stays_resident) ++resident_count;
}

}  // namespace ember
