// The `utf8` library. In its "lax" mode it takes the original UTF-8: any code below 2^31.
#include <bit>

#include "stdlib/library.h"
#include "stdlib/substring.h"
#include "support/bytes.h"
#include "support/characters.h"
#include "support/utf8.h"

namespace ember {
namespace {

constexpr Unsigned max_code = 0x7FFF'FFFF;
constexpr std::string_view invalid_code = "invalid UTF-8 code";
// The least code that needs each number of bytes.
constexpr std::array<Unsigned, 7> least_code = {0, 0, 0x80, 0x800, 0x1'0000, 0x20'0000, 0x400'0000};

bool continues_at(std::string_view text, std::size_t offset) {
  return offset < text.size() && characters::is_continuation(text[offset]);
}

// How many of eight bytes begin a character.
Integer count_first_bytes(std::uint64_t word) {
  const std::uint64_t ones = (~word >> 7 | word >> 6) & in_every_byte(1);
  return static_cast<Integer>(ones * in_every_byte(1) >> 56);
}

struct Decoded {
  Integer code = 0;
  std::size_t size = 0;  // Zero for an invalid sequence.
};

inline Decoded decode(std::string_view text, std::size_t offset, bool lax) {
  const auto first = static_cast<unsigned char>(text[offset]);
  if (first < 0x80) return {first, 1};
  if (first >= 0xC2 && first < 0xE0 && continues_at(text, offset + 1)) {
    return {(first & 0x1F) << 6 | (text[offset + 1] & 0x3F), 2};
  }
  const auto size = static_cast<std::size_t>(std::countl_one(first));
  if (size < 2 || size >= least_code.size()) return {};
  Unsigned code = first & (0x7F >> size);
  for (std::size_t index = offset + 1; index < offset + size; ++index) {
    if (!continues_at(text, index)) return {};
    code = code << 6 | (text[index] & 0x3F);
  }
  if (code < least_code[size]) return {};
  if (!lax && (code > 0x10'FFFF || (code >= 0xD800 && code <= 0xDFFF))) return {};
  return {static_cast<Integer>(code), size};
}

// Unlike the string library, this one refuses positions that are out of range.
std::size_t position_argument(const NativeCall& call, int number, Integer otherwise,
                              std::size_t length) {
  const Integer position = call.optional_integer(number, otherwise);
  return position >= 0 ? static_cast<std::size_t>(position) : end_position(position, length);
}

Outcome utf8_char(NativeCall call) {
  call.state().charge(call.count() / 2);
  std::string text;
  for (int number = 1; number <= call.count(); ++number) {
    const auto code = static_cast<Unsigned>(call.check_integer(number));
    if (code > max_code) call.argument_error(number, "value out of range");
    append_utf8(text, static_cast<std::uint32_t>(code));
  }
  return call.result(new_substring(call.state(), text));
}

Outcome utf8_codepoint(NativeCall call) {
  const std::string_view text = call.check_string(1)->view();
  const std::size_t first = position_argument(call, 2, 1, text.size());
  const std::size_t last = position_argument(call, 3, static_cast<Integer>(first), text.size());
  const bool lax = call[4].is_truthy();
  if (first < 1) call.argument_error(2, "out of bounds");
  if (last > text.size()) call.argument_error(3, "out of bounds");
  if (first > last) return Outcome::values(0);
  reserve_slice(call, last - first + 1);
  int count = 0;
  for (std::size_t offset = first - 1; offset < last; ++count) {
    const Decoded character = decode(text, offset, lax);
    if (character.size == 0) call.fail(invalid_code);
    call.push(Value::integer(character.code));
    offset += character.size;
  }
  return Outcome::values(count);
}

Outcome utf8_length(NativeCall call) {
  const std::string_view text = call.check_string(1)->view();
  const std::size_t start = position_argument(call, 2, 1, text.size()) - 1;
  const std::size_t last = position_argument(call, 3, -1, text.size());
  const bool lax = call[4].is_truthy();
  if (start > text.size()) call.argument_error(2, "initial position out of bounds");
  if (last > text.size()) call.argument_error(3, "final position out of bounds");
  Integer count = 0;
  std::size_t offset = start;
  for (; offset < last; ++count) {
    const std::size_t size = decode(text, offset, lax).size;
    if (size == 0) break;
    offset += size;
  }
  call.state().charge_values(offset - start);
  if (offset >= last) return call.result(Value::integer(count));
  call.push({});
  call.push(Value::integer(static_cast<Integer>(offset) + 1));
  return Outcome::values(2);
}

Outcome utf8_offset(NativeCall call) {
  const std::string_view text = call.check_string(1)->view();
  Integer count = call.check_integer(2);
  const Integer usual = count >= 0 ? 1 : static_cast<Integer>(text.size()) + 1;
  const std::size_t start = position_argument(call, 3, usual, text.size()) - 1;
  if (start > text.size()) call.argument_error(3, "position out of bounds");
  if (count != 0 && continues_at(text, start)) call.fail("initial position is a continuation byte");

  std::size_t offset = start;
  if (count > 0) {
    for (--count; count > 8 && offset + 8 < text.size(); offset += 8) {
      count -= count_first_bytes(read_word<std::uint64_t>(&text[offset + 1]));
    }
    for (; count > 0 && offset < text.size();) count -= continues_at(text, ++offset) ? 0 : 1;
  } else {
    while (offset > 0 && continues_at(text, offset)) --offset;
    while (count < 0 && offset > 0) {
      --offset;
      if (offset == 0 || !continues_at(text, offset)) ++count;
    }
  }
  call.state().charge_values(std::max(offset, start) - std::min(offset, start));
  return call.result(count == 0 ? Value::integer(static_cast<Integer>(offset) + 1) : Value());
}

template <bool lax>
Outcome next_code(NativeCall call) {
  const std::string_view text = call.check_string(1)->view();
  // The control variable is the position of the previous character, and so the offset after its
  // first byte.
  const auto start = static_cast<std::size_t>(call[2].is_integer() ? call[2].as_integer() : 0);
  std::size_t offset = start;
  while (continues_at(text, offset)) ++offset;
  call.state().charge_values(offset - start);
  if (offset >= text.size()) return Outcome::values(0);
  const Decoded character = decode(text, offset, lax);
  if (character.size == 0 || continues_at(text, offset + character.size)) call.fail(invalid_code);
  call.push(Value::integer(static_cast<Integer>(offset) + 1));
  call.push(Value::integer(character.code));
  return Outcome::values(2);
}

Outcome utf8_codes(NativeCall call) {
  String* text = call.check_string(1);
  if (continues_at(text->view(), 0)) call.argument_error(1, invalid_code);
  const NativeFunction step = call[2].is_truthy() ? next_code<true> : next_code<false>;
  call.push(new_native(call.state(), step, "codes iterator", Intrinsic::read_only));
  call.push(text);
  call.push(Value::integer(0));
  return Outcome::values(3);
}

constexpr LibraryFunction functions[] = {
    {"char", utf8_char, Intrinsic::read_only},
    {"codepoint", utf8_codepoint, Intrinsic::read_only},
    {"codes", utf8_codes, Intrinsic::read_only},
    {"len", utf8_length, Intrinsic::read_only},
    {"offset", utf8_offset, Intrinsic::read_only},
};

}  // namespace

void open_utf8_library(Thread& thread, Environment& /*environment*/) {
  using namespace std::string_view_literals;
  Table* library = push_library(thread, functions, 1);
  String* pattern = new_string(thread.state, "[\0-\x7F\xC2-\xFD][\x80-\xBF]*"sv);
  thread.push(pattern);
  library->set_named(thread.state, "charpattern", pattern);
}

}  // namespace ember
