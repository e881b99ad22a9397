// A library function that writes nothing runs as a helper does, so values stay in their registers,
// and all that is known of memory stays true.
#include "jit/frontend/calls.h"
#include "jit/frontend/closures.h"
#include "jit/frontend/instructions.h"

namespace ember::jit {
namespace {

// A bit for each intrinsic.
constexpr std::int64_t read_only_intrinsics = [] {
  static_assert(library_effects.size() < 64);
  std::int64_t bits = 0;
  for (std::size_t number = 0; number < library_effects.size(); ++number)
    bits |= std::int64_t{is_read_only(static_cast<Intrinsic>(number))} << number;
  return bits;
}();

bool expects_read_only_native(Walk& walk, const Call& call, const Native* native) {
  constexpr unsigned targets =
      seen::native_target | seen::closure_target | seen::metamethod | seen::writing_native;
  if (native != nullptr ? !is_read_only(native->intrinsic)
                        : (walk.here.feedback().seen & targets) != seen::native_target) {
    return false;
  }
  // A closure is most likely there to be called.
  for (int index = 0; index <= call.count; ++index) {
    if (known_tag(walk, walk.frame.read(call.slot + index)) == Tag::closure) return false;
  }
  return true;
}

}  // namespace

bool call_in_place(Walk& walk, const Call& call, const Native* native) {
  Builder& ir = walk.ir;
  if (!walk.may(Optimization::in_place_calls) || walk.here.has_failed(Speculation::in_place_call) ||
      !expects_read_only_native(walk, call, native)) {
    return false;
  }
  if (native == nullptr) {
    const Ref callee =
        walk.guards.expect(walk.frame.read(call.slot), Tag::native, Speculation::in_place_call);
    const Ref bits = ir.binary(Operation::shift_right, ir.word(read_only_intrinsics),
                               intrinsic_of(walk, callee));
    walk.guards.require({Condition::shares_bits, bits, ir.word(1)}, Speculation::in_place_call);
  }
  // The helper may still exit, but the interpreter would close these before its call too.
  if (call.is_tail) close_upvalues(walk, 0);
  for (int index = 0; index <= call.count; ++index) walk.frame.flush(call.slot + index);
  need_room(walk, call.slot + 1 + call.count, 1);

  ReturnTarget* returns = walk.here.activation().returns;
  const bool ends_root_frame = call.is_tail && returns == nullptr;
  const int results = ends_root_frame ? SymbolicFrame::function_slot
                      : call.is_tail  ? returns->slot
                                      : call.slot;
  const Ref wanted =
      ends_root_frame
          ? ir.load({load_from_thread(walk, offsetof(Thread, frame)), offsetof(Frame, wanted)}, 2)
          : ir.word(call.wanted);
  try_helper(walk, helpers::call_native,
             {slot_pointer(ir, call.slot), ir.word(call.count), slot_pointer(ir, results), wanted},
             Speculation::in_place_call);
  walk.frame.recorded_frame = 0;  // The helper's own frame lies just above the root.
  walk.frame.drop_from(results);
  walk.frame.set_top(std::nullopt);
  if (ends_root_frame) {
    leave(walk, zero, frame_base, helpers::return_handler);
  } else if (call.is_tail) {
    walk.flow.suspend(returns->paths);
  }
  return true;
}

}  // namespace ember::jit
