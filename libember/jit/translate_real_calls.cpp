// Calls that are really made, and going on once they have returned.
#include <algorithm>
#include <bit>

#include "jit/helpers.h"
#include "jit/translator.h"
#include "vm/calls.h"
#include "vm/control.h"

namespace ember::jit {
namespace {

// The last word of a frame: `wanted`, `flags` and `vararg_count`.
std::int64_t frame_counts(int wanted, std::uint16_t flags, std::int32_t vararg_count) {
  const Frame frame{nullptr, nullptr,     nullptr, static_cast<std::int16_t>(wanted),
                    flags,   vararg_count};
  return std::bit_cast<std::array<std::int64_t, 4>>(frame)[3];
}

}  // namespace

// Gives the frame of the function that is being walked.
Ref Translator::push_inlined_frames() {
  const Ref real_frame = builder_.load({thread_, offsetof(Thread, frame)});
  const auto frame_at = [&](int depth) {
    return Address{real_frame, depth * static_cast<std::int64_t>(sizeof(Frame))};
  };
  const InlinedFrame* inlined = &graph_.frames[active_->frame];
  const Address innermost = frame_at(inlined->depth);
  builder_.store(innermost + offsetof(Frame, position), builder_.word(&linked()));
  for (; inlined->depth > 0; inlined = &graph_.frames[inlined->caller]) {
    const Address frame = frame_at(inlined->depth);
    builder_.store(frame + offsetof(Frame, base), slot_pointer(inlined->base));
    builder_.store(frame + offsetof(Frame, return_to), builder_.word(inlined->return_to));
    builder_.store(
        frame + offsetof(Frame, wanted),
        builder_.word(frame_counts(inlined->wanted, inlined->flags, inlined->vararg_count)));
    builder_.store(frame_at(inlined->depth - 1) + offsetof(Frame, position),
                   builder_.word(inlined->call));
  }
  return builder_.add(real_frame, innermost.offset);
}

VmInstruction* Translator::new_step(const VmInstruction* fallback) {
  VmInstruction& step = code_.steps.emplace_back(continuations::make(nullptr));
  step.fallback = const_cast<VmInstruction*>(fallback);
  step.owner = &code_;
  return &step;
}

// Gives where an unknown closure begins, if its frame needs nothing arranged. The rest go to
// `others`.
Ref Translator::quick_entry(const Call& call, int base, Paths& others) {
  const Tagged callee = read(call.slot);
  if (call.count < 0 || !linked().has_seen(seen::closure_target)) join(others);
  if (path_.dead) return 0;
  divert(!is(callee, Tag::closure), others);
  const Ref code = builder_.load({word_of(callee), offsetof(Closure, code)});
  divert({Condition::not_at_most, builder_.load({code, offsetof(Function, quick_arity)}, 4),
          builder_.word(call.count)},
         others);
  const Ref end = builder_.binary(Operation::add, slot_pointer(base),
                                  builder_.load({code, offsetof(Function, frame_bytes)}, 4));
  divert({Condition::below, builder_.load({thread_, offsetof(Thread, stack_limit)}), end}, others);
  return builder_.load({code, offsetof(Function, entry)});
}

void Translator::mark_tail_called() {
  const Address flags{builder_.load({thread_, offsetof(Thread, frame)}), offsetof(Frame, flags)};
  builder_.store(flags,
                 builder_.binary(Operation::bit_or, builder_.load(flags, 2),
                                 builder_.word(Frame::tail_called)),
                 2);
}

void Translator::tail_call_really(const Call& call) {
  Paths others;
  const Ref entry = quick_entry(call, 0, others);
  close_from(0);
  std::vector<Tagged> moved;
  for (int index = 0; index <= call.count; ++index) moved.push_back(read(call.slot + index));
  for (int index = 0; index <= call.count; ++index)
    store_value(slot_address(index - 1), moved[index]);
  mark_tail_called();
  leave(entry, base_, nullptr);
  kill_path();
  merge(std::move(others));
  leave_to_interpreter();
}

// The inlined frame is gone by then, so it is a call made by that frame's caller.
void Translator::tail_call_from_inlined(const Call& call, Function* function) {
  const bool only_closures =
      !linked().has_seen(seen::native_target | seen::metamethod) && !doubts(Doubt::inlining);
  if (call.count < 0 || active_->returns->to_pcall || (function == nullptr && !only_closures))
    return leave_to_interpreter();
  expect(read(call.slot), Tag::closure, Doubt::inlining);
  close_from(0);
  Returns& returns = *active_->returns;
  const InlinedFrame frame = graph_.frames[active_->frame];
  for (int index = 0; index <= call.count; ++index)
    write(returns.slot + index, read(call.slot + index));
  path_.slots.resize(returns.slot + call.count + 2);
  Activation* gone = std::exchange(active_, active_->caller);
  call_really(
      {returns.slot, call.count, returns.wanted, false, frame.return_to, Frame::tail_called},
      function);
  active_ = gone;
  join(returns.paths);
}

// A repeatable native function runs as a helper does, so all that is known stays known.
bool Translator::call_in_place(const Call& call, const Native* native) {
  const bool is_repeatable =
      native != nullptr
          ? native->intrinsic >= Intrinsic::repeatable
          : (linked().seen & (seen::native_target | seen::closure_target | seen::metamethod |
                              seen::unrepeatable)) == seen::native_target;
  if (!is_repeatable || doubts(Doubt::inlining)) return false;
  for (int index = 0; index <= call.count; ++index) {
    if (known_tag(read(call.slot + index)) == Tag::closure) return false;  // It would be called.
  }
  if (native == nullptr) {
    const Ref callee = expect(read(call.slot), Tag::native, Doubt::inlining);
    guard({Condition::not_below,
           load_member(Memory::unchanging, callee, offsetof(Native, intrinsic), 1),
           builder_.word(static_cast<int>(Intrinsic::repeatable))},
          Doubt::inlining);
  }
  if (call.is_tail) close_from(0);
  for (int index = 0; index <= call.count; ++index) flush(call.slot + index);
  need_room(call.slot + 1 + call.count, 1);
  Returns* returns = active_->returns;
  const int results = !call.is_tail ? call.slot : returns != nullptr ? returns->slot : -1;
  const Ref wanted =
      results >= 0
          ? builder_.word(call.wanted)
          : builder_.load(
                {builder_.load({thread_, offsetof(Thread, frame)}), offsetof(Frame, wanted)}, 2);
  call_helper(helpers::call_native,
              {slot_pointer(call.slot), builder_.word(call.count), slot_pointer(results), wanted},
              Doubt::inlining);
  path_.slots.resize(results + 1);
  path_.top = -1;
  if (!call.is_tail) return true;
  if (returns != nullptr) {
    join(returns->paths);
  } else {
    leave(builder_.zero(), base_, helpers::return_handler);
    kill_path();
  }
  return true;
}

void Translator::call_really(const Call& call, Function* function) {
  if (path_.dead) return;
  if (call.is_tail)
    return active_->returns != nullptr ? tail_call_from_inlined(call, function)
                                       : tail_call_really(call);
  const bool is_direct = function != nullptr && !function->has_varargs &&
                         call.slot + function->prototype.register_count + 16 < Thread::kept_slots;
  if (is_direct) {
    for (int index = call.count; index < function->parameter_count; ++index)
      write(call.slot + 1 + index, constant({}));
  }
  need_room(is_direct ? call.slot + 1 + function->prototype.register_count : 0, 1);
  flush_all();
  VmInstruction* step = new_step(call.return_to);
  const Ref frame = push_inlined_frames();
  Path before = path_;

  const Ref base = slot_pointer(call.slot + 1);
  const auto push_frame = [&] {
    const Address pushed{frame, sizeof(Frame)};
    builder_.store(pushed + offsetof(Frame, base), base);
    builder_.store(pushed + offsetof(Frame, position), builder_.zero());
    builder_.store(pushed + offsetof(Frame, return_to), builder_.word(step));
    builder_.store(pushed + offsetof(Frame, wanted),
                   builder_.word(frame_counts(call.wanted, call.frame_flags, 0)));
    builder_.store({thread_, offsetof(Thread, frame)}, builder_.add(frame, sizeof(Frame)));
  };
  Paths others;
  const Ref entry =
      is_direct ? builder_.word(function->entry) : quick_entry(call, call.slot + 1, others);
  if (!path_.dead) {
    push_frame();
    leave(entry, base, nullptr);
    kill_path();
  }

  merge(std::move(others));
  if (!path_.dead) {
    if (call.count >= 0)
      builder_.store({thread_, offsetof(Thread, top)}, slot_pointer(call.slot + 1 + call.count));
    push_frame();
    const bool is_native = builder_.resolve(slot(call.slot).value.tag) == tag(Tag::native);
    leave(builder_.zero(), base, is_native ? run_native_handler : enter_function);
  }
  path_ = std::move(before);
  builder_.switch_to(path_.block);
  continue_after(step, call.slot);
}

// The call comes back through `step` to a block of its own, where only constants are still known.
void Translator::continue_after(VmInstruction* step, int first_discarded) {
  for (const OpenLoop* loop : open_loops_)
    lessons_.learnt |= !std::exchange(loop->lesson->has_call, true) && !loop->is_first_pass;
  forget_shared_slots();
  Path after = take_path();
  after.slots.resize(std::min<std::size_t>(after.slots.size(), first_discarded + 1));
  for (Slot& each : after.slots) {
    const Ref known = graph_.is_constant(each.value.tag) ? each.value.tag : 0;
    each = {{known, known != 0 && graph_.is_constant(each.value.payload) ? each.value.payload : 0},
            known};
  }
  after.memory.clear();
  after.top = -1;
  after.unspent_fuel = after.unchecked_fuel = fuel_margin;
  after.block = builder_.new_block(0);
  graph_.blocks[after.block].step = step;
  resume(std::move(after));

  if (const int depth = graph_.frames[active_->frame].depth; depth > 0) {
    builder_.append(
        {.operation = Operation::rebase, .immediate = -slot_address(active_->base).offset});
    const Address current{thread_, offsetof(Thread, frame)};
    builder_.store(current, builder_.add(builder_.load(current),
                                         -depth * static_cast<std::int64_t>(sizeof(Frame))));
  }
}

}  // namespace ember::jit
