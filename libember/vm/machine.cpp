// The dispatch loop, and the ways into it from C++.
#include "vm/machine.h"

#include <utility>

#include "runtime/heap/marker.h"
#include "vm/calls.h"
#include "vm/control.h"

namespace ember {
namespace {

bool is_way_out(const VmInstruction* pc) {
  return pc == &continuations::leave_returned || pc == &continuations::leave_yielded ||
         pc == &continuations::leave_failed;
}

// The exception has ended every call from C++ that the dispatch loop led to. It began on
// `first_thread`, within that many of them.
VmInstruction* raise_after_exception(const Thread& first_thread, int unyieldable_calls) {
  Thread& thread = *first_thread.state.current;
  thread.unyieldable_calls = &thread == &first_thread ? unyieldable_calls : 0;
  return as_instruction(&continuations::raise_again);
}

// Runs handlers from `pc` until one returns, or throws a script error.
[[gnu::always_inline]] inline VmInstruction* enter(const Trampoline& trampoline,
                                                   const Thread& first_thread,
                                                   int unyieldable_calls, Thread& thread,
                                                   VmInstruction* pc) {
  try {
    return trampoline.enter(pc, &thread, thread.frame->base, thread.state.meter.fuel,
                            trampoline.context);
  } catch (const ScriptError&) {
    return raise_after_exception(first_thread, unyieldable_calls);
  }
}

// The dispatch loop. It goes round only after a C++ exception, or in a build whose handlers return.
const VmInstruction* run(const Trampoline& trampoline, const Thread& first_thread,
                         int unyieldable_calls, VmInstruction* pc) {
  while (!is_way_out(pc)) {
    pc = enter(trampoline, first_thread, unyieldable_calls, *first_thread.state.current, pc);
  }
  return pc;
}

// The rest of Machine::try_call, from `pc`.
[[gnu::noinline]] CallEnd finish_call_from_outside(const Trampoline& trampoline, Thread& thread,
                                                   int unyieldable_calls, VmInstruction* pc) {
  const VmInstruction* way_out = run(trampoline, thread, unyieldable_calls, pc);
  if (way_out == &continuations::leave_returned) return CallEnd::returned;
  if (way_out == &continuations::leave_failed) return CallEnd::failed;
  assert(thread.continuable_calls > 0);
  // Any call from C++ above this one has been suspended already.
  Frame* callee = thread.frame;
  while (callee->return_to != &continuations::leave_returned) --callee;
  callee->return_to = &continuations::continue_native;
  return CallEnd::suspended;
}

// For a call from C++ that needs nothing but a frame, as most from a host or from `sort` do.
VmInstruction* start_call_quickly(Thread& thread, std::size_t slot, int wanted,
                                  std::uint16_t frame_flags) {
  Value* base = &thread.at(slot) + 1;
  if (!base[-1].is_closure()) return nullptr;
  const std::uint32_t arity = base[-1].as_closure()->code->quick_arity;
  if (thread.top - base < std::ptrdiff_t{arity} || is_observed(thread) ||
      thread.frame == thread.last_frame || frame_end(base) > thread.stack_limit) {
    return nullptr;
  }
  *++thread.frame = {
      base,        nullptr, &continuations::leave_returned, static_cast<std::int16_t>(wanted),
      frame_flags, 0};
  thread.top = base + arity;
  return function_of(base).entry;
}

// Gives where the dispatch loop starts. A native function runs here, and mostly leaves it nothing.
[[gnu::noinline, gnu::flatten]] VmInstruction* start_call_from_outside(Thread& thread,
                                                                       std::size_t slot, int wanted,
                                                                       std::uint16_t frame_flags) {
  const std::size_t depth = thread.depth();
  VmInstruction* first = nullptr;
  const auto start = [&] {
    if (thread.at(slot).is_native() && !is_watching_natives(thread)) {
      thread.push_frame(slot, wanted);
      thread.frame->return_to = &continuations::leave_returned;
      thread.frame->flags = frame_flags;
      const Outcome outcome = invoke_native(thread);
      first = outcome.action == Outcome::Action::return_values && !thread.hooked
                  ? pop_frame(&thread, &thread.at(slot), thread.top - outcome.count, outcome.count)
                  : carry_out(thread, outcome);
    } else if (thread.at(slot).is_function() || thread.resolve_callee(slot)) {
      first = start_call(thread, slot, wanted, &continuations::leave_returned, frame_flags);
    }
  };
  const int unyieldable_calls = thread.unyieldable_calls;
  if (succeeds(start) && first != nullptr) return first;
  if (thread.depth() == depth) return as_instruction(&continuations::leave_failed);
  return raise_after_exception(thread, unyieldable_calls);
}

// The compiled code that the frame returns into, or null.
Resource* compiled_caller_of(const Frame& frame) {
  const VmInstruction* after = as_instruction(frame.return_to);
  return after != nullptr && after->has_seen(seen::synthetic) ? after->owner : nullptr;
}

std::size_t size_of(const Prototype& prototype) {
  std::size_t bytes = sizeof(Prototype) + prototype.name.size() +
                      prototype.code.capacity() * sizeof(Instruction) +
                      prototype.constants.capacity() * sizeof(Constant) +
                      prototype.spans.capacity() * sizeof(Span) +
                      prototype.origins.capacity() * sizeof(OperandOrigin);
  for (const Capture& capture : prototype.captures) bytes += sizeof capture + capture.name.size();
  for (const LocalVariable& local : prototype.locals) bytes += sizeof local + local.name.size();
  for (const Prototype& child : prototype.children) bytes += size_of(child);
  return bytes;
}

std::size_t size_of(const Program& program) {
  std::size_t bytes = size_of(program.main);
  for (const std::string& text : program.strings)
    bytes += sizeof(std::string) + sizeof(void*) + text.size();
  if (const Source* source = program.source.get()) {
    bytes += source->name.size() + (source->text ? source->text->size() : 0);
  }
  return bytes;
}

}  // namespace

Closure* Machine::instantiate(Thread& thread, std::shared_ptr<const Program> program,
                              std::shared_ptr<const void> attachment) {
  Heap& heap = state_.heap;
  const Prototype& main = program->main;
  const std::size_t bytes = size_of(*program);
  auto* module = heap.make_resource<Module>(bytes, std::move(program), std::move(attachment));
  const Pin pin(heap, module);
  return instantiate(thread, *heap.make_resource<Function>(main.children.size() * sizeof(void*),
                                                           *this, module, main));
}

Closure* Machine::instantiate(Thread& thread, Function& main) {
  Closure* closure = new_closure(state_, &main);
  thread.push(closure);
  main.note_closure(state_, closure);
  const RegisterSet& assigned = main.module->assigned_upvalues;
  for (int index = 0; index < closure->upvalue_count; ++index) {
    Upvalue* upvalue = new_closed_upvalue(state_);
    if (optimizer != nullptr && !assigned[index]) upvalue->flags |= Upvalue::never_assigned;
    closure->join_upvalue(state_, index, upvalue);
  }
  return closure;
}

const void* Machine::attachment_of(const Code& code) {
  return code.backend.runs_bytecode ? static_cast<const Function&>(code).module->attachment.get()
                                    : nullptr;
}

void Machine::call(Thread& thread, std::size_t slot, int wanted, std::uint16_t frame_flags) {
  Backend& owner = thread.at(slot).as_closure()->code->backend;
  if (&owner != this) [[unlikely]]
    return owner.call(thread, slot, wanted, frame_flags);
  if (try_call(thread, slot, wanted, frame_flags) != CallEnd::returned) [[unlikely]]
    raise_pending_error(thread);
}

CallEnd Machine::try_call(Thread& thread, std::size_t slot, int wanted, std::uint16_t frame_flags) {
  const int unyieldable_calls = thread.unyieldable_calls;
  VmInstruction* pc = start_call_quickly(thread, slot, wanted, frame_flags);
  pc = pc != nullptr ? enter(trampoline, thread, unyieldable_calls, thread, pc)
                     : start_call_from_outside(thread, slot, wanted, frame_flags);
  if (pc != &continuations::leave_returned) [[unlikely]] {
    const CallEnd end = finish_call_from_outside(trampoline, thread, unyieldable_calls, pc);
    if (end != CallEnd::returned) return end;
  }
  if (wanted == 0) thread.set_size(slot);
  return CallEnd::returned;
}

Transfer Machine::resume(Thread& coroutine, int count) {
  coroutine.frames->return_to = &continuations::leave_yielded;
  VmInstruction* first = as_instruction(&continuations::raise_again);
  succeeds([&] { first = continue_coroutine(coroutine, count); });
  return proceed(coroutine, first);
}

Transfer Machine::proceed(Thread& root, const void* next_instruction) {
  const VmInstruction* way_out = run(trampoline, root, 0, as_instruction(next_instruction));
  if (way_out == &continuations::leave_failed) return {Transfer::Kind::failed, 0};
  return {
      way_out == &continuations::leave_yielded ? Transfer::Kind::yielded : Transfer::Kind::returned,
      root.transfer_count};
}

int Machine::yield(Thread& coroutine, int /*count*/) {
  raise_error(coroutine, "attempt to yield across a C-call boundary");
}

void Machine::debugger_intervened(Thread& thread) {
  observe_frames(thread);
  for (Upvalue* open = thread.open_upvalues; open != nullptr; open = open->open.next) {
    state_.charge(1);
    open->stop_being_constant(state_);
  }
}

void Machine::trace_frames(std::span<const Frame> frames, Marker& marker) {
  if (optimizer == nullptr) return;
  for (const Frame& frame : frames) marker.mark_object(compiled_caller_of(frame));
}

std::optional<StackSizes> Machine::sizes_relied_on(const Thread& thread) const {
  StackSizes sizes{thread.size(), thread.depth() + 1};
  for (std::size_t depth = 1; depth <= thread.depth(); ++depth) {
    const Frame& frame = thread.frames[depth];
    const auto base = static_cast<std::size_t>(frame.base - thread.stack);
    if (const Code* code = frame.code()) {
      if (&code->backend != this) return {};
      sizes.slots = std::max<std::size_t>(sizes.slots, frame_end(frame.base) - thread.stack);
    }
    if (const Resource* caller = compiled_caller_of(frame)) {
      const StackSizes room = optimizer->room_of(*caller);
      sizes = {std::max(sizes.slots, base + room.slots),
               std::max(sizes.frames, depth + room.frames + 1)};
    }
  }
  return sizes;
}

std::uint16_t Machine::new_site() {
  const std::size_t site = 1 + site_count_++ % (state_.slot_hints.size() - 1);
  state_.slot_hints[site] = 0;
  return static_cast<std::uint16_t>(site);
}

}  // namespace ember
