// The JIT's intermediate representation: static single assignment over machine words and doubles.
// Start here to read the JIT, then go on to translator.h.
//
// It knows nothing of Lua. A Lua value is two nodes, a tag and a payload, and knowing a value's
// type just means that its tag is a constant. What the code assumes is checked by guards, and a
// guard that fails leaves for the interpreter through an exit.
#pragma once

#include <array>
#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ember {
class Function;
struct VmInstruction;
}  // namespace ember

namespace ember::jit {

using Ref = std::uint32_t;  // An index into Graph::nodes. Zero is no node.
using BlockIndex = std::uint32_t;

enum class Type : std::uint8_t { none, word, real };

// `pure` nodes are merged when equal. Only those and `unique` ones are dropped when unused.
enum class Effect : std::uint8_t { pure, unique, kept, ends_block };

// X(name, effect, meaning). The inputs are A to E, and N is the immediate.
// clang-format off
#define EMBER_IR_OPERATIONS(X) \
  X(removed,        unique,     "nothing") \
  X(constant,       pure,       "the bits N") \
  X(pinned,         pure,       "machine register N, which holds the base, thread or state") \
  X(phi,            unique,     "what the jump to this block passed") \
  X(add,            pure,       "A + B") \
  X(subtract,       pure,       "A - B") \
  X(multiply,       pure,       "A * B") \
  X(divide,         pure,       "A / B, unsigned for words") \
  X(multiply_high,  pure,       "the upper half of the unsigned A * B") \
  X(bit_and,        pure,       "A & B") \
  X(bit_or,         pure,       "A | B") \
  X(bit_xor,        pure,       "A ^ B") \
  X(shift_left,     pure,       "A << B") \
  X(shift_right,    pure,       "A >> B, unsigned") \
  X(shift_signed,   pure,       "A >> B, signed") \
  X(multiply_subtract, pure,    "C - A * B of doubles, rounded only once") \
  X(square_root,    pure,       "the square root of A") \
  X(round,          pure,       "A rounded down (N = 1) or up (N = 2)") \
  X(to_real,        pure,       "the integer A as a double") \
  X(truncate,       pure,       "the double A as an integer; the smallest one if it does not fit") \
  X(reinterpret,    pure,       "the bits of A, as the other type") \
  X(select,         pure,       "C if the condition holds of A and B, else D") \
  X(call_pure,      pure,       "the C++ function N of doubles A and B") \
  X(load,           unique,     "memory at A + B * scale + N") \
  X(metamethods,    unique,     "the metamethod bits of table A, or 0 if it is null") \
  X(find_entry,     unique,     "the entry of dictionary A for the short string B, or a nil") \
  X(find_name,      unique,     "where table A keeps the short string B's value, or a nil") \
  X(find_key,       unique,     "the entry of table A for payload B >> N with tag C, or a nil") \
  X(allocate,       unique,     "a fresh cell of N bytes; exits if the heap should be collected") \
  X(sunk,           unique,     "an `allocate` that only an exit carries out") \
  X(store,          kept,       "memory at A + B * scale + N = C") \
  X(barrier,        kept,       "the write barrier for storing tag B and payload C in A") \
  X(call,           kept,       "the C++ function N of the state and A to E") \
  X(guard,          kept,       "exit unless the condition holds of A and B") \
  X(spare_guard,    unique,     "may yet become a guard on the tag that was just loaded") \
  X(spend,          kept,       "take N from the fuel; with an exit, refuel or leave if it ran out") \
  X(rebase,         kept,       "move the base by N bytes") \
  X(jump,           ends_block, "go to the block, passing its phis their values") \
  X(branch,         ends_block, "go to the first block if the condition holds, else the second") \
  X(exit,           ends_block, "exit") \
  X(leave,          ends_block, "run instruction A with base B, through handler N or else its own")
// clang-format on

enum class Operation : std::uint8_t {
#define X(name, effect, meaning) name,
  EMBER_IR_OPERATIONS(X)
#undef X
};

constexpr Effect effect_of(Operation operation) {
  constexpr std::array effects = {
#define X(name, effect, meaning) Effect::effect,
      EMBER_IR_OPERATIONS(X)
#undef X
  };
  return effects[static_cast<std::size_t>(operation)];
}

// Each is followed by its opposite. On doubles the opposites hold for NaN.
// `below` and `above` are unsigned, and only a last pass makes the second.
// clang-format off
#define EMBER_IR_CONDITIONS(X)  \
  X(equal) X(not_equal)         \
  X(less) X(not_less)           \
  X(at_most) X(not_at_most)     \
  X(below) X(not_below)         \
  X(above) X(not_above)         \
  X(shares_bits) X(shares_no_bits)
// clang-format on

enum class Condition : std::uint8_t {
#define X(name) name,
  EMBER_IR_CONDITIONS(X)
#undef X
};

struct Test {
  Test operator!() const {
    return {static_cast<Condition>(static_cast<int>(condition) ^ 1), left, right};
  }

