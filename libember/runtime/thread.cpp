// A thread's stacks, and the upvalues and to-be-closed variables that point into them.
#include "runtime/thread.h"

#include <algorithm>

#include "runtime/monitor.h"
#include "runtime/operations.h"
#include "runtime/state.h"
#include "support/format.h"

namespace ember {
namespace {

constexpr std::size_t first_stack_capacity = 32;
constexpr std::size_t first_frame_capacity = 6;
// A message handler must be able to run after a stack overflow.
constexpr std::size_t handler_depth = 200;
constexpr std::size_t least_shrunk_capacity = 1 << 16;
// More than compiled code inlines: it may write the frames that it has inlined only once.
constexpr std::size_t frames_per_flag = 16;
// A coroutine that needs no more than these keeps its stacks. A deeper one is not measured exactly.
constexpr std::size_t least_outsize_capacity = 128;
constexpr std::size_t least_outsize_frames = 48;
constexpr std::size_t most_measured_frames = 64;

void trace_open_list(Thread& thread, std::string_view event, const Value* variable) {
  std::string line = formatted("upvalues: {} slot {} = {}; open: [", event, variable - thread.stack,
                               brief_text(*variable));
  int shown = 0;
  for (const Upvalue* open = thread.open_upvalues; open != nullptr; open = open->open.next) {
    if (++shown > 16) {
      line += " ...";
      break;
    }
    append_formatted(line, "{}{}", shown > 1 ? " " : "", open->location - thread.stack);
  }
  thread.state.traces.write(line + "]");
}

}  // namespace

Thread* new_thread(State& state) {
  auto* thread = new (state.heap.allocate(sizeof(Thread))) Thread(state);
  const Pin pin(state.heap, thread);
  auto* stack = static_cast<Value*>(state.heap.allocate(first_stack_capacity * sizeof(Value)));
  std::fill_n(stack, first_stack_capacity, Value());
  thread->stack = stack;
  thread->top = stack + 1;  // Slot 0 is the bottom frame's missing function.
  thread->stack_capacity = first_stack_capacity;
  thread->stack_limit = stack + first_stack_capacity - Thread::spare_slots;
  state.heap.remember(thread);

  thread->frames = static_cast<Frame*>(state.heap.allocate(first_frame_capacity * sizeof(Frame)));
  thread->frame = thread->frames;
  thread->frame_capacity = first_frame_capacity;
  *thread->frame = {thread->top, nullptr, nullptr, 0, 0, 0};
  thread->update_depth_limit();
  state.heap.remember(thread);
  return thread;
}

void Thread::push_slowly(Value value) {
  const Pin pin(state.heap, value);
  grow_stack(1);
  *top++ = value;
}

void Thread::grow_stack(std::size_t count) {
  const std::size_t needed = size() + count;
  if (needed + spare_slots > stack_capacity) {
    if (needed > std::numeric_limits<std::int32_t>::max()) raise_error(*this, "stack overflow");
    move_stack(std::max<std::size_t>(2UL * stack_capacity, needed + spare_slots));
  }
  // Slots are cleared as the limit passes over them, so a large stack costs only what is used.
  Value* limit = stack + std::min<std::size_t>(stack_capacity - spare_slots, needed + kept_slots);
  if (limit <= stack_limit) return;
  std::fill(stack_limit + spare_slots, limit + spare_slots, Value());
  stack_limit = limit;
}

void Thread::move_stack(std::size_t capacity) {
  assert(capacity >= size() + spare_slots);
  if (state.speculating) throw Retry{};
  const Pin pin(state.heap, this);
  const MonitoredPhase moving(Monitor::Phase::unreadable);
  const auto old_address = reinterpret_cast<std::uintptr_t>(stack);
  auto* moved = static_cast<Value*>(state.heap.reallocate(
      stack, stack_capacity * sizeof(Value), capacity * sizeof(Value), size() * sizeof(Value)));
  const auto relocate = [&](Value*& pointer) {
    const auto slot = (reinterpret_cast<std::uintptr_t>(pointer) - old_address) / sizeof(Value);
    pointer = moved + slot;
  };
  relocate(top);
  for (Frame* each = frames; each <= frame; ++each) relocate(each->base);
  for (Upvalue* open = open_upvalues; open != nullptr; open = open->open.next) {
    relocate(open->location);
  }
  stack = moved;
  stack_capacity = static_cast<std::uint32_t>(capacity);
  stack_limit = stack + std::min<std::size_t>(capacity - spare_slots, size() + kept_slots);
  std::fill(top, stack_limit + spare_slots, Value());
  state.heap.remember(this);
}

void Thread::update_depth_limit() {
  const std::size_t allowed = state.max_depth() + (handling_error ? handler_depth : 0);
  last_frame = frames + std::max(depth(), std::min<std::size_t>(frame_capacity - 1, allowed));
}

void Thread::grow_frames() {
  if (depth() >= state.max_depth() + (handling_error ? handler_depth : 0)) {
    raise_error(*this, handling_error ? "error in error handling" : "stack overflow");
  }
  if (depth() + 1 == frame_capacity) move_frames(2UL * frame_capacity);
  update_depth_limit();
}

void Thread::reserve_frames(std::size_t count) {
  assert(depth() + count <= state.max_depth());
  if (depth() + count >= frame_capacity)
    move_frames(std::max<std::size_t>(2UL * frame_capacity, depth() + count + 1));
}

void Thread::move_frames(std::size_t capacity) {
  const Pin pin(state.heap, this);
  const MonitoredPhase moving(Monitor::Phase::unreadable);
  const std::size_t index = depth();
  frames = static_cast<Frame*>(state.heap.reallocate(frames, frame_capacity * sizeof(Frame),
                                                     capacity * sizeof(Frame),
                                                     (index + 1) * sizeof(Frame)));
  frame = frames + index;
  frame_capacity = static_cast<std::uint32_t>(capacity);
  update_depth_limit();
  state.heap.remember(this);
}

void Thread::shrink() {
  if (stack_capacity > std::max(least_shrunk_capacity, 8 * size())) {
    move_stack(std::max(least_shrunk_capacity / 4, 2 * size()));
  }
  if (frame_capacity > std::max(least_shrunk_capacity / 4, 8 * depth())) {
    move_frames(std::max(least_shrunk_capacity / 16, 2 * depth()));
  }
}

bool Thread::is_idle_and_outsize() const {
  return (status == Status::suspended || status == Status::dead) &&
         (stack_capacity > std::max(least_outsize_capacity, 4 * size()) ||
          frame_capacity > std::max(least_outsize_frames, 4 * depth()));
}

void Thread::shrink_to_fit() {
  StackSizes sizes{size() + kept_slots, depth() + most_measured_frames};
  if (depth() == 0) {
    sizes = {size(), 1};
  } else if (backend != nullptr && depth() <= most_measured_frames) {
    sizes = backend->sizes_relied_on(*this).value_or(sizes);
  }
  const Pin pin(state.heap, this);
  const std::size_t slots = std::max(first_stack_capacity, sizes.slots + spare_slots);
  const std::size_t frame_count = std::max(first_frame_capacity, sizes.frames);
  if (2 * slots <= stack_capacity) move_stack(slots);
  if (2 * frame_count <= frame_capacity) move_frames(frame_count);
}

// Zero if there is none.
std::size_t Thread::last_flagged_frame() const {
  std::size_t index = depth() - depth() % frames_per_flag;
  while (index > 0 && (frames[index].flags & Frame::traced) == 0) index -= frames_per_flag;
  return index;
}

std::size_t Thread::unchanged_frame_count() const {
  return std::max(last_flagged_frame(), frames_per_flag) - frames_per_flag;
}

void Thread::flag_traced_frames() const {
  for (std::size_t index = last_flagged_frame() + frames_per_flag; index <= depth();
       index += frames_per_flag) {
    frames[index].flags |= Frame::traced;
  }
}

Upvalue* Thread::capture(Value* variable) {
  assert(variable >= stack && variable < stack + stack_capacity);
  Upvalue** link = &open_upvalues;
  while (*link != nullptr && (*link)->location > variable) link = &(*link)->open.next;
  if (*link != nullptr && (*link)->location == variable) return *link;
  Upvalue* upvalue = new (state.heap.allocate(sizeof(Upvalue))) Upvalue;
  upvalue->location = variable;
  upvalue->open = {*link, this};
  *link = upvalue;
  if (state.traces.upvalues) [[unlikely]]
    trace_open_list(*this, "capture", variable);
  return upvalue;
}

void Thread::close_upvalues_slowly(const Value* level) {
  while (open_upvalues != nullptr && open_upvalues->location >= level) {
    Upvalue* upvalue = open_upvalues;
    assert(upvalue->is_open() && upvalue->open.thread == this);
    assert(upvalue->open.next == nullptr || upvalue->open.next->location < upvalue->location);
    const Value* variable = upvalue->location;
    open_upvalues = upvalue->open.next;
    upvalue->location = &upvalue->closed;
    upvalue->set(state, *variable);
    if (state.traces.upvalues) [[unlikely]]
      trace_open_list(*this, "close", variable);
  }
}

void Thread::mark_to_close(std::size_t slot) {
  if (!at(slot).is_truthy()) return;
  if (state.metamethod(at(slot), Metamethod::close).is_nil()) {
    std::string_view name = "(C temporary)";
    if (const Code* code = frame->code()) {
      name = code->local_name(frame, static_cast<int>(&at(slot) - frame->base));
      if (name.empty()) name = code->operand_origin(*frame, 0).name;
    }
    raise_error(*this,
                formatted("variable '{}' got a non-closable value", name.empty() ? "?" : name));
  }
  if (to_close_count == to_close_capacity) {
    const std::size_t old_size = to_close_capacity * sizeof(std::uint32_t);
    const std::size_t new_size = std::max<std::size_t>(16, 2 * old_size);
    to_close =
        static_cast<std::uint32_t*>(state.heap.reallocate(to_close, old_size, new_size, old_size));
    to_close_capacity = static_cast<std::uint32_t>(new_size / sizeof(std::uint32_t));
  }
  to_close[to_close_count++] = static_cast<std::uint32_t>(slot);
}

void Thread::push_close_call(Value error) {
  assert(to_close_count > 0);
  const Pin pin(state.heap, error);
  reserve(3);
  const Value variable = at(to_close[--to_close_count]);
  *top++ = state.metamethod(variable, Metamethod::close);
  *top++ = variable;
  *top++ = error;
}

void Thread::close_scope(std::size_t level) {
  close_upvalues(stack + level);
  while (has_variable_to_close(level)) {
    const std::size_t slot = size();
    push_close_call({});
    call_yieldable(slot, 0);
  }
}

}  // namespace ember
