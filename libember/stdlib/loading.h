// Turning text and files into functions, for `load`, `dofile` and `require`.
#pragma once

#include <string_view>

#include "stdlib/file.h"

namespace ember {

// Each pushes a function whose first upvalue holds the globals, and gives true; or
// pushes a message and gives false. `mode` has "t" to allow text and "b" to allow binary chunks.
bool load_chunk(const NativeCall& call, std::string_view chunk, std::string_view chunk_name,
                std::string_view mode = "bt", bool from_file = false);
// Reads the rest of an open file, and closes it. An empty path stands for the standard input.
bool load_open_file(const NativeCall& call, File& file, std::string_view path,
                    std::string_view mode = "bt");

Outcome load(NativeCall call);
Outcome load_file(NativeCall call);
Outcome do_file(NativeCall call);

}  // namespace ember
