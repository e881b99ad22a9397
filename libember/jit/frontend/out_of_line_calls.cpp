// Calls with a frame of their own. Compiled code leaves for the callee, and the callee returns to a
// continuation: an instruction whose handler is another entry to the same code.
#include <bit>

#include "jit/frontend/calls.h"
#include "jit/frontend/closures.h"
#include "jit/frontend/instructions.h"
#include "vm/calls.h"
#include "vm/control.h"

namespace ember::jit {
namespace {

constexpr std::int64_t frames_size(int count) { return count * std::int64_t{sizeof(Frame)}; }

Ref load_root_frame(Walk& walk) { return load_from_thread(walk, offsetof(Thread, frame)); }
void set_running_frame(Walk& walk, Ref frame) {
  walk.ir.store({current_thread, offsetof(Thread, frame)}, frame);
}

void store_counts_and_flags(Builder& ir, Address address, const InlinedFrame& frame) {
  static_assert(sizeof(Frame) == 4 * 8 && offsetof(Frame, wanted) == 3 * 8);
  const Frame counts{nullptr, nullptr, nullptr, frame.wanted, frame.flags, frame.vararg_count};
  ir.store(address + offsetof(Frame, wanted),
           ir.word(std::bit_cast<std::array<std::int64_t, 4>>(counts)[3]));
}

// All but its position.
void store_frame(Builder& ir, Address address, const InlinedFrame& frame) {
  ir.store(address + offsetof(Frame, base), slot_pointer(ir, frame.base));
  ir.store(address + offsetof(Frame, return_to), ir.word(frame.return_to));
  store_counts_and_flags(ir, address, frame);
}

bool is_recorded(const Walk& walk, const InlinedFrame& frame) {
  const Vector<InlinedFrame>& frames = walk.ir.graph.frames;
  const InlinedFrame* recorded = &frames[walk.frame.recorded_frame];
  while (recorded->depth > frame.depth) recorded = &frames[recorded->caller];
  return recorded == &frame && walk.may(Optimization::frame_reuse);
}

// Makes the stack what the interpreter would have at the current instruction, but for
// Thread::frame. Gives the current activation's frame.
Ref materialize_frames(Walk& walk) {
  Builder& ir = walk.ir;
  walk.frame.flush_all();
  const Ref root = load_root_frame(walk);
  const auto frame_at = [&](int depth) { return Address{root, frames_size(depth)}; };
  const InlinedFrame* inlined = &ir.graph.frames[walk.here.activation().frame];
  const Address innermost = frame_at(inlined->depth);
  ir.store(innermost + offsetof(Frame, position), ir.word(&walk.here.feedback()));
  for (; inlined->depth > 0; inlined = &ir.graph.frames[inlined->caller]) {
    if (is_recorded(walk, *inlined)) {
      // The collector may have flagged it, and inlined code writes to its callers' variables.
      store_counts_and_flags(ir, frame_at(inlined->depth), *inlined);
      continue;
    }
    store_frame(ir, frame_at(inlined->depth), *inlined);
    ir.store(frame_at(inlined->depth - 1) + offsetof(Frame, position), ir.word(inlined->call));
  }
  walk.frame.recorded_frame = walk.here.activation().frame;
  return ir.add(root, innermost.offset);
}

// The way back from a call, and what will still be known there.
class Continuation {
public:
  // The stack must be whole. The callee may overwrite the slots from `first_result` up.
  Continuation(Walk& walk, const VmInstruction* fallback, int first_result)
      : walk_(walk), instruction_(walk.code.add_continuation(fallback)), frame_(walk.ir) {
    forget_shared_slots(walk);
    frame_ = walk.frame;
    frame_.drop_from(first_result);
    frame_.keep_only_constants();
  }

  VmInstruction* instruction() const { return instruction_; }

