// The walk over a function's instructions, and the function that lowers each kind of instruction.
//
// The walk goes through the bytecode once, in order, with symbolic values in place of real ones,
// and optimises as it goes. Code that the interpreter never ran becomes an exit.
#pragma once

#include "jit/frontend/values.h"

namespace ember::jit {

// instructions.cpp. The walk stops early once the graph is too large.
bool is_too_large(const Graph& graph);
void walk_function(Walk& walk);
// One pass through the loop from `header` to `last`, with any loops inside it.
void walk_loop_body(Walk& walk, int header, int last);
// Counts the instruction, and takes its snapshot.
void begin_instruction(Walk& walk, int offset);
void count_instructions(Walk& walk, int count);
// A probe is not begun as an instruction is: it has no cost, and no exit.
void lower_probe(Walk& walk, int offset);

// jumps.cpp. The walk goes on with the next instruction, where any paths that jumped there join it.
void go_to(Walk& walk, int offset);
void go_to_if(Walk& walk, Test test, int offset);
void send_forward(Walk& walk, Paths& paths, int offset);
void resume_jumps_to(Walk& walk, int offset);
// Leaves compiled code for the instruction `pc`, through the handler or else its own.
void leave(Walk& walk, Ref pc, Ref base, Handler handler = nullptr);
// Leaves the current instruction to the interpreter. It counts toward no recompilation.
void leave_to_interpreter(Walk& walk);

// loops.cpp.
void walk_loop(Walk& walk, int header);

// These lower the current instruction.
void lower_arithmetic(Walk& walk, Arithmetic operation);  // arithmetic.cpp
void lower_length(Walk& walk);                            // sequences.cpp
void lower_concatenate(Walk& walk);
void lower_equality(Walk& walk);  // comparisons.cpp
void lower_ordering(Walk& walk, bool is_strict);
void lower_get(Walk& walk);  // indexing.cpp
void lower_set(Walk& walk);
void lower_new_table(Walk& walk);  // constructors.cpp
void lower_init_items(Walk& walk);
void lower_for_prepare(Walk& walk);  // numeric_for.cpp
void lower_for_loop(Walk& walk);
void lower_each_prepare(Walk& walk);  // generic_for.cpp
void lower_each_call(Walk& walk);
void lower_each_loop(Walk& walk);
void lower_set_upvalue(Walk& walk);  // closures.cpp
void lower_closure(Walk& walk);
void lower_call(Walk& walk);     // calls.cpp
void lower_varargs(Walk& walk);  // varargs.cpp
void lower_return(Walk& walk);   // returns.cpp

// For a conditional jump: the test is its own, before any `not`.
void branch_on(Walk& walk, Test test);

}  // namespace ember::jit
