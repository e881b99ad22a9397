// Entering an engine from the host, and the values that the host keeps.
#include "api/core.h"

#include <tuple>

#include "api/host_object.h"
#include "api/task_core.h"
#include "runtime/heap/marker.h"
#include "support/format.h"

namespace ember {
namespace {

// After the heap has filled up, there is this much more room for a script that frees it.
constexpr std::size_t memory_reserve = std::size_t{256} * 1024;

// Shows the collector the values of handles.
class HandleRoots final : public Userdata {
public:
  explicit HandleRoots(const std::vector<Value>& values) : values_(values) {}
  void trace(Marker& marker) override {
    for (const Value& value : values_) marker.mark(value);
  }

private:
  const std::vector<Value>& values_;
};

Grant grant_of(const Permission& permission) { return {permission.all, permission.only}; }

SessionOptions session_options(const EngineOptions& options) {
  const Permissions& allowed = options.permissions;
  SessionOptions result;
  result.grants = {
      grant_of(allowed.read), grant_of(allowed.write), grant_of(allowed.environment), allowed.run,
      allowed.debug,          allowed.native};
  result.traces.host = options.trace_host;
  result.jit = options.jit;
  result.jit_threshold = options.jit_threshold;
  result.seed = options.seed;
  result.module_path = options.module_path;
  static const std::string system_folders = system_native_module_path();
  result.native_module_path = options.native_module_path.value_or(system_folders);
  return result;
}

}  // namespace

void fail_usage(std::string_view message) {
  throw Error(Diagnostic{DiagnosticKind::usage, std::string(message)});
}

EngineCore::EngineCore(const EngineOptions& options) : options(options) {
  SessionOptions chosen = session_options(options);
  set_up_measurements(chosen);
  session.emplace(chosen, options.runner == Runner::vm ? BackendKind::vm : BackendKind::walker);
  session->library_options().reads_standard_input = options.permissions.standard_input;
  auto* roots = session->state().heap.make_resource<HandleRoots>(0, kept);
  session->thread().push(roots);
  roots_ = roots;
  set_limits(options.limits);
}

EngineCore& EngineCore::alive(EngineCore* core) {
  if (core == nullptr) fail_usage("the handle or engine is empty");
  if (!core->session) fail_usage("the handle's engine has been destroyed");
  return *core;
}

void EngineCore::set_limits(const Limits& limits) {
  options.limits = limits;
  has_reserve_ = false;
  session->set_budgets({limits.instructions, limits.memory, limits.depth, limits.timeout});
}

void enter_engine(EngineCore* core, std::size_t handle_index,
                  void (*work)(void*, Stack&, Stack::Slot), void* data) {
  EngineCore::alive(core).enter(handle_index, work, data);
}

// A call made from inside a host function shares the budget of the call around it.
void EngineCore::enter(std::size_t handle_index, void (*work)(void*, Stack&, Stack::Slot),
                       void* data) {
  const Visit visit(*this);
  Thread& thread = session->thread();
  if (must_release_.load(std::memory_order_relaxed)) [[unlikely]]
    release_those_of_other_threads();
  if (depth == 1) {
    session->reset_budgets();
    return run(thread, handle_index, work, data);
  }
  const ArgumentsInUse in_use(thread);
  run(thread, handle_index, work, data);
  in_use.check_still_alive();
}

[[gnu::always_inline]] inline void EngineCore::run(Thread& thread, std::size_t handle_index,
                                                   void (*work)(void*, Stack&, Stack::Slot),
                                                   void* data) {
  const Thread::Checkpoint checkpoint = thread.checkpoint(thread.size());
  try {
    Stack stack(*this, thread);
    thread.push(kept[handle_index]);
    work(data, stack, checkpoint.slot);
  } catch (...) {
    rethrow_as_error(thread, checkpoint);
  }
  thread.set_size(checkpoint.slot);
  if (has_reserve_) [[unlikely]]
    take_back_reserve();
}

void EngineCore::do_chores() {
  const std::shared_ptr<EngineCore> self = shared_from_this();  // A task may be its last owner.
  has_chores_ = false;
  cancel_dropped_tasks();
  if (std::exchange(waiting_to_shut_down_, nullptr)) shut_down();
}

void EngineCore::drop(std::unique_ptr<TaskCore> task) {
  dropped_tasks_.push_back(task.get());
  std::ignore = task.release();
  has_chores_ = true;
  if (depth == 0) do_chores();
}

void EngineCore::cancel_dropped_tasks() {
  while (!dropped_tasks_.empty()) {
    const std::unique_ptr<TaskCore> task(dropped_tasks_.back());
    dropped_tasks_.pop_back();
    task->cancel();
  }
}

const Value* EngineCore::value_raised_by(const Error& error) const {
  const bool is_ours = error.raised_ && error.raised_->core.lock().get() == this;
  return is_ours ? &kept[error.raised_->index] : nullptr;
}

void EngineCore::rethrow_as_error(Thread& thread, const Thread::Checkpoint& checkpoint) {
  try {
    throw;
  } catch (ConversionFailure& failure) {
    thread.abandon(checkpoint);
    Error error(Diagnostic{DiagnosticKind::runtime, std::move(failure.reason)});
    error.kind = ErrorKind::conversion;
    throw std::move(error);
  } catch (const Error&) {
    thread.abandon(checkpoint);
    throw;
  } catch (...) {
    std::shared_ptr<const RaisedValue> raised;
    const Completion end = session->handle_current_exception(
        thread, checkpoint,
        [&](const Value& value) { raised = std::make_shared<const RaisedValue>(*this, value); });
    if (end.exit) {
      Error error(Diagnostic{DiagnosticKind::runtime,
                             formatted("the script exited with status {}", end.exit->status)});
      error.kind = ErrorKind::exit;
      error.exit_status = end.exit->status;
      throw std::move(error);
    }
    if (end.diagnostic->kind == DiagnosticKind::memory_budget && depth == 1) grant_reserve();
    Error error(*end.diagnostic);
    error.raised_ = std::move(raised);
    throw std::move(error);
  }
}

void EngineCore::grant_reserve() {
  Heap& heap = session->state().heap;
  heap.collect(Heap::Scope::full);
  if (has_reserve_ || heap.bytes_in_use() + memory_reserve < heap.limit()) return;
  heap.set_limit(heap.limit() + memory_reserve);
  has_reserve_ = true;
}

void EngineCore::take_back_reserve() {
  const Heap& heap = session->state().heap;
  if (heap.bytes_in_use() + 2 * memory_reserve < heap.limit()) set_limits(options.limits);
}

void EngineCore::shut_down() {
  if (depth > 0) {
    waiting_to_shut_down_ = shared_from_this();
    has_chores_ = true;
    return;
  }
  // A finalizer's failure has nobody left to go to.
  depth = 1;
  session->reset_budgets();
  session->close();
  // Finalizers may have run tasks, so these come last.
  while (TaskCore* task = task_stacks.any_holder()) task->cancel();
  session.reset();
  cancel_dropped_tasks();
  task_stacks.clear();
  classes = {};
  definitions = {};
}

std::size_t EngineCore::keep(const Value& value) {
  if (free_indexes_.empty()) {
    // So that releasing, which destructors do, needs no memory.
    if (kept.size() == free_indexes_.capacity()) free_indexes_.reserve(2 * kept.size() + 16);
    kept.emplace_back();
    free_indexes_.push_back(kept.size() - 1);
  }
  const std::size_t index = free_indexes_.back();
  free_indexes_.pop_back();
  replace(index, value);
  return index;
}

void EngineCore::replace(std::size_t index, const Value& value) {
  kept[index] = value;
  session->state().heap.barrier(roots_, value);
}

void EngineCore::release(std::size_t index) {
  kept[index] = {};
  if (index < paths.size()) paths[index].clear();
  free_indexes_.push_back(index);
}

void EngineCore::set_path(std::size_t index, std::string path) {
  if (index >= paths.size()) paths.resize(index + 1);
  paths[index] = std::move(path);
}

void EngineCore::release_from_any_thread(std::size_t index) {
  const std::scoped_lock lock(mutex_);
  to_release_.push_back(index);
  must_release_ = true;
}

void EngineCore::release_those_of_other_threads() {
  const std::scoped_lock lock(mutex_);
  for (const std::size_t index : to_release_) release(index);
  to_release_.clear();
  must_release_ = false;
}

Handle EngineCore::handle_of(const Value& value) {
  Handle made;
  made.index_ = keep(Value(value));
  made.core_ = shared_from_this();
  return made;
}

}  // namespace ember
