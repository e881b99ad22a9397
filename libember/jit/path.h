// What the translator knows at one point on one way through the code.
#pragma once

#include <vector>

#include "jit/ir.h"

namespace ember::jit {

// A Lua value. The payload is a real only where the tag is known to be a float's.
struct Tagged {
  friend bool operator==(const Tagged&, const Tagged&) = default;
  Ref tag = 0;
  Ref payload = 0;
};

// A slot of the Lua stack. Writes are put off until something needs them: a call, or an exit.
struct Slot {
  friend bool operator==(const Slot&, const Slot&) = default;
  Tagged value;        // A missing half is on the stack, and has not been read.
  Ref stored_tag = 0;  // The tag that the stack is known to hold.
  bool dirty = false;
};

// Kinds of memory. A store to one kind leaves what is known of the others alone.
enum class Memory : std::uint8_t {
  unchanging,
  shape,
  metatable,
  metamethods,
  slots,
  slot_capacity,
  entry,
  place,
  flags,
  items,
  item_capacity,
  length,
  item,
  upvalue_location,
  upvalue,
  field,  // Each name counts as a kind of its own, so this one comes last.
};
using MemorySet = std::uint64_t;

constexpr MemorySet set_of(std::initializer_list<Memory> kinds) {
  MemorySet set = 0;
  for (const Memory kind : kinds) {
    set |= (kind == Memory::field ? ~MemorySet{0} : 1) << static_cast<int>(kind);
  }
  return set;
}

// What adding a key to a table may change, fields and metamethods apart.
inline constexpr MemorySet table_layout =
    set_of({Memory::shape, Memory::slots, Memory::slot_capacity, Memory::entry, Memory::place,
            Memory::flags, Memory::items, Memory::item_capacity, Memory::length, Memory::item});

// What reading some memory would give. Words are in the payload.
struct Known {
  friend bool operator==(const Known&, const Known&) = default;
  Memory kind;
  Ref object;
  Ref index;  // A key, an item's index, or an offset; or none.
  Tagged value;
};

struct Path {
  BlockIndex block = 0;
  bool dead = true;         // Control never gets here, and what is added is thrown away.
  std::vector<Slot> slots;  // From the running function's own slot, just below the base.
  std::vector<Known> memory;
  int top = -1;            // Where a run of `all` values ends; -1 if only Thread::top knows.
  int unspent_fuel = 0;    // Instructions passed that the fuel register does not show yet.
  int unchecked_fuel = 0;  // The most that were passed since the fuel was last checked.
};

}  // namespace ember::jit