  Condition condition;
  Ref left;
  Ref right;
};

struct Node {
  Operation operation = Operation::removed;
  Type type = Type::none;
  Condition condition = Condition::equal;
  std::uint8_t width = 8;  // Bytes loaded or stored.
  std::uint8_t scale = 1;
  bool fused = false;  // A load or an addition that its users perform.
  std::array<Ref, 5> inputs{};
  BlockIndex block = 0;
  std::uint32_t exit = 0;   // An index into Graph::exits, or zero.
  std::uint32_t place = 0;  // An index into Graph::places, or into Graph::sunk_objects.
  std::int64_t immediate = 0;
};

// Most lists are so short that allocating them would take a good part of a compilation.
template <typename Item, std::size_t Usual = 4>
using List = boost::container::small_vector<Item, Usual>;

struct Block {
  List<Ref> phis;
  List<Ref, 12> nodes;  // The last one ends the block.
  List<Ref> arguments;  // What a jump passes.
  List<BlockIndex, 2> successors;
  List<BlockIndex, 2> predecessors;  // None where control comes in from outside.
  // Block 0 is no block, and dominates every way in.
  BlockIndex dominator = 0;
  std::uint32_t dominator_depth = 0;
  bool is_loop = false;
  VmInstruction* step = nullptr;  // A call returns here through this step.
};

// The frame of an inlined call, which exists only if an exit or a real call needs it.
struct InlinedFrame {
  int caller = -1;  // In Graph::frames; none for the real frame.
  int depth = 0;
  int base = 0;  // In slots from the real frame's base.
  Function* function = nullptr;
  const VmInstruction* call = nullptr;  // The caller's instruction.
  const VmInstruction* return_to = nullptr;
  std::int16_t wanted = 0;
  std::uint16_t flags = 0;
  std::int32_t vararg_count = 0;
};

// What must be put back on the stack for the interpreter to take over.
struct Snapshot {
  struct Slot {
    int index;  // From the real frame's base.
    Ref tag;
    Ref payload;
  };
  List<Slot, 12> slots;
  int frame = 0;
  VmInstruction* pc = nullptr;
  int unspent_fuel = 0;
  int top = -1;  // Where a run of `all` values ends, if that is known and matters.
};

// What the next compilation should stop assuming about an instruction, if an exit is taken often.
enum class Doubt : std::uint8_t {
  none = 0,         // Nothing is wrong: the heap or the fuel needs attention.
  feedback = 1,     // Unless the interpreter has learnt more, assume nothing about the operands.
  result_type = 2,  // A loaded value has the type that its user demands.
  constant = 4,     // Something stays as it was, or within the usual range.
  result_count = 8,
  inlining = 16,  // The call needs no real frame.
  shortcut = 32,  // The instruction's quickest form, such as an intrinsic.
  entry_types = 64,
  stack_room = 128,  // Nothing is wrong, but the stacks must grow first.

