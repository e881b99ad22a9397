// `string.pack`, `packsize` and `unpack`: binary records described by a format string.
#include <algorithm>
#include <bit>

#include "runtime/pack_format.h"
#include "stdlib/string_library.h"
#include "stdlib/substring.h"
#include "support/format.h"

namespace ember {
namespace {

using Kind = PackField::Kind;
constexpr std::size_t word_size = PackFormat::word_size;

PackFormat check_format(const NativeCall& call) {
  const std::string_view text = call.check_string(1)->view();
  call.state().charge(static_cast<Integer>(text.size()));
  return PackFormat(text);
}

[[noreturn]] void report_mistake(const NativeCall& call, Kind kind, std::size_t size) {
  switch (kind) {
    case Kind::nothing_to_align_to: call.argument_error(1, "invalid next option for option 'X'");
    case Kind::odd_alignment: call.argument_error(1, "format asks for alignment not power of 2");
    case Kind::missing_size: call.fail("missing size for format option 'c'");
    case Kind::size_out_of_limits:
      call.fail(
          formatted("integral size ({}) out of limits [1,{}]", size, PackFormat::max_integer_size));
    default: call.fail(formatted("invalid format option '{}'", static_cast<char>(size)));
  }
}

[[gnu::always_inline]] inline PackField next_field(const NativeCall& call, PackFormat& format,
                                                   std::size_t offset) {
  const PackField field = format.next(offset);
  if (field.is_mistake()) report_mistake(call, field.kind, field.size);
  return field;
}

// Where the byte of weight 256^`rank` lies in a number of `size` bytes.
std::size_t place_of(std::size_t rank, std::size_t size, bool is_big_endian) {
  return is_big_endian ? size - 1 - rank : rank;
}

bool fits(Unsigned number, std::size_t size) {
  return size >= word_size || number >> (8 * size) == 0;
}

// The bytes beyond the eighth repeat the sign.
void write_bits(StringBuilder& record, const PackFormat& format, Unsigned bits, std::size_t size,
                bool negative = false) {
  char* bytes = record.reserve(size);
  for (std::size_t rank = 0; rank < size; ++rank) {
    bytes[place_of(rank, size, format.is_big_endian())] = static_cast<char>(bits);
    bits = bits >> 8 | (negative ? Unsigned{0xFF} << 56 : 0);
  }
  record.advance(size);
}

// For any size, a byte at a time.
Unsigned read_bytes(const NativeCall& call, const char* bytes, std::size_t size, bool is_signed,
                    bool is_big_endian) {
  const auto byte = [&](std::size_t rank) -> Unsigned {
    return static_cast<unsigned char>(bytes[place_of(rank, size, is_big_endian)]);
  };
  const std::size_t kept = std::min(size, word_size);
  const bool negative = is_signed && byte(kept - 1) >= 0x80;
  Unsigned bits = negative ? ~Unsigned{0} : 0;
  for (std::size_t rank = kept; rank-- > 0;) bits = bits << 8 | byte(rank);
  for (std::size_t rank = kept; rank < size; ++rank) {
    if (byte(rank) != (negative ? 0xFF : 0)) {
      call.fail(formatted("{}-byte integer does not fit into Lua Integer", size));
    }
  }
  return bits;
}

[[gnu::always_inline]] inline Unsigned read_bits(const NativeCall& call, const PackFormat& format,
                                                 std::string_view bytes, const PackField& field) {
  const bool is_signed = field.kind == Kind::signed_integer;
  if (field.size > word_size || bytes.size() < word_size)
    return read_bytes(call, &bytes.front(), field.size, is_signed, format.is_big_endian());
  // A whole word is read, and the field is put at its top and shifted down from there.
  const std::size_t spare_bits = 8 * (word_size - field.size);
  const Unsigned word = read_word<Unsigned>(&bytes.front());
  const Unsigned top = format.is_big_endian() ? __builtin_bswap64(word) : word << spare_bits;
  return is_signed ? static_cast<Unsigned>(static_cast<Integer>(top) >> spare_bits)
                   : top >> spare_bits;
}

void pack_number(const NativeCall& call, int argument, const PackFormat& format,
                 const PackField& field, StringBuilder& record) {
  if (field.kind == Kind::floating) {
    const double number = call.check_float(argument);
    const Unsigned bits = field.size == sizeof(float)
                              ? std::bit_cast<std::uint32_t>(static_cast<float>(number))
                              : std::bit_cast<Unsigned>(number);
    return write_bits(record, format, bits, field.size);
  }
  const Integer number = call.check_integer(argument);
  const bool is_signed = field.kind == Kind::signed_integer;
  // A signed number needs one more bit than its magnitude.
  const Unsigned needed = is_signed ? static_cast<Unsigned>(number < 0 ? ~number : number) << 1
                                    : static_cast<Unsigned>(number);
  if (!fits(needed, field.size)) {
    call.argument_error(argument, is_signed ? "integer overflow" : "unsigned overflow");
  }
  write_bits(record, format, number, field.size, is_signed && number < 0);
}

void pack_string(const NativeCall& call, int argument, const PackFormat& format,
                 const PackField& field, StringBuilder& record) {
  const std::string_view text = call.check_string(argument)->view();
  std::size_t zeros = 0;
  if (field.kind == Kind::fixed_string) {
    if (text.size() > field.size) call.argument_error(argument, "string longer than given size");
    zeros = field.size - text.size();
  } else if (field.kind == Kind::counted_string) {
    if (!fits(text.size(), field.size)) {
      call.argument_error(argument, "string length does not fit in given size");
    }
    write_bits(record, format, text.size(), field.size);
  } else {
    call.state().charge_bytes(text.size());
    if (text.find('\0') != std::string_view::npos) {
      call.argument_error(argument, "string contains zeros");
    }
    zeros = 1;
  }
  record.append(text);
  record.append_repeated('\0', zeros);
}

// Pushes the field that begins `data`, if it is a value, and gives its length.
[[gnu::always_inline]] inline std::size_t unpack_field(const NativeCall& call,
                                                       const PackFormat& format,
                                                       const PackField& field,
                                                       std::string_view data) {
  const bool has_bits = field.kind <= Kind::floating || field.kind == Kind::counted_string;
  const Unsigned bits = has_bits ? read_bits(call, format, data, field) : 0;
  const auto push_text = [&](std::string_view text) {
    call.push(new_substring(call.state(), text));
  };
  switch (field.kind) {
    case Kind::signed_integer:
    case Kind::unsigned_integer: call.push(Value::integer(static_cast<Integer>(bits))); break;
    case Kind::floating:
      call.push(Value::floating(field.size == sizeof(float)
                                    ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                                    : std::bit_cast<double>(bits)));
      break;
    case Kind::fixed_string: push_text(data.substr(0, field.size)); break;
    case Kind::counted_string: {
      const Unsigned length = bits;
      if (length > data.size() - field.size) call.argument_error(2, "data string too short");
      push_text(data.substr(field.size, length));
      return field.size + length;
    }
    case Kind::terminated_string: {
      const std::size_t length = data.find('\0');
      if (length == std::string_view::npos) {
        call.state().charge_bytes(data.size());
        call.argument_error(2, "unfinished string for format 'z'");
      }
      push_text(data.substr(0, length));
      return length + 1;
    }
    default: break;
  }
  return field.size;
}

}  // namespace

Outcome string_pack(NativeCall call) {
  PackFormat format = check_format(call);
  StringBuilder record(call.state());
  for (int argument = 1; !format.at_end();) {
    const PackField field = next_field(call, format, record.size());
    record.append_repeated('\0', field.gap);
    if (field.kind >= Kind::padding) {
      record.append_repeated('\0', field.size);
      continue;
    }
    const bool is_number = field.kind <= Kind::floating;
    if (!call.has(++argument)) {
      call.argument_error(argument,
                          is_number ? "number expected, got nil" : "string expected, got nil");
    }
    (is_number ? pack_number : pack_string)(call, argument, format, field, record);
  }
  return call.result(record.finish());
}

Outcome string_packsize(NativeCall call) {
  std::size_t total = 0;
  for (PackFormat format = check_format(call); !format.at_end();) {
    const PackField field = next_field(call, format, total);
    if (field.kind == Kind::counted_string || field.kind == Kind::terminated_string) {
      call.argument_error(1, "variable-length format");
    }
    total += field.gap + field.size;
    if (total > String::max_length) call.argument_error(1, "format result too large");
  }
  return call.result(Value::integer(static_cast<Integer>(total)));
}

Outcome string_unpack(NativeCall call) {
  PackFormat format = check_format(call);
  const std::string_view data = call.check_string(2)->view();
  std::size_t offset = start_position(call.optional_integer(3, 1), data.size()) - 1;
  if (offset > data.size()) call.argument_error(3, "initial position out of string");
  int result_count = 1;
  while (!format.at_end()) {
    const PackField field = next_field(call, format, offset);
    if (field.gap + field.size > data.size() - offset) {
      call.argument_error(2, "data string too short");
    }
    if (result_count >= Thread::max_values) call.fail("stack overflow (too many results)");
    if (field.kind < Kind::padding) ++result_count;
    offset += field.gap;
    offset += unpack_field(call, format, field, {data.data() + offset, data.size() - offset});
  }
  call.push(Value::integer(static_cast<Integer>(offset) + 1));
  return Outcome::values(result_count);
}

}  // namespace ember
