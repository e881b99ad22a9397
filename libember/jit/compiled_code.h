// One piece of machine code, with what it assumes and how to get out of it.
#pragma once

#include <deque>
#include <span>
#include <vector>

#include "jit/registers.h"
#include "runtime/watch.h"
#include "vm/function.h"

namespace ember::jit {

class CompiledCode;
class Jit;

// Compiled code runs with this much less fuel than it really has. No path through it without a
// check is longer, so it never passes a point at which the interpreter would have stopped.
inline constexpr int fuel_margin = 8192;

// How State::machine_scratch is divided.
inline constexpr std::size_t saved_registers_index = 0;
inline constexpr std::size_t stress_counter_index = register_count;
inline constexpr std::size_t first_spill_index = register_count + 1;

// A snapshot, with each node replaced by where its value is at one guard.
struct Exit {
  struct Slot {
    int index;
    Location tag;
    Location payload;
    int object;  // In `objects`, in place of the payload; or -1.
  };
  struct Field {
    int offset;
    int width;
    Location value;
    int object;  // In `objects`, to whose address the value is added; or -1.
  };
  struct Sunk {
    std::size_t size;
    std::vector<Field> fields;
  };

  CompiledCode* owner;
  std::vector<Slot> slots;
  std::vector<Sunk> objects;
  int frame;
  VmInstruction* pc;
  int unspent_fuel;
  int top;
  Blame blame;
  std::uint64_t feedback;  // The blamed instruction's, when it was compiled.
  std::uint32_t taken = 0;
};

// Machine code in pages of its own, which are writable until it is copied in, and then executable.
class CodePages {
public:
  static constexpr std::size_t page_size = 4096;

  CodePages() = default;
  CodePages(const CodePages&) = delete;
  CodePages& operator=(const CodePages&) = delete;
  ~CodePages();

  // The code starts `offset` bytes into the first page. False if the system refuses.
  bool install(std::span<const std::uint8_t> code, std::size_t offset);
  Handler handler_at(std::size_t offset) const {
    return reinterpret_cast<Handler>(static_cast<char*>(memory_) + start_ + offset);
  }
  std::span<const std::uint8_t> bytes() const {
    return {static_cast<std::uint8_t*>(memory_) + start_, size_ - start_};
  }

private:
  void* memory_ = nullptr;
  std::size_t start_ = 0;
  std::size_t size_ = 0;
};

// It outlives being discarded for as long as a frame may still return into it.
class CompiledCode : public Resource {
public:
  CompiledCode(Jit& jit, Function& function, VmInstruction* entry);
  ~CompiledCode() override;

  // Gives the entry back to the interpreter, and makes waiting frames return there too.
  void discard(std::string_view reason);
  bool depends_on(const Object* object, const String* key, bool any_key) const;
  std::size_t memory_size() const;

  void trace(Marker& marker) override;
  void forget_dead(const Marker& marker) override;

  Jit& jit;
  Function& function;
  VmInstruction* const entry;  // The prologue, or a back edge.
  bool discarded = false;
  int patience = 0;  // Failed guards left before it is discarded.

  CodePages pages;
  std::deque<Exit> exits;
  std::deque<VmInstruction> steps;
  std::vector<InlinedFrame> frames;
  int stack_slots = 0;  // What the code needs above the base, and above the frame.
  int frame_count = 0;

  Dependencies dependencies;
  std::vector<Object*> kept;  // Shapes, strings and functions, whose lives no script can observe.
  std::vector<Object*> weak;  // The code is discarded when one of these dies.
};

// Where a failed guard goes, with `pc` pointing at its Exit and the registers saved.
VmInstruction* exit_handler(VmInstruction* pc, Thread* thread, Value* base, std::int64_t fuel);

}  // namespace ember::jit