  // These share a bit with a doubt that the same instruction seldom has.
  own_field = result_count,  // Before trying a metamethod, the table can be searched inline.
  slot_room = inlining,      // The table has room for another field.
  raw_equality = inlining,   // No `__eq` takes part.
};

struct Blame {
  Function* function = nullptr;
  std::uint32_t offset = 0;
  Doubt doubt = Doubt::none;
};

struct ExitPoint {
  std::uint32_t snapshot = 0;
  Blame blame;
};

// An instruction that nodes were made for.
struct Place {
  const Function* function = nullptr;
  std::uint32_t offset = 0;
};

// An allocation that never happens, because only exits could see the object.
struct SunkObject {
  std::vector<Ref> stores;
};

struct Graph {
  // Keeps the memory.
  void clear();
  Node& operator[](Ref ref) { return nodes[ref]; }
  const Node& operator[](Ref ref) const { return nodes[ref]; }
  bool is_constant(Ref ref) const { return nodes[ref].operation == Operation::constant; }
  // Constants and pinned registers belong to no block, and need no allocating.
  bool is_computed(Ref ref) const { return nodes[ref].block != 0; }
  const SunkObject* sunk_object(Ref ref) const {
    return nodes[ref].operation == Operation::sunk ? &sunk_objects[nodes[ref].place] : nullptr;
  }
  // The stores to a sunk object that would have run before a node.
  bool runs_before(Ref store, Ref node) const {
    return nodes[store].block != nodes[node].block || store < node;
  }

  // Calls `visit` on each node whose value a node's exit needs.
  template <typename Visit>
  void visit_exit_inputs(Ref ref, Visit visit) const {
    if (nodes[ref].exit == 0) return;
    for (const Snapshot::Slot& slot : snapshots[exits[nodes[ref].exit].snapshot].slots) {
      visit(slot.tag);
      visit_contents(slot.payload, ref, visit);
    }
  }
  // A sunk object stands for what was stored in it before `user`. They never form a cycle.
  template <typename Visit>
  void visit_contents(Ref ref, Ref user, Visit& visit) const {
    const SunkObject* object = sunk_object(ref);
    if (object == nullptr) return visit(ref);
    for (const Ref store : object->stores) {
      const Ref value = nodes[store].inputs[2];
      if (runs_before(store, user) && !points_into(value, ref)) visit_contents(value, user, visit);
    }
  }
  // The same for the values that the node itself reads.
  template <typename Visit>
  void visit_inputs(Ref ref, Visit visit) const {
    for (const Ref input : nodes[ref].inputs) {
      if (input != 0 && !nodes[input].fused) visit(input);
      if (input == 0 || !nodes[input].fused) continue;
      visit(nodes[input].inputs[0]);
      if (nodes[input].inputs[1] != 0) visit(nodes[input].inputs[1]);
    }
    if (nodes[ref].operation != Operation::jump) return;
    for (const Ref argument : blocks[nodes[ref].block].arguments) visit(argument);
  }
  bool points_into(Ref pointer, Ref allocation) const {
    const Node& node = nodes[pointer];
    return node.operation == Operation::add && node.inputs[0] == allocation &&
           is_constant(node.inputs[1]);
  }

  std::vector<Node> nodes{1};
  std::vector<Block> blocks{1};
  std::vector<BlockIndex> order;  // Each loop's blocks are together, its header first.
  std::vector<Snapshot> snapshots;
  std::vector<ExitPoint> exits{1};
  std::vector<InlinedFrame> frames;
  std::vector<Place> places{1};
  std::vector<SunkObject> sunk_objects;
};

// Removes needless phis, stores, allocations and dead code, and fuses loads into their users.
void optimize(Graph& graph);

std::string node_text(const Graph& graph, Ref ref);

}  // namespace ember::jit
