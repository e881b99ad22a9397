// Register allocation, in one walk over the blocks, alongside the code that is being written.
//
// A value gets a register where it is defined and keeps it until it dies or another needs it more;
// the one whose next use is furthest away gives way. A value that is ever evicted is stored to its
// spill slot once, where it is defined, so the walk is made twice: first to learn which those are.
// The first jump to a block fixes where its values are, and later jumps move them there.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "jit/ir.h"

namespace ember::jit {

// x86-64's own numbers, with the floating-point registers after the general ones.
inline constexpr int register_count = 32;
inline constexpr int first_real_register = 16;
inline constexpr int scratch_register = 0;          // rax
inline constexpr int fuel_register = 1;             // rcx
inline constexpr int base_register = 2;             // rdx
inline constexpr int thread_register = 6;           // rsi
inline constexpr int second_scratch_register = 11;  // r11
inline constexpr int state_register = 15;           // r15
inline constexpr int real_scratch_register = 31;    // xmm15

struct Location {
  enum class Kind : std::uint8_t { machine_register, spill_slot, constant };
  static Location in_register(int number) { return {Kind::machine_register, number}; }
  bool is_register() const { return kind == Kind::machine_register; }
  friend bool operator==(const Location&, const Location&) = default;

  Kind kind;
  std::int64_t value;  // The register, the slot, or the constant's bits.
};

class Mover {
public:
  struct Move {
    Location to;
    Location from;
  };

  using Moves = List<Move, 16>;

  virtual ~Mover() = default;
  // Leaves the flags alone, and may use only the first scratch register.
  virtual void move(Location to, Location from) = 0;
  // As if all at once.
  void move_together(Moves moves);
};

using RegisterFile = std::array<Ref, register_count>;

class RegisterAllocator {
public:
  explicit RegisterAllocator(const Graph& graph);

  void begin_walk(Mover& mover);
  void begin_block(BlockIndex block);
  void begin_node(Ref ref);
  // Puts a value in a register, which is then not evicted before the node ends.
  int use(Ref ref);
  Location locate(Ref ref);
  void locate_needed() {
    for (const Ref input : needed_by(node_)) locate(input);
  }
  // Frees the registers of inputs that die here. Call it after noting where an exit's values are.
  void release_inputs();
  // Takes a register for the node's own value, preferably `hint`.
  int define(int hint = -1);
  void end_node();

  // For the node that ends a block. `pass_to` writes the moves.
  void pass_to(BlockIndex target);
  void fork_to(BlockIndex target) { entries_[target] = registers_; }

  const RegisterFile& registers() const { return registers_; }
  std::size_t spill_slot_count() const { return spill_slot_count_; }

private:
  class RefSet {
  public:
    explicit RefSet(std::size_t size) : words_(size / 64 + 1) {}
    bool has(Ref ref) const { return (words_[ref / 64] >> (ref % 64) & 1) != 0; }
    void add(Ref ref) { words_[ref / 64] |= 1ULL << (ref % 64); }
    void remove(Ref ref) { words_[ref / 64] &= ~(1ULL << (ref % 64)); }
    void add_all(const RefSet& other);
    friend bool operator==(const RefSet&, const RefSet&) = default;

  private:
    std::vector<std::uint64_t> words_;
  };
  struct Loop {
    std::uint32_t first;
    std::uint32_t last;
  };

  void number_nodes();
  void find_live_values();
  void find_live_after(BlockIndex block);
  std::span<const Ref> needed_by(Ref ref) const {
    return {needed_.data() + needed_ends_[position_[ref] - 1],
            needed_.data() + needed_ends_[position_[ref]]};
  }
  int register_of(Ref ref) const;
  void release(Ref ref);
  int free_register(const RegisterFile& file, Type type) const;
  int take_register(Type type);
  std::uint32_t distance_to_next_use(Ref ref) const;
  bool is_used_in(Ref ref, Loop loop) const;
  Location spill_slot(Ref ref);
  void store_if_spilled(Ref ref);
  RegisterFile choose_entry(BlockIndex target);

  const Graph& graph_;
  std::vector<std::uint32_t> position_;    // By node.
  std::vector<List<std::uint32_t>> uses_;  // Positions, leaving out exits.
  // What each node and its exit read, one after another, and where each position's share ends.
  std::vector<Ref> needed_;
  std::vector<std::uint32_t> needed_ends_{0};
  std::vector<Ref> feeds_phi_;       // A loop's phi that the value flows into.
  std::vector<Loop> loops_;          // By block: the innermost, or {0, 0}.
  std::vector<RefSet> live_before_;  // By block, without its phis.
  std::vector<int> spill_slots_;
  std::size_t spill_slot_count_ = 0;

  Mover* mover_ = nullptr;
  std::vector<std::optional<RegisterFile>> entries_;
  RegisterFile registers_{};
  std::uint32_t locked_ = 0;
  BlockIndex block_ = 0;
  Ref node_ = 0;
  bool released_ = false;
  std::vector<std::uint32_t> last_use_;  // In the current block.
  RefSet live_out_;
};

}  // namespace ember::jit
