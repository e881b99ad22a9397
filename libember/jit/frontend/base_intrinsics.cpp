// The basic functions that touch no table.
#include <algorithm>

#include "jit/frontend/intrinsics.h"

namespace ember::jit {

ResultCount lower_assert(const IntrinsicCall& call) {
  if (call.count == 0) return declined;
  call.require(is_truthy(call.argument(1)));
  copy_slots(call.walk, call.slot, call.argument_slot(1), call.count);
  return call.count;
}

// A comparison of the result with a constant looks through this load; see comparisons.cpp.
ResultCount lower_type(const IntrinsicCall& call) {
  if (call.count == 0) return declined;
  Walk& walk = call.walk;
  const auto& names = walk.state.type_names;
  if (const auto tag = known_tag(walk, call.argument(1)))
    return call.give(walk.constants.value(names[static_cast<std::size_t>(*tag)]));
  return call.give(
      tagged(Tag::string, walk.ir.load({walk.ir.word(names.data()), 0, call.argument(1).tag, 8})));
}

ResultCount lower_select(const IntrinsicCall& call) {
  if (call.count == 0) return declined;
  Walk& walk = call.walk;
  Builder& ir = walk.ir;
  const Tagged selector = call.argument(1);
  const int choices = call.count - 1;
  if (const String* option = walk.constants.known_string(selector.payload);
      known_tag(walk, selector) == Tag::string && option != nullptr && option->view() == "#") {
    return call.give(tagged(Tag::integer, ir.word(choices)));
  }
  if (choices == 0 || is_charged_for(call.count)) return declined;
  if (const auto first = ir.constant_of(selector.payload);
      known_tag(walk, selector) == Tag::integer && first > 0) {
    const int results = static_cast<int>(std::max<Integer>(call.count - *first, 0));
    copy_slots(walk, call.slot, call.argument_slot(call.count + 1 - results), results);
    return results;
  }
  if (call.wanted != 1) return declined;
  const Ref number = call.expect(1, Tag::integer);
  call.require({Condition::below, ir.add(number, -1), ir.word(choices)});
  Tagged chosen = call.argument(2);
  for (int choice = 2; choice <= choices; ++choice) {
    const Tagged other = call.argument(choice + 1);
    const Test is_chosen{Condition::equal, number, ir.word(choice)};
    chosen = {ir.select(is_chosen, other.tag, chosen.tag),
              ir.select(is_chosen, word_of(walk, other), word_of(walk, chosen))};
  }
  return call.give(chosen);
}

// Only for an object that is not a string, which equals just what has its tag and its bits.
ResultCount lower_raw_equal(const IntrinsicCall& call) {
  if (call.count != 2) return declined;
  Walk& walk = call.walk;
  const Tagged left = call.argument(1);
  const Tagged right = call.argument(2);
  call.require({Condition::less, tag_node(Tag::string), left.tag});
  const Ref no = tag_node(Tag::boolean_false);
  const Ref by_bits = walk.ir.select({Condition::equal, word_of(walk, left), word_of(walk, right)},
                                     tag_node(Tag::boolean_true), no);
  return call.give({walk.ir.select({Condition::equal, left.tag, right.tag}, by_bits, no), zero});
}

}  // namespace ember::jit
