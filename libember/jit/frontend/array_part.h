// A table's array part: loading and storing items, and keeping its length and types true. See
// runtime/table.h for the layout.
//
// KnownMemory has facts only about items that are in the array part, so a fact also proves its
// index to be in bounds.
#pragma once

#include "jit/frontend/tables.h"

namespace ember::jit {

Test in_array(Walk& walk, Ref table, Ref index);
Test in_array_or_zero(Walk& walk, Ref table, Ref index);
Test is_full(Walk& walk, Ref table);
Ref item_types_of(Walk& walk, Ref table);
// As item_type::of does.
Ref item_type_of(Walk& walk, Tagged value);
Address payload_address(Walk& walk, Ref table, Ref index);
Address tag_address(Walk& walk, Ref table, Ref index);

// In all of these the index must be in the array part, and `types` are all that the array has.
std::optional<Tagged> known_item(Walk& walk, Ref table, Ref index);
// This one neither consults nor tells KnownMemory, and makes no guard.
Tagged load_item(Walk& walk, Ref table, Ref index);
Tagged read_item(Walk& walk, Ref table, Ref index, ItemTypes types = item_type::any);
// The array must have the value's type already, and keep the rules about nil.
void write_item(Walk& walk, Ref table, Ref index, Tagged value, ItemTypes types = item_type::any);
// For an item before the last.
void clear_item(Walk& walk, Ref table, Ref index, ItemTypes types);

void widen_items(Walk& walk, Ref table, Ref added_types);
// The same as `write_item`, for a place past the last item, which `set_length` then takes in.
void write_new_item(Walk& walk, Ref table, Ref index, Tagged value);
void set_length(Walk& walk, Ref table, Ref length);

// All are raw. Appending nil does nothing, item 0 cannot be set to nil, and a table to remove from
// must have an item.
void append_item(Walk& walk, Ref table, Tagged value, Speculation speculation);
void set_item_zero(Walk& walk, Ref table, Tagged value);
void remove_last_item(Walk& walk, Ref table, ItemTypes types = item_type::any);

}  // namespace ember::jit
