// What a table's array part may hold, as a set. It widens on the first store of another type.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "runtime/value.h"

namespace ember {

using ItemTypes = std::uint8_t;

namespace item_type {

inline constexpr ItemTypes no_zero = 1;  // Item 0 is nil. This bit alone is always exact.
inline constexpr ItemTypes hole = 2;     // A nil among the items from 1 on.
inline constexpr ItemTypes boolean = 4;
inline constexpr ItemTypes integer = 8;
inline constexpr ItemTypes floating = 16;
inline constexpr ItemTypes string = 32;
inline constexpr ItemTypes table = 64;
inline constexpr ItemTypes other = 128;

inline constexpr ItemTypes objects = string | table | other;
inline constexpr ItemTypes any = 255;

inline constexpr std::array<ItemTypes, tag_count> by_tag = {
    hole, boolean, boolean, integer, floating, other, string, table, other, other, other, other};
constexpr ItemTypes of(Tag tag) { return by_tag[static_cast<std::size_t>(tag)]; }

// The tag of every item from 1 on, if the set leaves only one.
constexpr std::optional<Tag> only_tag(ItemTypes types) {
  switch (types & ~no_zero) {
    case integer: return Tag::integer;
    case floating: return Tag::floating;
    case string: return Tag::string;
    case table: return Tag::table;
    default: return std::nullopt;
  }
}

}  // namespace item_type
}  // namespace ember
