// The standard output and error, which a script shares with its host and with other processes.
//
// Output is buffered even for `print`, yet nobody waits long for a line, or sees lines out of
// order: it is flushed before any other system call that could wait or reach the same place, and
// when the running slice of fuel ends. Losing it ends the run.
//
// A trusted state has Lua's rules instead: `print` flushes, and a failure is just a result.
#pragma once

#include <cstdio>
#include <string_view>

#include "stdlib/library.h"

namespace ember {

// What the host has put in the place of the stream, or null.
inline const OutputSink* sink_for(const State& state, const std::FILE* stream) {
  const LibraryOptions& options = environment_of(state).options;
  const OutputSink& sink = stream == stdout ? options.output : options.errors;
  return sink && (stream == stdout || stream == stderr) ? &sink : nullptr;
}

// For `stdout` and `stderr`. They give false and set `errno` when they fail.
bool write_standard(State& state, std::FILE* stream, std::string_view text);
bool flush_standard(State& state, std::FILE* stream);

// Call it before a system call that may wait, or may read or write where the standard output goes.
void before_system_call(State& state);

// The first handler of warnings: it obeys "@on" and "@off", and writes to the standard error.
void write_warning(State& state, std::string_view piece, bool continues);

}  // namespace ember
