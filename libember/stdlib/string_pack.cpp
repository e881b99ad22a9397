// `string.pack`, `packsize` and `unpack`: binary records described by a format string.
#include <algorithm>
#include <bit>

#include "stdlib/string_library.h"
#include "stdlib/substring.h"
#include "support/characters.h"
#include "support/format.h"

namespace ember {
namespace {

constexpr std::size_t word_size = sizeof(Integer);
constexpr std::size_t max_integer_size = 16;

struct Field {
  enum class Kind : std::uint8_t {
    signed_integer,
    unsigned_integer,
    floating,
    fixed_string,
    counted_string,  // `size` is that of the count.
    terminated_string,
    padding,
    alignment,
    setting,
  };

  Kind kind;
  std::size_t size = 0;
  std::size_t gap = 0;  // The bytes before it that align it.
};
using Kind = Field::Kind;

class Layout {
public:
  explicit Layout(const NativeCall& call) : call_(call), rest_(call.check_string(1)->view()) {
    call.state().charge(static_cast<Integer>(rest_.size()));
  }

  bool at_end() const { return rest_.empty() || rest_[0] == '\0'; }

  // The next field, given that it comes `offset` bytes into the record.
  Field next(std::size_t offset) {
    Field field = read_option();
    std::size_t alignment = field.size;
    if (field.kind == Kind::alignment) {
      const Field model = at_end() ? field : read_option();
      if (model.kind == Kind::fixed_string || model.size == 0) {
        call_.argument_error(1, "invalid next option for option 'X'");
      }
      alignment = model.size;
    }
    alignment = std::min(alignment, max_alignment_);
    if (alignment > 1 && field.kind != Kind::fixed_string) {
      if (!std::has_single_bit(alignment)) {
        call_.argument_error(1, "format asks for alignment not power of 2");
      }
      field.gap = (0 - offset) & (alignment - 1);
    }
    return field;
  }

  // Where the byte of weight 256^`rank` lies in a number of `size` bytes.
  std::size_t place(std::size_t rank, std::size_t size) const {
    return order_ == std::endian::little ? rank : size - 1 - rank;
  }

private:
  Field read_option() {
    const char letter = rest_[0];
    rest_.remove_prefix(1);
    const Kind integer = letter >= 'a' ? Kind::signed_integer : Kind::unsigned_integer;
    switch (letter) {
      case 'b':
      case 'B': return {integer, 1};
      case 'h':
      case 'H': return {integer, sizeof(short)};
      case 'i':
      case 'I': return {integer, read_integer_size(sizeof(int))};
      case 'l':
      case 'L':
      case 'j':
      case 'J':
      case 'T': return {integer, word_size};
      case 'f': return {Kind::floating, sizeof(float)};
      case 'd':
      case 'n': return {Kind::floating, sizeof(double)};
      case 'c':
        if (!at_digit()) call_.fail("missing size for format option 'c'");
        return {Kind::fixed_string, read_number()};
      case 's': return {Kind::counted_string, read_integer_size(word_size)};
      case 'z': return {Kind::terminated_string};
      case 'x': return {Kind::padding, 1};
      case 'X': return {Kind::alignment};
      case ' ': break;
      case '<': order_ = std::endian::little; break;
      case '>': order_ = std::endian::big; break;
      case '=': order_ = std::endian::native; break;
      case '!': max_alignment_ = read_integer_size(word_size); break;
      default: call_.fail(formatted("invalid format option '{}'", letter));
    }
    return {Kind::setting};
  }

  bool at_digit() const { return !rest_.empty() && characters::is_digit(rest_[0]); }

  // It stops before a digit that could overflow, which then fails as an option.
  std::size_t read_number() {
    std::size_t number = 0;
    for (; at_digit() && number <= (String::max_length - 9) / 10; rest_.remove_prefix(1)) {
      number = number * 10 + (rest_[0] - '0');
    }
    return number;
  }

  std::size_t read_integer_size(std::size_t otherwise) {
    const std::size_t size = at_digit() ? read_number() : otherwise;
    if (size < 1 || size > max_integer_size) {
      call_.fail(formatted("integral size ({}) out of limits [1,{}]", size, max_integer_size));
    }
    return size;
  }

