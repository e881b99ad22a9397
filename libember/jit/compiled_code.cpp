// Installing machine code, and rebuilding the stack when it exits.
#include "jit/compiled_code.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <new>

#include "jit/jit.h"
#include "runtime/heap/marker.h"
#include "vm/control.h"

namespace ember::jit {
namespace {

EMBER_HANDLER(resume_in_interpreter) {
  pc = pc->fallback;
  EMBER_DISPATCH();
}

std::uint64_t read(const State& state, const Location& location) {
  if (location.kind == Location::Kind::constant) return location.value;
  return state.machine_scratch[location.value + (location.is_register() ? saved_registers_index
                                                                        : first_spill_index)];
}

// The heap must not be collected before the stack is whole, so this goes straight to the allocator.
std::vector<std::uint64_t> make_sunk_objects(State& state, const Exit& exit) {
  Allocator& allocator = state.heap.allocator;
  std::vector<std::uint64_t> addresses;
  addresses.reserve(exit.objects.size());
  for (const Exit::Sunk& object : exit.objects) {
    void* cell = allocator.try_allocate(object.size);
    if (cell == nullptr) {
      const std::size_t size_class = Allocator::size_class(object.size);
      if (!allocator.next_run(size_class) && !allocator.grant(size_class, 1))
        throw std::bad_alloc();
      cell = allocator.try_allocate(object.size);
    }
    addresses.push_back(reinterpret_cast<std::uint64_t>(cell));
  }
  for (std::size_t index = 0; index < addresses.size(); ++index) {
    for (const Exit::Field& field : exit.objects[index].fields) {
      const std::uint64_t value =
          read(state, field.value) + (field.object >= 0 ? addresses[field.object] : 0);
      std::memcpy(reinterpret_cast<char*>(addresses[index]) + field.offset, &value, field.width);
    }
  }
  return addresses;
}

void restore_stack(Thread& thread, const Exit& exit) {
  State& state = thread.state;
  Value* base = thread.frame->base;
  const std::vector<std::uint64_t> objects = make_sunk_objects(state, exit);
  for (const Exit::Slot& slot : exit.slots) {
    base[slot.index] = Value(static_cast<Tag>(read(state, slot.tag)),
                             slot.object >= 0 ? objects[slot.object] : read(state, slot.payload));
  }

  const std::vector<InlinedFrame>& frames = exit.owner->frames;
  Frame* real_frame = thread.frame;
  for (const InlinedFrame* inlined = &frames[exit.frame]; inlined->depth > 0;
       inlined = &frames[inlined->caller]) {
    Frame& frame = real_frame[inlined->depth];
    frame.base = base + inlined->base;
    frame.return_to = inlined->return_to;
    frame.wanted = inlined->wanted;
    frame.flags = inlined->flags;
    frame.vararg_count = inlined->vararg_count;
    real_frame[inlined->depth - 1].position = inlined->call;
  }
  thread.frame += frames[exit.frame].depth;
  thread.frame->position = exit.pc;
  if (exit.top >= 0) thread.top = base + exit.top;
  state.meter.fuel += fuel_margin - exit.unspent_fuel;
}

// Grows the stacks for code that is about to be entered, unless the depth budget forbids it.
bool make_room(Thread& thread, const CompiledCode& code) {
  if (thread.depth() + code.frame_count > thread.state.max_depth()) return false;
  const int slots = code.stack_slots;
  const int frames = code.frame_count;
  thread.top = frame_end(thread.frame->base);
  thread.reserve_frames(frames);
  thread.reserve(slots);
  return true;
}

// The interpreter may never get to allocate before the code is entered again, so the exit collects.
// Stale temporaries above the live registers must not keep anything alive.
void collect_if_due(Thread& thread, Jit& jit, const VmInstruction* pc) {
  Function& function = function_of(thread.frame->base);
  if (!thread.state.heap.is_due(0) || takes_all_values(function.instruction_at(pc))) return;
  const RegisterSet& live = jit.profile_of(function).live[function.offset_of(pc)];
  int count = function.prototype.register_count;
  while (count > 0 && !live[count - 1]) --count;
  thread.top = thread.frame->base + count;
  thread.state.heap.make_room(0);
}

VmInstruction* take_exit(Thread& thread, VmInstruction* record) {
  Exit& exit = *reinterpret_cast<Exit*>(record);
  CompiledCode& code = *exit.owner;
  VmInstruction* pc = exit.pc;
  restore_stack(thread, exit);
  if (exit.blame.doubt == Doubt::stack_room) {
    VmInstruction* entry = code.entry;
    if (make_room(thread, code)) return entry;
  } else {
    code.jit.note_exit(exit);
    if (exit.blame.doubt == Doubt::none) collect_if_due(thread, code.jit, pc);
  }

  // The generic handler notes whatever made the guard fail.
  return run_generically(thread, pc);
}

}  // namespace

EMBER_HANDLER(exit_handler) { EMBER_DEFER(slow_handler<take_exit>); }

CodePages::~CodePages() {
  if (memory_ != nullptr) munmap(memory_, size_);
}

bool CodePages::install(std::span<const std::uint8_t> code, std::size_t offset) {
  void* memory = mmap(nullptr, offset + code.size(), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  if (memory == MAP_FAILED) return false;
  memory_ = memory;
  start_ = offset;
  size_ = offset + code.size();
  std::memcpy(static_cast<char*>(memory_) + offset, code.data(), code.size());
  return mprotect(memory_, size_, PROT_READ | PROT_EXEC) == 0;
}

CompiledCode::CompiledCode(Jit& jit, Function& function, VmInstruction* entry)
    : jit(jit), function(function), entry(entry) {}

CompiledCode::~CompiledCode() { jit.forget(*this); }

void CompiledCode::discard(std::string_view reason) {
  if (discarded) return;
  discarded = true;
  for (VmInstruction& step : steps) step.handler = resume_in_interpreter;
  jit.note_discarded(*this, reason);
}

bool CompiledCode::depends_on(const Object* object, const String* key, bool any_key) const {
  return std::any_of(dependencies.begin(), dependencies.end(), [&](const Dependency& each) {
    return each.object == object && (any_key || each.key == key);
  });
}

std::size_t CompiledCode::memory_size() const {
  std::size_t bytes = pages.bytes().size() + 2 * CodePages::page_size +
                      steps.size() * sizeof(VmInstruction) + frames.size() * sizeof(InlinedFrame);
  for (const Exit& exit : exits) bytes += sizeof exit + exit.slots.size() * sizeof(Exit::Slot);
  return bytes;
}

void CompiledCode::trace(Marker& marker) {
  marker.mark_object(&function);
  for (Object* object : kept) marker.mark_object(object);
  if (!discarded) marker.holds_weak_pointers(*this);
}

void CompiledCode::forget_dead(const Marker& marker) {
  if (std::any_of(weak.begin(), weak.end(), [&](Object* each) { return marker.is_dead(each); })) {
    discard("an object that it relied on was collected");
  }
}

}  // namespace ember::jit
