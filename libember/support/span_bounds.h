// How far the spans in a stream may reach.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "support/source.h"

namespace ember {

inline constexpr std::uint32_t max_position = std::numeric_limits<std::int32_t>::max();

// Editing a stream can shorten its source, so a reader cuts spans down to size instead of refusing
// them.
inline std::uint32_t extent_of(const Source& source) {
  return source.text ? std::min<std::size_t>(source.text->size(), max_position) : max_position;
}
inline Span fitted(Span span, std::uint32_t extent) {
  return {std::min(span.begin, extent), std::min(span.end, extent), span.line};
}

}  // namespace ember
