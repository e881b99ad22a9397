// Leaving compiled code through a guard: the record of one exit, and the handler that takes it.
#pragma once

#include <optional>

#include "jit/ir/snapshot.h"
#include "jit/workspace.h"
#include "vm/instruction.h"

namespace ember::jit {

class CompiledCode;

// Compiled code runs with this much less fuel than there really is. No path through it without a
// check is longer, so it never passes a point at which the interpreter would have stopped.
inline constexpr int fuel_margin = 8192;

// A snapshot, with each node replaced by where its value is at one guard.
struct Exit {
  // The bits at a location, plus the address of one of `objects`, if one is named.
  struct Bits {
    ValueLocation location;
    std::optional<std::uint32_t> object;
  };
  struct Slot {
    int index;
    ValueLocation tag;
    Bits payload;
  };
  struct Field {
    int offset;
    int width;
    Bits value;
  };
  struct SunkObject {
    std::size_t size;
    Vector<Field> fields;
    void* cell = nullptr;  // While the exit is being taken.
  };

  std::size_t memory_size() const;

  CompiledCode* owner;
  Vector<Slot> slots;
  Vector<SunkObject> objects;
  int frame;
  VmInstruction* pc;
  int uncharged_fuel;
  std::optional<int> top;
  ExitCause cause;
  std::uint64_t feedback;  // At the cause's instruction, when this was compiled; see feedback_of.
  bool had_run;            // Whether that instruction had run by then.
  UnreachedProbes unreached_probes;
  std::uint32_t cost_so_far = 0;
};

// Where a failed guard goes, with `pc` pointing at its Exit, and the registers in the workspace.
VmInstruction* exit_handler(VmInstruction* pc, Thread* thread, Value* base, std::int64_t fuel);

}  // namespace ember::jit
