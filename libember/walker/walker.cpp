// Calls into the walker and out of it, and coroutines.
#include "walker/walker.h"

#include <optional>
#include <utility>

#include "runtime/c_function.h"
#include "runtime/native.h"
#include "walker/activation.h"
#include "walker/dump.h"
#include "walker/protection.h"

namespace ember {
namespace {

// The C++ side of a coroutine that has started.
class CoroutineFiber final : public Resource {
public:
  explicit CoroutineFiber(Thread& thread) : thread_(thread) {}

  static CoroutineFiber& of(Thread& thread) {
    return static_cast<CoroutineFiber&>(*thread.backend_data);
  }

  static void run_body(void* self) { static_cast<CoroutineFiber*>(self)->run_body(); }

  std::optional<Fiber> fiber;
  Transfer transfer{};  // In either direction.
  std::uint64_t yield_count = 0;

private:
  void run_body() {
    const std::size_t slot = thread_.size() - transfer.count - 1;
    if (succeeds([&] { thread_.call_yieldable(slot, all_results); })) {
      transfer = {Transfer::Kind::returned, static_cast<int>(thread_.size() - slot)};
    } else {
      charge_for_unwinding(thread_, 0);
      transfer = {Transfer::Kind::failed, 0};
    }
  }

  Thread& thread_;
};

}  // namespace

Closure* Walker::instantiate(Thread& thread, std::shared_ptr<const ast::Chunk> chunk) {
  const ast::Function& function = dumped_function(*chunk);
  const std::size_t bytes = tree_bytes(*chunk);
  auto* tree = state_.heap.make_resource<LoadedTree>(bytes, state_, *this, std::move(chunk));
  const Pin pin(state_.heap, tree);
  tree->make_strings();

  Closure* closure = new_closure(state_, tree->code_of(function));
  thread.push(closure);
  for (int index = 0; index < closure->upvalue_count; ++index) {
    closure->join_upvalue(state_, index, new_closed_upvalue(state_));
  }
  return closure;
}

TreeCode* Walker::code_to_walk(Thread& thread, std::size_t slot) {
  Code* code = thread.at(slot).as_closure()->code;
  if (&code->backend == this) [[likely]]
    return static_cast<TreeCode*>(code);
  return find_tree ? adopt(thread, slot) : nullptr;
}

// Replaces the closure in `slot` with a twin that shares its upvalues. The original stays as it is,
// since a suspended coroutine may be in the middle of it.
TreeCode* Walker::adopt(Thread& thread, std::size_t slot) {
  Closure* original = thread.at(slot).as_closure();
  const std::shared_ptr<const ast::Chunk> chunk = find_tree(*original->code);
  if (!chunk) return nullptr;

  const Value key = Value::light_userdata(reinterpret_cast<std::uintptr_t>(chunk.get()));
  if (state_.registry->get(state_, key).is_nil()) {
    state_.registry->set(state_, key, instantiate(thread, chunk));
    thread.pop();
  }
  auto* main = static_cast<TreeCode*>(state_.registry->get(state_, key).as_closure()->code);
  TreeCode* code = main->tree.code_of(*chunk->functions[original->code->ordinal]);
  Closure* twin = new_closure(state_, code);
  for (int index = 0; index < twin->upvalue_count; ++index) {
    twin->join_upvalue(state_, index, original->upvalues()[index]);
  }
  thread.at(slot) = twin;
  return code;
}

void Walker::call(Thread& thread, std::size_t slot, int wanted, std::uint16_t frame_flags) {
  if (!stack.has_room(NativeStack::walker_room)) [[unlikely]] {
    return stack.extend(NativeStack::walker_room,
                        [=, this, &thread] { call(thread, slot, wanted, frame_flags); });
  }
  if (TreeCode* code = code_to_walk(thread, slot)) [[likely]] {
    return Activation(*this, thread, *code).run(slot, wanted, frame_flags);
  }
  const CatcherScope none(stack, nullptr);
  Backend& other = thread.at(slot).as_closure()->code->backend;
  stack.with_native_room([=, &other, &thread] { other.call(thread, slot, wanted, frame_flags); });
}

void Walker::call_native(Thread& thread, std::size_t slot, int wanted, std::uint16_t frame_flags) {
  if (!stack.has_room(NativeStack::walker_room)) [[unlikely]] {
    return stack.extend(NativeStack::walker_room,
                        [=, this, &thread] { call_native(thread, slot, wanted, frame_flags); });
  }
  enter_native(thread, slot, wanted, frame_flags);
  // The functions that the VM knows by name are all small.
  Outcome outcome{};
  if (thread.at(slot).as_native()->intrinsic != Intrinsic::none) {
    outcome = invoke_native(thread);
  } else {
    stack.with_native_room([&] { outcome = invoke_native(thread); });
  }
  leave_native(thread, outcome.action == Outcome::Action::return_values
                           ? outcome.count
                           : carry_out(thread, outcome));
}

CallEnd Walker::try_call(Thread& thread, std::size_t slot, int wanted, std::uint16_t frame_flags) {
  const auto yield_count = [&] {
    return thread.backend_data != nullptr ? CoroutineFiber::of(thread).yield_count : 0;
  };
  const std::uint64_t yields_before = yield_count();
  const CatcherScope none(stack, nullptr);
  const CallEnd end = Backend::try_call(thread, slot, wanted, frame_flags);
  return end == CallEnd::returned && yield_count() != yields_before ? CallEnd::returned_after_yield
                                                                    : end;
}

Outcome Walker::continue_native(Thread& thread) {
  Outcome outcome{};
  stack.with_native_room([&] { outcome = continue_c_function(thread); });
  return outcome;
}

// Gives the number of results.
int Walker::carry_out(Thread& thread, Outcome outcome) {
  using Action = Outcome::Action;
  if (outcome.action == Action::raise) raise_to_catcher(stack, thread);
  if (outcome.action == Action::protect || outcome.action == Action::protect_with_handler) {
    return call_with_catcher(stack, thread, outcome.action == Action::protect_with_handler);
  }
  // What follows may catch errors of its own.
  const CatcherScope scope(stack, outcome.action == Action::call ? stack.catcher() : nullptr);
  if (outcome.action != Action::resume || state_.current->backend == this)
    return complete_outcome(thread, outcome);
  int count = 0;
  stack.with_native_room([&] { count = complete_outcome(thread, outcome); });
  return count;
}

Transfer Walker::resume(Thread& coroutine, int count) {
  if (coroutine.backend_data == nullptr) {
    coroutine.backend_data = state_.heap.make_resource<CoroutineFiber>(0, coroutine);
    state_.heap.remember(&coroutine);
  }
  CoroutineFiber& body = CoroutineFiber::of(coroutine);
  if (!coroutine.started) {
    body.fiber.emplace(stack, static_cast<void (*)(void*)>(CoroutineFiber::run_body), &body);
  }
  body.transfer.count = count;
  body.fiber->resume();
  if (body.transfer.kind != Transfer::Kind::yielded) body.fiber.reset();
  return body.transfer;
}

int Walker::yield(Thread& coroutine, int count) {
  CoroutineFiber& body = CoroutineFiber::of(coroutine);
  body.transfer = {Transfer::Kind::yielded, count};
  ++body.yield_count;
  body.fiber->suspend();
  return body.transfer.count;
}

}  // namespace ember
