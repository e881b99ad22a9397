// The functions on strings.
#include <cstring>

#include "jit/frontend/instructions.h"
#include "jit/frontend/intrinsics.h"
#include "runtime/pack_format.h"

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

// A number at a fixed place in a record.
struct PackedNumber {
  PackField::Kind kind;
  int offset;
  int size;
  bool is_big_endian;
};

// Gives the size of the record, if the format has only numbers that one load can read, and padding.
std::optional<int> find_packed_numbers(std::string_view text, List<PackedNumber>& numbers) {
  using Kind = PackField::Kind;
  int offset = 0;
  for (PackFormat format(text); !format.at_end();) {
    const PackField field = format.next(offset);
    const bool is_integer =
        field.kind == Kind::signed_integer || field.kind == Kind::unsigned_integer;
    const bool is_number = is_integer
                               ? std::has_single_bit(field.size) && field.size <= sizeof(Integer)
                               : field.kind == Kind::floating && field.size == sizeof(double);
    if (format.aligns() ||
        (!is_number && field.kind != Kind::padding && field.kind != Kind::setting))
      return std::nullopt;
    if (is_number)
      numbers.push_back({field.kind, offset, static_cast<int>(field.size), format.is_big_endian()});
    offset += static_cast<int>(field.size);
  }
  return offset;
}

Ref swap_bytes(Builder& ir, Ref word) {
  for (const auto& [shift, mask] :
       {std::pair(8, 0x00ff'00ff'00ff'00ff), {16, 0x0000'ffff'0000'ffff}, {32, 0xffff'ffff}}) {
    const Ref low = ir.binary(Operation::bit_and, word, ir.word(mask));
    const Ref high = ir.binary(
        Operation::bit_and, ir.binary(Operation::shift_right, word, ir.word(shift)), ir.word(mask));
    word =
        ir.binary(Operation::bit_or, ir.binary(Operation::shift_left, low, ir.word(shift)), high);
  }
  return word;
}

Tagged load_packed_number(Builder& ir, Ref record, const PackedNumber& number) {
  const bool is_signed = number.kind == PackField::Kind::signed_integer;
  const Ref spare_bits = ir.word(64 - 8 * number.size);
  // Loads of two bytes extend the sign, and the others fill with zeros.
  Ref bits = ir.load({record, number.offset}, number.size);
  const bool is_reversed = number.is_big_endian && number.size > 1;
  if (is_reversed || is_signed || number.size == 2) {
    bits = is_reversed ? swap_bytes(ir, bits) : ir.binary(Operation::shift_left, bits, spare_bits);
    bits =
        ir.binary(is_signed ? Operation::shift_signed : Operation::shift_right, bits, spare_bits);
  }
  return number.kind == PackField::Kind::floating
             ? tagged(Tag::floating, ir.as_type(Type::floating, bits))
             : tagged(Tag::integer, bits);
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

ResultCount lower_string_unpack(const IntrinsicCall& call) {
  constexpr std::size_t longest_format = 80;
  if (call.count < 2 || call.count > 3) return declined;
  Walk& walk = call.walk;
  Builder& ir = walk.ir;
  const String* format = known_tag(walk, call.argument(1)) == Tag::string
                             ? walk.constants.known_string(call.argument(1).payload)
                             : nullptr;
  List<PackedNumber> numbers;
  const auto size = format != nullptr && format->length <= longest_format
                        ? find_packed_numbers(format->view(), numbers)
                        : std::nullopt;
  if (!size || *size == 0) return declined;

  const Ref string = call.expect(2, Tag::string);
  const Ref start = call.count == 3 ? call.expect(3, Tag::integer) : ir.word(1);
  call.require(is_inside(walk, string, start));
  call.require(is_inside(walk, string, ir.add(start, *size - 1)));
  const Ref bytes = load_member(walk, Memory::immutable, string, offsetof(String, bytes));
  const Ref record = ir.binary(Operation::add, bytes, ir.add(start, -1));
  const int all = static_cast<int>(numbers.size()) + 1;
  const int count = call.wanted == all_results ? all : std::min(all, call.wanted);
  for (int index = 0; index < count; ++index) {
    walk.frame.write(call.slot + index, index + 1 < all
                                            ? load_packed_number(ir, record, numbers[index])
                                            : tagged(Tag::integer, ir.add(start, *size)));
  }
  count_instructions(walk, static_cast<int>(format->length));
  return count;
}

}  // namespace ember::jit
