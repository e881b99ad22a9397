// What the two halves of the debug library share.
#pragma once

#include "stdlib/library.h"

namespace ember {

// Many debug functions take a thread first, and otherwise mean the running one.
struct ThreadArgument {
  explicit ThreadArgument(const NativeCall& call)
      : thread(call[1].is_thread() ? *call.at(1).as_thread() : call.thread()),
        next(call[1].is_thread() ? 2 : 1) {}

  Thread& thread;
  int next;  // The number of the argument after it.
};

// What `debug.traceback` gives, from the frame at level `start` on.
String* traceback_text(State& state, const Thread& thread, std::optional<std::string_view> message,
                       Integer start);

Outcome get_info(NativeCall call);
Outcome traceback(NativeCall call);

}  // namespace ember
