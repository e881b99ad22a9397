// The string library's intrinsics.
#include <cstring>

#include "jit/helpers.h"
#include "jit/translator.h"

namespace ember::jit {

Ref Translator::integer_argument(const Call& call, int number) {
  return expect(read(call.slot + number), Tag::integer, plain_case);
}

Ref Translator::byte_of(Ref string, Ref position, int width) {
  return builder_.load(
      {load_member(Memory::unchanging, string, offsetof(String, bytes)), -1, position}, width);
}

// Null if that string was never made.
Ref Translator::character(Ref code) {
  return builder_.load({builder_.word(state_.characters.data()), 0, code, 8});
}

int Translator::call_string(const Call& call, Intrinsic intrinsic) {
  if (intrinsic == Intrinsic::string_char) {
    if (call.count != 1) return declined;
    const Ref code = integer_argument(call, 1);
    guard({Condition::below, code, builder_.word(256)}, plain_case);
    const Ref string = character(code);
    guard(!is_zero(string), Doubt::none);
    write(call.slot, {tag(Tag::string), string});
    return 1;
  }
  if (call.count > 3 || (intrinsic == Intrinsic::string_sub && call.count < 2)) return declined;
  const Ref string = expect(read(call.slot + 1), Tag::string, plain_case);
  const Ref length = load_member(Memory::unchanging, string, offsetof(String, length));
  if (intrinsic == Intrinsic::string_byte) return call_byte(call, string, length);
  if (intrinsic == Intrinsic::string_sub) return call_sub(call, string, length);
  write(call.slot, {tag(Tag::integer), length});
  return 1;
}

int Translator::call_byte(const Call& call, Ref string, Ref length) {
  const Ref start = call.count >= 2 ? integer_argument(call, 2) : builder_.word(1);
  const auto is_inside = [&](Ref position) {
    return Test{Condition::below, builder_.add(position, -1), length};
  };
  if (call.count == 3 && read(call.slot + 2) != read(call.slot + 3)) {
    if (call.wanted < 1 || call.wanted >= static_cast<int>(State::values_per_instruction))
      return declined;
    const Ref end = integer_argument(call, 3);
    guard({Condition::equal, end, builder_.add(start, call.wanted - 1)}, plain_case);
    guard(is_inside(start), plain_case);
    guard(is_inside(end), plain_case);
    for (int index = 0; index < call.wanted; ++index)
      write(call.slot + index, {tag(Tag::integer), byte_of(string, builder_.add(start, index))});
    return call.wanted;
  }

  const auto give_byte = [&] { write(call.slot, {tag(Tag::integer), byte_of(string, start)}); };
  if (!doubts(Doubt::constant) || call.wanted != 1) {
    guard(is_inside(start), doubts(Doubt::constant) ? plain_case : Doubt::constant);
    give_byte();
    return 1;
  }
  // Reading just past the end is how many scanners stop.
  if_else(is_inside(start), give_byte, [&] {
    guard({Condition::less, length, start}, plain_case);
    write(call.slot, constant({}));
  });
  return 1;
}

int Translator::call_sub(const Call& call, Ref string, Ref length) {
  const Ref start = integer_argument(call, 2);
  const Ref end = call.count == 3 ? integer_argument(call, 3) : builder_.word(-1);
  if (String* wanted = start != end ? only_compared_with(call) : nullptr) {
    compare_substring(call, string, length, wanted);
    return 1;
  }
  Paths done;
  if (start == end) {
    Paths others;
    divert({Condition::not_below, builder_.add(start, -1), length}, others);
    const Ref single = character(byte_of(string, start));
    divert(is_zero(single), others);
    write(call.slot, {tag(Tag::string), single});
    join(done);
    merge(std::move(others));
  }
  write(call.slot,
        {tag(Tag::string), call_helper(helpers::substring, {string, start, end}, plain_case)});
  join(done);
  merge(std::move(done));
  return 1;
}

// The constant in `text:sub(i, j) == "constant"`, or null.
String* Translator::only_compared_with(const Call& call) {
  if (instruction().opcode != Opcode::call || call.wanted != 1 || doubts(Doubt::constant))
    return nullptr;
  const int result = instruction().a;
  const auto [opcode, a, b, target] = (&instruction())[1];
  const std::vector<RegisterSet>& live = active_->profile.live;
  if ((opcode != Opcode::if_equal && opcode != Opcode::if_not_equal) || a != result ||
      !is_constant(b) || live[target][result] || live[active_->offset + 2][result]) {
    return nullptr;
  }
  const Value& other = active_->function.constant(b);
  const bool fits =
      other.is_string() && other.as_string()->is_short() && other.as_string()->length > 0;
  return fits ? other.as_string() : nullptr;
}

// Gives `wanted` if the substring equals it, and otherwise some string that does not.
// Nothing is made or hashed.
void Translator::compare_substring(const Call& call, Ref string, Ref length, String* wanted) {
  const auto from_start = [&](Ref position) {
    const Ref counted_back = builder_.add(builder_.binary(Operation::add, length, position), 1);
    return builder_.select({Condition::less, position, builder_.zero()}, counted_back, position);
  };
  const Ref one = builder_.word(1);
  Ref first = from_start(integer_argument(call, 2));
  Ref last = call.count == 3 ? from_start(integer_argument(call, 3)) : length;
  first = builder_.select({Condition::less, first, one}, one, first);
  last = builder_.select({Condition::less, length, last}, length, last);
  last = builder_.select({Condition::less, last, first}, builder_.add(first, -1), last);
  const Ref size = builder_.add(builder_.binary(Operation::subtract, last, first), 1);
  guard({Condition::less, size, builder_.word(State::bytes_per_instruction)}, Doubt::constant);

  Paths different;
  Paths done;
  const auto count = static_cast<int>(wanted->length);
  divert({Condition::not_equal, size, builder_.word(count)}, different);
  const int width = count >= 8 ? 8 : count >= 4 ? 4 : 1;
  for (int done_bytes = 0; done_bytes < count; done_bytes += width) {
    const int offset = std::min(done_bytes, count - width);
    std::int64_t bytes = 0;
    std::memcpy(&bytes, wanted->bytes + offset, width);
    divert({Condition::not_equal, byte_of(string, builder_.add(first, offset), width),
            builder_.word(bytes)},
           different);
  }
  write(call.slot, constant(wanted));
  join(done);
  merge(std::move(different));
  String* other = state_.name_of(Metamethod::index);
  write(call.slot, constant(other != wanted ? other : state_.name_of(Metamethod::call)));
  join(done);
  merge(std::move(done));
}

}  // namespace ember::jit
