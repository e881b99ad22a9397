// The parts of the string library that have files of their own.
#pragma once

#include "runtime/native.h"

namespace ember {

// string_search.cpp: `find`, `match`, `gmatch` and `gsub`.
void add_search_functions(Thread& thread, Table* library);

// string_format.cpp
Outcome string_format(NativeCall call);

// string_pack.cpp
Outcome string_pack(NativeCall call);
Outcome string_packsize(NativeCall call);
Outcome string_unpack(NativeCall call);

}  // namespace ember
