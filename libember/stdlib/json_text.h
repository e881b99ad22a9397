// Scanning JSON strings eight bytes at a time, for the encoder.
#pragma once

#include <cstdint>

#include "support/bytes.h"

namespace ember {

// Flags the quotes, backslashes and control bytes.
constexpr std::uint64_t flag_escaped_bytes(std::uint64_t word) {
  return flag_bytes_below(word, ' ') | flag_zero_bytes(word ^ in_every_byte('"')) |
         flag_zero_bytes(word ^ in_every_byte('\\'));
}

}  // namespace ember
