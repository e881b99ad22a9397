// Entering an engine from the host, and the life of its handles.
#include "api/core.h"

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

void fail_usage(const char* message) { throw Error(Diagnostic{DiagnosticKind::usage, message}); }

EngineCore::EngineCore(const EngineOptions& options) : options(options) {
  session.emplace(session_options(options),
                  options.runner == Runner::vm ? BackendKind::vm : BackendKind::walker);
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
  session->set_budgets({limits.instructions, limits.memory, limits.depth});
}

void enter_engine(EngineCore* core, std::size_t handle_index,
                  void (*work)(void*, Stack&, Stack::Slot), void* data) {
  EngineCore::alive(core).enter(handle_index, work, data);
}

// A call made from inside a host function shares the budget of the call around it.
void EngineCore::enter(std::size_t handle_index, void (*work)(void*, Stack&, Stack::Slot),
                       void* data) {
  if (depth_++ == 0) session->reset_budgets();
  Thread& thread = session->thread();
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
  leave();
}

void EngineCore::leave() {
  if (--depth_ == 0 && waiting_to_shut_down_) [[unlikely]]
    std::exchange(waiting_to_shut_down_, nullptr)->shut_down();
}

void EngineCore::rethrow_as_error(Thread& thread, const Thread::Checkpoint& checkpoint) {
  struct Leave {
    ~Leave() { core.leave(); }
    EngineCore& core;
  } const on_the_way_out{*this};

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
    const Completion end = session->handle_current_exception(thread, checkpoint);
    if (end.exit) {
      Error error(Diagnostic{DiagnosticKind::runtime,
                             formatted("the script exited with status {}", end.exit->status)});
      error.kind = ErrorKind::exit;
      error.exit_status = end.exit->status;
      throw std::move(error);
    }
    if (end.diagnostic->kind == DiagnosticKind::memory_budget && depth_ == 1) grant_reserve();
    throw Error(*end.diagnostic);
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
  if (depth_ > 0) {
    waiting_to_shut_down_ = shared_from_this();
    return;
  }
  // A finalizer's failure has nobody left to go to.
  depth_ = 1;
  session->reset_budgets();
  session->close();
  session.reset();
  definitions = {};
}

std::size_t EngineCore::keep(const Value& value) {
  session->state().heap.barrier(roots_, value);
  if (free_indexes_.empty()) {
    kept.push_back(value);
    return kept.size() - 1;
  }
  const std::size_t index = free_indexes_.back();
  free_indexes_.pop_back();
  kept[index] = value;
  return index;
}

void EngineCore::release(std::size_t index) {
  kept[index] = {};
  free_indexes_.push_back(index);
}

Handle::Handle(const Handle& other) {
  if (!other.is_valid()) return;
  index_ = other.core_->keep(Value(other.core_->kept[other.index_]));
  core_ = other.core_;
}

Handle::~Handle() {
  if (core_) core_->release(index_);
}

bool Handle::is_valid() const { return core_ && core_->session; }

}  // namespace ember
