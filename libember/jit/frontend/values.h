// The small steps that lowering is written in: operands, members of objects, and helpers.
#pragma once

#include "jit/frontend/state/walk.h"
#include "jit/helpers.h"

namespace ember::jit {

// The current function's registers and constants.
Tagged operand(Walk& walk, std::int32_t operand);
void assign(Walk& walk, int register_index, Tagged value);
// Drops what the instruction at `offset`, and those after it, will not need.
void drop_dead_slots(Walk& walk, int offset);
// For before anything that may assign to an upvalue, which may still be a slot on the stack.
void forget_shared_slots(Walk& walk);

inline std::optional<Tag> known_tag(const Walk& walk, Tagged value) {
  return known_tag(walk.ir, value.tag);
}
inline Ref word_of(Walk& walk, Tagged value) { return walk.ir.as_type(Type::word, value.payload); }
inline bool is_surely(const Walk& walk, Test test) { return walk.ir.decide(test) == true; }

// Sets of the kinds in vm/instruction.h: what the value is known to be, or else what was seen.
using Kinds = unsigned;
Kinds kinds_of(const Walk& walk, Tagged value, Kinds seen_kinds);
// For the current instruction's first and second operands.
inline Kinds first_kinds(const Walk& walk, Tagged value) {
  return kinds_of(walk, value, walk.here.feedback().first_kinds());
}
inline Kinds second_kinds(const Walk& walk, Tagged value) {
  return kinds_of(walk, value, walk.here.feedback().second_kinds());
}
constexpr bool are_only(Kinds kinds, Kinds allowed) { return (kinds & ~allowed) == 0; }

// A member of an object, which is remembered.
Ref load_member(Walk& walk, Memory kind, Ref object, std::size_t offset, int width = 8);
void store_member(Walk& walk, Memory kind, Ref object, std::size_t offset, Ref value,
                  int width = 8);
Place immutable_member(Walk& walk, Ref object, std::size_t offset);
Ref string_length(Walk& walk, Ref string);
// A member of the thread, which is loaded anew each time.
Ref load_from_thread(Walk& walk, std::size_t offset, int width = 8);

// Stores a value in an object or in its storage, with the write barrier.
void store_in_object(Walk& walk, Ref owner, Address address, Tagged value,
                     OptionalRef old_tag = {});
// For a table that may be large, give the item's index or the entry's address.
void write_barrier(Walk& walk, Ref owner, Tagged value, Ref index = no_input, Ref place = no_input);
// A new cell, whose first `model_size` bytes are copied from a model.
Ref allocate(Walk& walk, std::size_t size, const void* model, std::size_t model_size);

// Calls a function of helpers.h that cannot fail. The caller clobbers what it writes.
template <typename Result, typename... Parameters>
Ref call_helper(Walk& walk, Result (*helper)(Workspace&, Parameters...) noexcept,
                const std::array<Ref, sizeof...(Parameters)>& arguments) {
  Node node{.operation = Operation::call,
            .type = std::is_void_v<Result> ? Type::none : Type::word,
            .immediate = reinterpret_cast<std::int64_t>(helper)};
  std::copy(arguments.begin(), arguments.end(), node.inputs.begin());
  walk.flow.mark_side_path_cold();
  return walk.ir.append(node);
}
// The same for one that gives zero when it leaves the instruction to the interpreter.
template <typename Result, typename... Parameters>
Ref try_helper(Walk& walk, Result (*helper)(Workspace&, Parameters...) noexcept,
               const std::array<Ref, sizeof...(Parameters)>& arguments,
               Speculation speculation = Speculation::feedback) {
  static_assert(!std::is_void_v<Result>);
  const Ref result = call_helper(walk, helper, arguments);
  walk.guards.require(!is_zero(result), speculation);
  return result;
}

}  // namespace ember::jit
