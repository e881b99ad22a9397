// The VM's private form of an instruction. There is one for each portable instruction, in the same
// order, and it names the function that runs it. Start here to read the VM.
//
// Every instruction begins with the generic handler (generic.cpp), which can do anything, slowly.
// It notes what it sees and installs a handler made for that case. Those handlers check their
// assumptions first, and go back to the generic one with nothing changed if a check fails.
#pragma once

#include <cstdint>

#include "runtime/item_types.h"
#include "runtime/value.h"

namespace ember {

class Code;
class Resource;
struct FieldCache;
struct VmInstruction;
struct Shape;
class SlotsByShape;

// The four arguments stay in machine registers from one handler to the next.
using Handler = VmInstruction* (*)(VmInstruction* pc, Thread* thread, Value* base,
                                   std::int64_t fuel);

// What an instruction has met so far. The JIT compiles for exactly this.
namespace seen {

// Kinds of the first operand; those of the second are `second` bits higher.
inline constexpr unsigned integer = 1;
inline constexpr unsigned floating = 2;
inline constexpr unsigned string = 4;
inline constexpr unsigned table = 8;
inline constexpr unsigned other = 16;
inline constexpr unsigned number = integer | floating;
inline constexpr unsigned kinds = 31;
inline constexpr unsigned second = 5;

// A call has these in place of the first kinds; its second kinds are its first two arguments'.
inline constexpr unsigned many_targets = 1;
inline constexpr unsigned many_codes = 2;
inline constexpr unsigned closure_target = 4;
inline constexpr unsigned native_target = 8;
// So does a generic `for`, which may have these as well.
inline constexpr unsigned next_iterator = 16;
inline constexpr unsigned ipairs_iterator = 32;

inline constexpr unsigned gap = 1 << 10;             // A nil item, or an index just past the items.
inline constexpr unsigned sparse = 1 << 11;          // An integer key in the dictionary.
inline constexpr unsigned metamethod = 1 << 12;      // One was looked for and found.
inline constexpr unsigned writing_native = 1 << 13;  // A callee that is not read-only.
inline constexpr unsigned insertion = 1 << 13;       // Of a sparse key that was not there.
inline constexpr unsigned executed = 1 << 14;
// Belongs to no function: it runs between instructions, as the end of a `pcall` does.
inline constexpr unsigned synthetic = 1 << 15;

constexpr unsigned kind_of(Tag tag) {
  switch (tag) {
    case Tag::integer: return integer;
    case Tag::floating: return floating;
    case Tag::string: return string;
    case Tag::table: return table;
    default: return other;
  }
}

}  // namespace seen

// What a `get` or `set` without a field name keeps, and what it has met in array parts.
struct ItemSite {
  std::int32_t key;  // If that is a constant.
  ItemTypes types;   // Of all the arrays in which it has read or replaced an item, together.
  bool widened;      // It has replaced an item by one of a type that the array lacked.
  bool cleared;      // It has stored nil.
  bool met_zero;     // As the index.
};

struct VmInstruction {
  // Which way a conditional jump has gone. The counts are hints, and may wrap round.
  struct Outcomes {
    std::uint16_t taken;
    std::uint16_t not_taken;
  };
  struct Branch {
    std::int32_t distance;  // In bytes.
    union {
      std::int32_t heat;  // Passes left before a back edge counts as hot.
      Outcomes outcomes;
    };
  };

  unsigned first_kinds() const { return seen & seen::kinds; }
  unsigned second_kinds() const { return seen >> seen::second & seen::kinds; }
  bool has_seen(unsigned bits) const { return (seen & bits) != 0; }

  Handler handler;
  // Registers are byte offsets from the frame's base; counts are plain.
  std::int16_t a = 0;
  std::int16_t b = 0;
  std::int16_t c = 0;
  std::uint16_t seen = 0;
  union {
    std::uint64_t payload = 0;  // Of a constant.
    bool is_warm;               // Of a prologue or a back edge, once the optimizer has heard of it.
    Shape* shape;
    SlotsByShape* slots;
    String* key;
    ItemSite item;
    Object* target;           // Of a call. Weak.
    VmInstruction* fallback;  // For an entry to compiled code: where the interpreter would go on.
  };
  union {
    const Value* constant = nullptr;
    Branch branch;
    FieldCache* cache;
    Code* code;       // Of a call's target. Weak.
    Resource* owner;  // Of an entry to compiled code.
  };
};
static_assert(sizeof(VmInstruction) == 32);

}  // namespace ember
