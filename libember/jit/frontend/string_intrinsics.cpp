// The functions on strings.
#include <cstring>

#include "jit/frontend/intrinsics.h"

namespace ember::jit {
namespace {

// Positions count from 1.
Test is_inside(Walk& walk, Ref string, Ref position) {
  return {Condition::below, walk.ir.add(position, -1), string_length(walk, string)};
}

Ref load_bytes(Walk& walk, Ref string, Ref position, int width = 1) {
  return walk.ir.load(
      {load_member(walk, Memory::immutable, string, offsetof(String, bytes)), -1, position}, width);
}

// The string of one byte, or null if it has never been made.
Ref load_character(Walk& walk, Ref code) {
  return walk.ir.load({walk.ir.word(walk.state.characters.data()), 0, code, 8});
}

// For a range of just as many bytes as are wanted.
ResultCount lower_several_bytes(const IntrinsicCall& call, Ref string, Ref start) {
  Walk& walk = call.walk;
  if (call.wanted < 1 || is_charged_for(call.wanted)) return declined;
  const Ref end = call.expect(3, Tag::integer);
  call.require({Condition::equal, end, walk.ir.add(start, call.wanted - 1)});
  call.require(is_inside(walk, string, start));
  call.require(is_inside(walk, string, end));
  for (int index = 0; index < call.wanted; ++index)
    walk.frame.write(call.slot + index,
                     tagged(Tag::integer, load_bytes(walk, string, walk.ir.add(start, index))));
  return call.wanted;
}

// The constant in `text:sub(i, j) == "constant"`, if nothing else uses the substring; or null.
String* only_compared_with(const IntrinsicCall& call) {
  const Position& here = call.walk.here;
  if (here.instruction().opcode != Opcode::call || call.wanted != 1 ||
      here.has_failed(Speculation::usual_range))
    return nullptr;
  const int result = here.instruction().a;
  const auto [opcode, a, b, target] = (&here.instruction())[1];
  if ((opcode != Opcode::if_equal && opcode != Opcode::if_not_equal) || a != result ||
      !is_constant(b) || here.analysis().live_before(target)[result] ||
      here.analysis().live_before(here.offset() + 2)[result]) {
    return nullptr;
  }
  const Value& other = here.function().constant(b);
  const bool fits =
      other.is_string() && other.as_string()->is_short() && other.as_string()->length > 0;
  return fits ? other.as_string() : nullptr;
}

// Gives `wanted` if the substring equals it, and otherwise some string that does not. Nothing is
// made or hashed.
void compare_substring(const IntrinsicCall& call, Ref string, Ref start, Ref end, String* wanted) {
  Walk& walk = call.walk;
  Builder& ir = walk.ir;
  const Ref length = string_length(walk, string);
  const auto from_start = [&](Ref position) {
    const Ref counted_back = ir.add(ir.binary(Operation::add, length, position), 1);
    return ir.select({Condition::less, position, zero}, counted_back, position);
  };
  Ref first = from_start(start);
  Ref last = call.count == 3 ? from_start(end) : length;
  first = ir.select({Condition::less, first, ir.word(1)}, ir.word(1), first);
  last = ir.select({Condition::less, length, last}, length, last);
  last = ir.select({Condition::less, last, first}, ir.add(first, -1), last);
  const Ref size = ir.add(ir.binary(Operation::subtract, last, first), 1);
  // A longer one is charged for.
  walk.guards.require({Condition::less, size, ir.word(State::bytes_per_instruction)},
                      Speculation::usual_range);

  Paths different;
  const auto count = static_cast<int>(wanted->length);
  walk.flow.divert({Condition::not_equal, size, ir.word(count)}, different);
  const int width = count >= 8 ? 8 : count >= 4 ? 4 : 1;
  for (int compared = 0; compared < count; compared += width) {
    const int offset = std::min(compared, count - width);
    std::int64_t bytes = 0;
    std::memcpy(&bytes, wanted->bytes + offset, width);
    walk.flow.divert({Condition::not_equal, load_bytes(walk, string, ir.add(first, offset), width),
                      ir.word(bytes)},
                     different);
  }
  call.give(walk.constants.value(wanted));
  String* other = walk.state.name_of(Metamethod::index);
  if (other == wanted) other = walk.state.name_of(Metamethod::call);
  walk.flow.or_else(different, [&] { call.give(walk.constants.value(other)); });
}

}  // namespace

ResultCount lower_byte(const IntrinsicCall& call) {
  if (call.count == 0 || call.count > 3) return declined;
  Walk& walk = call.walk;
  const Ref string = call.expect(1, Tag::string);
  const Ref start = call.count >= 2 ? call.expect(2, Tag::integer) : walk.ir.word(1);
  if (call.count == 3 && call.argument(2) != call.argument(3))
    return lower_several_bytes(call, string, start);

  const Test inside = is_inside(walk, string, start);
  const auto give_byte = [&] {
    return call.give(tagged(Tag::integer, load_bytes(walk, string, start)));
  };
  const bool has_been_outside = walk.here.has_failed(Speculation::usual_range);
  if (!has_been_outside || call.wanted != 1) {
    walk.guards.require(inside, has_been_outside ? call.plain : Speculation::usual_range);
    return give_byte();
  }
  // Reading just past the end is how many scanners stop.
  walk.flow.if_else(inside, give_byte, [&] {
    call.require({Condition::less, string_length(walk, string), start});
    call.give(nil);
  });
  return 1;
}

ResultCount lower_char(const IntrinsicCall& call) {
  if (call.count != 1) return declined;
  const Ref code = call.expect(1, Tag::integer);
  call.require({Condition::below, code, call.walk.ir.word(256)});
  const Ref string = load_character(call.walk, code);
  call.walk.guards.require(!is_zero(string), Speculation::none);  // The interpreter then makes it.
  return call.give(tagged(Tag::string, string));
}

ResultCount lower_string_length(const IntrinsicCall& call) {
  if (call.count == 0) return declined;
  return call.give(tagged(Tag::integer, string_length(call.walk, call.expect(1, Tag::string))));
}

ResultCount lower_sub(const IntrinsicCall& call) {
  if (call.count < 2 || call.count > 3) return declined;
  Walk& walk = call.walk;
  const Ref string = call.expect(1, Tag::string);
  const Ref start = call.expect(2, Tag::integer);
  const Ref end = call.count == 3 ? call.expect(3, Tag::integer) : walk.ir.word(-1);
  const auto by_helper = [&] {
    call.give(tagged(Tag::string,
                     try_helper(walk, helpers::substring, {string, start, end}, call.plain)));
  };
  if (start != end) {
    String* wanted = only_compared_with(call);
    wanted != nullptr ? compare_substring(call, string, start, end, wanted) : by_helper();
    return 1;
  }
  Paths others;
  walk.flow.divert(!is_inside(walk, string, start), others);
  const Ref character = load_character(walk, load_bytes(walk, string, start));
  walk.flow.divert(is_zero(character), others);
  call.give(tagged(Tag::string, character));
  walk.flow.or_else(others, by_helper);
  return 1;
}

}  // namespace ember::jit