  // Once every path has left for the callee. Inlined frames go back to being symbolic.
  void resume() {
    walk_.loops.made_call(walk_.here.frequencies().share());
    walk_.flow.begin_entry(std::move(frame_), {fuel_margin, fuel_margin}, instruction_);
    const Activation& activation = walk_.here.activation();
    const int depth = walk_.ir.graph.frames[activation.frame].depth;
    if (depth == 0) return;
    walk_.ir.append({.operation = Operation::move_base,
                     .inputs = {frame_base},
                     .immediate = -values_size(activation.base)});
    set_running_frame(
        walk_, walk_.ir.add(load_from_thread(walk_, offsetof(Thread, frame)), -frames_size(depth)));
  }

private:
  Walk& walk_;
  VmInstruction* const instruction_;
  SymbolicFrame frame_;
};

// Gives where an unknown closure begins, if its arguments need no arranging and its frame fits at
// `base`. Other callees go to `others`.
Ref find_quick_entry(Walk& walk, const Call& call, int base, Paths& others) {
  Builder& ir = walk.ir;
  if (call.count == all_values || !walk.here.feedback().has_seen(seen::closure_target))
    walk.flow.suspend(others);
  const Tagged callee = walk.frame.read(call.slot);
  walk.flow.divert(!is(callee, Tag::closure), others);
  const Ref code = ir.load({word_of(walk, callee), offsetof(Closure, code)});
  walk.flow.divert({Condition::not_at_most, ir.load({code, offsetof(Function, quick_arity)}, 4),
                    ir.word(call.count)},
                   others);
  const Ref end = ir.binary(Operation::add, slot_pointer(ir, base),
                            ir.load({code, offsetof(Function, frame_bytes)}, 4));
  walk.flow.divert({Condition::below, load_from_thread(walk, offsetof(Thread, stack_limit)), end},
                   others);
  return ir.load({code, offsetof(Function, entry)});
}

void plain_call(Walk& walk, const Call& call, Function* function) {
  Builder& ir = walk.ir;
  const bool is_direct = function != nullptr && !function->has_varargs &&
                         call.slot + function->prototype.register_count + 16 < Thread::kept_slots;
  const int base = call.slot + 1;
  if (is_direct) {
    for (int index = call.count; index < function->parameter_count; ++index)
      walk.frame.write(base + index, nil);
  }
  need_room(walk, is_direct ? base + function->prototype.register_count : 0, 1);
  const bool is_native = ir.resolve(walk.frame.slot(call.slot).tag) == tag_node(Tag::native);
  const Ref frame = materialize_frames(walk);
  Continuation continuation(walk, call.return_to, call.slot);
  const auto enter = [&](Ref pc, Handler handler) {
    const Address pushed{frame, frames_size(1)};
    ir.store(pushed + offsetof(Frame, position), zero);
    store_frame(ir, pushed,
                {.base = base,
                 .return_to = continuation.instruction(),
                 .wanted = static_cast<std::int16_t>(call.wanted),
                 .flags = call.frame_flags});
    set_running_frame(walk, ir.add(frame, frames_size(1)));
    leave(walk, pc, slot_pointer(ir, base), handler);
  };

  Paths others;
  const Ref entry =
      is_direct ? ir.word(function->entry) : find_quick_entry(walk, call, base, others);
  if (walk.flow.is_reachable()) enter(entry, nullptr);
  walk.flow.resume(others);
  if (walk.flow.is_reachable()) {
    if (call.count != all_values)
      ir.store({current_thread, offsetof(Thread, top)}, slot_pointer(ir, base + call.count));
    enter(zero, is_native ? run_native_handler : enter_function);
  }
  continuation.resume();
}

void tail_call_from_root(Walk& walk, const Call& call) {
  Paths others;
  const Ref entry = find_quick_entry(walk, call, 0, others);
  if (walk.flow.is_reachable()) {
    close_upvalues(walk, 0);
    List<Tagged> moved;
    for (int index = 0; index <= call.count; ++index)
      moved.push_back(walk.frame.read(call.slot + index));
    for (int index = 0; index <= call.count; ++index)
      store_value(walk.ir, slot_address(SymbolicFrame::function_slot + index), moved[index]);
    mark_root_frame_tail_called(walk);
    leave(walk, entry, frame_base);
  }
  walk.flow.resume(others);
  leave_to_interpreter(walk);
}

// The inlined frame is gone by then, so this is a call made by that frame's caller.
void tail_call_from_inlined(Walk& walk, const Call& call, Function* function) {
  const Activation& activation = walk.here.activation();
  ReturnTarget& returns = *activation.returns;
  const bool expects_closure =
      !walk.here.feedback().has_seen(seen::native_target | seen::metamethod) &&
      !walk.here.has_failed(Speculation::closure_callee);
  if (call.count == all_values || returns.is_pcall || (function == nullptr && !expects_closure))
    return leave_to_interpreter(walk);
  walk.guards.expect(walk.frame.read(call.slot), Tag::closure, Speculation::closure_callee);
  if (!walk.flow.is_reachable()) return;
  close_upvalues(walk, 0);
  copy_slots(walk, returns.slot, call.slot, call.count + 1);
  walk.frame.drop_from(returns.slot + call.count + 1);
  const Call replacement{returns.slot,
                         call.count,
                         returns.wanted,
                         false,
                         walk.ir.graph.frames[activation.frame].return_to,
                         Frame::tail_called};
  walk.here.within(*activation.caller, [&] { plain_call(walk, replacement, function); });
  walk.flow.suspend(returns.paths);
}

// Nothing in a register or known of memory survives a call, so one call would slow every pass of a
// loop. If few passes make it, they exit, and the loop is entered again at its next back edge.
bool is_better_left_to_interpreter(const Walk& walk, const Call& call) {
  return walk.may(Optimization::rare_calls) && !walk.loops.empty() &&
         !walk.loops.innermost_has_call() && walk.here.frequencies().share() < max_rare_share &&
         is_plain_call(walk, call) && !walk.here.has_failed(Speculation::rare_call);
}

}  // namespace

void call_out_of_line(Walk& walk, const Call& call, Function* function) {
  if (!walk.flow.is_reachable()) return;
  if (is_better_left_to_interpreter(walk, call)) return walk.guards.exit(Speculation::rare_call);
  if (!call.is_tail) return plain_call(walk, call, function);
  walk.here.returns_to_compiled_code() ? tail_call_from_inlined(walk, call, function)
                                       : tail_call_from_root(walk, call);
}

void call_handler(Walk& walk, Handler handler, const VmInstruction* fallback) {
  const Ref frame = materialize_frames(walk);
  if (walk.ir.graph.frames[walk.here.activation().frame].depth > 0) set_running_frame(walk, frame);
  Continuation continuation(walk, fallback, walk.here.frame_end());
  leave(walk, walk.ir.word(continuation.instruction()), slot_pointer(walk.ir, walk.here.slot_of(0)),
        handler);
  continuation.resume();
}

void mark_root_frame_tail_called(Walk& walk) {
  Builder& ir = walk.ir;
  const Address flags{load_root_frame(walk), offsetof(Frame, flags)};
  ir.store(flags, ir.binary(Operation::bit_or, ir.load(flags, 2), ir.word(Frame::tail_called)), 2);
}

}  // namespace ember::jit