  const NativeCall& call_;
  std::string_view rest_;
  std::endian order_ = std::endian::native;
  std::size_t max_alignment_ = 1;
};

bool fits(Unsigned number, std::size_t size) {
  return size >= word_size || number >> (8 * size) == 0;
}

// The bytes beyond the eighth repeat the sign.
void write_bits(StringBuilder& record, const Layout& layout, Unsigned bits, std::size_t size,
                bool negative = false) {
  char* bytes = record.reserve(size);
  for (std::size_t rank = 0; rank < size; ++rank) {
    bytes[layout.place(rank, size)] = static_cast<char>(bits);
    bits = bits >> 8 | (negative ? Unsigned{0xFF} << 56 : 0);
  }
  record.advance(size);
}

Unsigned read_bits(const NativeCall& call, const Layout& layout, std::string_view bytes,
                   const Field& field) {
  const auto byte = [&](std::size_t rank) -> Unsigned {
    return static_cast<unsigned char>(bytes[layout.place(rank, field.size)]);
  };
  const std::size_t size = std::min(field.size, word_size);
  const bool negative = field.kind == Kind::signed_integer && byte(size - 1) >= 0x80;
  Unsigned bits = negative ? ~Unsigned{0} : 0;
  for (std::size_t rank = size; rank-- > 0;) bits = bits << 8 | byte(rank);
  for (std::size_t rank = size; rank < field.size; ++rank) {
    if (byte(rank) != (negative ? 0xFF : 0)) {
      call.fail(formatted("{}-byte integer does not fit into Lua Integer", field.size));
    }
  }
  return bits;
}

void pack_number(const NativeCall& call, int argument, const Layout& layout, const Field& field,
                 StringBuilder& record) {
  if (field.kind == Kind::floating) {
    const double number = call.check_float(argument);
    const Unsigned bits = field.size == sizeof(float)
                              ? std::bit_cast<std::uint32_t>(static_cast<float>(number))
                              : std::bit_cast<Unsigned>(number);
    return write_bits(record, layout, bits, field.size);
  }
  const Integer number = call.check_integer(argument);
  const bool is_signed = field.kind == Kind::signed_integer;
  // A signed number needs one more bit than its magnitude.
  const Unsigned needed = is_signed ? static_cast<Unsigned>(number < 0 ? ~number : number) << 1
                                    : static_cast<Unsigned>(number);
  if (!fits(needed, field.size)) {
    call.argument_error(argument, is_signed ? "integer overflow" : "unsigned overflow");
  }
  write_bits(record, layout, number, field.size, is_signed && number < 0);
}

void pack_string(const NativeCall& call, int argument, const Layout& layout, const Field& field,
                 StringBuilder& record) {
  const std::string_view text = call.check_string(argument)->view();
  std::size_t zeros = 0;
  if (field.kind == Kind::fixed_string) {
    if (text.size() > field.size) call.argument_error(argument, "string longer than given size");
    zeros = field.size - text.size();
  } else if (field.kind == Kind::counted_string) {
    if (!fits(text.size(), field.size)) {
      call.argument_error(argument, "string length does not fit in given size");
    }
    write_bits(record, layout, text.size(), field.size);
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
std::size_t unpack_field(const NativeCall& call, const Layout& layout, const Field& field,
                         std::string_view data) {
  const auto bits = [&] { return read_bits(call, layout, data, field); };
  const auto push_text = [&](std::string_view text) {
    call.push(new_substring(call.state(), text));
  };
  switch (field.kind) {
    case Kind::signed_integer:
    case Kind::unsigned_integer: call.push(Value::integer(static_cast<Integer>(bits()))); break;
    case Kind::floating:
      call.push(Value::floating(field.size == sizeof(float)
                                    ? std::bit_cast<float>(static_cast<std::uint32_t>(bits()))
                                    : std::bit_cast<double>(bits())));
      break;
    case Kind::fixed_string: push_text(data.substr(0, field.size)); break;
    case Kind::counted_string: {
      const Unsigned length = bits();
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
  Layout layout(call);
  StringBuilder record(call.state());
  for (int argument = 1; !layout.at_end();) {
    const Field field = layout.next(record.size());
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
    (is_number ? pack_number : pack_string)(call, argument, layout, field, record);
  }
  return call.result(record.finish());
}

Outcome string_packsize(NativeCall call) {
  std::size_t total = 0;
  for (Layout layout(call); !layout.at_end();) {
    const Field field = layout.next(total);
    if (field.kind == Kind::counted_string || field.kind == Kind::terminated_string) {
      call.argument_error(1, "variable-length format");
    }
    total += field.gap + field.size;
    if (total > String::max_length) call.argument_error(1, "format result too large");
  }
  return call.result(Value::integer(static_cast<Integer>(total)));
}

Outcome string_unpack(NativeCall call) {
  Layout layout(call);
  const std::string_view data = call.check_string(2)->view();
  std::size_t offset = start_position(call.optional_integer(3, 1), data.size()) - 1;
  if (offset > data.size()) call.argument_error(3, "initial position out of string");
  const std::size_t first_result = call.thread().size();
  const auto result_count = [&] { return static_cast<int>(call.thread().size() - first_result); };
  while (!layout.at_end()) {
    const Field field = layout.next(offset);
    if (field.gap + field.size > data.size() - offset) {
      call.argument_error(2, "data string too short");
    }
    if (result_count() + 2 > Thread::max_values) call.fail("stack overflow (too many results)");
    offset += field.gap;
    offset += unpack_field(call, layout, field, data.substr(offset));
  }
  call.push(Value::integer(static_cast<Integer>(offset) + 1));
  return Outcome::values(result_count());
}

}  // namespace ember
