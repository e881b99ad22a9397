// Reads the format strings of `string.pack` and `unpack`, for the library and for the JIT.
#pragma once

#include <algorithm>
#include <bit>
#include <string_view>

#include "runtime/string.h"
#include "support/characters.h"

namespace ember {

struct PackField {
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
    // The rest are mistakes in the format.
    unknown_option,  // `size` is its letter.
    missing_size,
    size_out_of_limits,
    nothing_to_align_to,
    odd_alignment,
  };

  bool is_mistake() const { return kind > Kind::setting; }

  Kind kind;
  std::size_t size = 0;
  std::size_t gap = 0;  // The bytes before it that align it.
};

class PackFormat {
public:
  static constexpr std::size_t word_size = sizeof(Integer);
  static constexpr std::size_t max_integer_size = 16;

  explicit PackFormat(std::string_view text) : next_(text.data()), end_(next_ + text.size()) {}

  bool at_end() const { return next_ == end_ || *next_ == '\0'; }
  // These hold for the field that was just read.
  bool is_big_endian() const { return order_ == std::endian::big; }
  bool aligns() const { return max_alignment_ > 1; }

  // The next field, given that it comes `offset` bytes into the record.
  [[gnu::always_inline]] PackField next(std::size_t offset) {
    const PackField field = read_option();
    return field.is_mistake() || (!aligns() && field.kind != Kind::alignment)
               ? field
               : aligned(field, offset);
  }

private:
  using Kind = PackField::Kind;

  [[gnu::always_inline]] PackField aligned(PackField field, std::size_t offset) {
    std::size_t alignment = field.size;
    if (field.kind == Kind::alignment) {
      const PackField model = at_end() ? field : read_option();
      if (model.is_mistake()) return model;
      if (model.kind == Kind::fixed_string || model.size == 0) return {Kind::nothing_to_align_to};
      alignment = model.size;
    }
    alignment = std::min(alignment, max_alignment_);
    if (alignment > 1 && field.kind != Kind::fixed_string) {
      if (!std::has_single_bit(alignment)) return {Kind::odd_alignment};
      field.gap = (0 - offset) & (alignment - 1);
    }
    return field;
  }

  [[gnu::always_inline]] PackField read_option() {
    const char letter = *next_++;
    const Kind integer = letter >= 'a' ? Kind::signed_integer : Kind::unsigned_integer;
    switch (letter) {
      case 'b':
      case 'B': return {integer, 1};
      case 'h':
      case 'H': return {integer, sizeof(short)};
      case 'i':
      case 'I': return with_integer_size(integer, sizeof(int));
      case 'l':
      case 'L':
      case 'j':
      case 'J':
      case 'T': return {integer, word_size};
      case 'f': return {Kind::floating, sizeof(float)};
      case 'd':
      case 'n': return {Kind::floating, sizeof(double)};
      case 'c':
        return at_digit() ? PackField{Kind::fixed_string, read_number()}
                          : PackField{Kind::missing_size};
      case 's': return with_integer_size(Kind::counted_string, word_size);
      case 'z': return {Kind::terminated_string};
      case 'x': return {Kind::padding, 1};
      case 'X': return {Kind::alignment};
      case ' ': break;
      case '<': order_ = std::endian::little; break;
      case '>': order_ = std::endian::big; break;
      case '=': order_ = std::endian::native; break;
      case '!': {
        const PackField limit = with_integer_size(Kind::setting, word_size);
        if (limit.is_mistake()) return limit;
        max_alignment_ = limit.size;
        break;
      }
      default: return {Kind::unknown_option, static_cast<unsigned char>(letter)};
    }
    return {Kind::setting};
  }

  bool at_digit() const { return next_ != end_ && characters::is_digit(*next_); }

  // It stops before a digit that could overflow, which then fails as an option.
  std::size_t read_number() {
    std::size_t number = 0;
    while (at_digit() && number <= (String::max_length - 9) / 10)
      number = number * 10 + (*next_++ - '0');
    return number;
  }

  PackField with_integer_size(Kind kind, std::size_t otherwise) {
    const std::size_t size = at_digit() ? read_number() : otherwise;
    return {size >= 1 && size <= max_integer_size ? kind : Kind::size_out_of_limits, size};
  }

  const char* next_;
  const char* end_;
  std::endian order_ = std::endian::native;
  std::size_t max_alignment_ = 1;
};

}  // namespace ember
