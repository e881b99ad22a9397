// Numbers to text and back, as Lua does it. Neither direction depends on the C locale.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "support/arithmetic.h"

namespace ember {

// Reads what `tonumber` reads: a decimal or hexadecimal numeral, with an optional sign and
// surrounding white space.
std::optional<Number> parse_number(std::string_view text);

// Whether reading `text` as `result` may have taken long arithmetic, ten times the usual work: it
// has more digits than a word holds, or a value near or beyond the ends of a float's range.
bool is_costly_numeral(std::string_view text, const std::optional<Number>& result);

using NumeralBuffer = std::array<char, 32>;

// What `tostring` gives. The result points into `buffer`.
std::string_view format_integer(Integer value, NumeralBuffer& buffer);
std::string_view format_float(double value, NumeralBuffer& buffer);
// What "%.*f" gives, in at most 19 bytes, for a value that is not negative. Gives their end, or
// null if one multiplication is too coarse to decide the rounding.
char* write_fixed(double magnitude, int decimals, char* out);

}  // namespace ember
