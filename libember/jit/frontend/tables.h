// A table's members, and searches of its fields. See runtime/table.h for the layout.
#pragma once

#include "jit/frontend/values.h"

namespace ember::jit {

inline Ref shape_of(Walk& walk, Ref table) {
  return load_member(walk, Memory::shape, table, offsetof(Table, shape));
}
inline Ref metatable_of(Walk& walk, Ref table) {
  return load_member(walk, Memory::metatable, table, offsetof(Table, metatable));
}
// Or its dictionary.
inline Ref slots_of(Walk& walk, Ref table) {
  return load_member(walk, Memory::slots, table, offsetof(Table, slots));
}
inline Ref length_of(Walk& walk, Ref table) {
  return load_member(walk, Memory::length, table, offsetof(Table, length), 4);
}
inline Ref item_capacity_of(Walk& walk, Ref table) {
  return load_member(walk, Memory::item_capacity, table, offsetof(Table, item_capacity), 4);
}
Test has_flag(Walk& walk, Ref table, std::uint8_t flag);
inline Test is_dictionary(Walk& walk, Ref table) {
  return has_flag(walk, table, Table::uses_dictionary);
}
// Whether the table is a constant, and a dictionary. It will never be anything else again.
bool is_constant_dictionary(const Walk& walk, Ref table);
// Null unless the key is a constant short string, as a parameter may be after inlining.
String* known_name(const Walk& walk, Tagged key);
// Null unless the shape is a constant here.
Shape* known_shape(const Walk& walk, Ref table);
// Holds only if the metatable, which may be null, has no such metamethod.
Test lacks(Walk& walk, Ref metatable, Metamethod event);

inline Place field_of(Walk& walk, Ref table, String* name) {
  return {Memory::field, table, walk.constants.object(name)};
}

// Each gives the address of the table's own value for the key, or else that of a nil.
Ref find_entry(Walk& walk, Ref dictionary_table, Ref short_string);
Ref find_name(Walk& walk, Ref table, Ref short_string);
// For an integer outside the array part, or an object that is not a string.
Ref find_key(Walk& walk, Ref table, Tagged key);
// For a short string or another object, which it guards. Nothing for keys of other kinds.
OptionalRef find_by_kind(Walk& walk, Ref table, Tagged key, Kinds kinds,
                         Speculation speculation = Speculation::feedback);

// Overwrites a value that a search found, which needs no metamethod and no bookkeeping unless it is
// nil. If it is, the path goes to `others`. The caller clobbers what it knew of the value.
void replace_value(Walk& walk, Ref table, Ref address, Tagged value, Paths& others);
// Indexing by a helper, which goes through `__index` tables but calls nothing.
Tagged get_by_helper(Walk& walk, Ref table, Tagged key);
void set_by_helper(Walk& walk, Ref table, Tagged key, Tagged value,
                   Speculation speculation = Speculation::fast_path);

}  // namespace ember::jit
