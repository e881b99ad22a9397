// Reading and writing file descriptors, with failures as diagnostics.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace ember {

// Returns 0 only at the end of the input.
std::size_t read_some(int descriptor, char* buffer, std::size_t size);

// Appends the rest of the input. More than a span can address (4 GiB) is refused.
void read_rest(int descriptor, std::string& bytes);

// Throws a diagnostic of kind `output`.
void write_all(int descriptor, std::string_view bytes);

}  // namespace ember
