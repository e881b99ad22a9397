// How traces show values. Each object gets a number when a trace first shows it. The numbers are
// not those of `tostring`, so tracing changes nothing that a script can see.
#pragma once

#include <cstdint>
#include <string>

#include "runtime/state.h"

namespace ember {

// Call it before tracing. It may collect.
void start_numbering_objects(State& state);
std::uint64_t traced_number(State& state, const Object* object);
// Whether the object that was given this number still lives at this address.
bool has_traced_number(State& state, const Object* object, std::uint64_t number);

// `3`, `"text"`, `table#1`, `function#2 counter`, `function print`.
std::string traced_text(State& state, const Value& value);
// The first few, split by commas.
std::string traced_text(State& state, const Value* first, const Value* last);

// "[2] counter     ": the depth of calls, and the running function. In a coroutine, "[#3:1] ...".
std::string traced_frame(const Thread& thread);

// The frame under a main chunk belongs to the host, and traces leave it out.
inline std::size_t hidden_frame_count(const Thread& thread) {
  const bool is_main = &thread == thread.state.main_thread;
  return is_main && thread.depth() > 0 && thread.frames[1].code() == nullptr ? 1 : 0;
}

}  // namespace ember
