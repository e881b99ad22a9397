// What compiled code calls for work that is not worth writing inline.
//
// A helper runs while values are still in machine registers, so it may not collect, call a script
// or raise an error. Where it would have to, it changes nothing and returns zero; the code then
// exits, and the interpreter does the instruction again.
#pragma once

#include "runtime/random.h"
#include "runtime/state.h"
#include "vm/function.h"

namespace ember::jit::helpers {

using Word = std::uint64_t;

// The fuel register is in the meter across every helper.
Word refuel(State& state, Word avoids_allocating) noexcept;
Word refill(State& state, Word size) noexcept;
Word remember(State& state, Object* owner) noexcept;

// These give the address of the result, which may be nil.
const Value* get_field(State& state, Word tag, Word payload, String* key) noexcept;
const Value* get_inherited(State& state, Table* metatable, String* key, FieldCache* cache) noexcept;
const Value* raw_get(State& state, Table* table, Word key_tag, Word key) noexcept;
const Value* get(State& state, Table* table, Word key_tag, Word key) noexcept;

Word set(State& state, Table* table, Word key_tag, Word key, Word tag, Word payload) noexcept;
Word raw_set(State& state, Table* table, Word key_tag, Word key, Word tag, Word payload) noexcept;
Word set_field(State& state, Table* table, String* key, Word tag, Word payload) noexcept;
Word initialize_field(State& state, Table* table, String* key, Word tag, Word payload) noexcept;
Word initialize_items(State& state, Value* table, Word count, Word offset, Word charged) noexcept;
Word make_room_to_append(State& state, Table* table) noexcept;
Word trim_items(State& state, Table* table) noexcept;
Table* new_table(State& state, Word items, Word fields, Word site) noexcept;
// Advances a traversal whose four control values are at `control`.
Word advance(State& state, Value* control, Word variable_count) noexcept;

// Both give 1 for false and 2 for true.
Word equal(State& state, Word left_tag, Word left, Word right_tag, Word right) noexcept;
Word string_less(State& state, String* left, String* right, Word or_equal) noexcept;
String* concatenate(State& state, Value* first, Word count) noexcept;
String* substring(State& state, String* string, Integer first, Integer last) noexcept;
Word last_loop_value(State& state, Integer start, Integer limit, Integer step) noexcept;

Word random_float(State& state, RandomGenerator* generator) noexcept;
Word random_integer(State& state, RandomGenerator* generator, Integer low, Integer high) noexcept;

// For a repeatable native, with its arguments after it. The results go lower down, with the top
// after them. There must be room for a frame.
Word call_native(State& state, Value* call, Integer count, Value* results, Integer wanted) noexcept;
Upvalue* share_register(State& state, Function* function, Value* base, Word index) noexcept;
Word close_upvalues(State& state, Value* level) noexcept;
// Copies the running frame's varargs to `first`, and sets the top after them.
Word copy_varargs(State& state, Value* first) noexcept;

// These are handlers, not helpers: the stack is whole.
// Returns the values from the running function's own slot up to the top.
VmInstruction* return_handler(VmInstruction* pc, Thread* thread, Value* base, std::int64_t fuel);
// Runs the frame's current instruction up to its result, which is left just above the frame, and
// comes back to the step `pc`.
VmInstruction* operation_handler(VmInstruction* pc, Thread* thread, Value* base, std::int64_t fuel);

}  // namespace ember::jit::helpers
