// What compiled code calls for work that is not worth writing inline.
//
// A helper runs while values are still in machine registers, so it may not collect, call a script
// or raise an error. Where it would have to, it changes nothing and returns zero; the code then
// exits, and the interpreter does the instruction again.
#pragma once

#include "jit/workspace.h"
#include "runtime/random.h"
#include "vm/function.h"

namespace ember::jit::helpers {

using Word = std::uint64_t;

// The fuel register is in the meter across every helper.
Word refuel(Workspace& workspace, Word avoids_allocating) noexcept;
Word refill(Workspace& workspace, Word size) noexcept;
// The slow paths of the write barrier's three forms.
void barrier(Workspace& workspace, Object* owner, Object* stored) noexcept;
void item_barrier(Workspace& workspace, Table* table, Word index) noexcept;
void barrier_at(Workspace& workspace, Object* owner, const void* place) noexcept;

// These give the address of the result, which may be nil.
const Value* get_field(Workspace& workspace, Word tag, Word payload, String* key) noexcept;
const Value* get_inherited(Workspace& workspace, Table* metatable, String* key,
                           FieldCache* cache) noexcept;
const Value* raw_get(Workspace& workspace, Table* table, Word key_tag, Word key) noexcept;
const Value* get(Workspace& workspace, Table* table, Word key_tag, Word key) noexcept;

Word set(Workspace& workspace, Table* table, Word key_tag, Word key, Word tag,
         Word payload) noexcept;
Word raw_set(Workspace& workspace, Table* table, Word key_tag, Word key, Word tag,
             Word payload) noexcept;
Word set_field(Workspace& workspace, Table* table, String* key, Word tag, Word payload) noexcept;
Word initialize_field(Workspace& workspace, Table* table, String* key, Word tag,
                      Word payload) noexcept;
Word initialize_items(Workspace& workspace, Value* table, Word count, Word offset,
                      Word charged) noexcept;
Word make_room_to_append(Workspace& workspace, Table* table) noexcept;
void trim_items(Workspace& workspace, Table* table) noexcept;
Table* new_table(Workspace& workspace, Word items, Word fields, Word site) noexcept;
// Advances a traversal whose four control values are at `control`.
Word advance(Workspace& workspace, Value* control, Word variable_count) noexcept;

// Both give one of these, or zero.
inline constexpr int no = 1;
inline constexpr int yes = 2;
Word equal(Workspace& workspace, Word left_tag, Word left, Word right_tag, Word right) noexcept;
Word string_less(Workspace& workspace, String* left, String* right, Word or_equal) noexcept;
String* concatenate(Workspace& workspace, Value* first, Word count) noexcept;
String* substring(Workspace& workspace, String* string, Integer first, Integer last) noexcept;
Word last_loop_value(Workspace& workspace, Integer start, Integer limit, Integer step) noexcept;

Word random_float(Workspace& workspace, RandomGenerator* generator) noexcept;
Word random_integer(Workspace& workspace, RandomGenerator* generator, Integer low,
                    Integer high) noexcept;

// For a read-only native, with its arguments after it. The results go lower down, with the top
// after them. There must be room for a frame.
Word call_native(Workspace& workspace, Value* call, Integer count, Value* results,
                 Integer wanted) noexcept;
Upvalue* share_register(Workspace& workspace, Function* function, Value* base, Word index) noexcept;
void close_upvalues(Workspace& workspace, Value* level) noexcept;
// Copies the running frame's varargs to `first`, and sets the top after them.
Word copy_varargs(Workspace& workspace, Value* first) noexcept;

// These are handlers, not helpers: the stack is whole.
// Returns the values from the running function's own slot up to the top.
VmInstruction* return_handler(VmInstruction* pc, Thread* thread, Value* base, std::int64_t fuel);
// Runs the frame's current instruction up to its result, which is left just above the frame, and
// comes back to the continuation `pc`.
VmInstruction* operation_handler(VmInstruction* pc, Thread* thread, Value* base, std::int64_t fuel);
// The same, and quicker if the first operand is a userdata.
VmInstruction* userdata_operation_handler(VmInstruction* pc, Thread* thread, Value* base,
                                          std::int64_t fuel);

}  // namespace ember::jit::helpers
