// Kinds of memory. A store to one kind cannot change another, which is the first half of alias
// analysis; known_memory.h has the second.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "jit/ir/budget.h"
#include "runtime/intrinsic.h"

namespace ember::jit {

enum class Memory : std::uint8_t {
  immutable,  // Whatever only a call could change. The key is the member's offset.
  // The members of a Table.
  shape,
  metatable,
  slots,  // Or its dictionary.
  slot_capacity,
  flags,
  items,
  item_capacity,
  item_types,
  length,
  metamethod_bits,  // Those of its shape.
  entry_address,    // What find_entry gave. The key is the name.
  field_address,    // What find_name gave.
  // Items, whose key is the index. One that is known to be of these types has a kind of its own, so
  // that it outlives stores to arrays that have no such item.
  item,
  integer_item,
  float_item,
  table_item,
  upvalue_location,  // Upvalue::location.
  upvalue,           // The variable there.
  field,             // A table's own field. The key is a constant name, and each has a class.
};

// A set of alias classes: one for each kind, and all the rest for names of fields, which share them
// when there are too many.
using MemorySet = std::uint64_t;

constexpr MemorySet set_of(std::initializer_list<Memory> kinds) {
  MemorySet set = 0;
  for (const Memory kind : kinds)
    set |= (kind == Memory::field ? ~MemorySet{0} : 1) << static_cast<int>(kind);
  return set;
}

inline constexpr MemorySet all_mutable_memory = ~set_of({Memory::immutable});
inline constexpr MemorySet all_items =
    set_of({Memory::item, Memory::integer_item, Memory::float_item, Memory::table_item});
inline constexpr MemorySet array_part =
    all_items | set_of({Memory::flags, Memory::items, Memory::item_capacity, Memory::item_types,
                        Memory::length});
// What adding any key to a table may change, the values of fields and metamethods apart.
inline constexpr MemorySet table_layout =
    array_part | set_of({Memory::shape, Memory::slots, Memory::slot_capacity, Memory::entry_address,
                         Memory::field_address});
inline constexpr MemorySet named_fields = set_of({Memory::field, Memory::metamethod_bits});

// As opposed to the members that the runtime keeps for itself.
constexpr bool holds_script_values(Memory kind) {
  return (set_of({kind}) & (all_items | set_of({Memory::upvalue, Memory::field}))) != 0;
}

// What the library's table of effects means here.
constexpr MemorySet memory_of(touches::Set things) {
  return ((things & touches::items) != 0 ? array_part : 0) |
         ((things & touches::fields) != 0 ? table_layout | named_fields : 0) |
         ((things & touches::metatables) != 0 ? set_of({Memory::metatable}) : 0);
}

// Gives each name of a field its class, the same in every walk over one piece of code.
class FieldClasses {
public:
  // The name is identified by its address.
  int class_of(std::int64_t name) {
    constexpr int first = static_cast<int>(Memory::field);
    const auto next = static_cast<int>(numbers_.size());
    return first + numbers_.try_emplace(name, next).first->second % (64 - first);
  }

private:
  Map<std::int64_t, int> numbers_;
};

}  // namespace ember::jit
