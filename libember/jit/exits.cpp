// Deoptimisation: rebuilding the stack and the frames that the interpreter would have had.
#include "jit/exits.h"

#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

#include "jit/jit.h"
#include "vm/dispatch.h"

namespace ember::jit {
namespace {

std::uint64_t read(const Workspace& workspace, const ValueLocation& location) {
  switch (location.kind) {
    case ValueLocation::Kind::machine_register: return workspace.saved_registers[location.value];
    case ValueLocation::Kind::spill_slot: return workspace.spill_slots[location.value];
    case ValueLocation::Kind::constant: break;
  }
  return location.value;
}

std::uint64_t read(const Workspace& workspace, const Exit& exit, const Exit::Bits& bits) {
  return read(workspace, bits.location) +
         (bits.object ? reinterpret_cast<std::uint64_t>(exit.objects[*bits.object].cell) : 0);
}

// The heap must not be collected before the stack is whole, so this goes straight to the allocator.
// False if the system has no memory left.
bool make_sunk_objects(Workspace& workspace, Exit& exit) {
  Allocator& allocator = workspace.state.heap.allocator;
  for (Exit::SunkObject& object : exit.objects) {
    object.cell = allocator.try_allocate(object.size);
    if (object.cell != nullptr) continue;
    const std::size_t size_class = Allocator::size_class(object.size);
    if (!allocator.next_run(size_class) && !allocator.grant(size_class, 1)) return false;
    object.cell = allocator.try_allocate(object.size);
  }
  for (const Exit::SunkObject& object : exit.objects) {
    for (const Exit::Field& field : object.fields) {
      const std::uint64_t value = read(workspace, exit, field.value);
      std::memcpy(static_cast<char*>(object.cell) + field.offset, &value, field.width);
    }
  }
  return true;
}

void push_inlined_frames(Thread& thread, const Exit& exit) {
  const Vector<InlinedFrame>& frames = exit.owner->frames;
  Frame* root = thread.frame;
  for (const InlinedFrame* inlined = &frames[exit.frame]; inlined->depth > 0;
       inlined = &frames[inlined->caller]) {
    Frame& frame = root[inlined->depth];
    frame.base = root->base + inlined->base;
    frame.return_to = inlined->return_to;
    frame.wanted = inlined->wanted;
    frame.flags = inlined->flags;
    frame.vararg_count = inlined->vararg_count;
    root[inlined->depth - 1].position = inlined->call;
  }
  thread.frame += frames[exit.frame].depth;
  assert(thread.frame <= thread.last_frame);
  thread.frame->position = exit.pc;
}

void restore_state(Thread& thread, Workspace& workspace, Exit& exit) {
  Value* base = thread.frame->base;
  // Without its objects the stack cannot be restored, but the frame is sound enough to abandon.
  if (!make_sunk_objects(workspace, exit)) {
    workspace.state.meter.fuel += fuel_margin;
    thread.frame->position = function_of(base).code.data();
    thread.top = frame_end(base);
    throw std::bad_alloc();
  }
  for (const Exit::Slot& slot : exit.slots) {
    assert(base + slot.index < thread.stack_limit + Thread::spare_slots);
    base[slot.index] =
        Value(static_cast<Tag>(read(workspace, slot.tag)), read(workspace, exit, slot.payload));
  }
  push_inlined_frames(thread, exit);
  if (exit.top) thread.top = base + *exit.top;
  workspace.state.meter.fuel += fuel_margin - exit.uncharged_fuel;
}

// Grows the stacks for code that is about to be entered, unless the depth budget forbids it.
bool make_room(Thread& thread, CompiledCode::Room room) {
  if (thread.depth() + room.frames > thread.state.max_depth()) return false;
  thread.top = frame_end(thread.frame->base);
  thread.reserve_frames(room.frames);
  thread.reserve(room.slots);
  return true;
}

// The interpreter may never get to allocate before the code is entered again, so the exit collects.
// Stale temporaries above the variables must not keep anything alive.
void collect_if_due(Thread& thread, Jit& jit, const VmInstruction* pc) {
  Function& function = function_of(thread.frame->base);
  if (!thread.state.heap.is_due(0) || takes_all_values(function.instruction_at(pc))) return;
  const auto offset = static_cast<int>(function.offset_of(pc));
  const FunctionAnalysis& analysis = jit.profile_of(function).analysis;
  int count = function.prototype.register_count;
  while (count > analysis.variables_in_scope(offset) && !analysis.live_before(offset)[count - 1])
    --count;
  thread.top = thread.frame->base + count;
  thread.state.heap.make_room(0);
}

// A collection may free the code, and the record with it.
VmInstruction* take_exit(Thread& thread, VmInstruction* record) {
  Exit& exit = *reinterpret_cast<Exit*>(record);
  Jit& jit = exit.owner->jit;
  VmInstruction* const pc = exit.pc;
  if (const auto [run, first] = exit.unreached_probes; run != nullptr) run->take_back(first);
  const int cost = std::exchange(jit.workspace.exit_cost, 1);
  const std::exception_ptr failure = std::exchange(jit.workspace.failure, nullptr);
  restore_state(thread, jit.workspace, exit);
  if (failure) [[unlikely]] {
    thread.top = frame_end(thread.frame->base);
    std::rethrow_exception(failure);
  }
  if (exit.cause.speculation == Speculation::stack_room) {
    VmInstruction* const entry = exit.owner->entry;
    if (make_room(thread, exit.owner->room)) return entry;
  } else if (exit.cause.speculation == Speculation::none) {
    const std::int64_t left = thread.state.meter.until_stop();
    if (left < fuel_margin) jit.set_aside(*exit.owner, left);
    collect_if_due(thread, jit, pc);
  } else if (exit.cause.speculation == Speculation::not_hot) {
    jit.compile_again_with_inlining(*exit.owner);
  } else if (cost > 0) {
    jit.note_failed_guard(exit, cost);
  }
  // The generic handler notes whatever made the guard fail.
  return run_generically(thread, pc);
}

}  // namespace

std::size_t Exit::memory_size() const {
  std::size_t bytes = sizeof *this + slots.capacity() * sizeof(Slot);
  for (const SunkObject& object : objects)
    bytes += sizeof object + object.fields.capacity() * sizeof(Field);
  return bytes;
}

EMBER_HANDLER(exit_handler) { EMBER_DEFER(slow_handler<take_exit>); }

}  // namespace ember::jit
