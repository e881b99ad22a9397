// Turning text and files into functions, for `load`, `dofile` and `require`.
#pragma once

#include <string_view>

#include "stdlib/file.h"

namespace ember {

// What follows a file's byte order mark and `#` line.
std::string_view file_body(std::string_view text);

// Counts the memory that the parser and compiler are about to use, for as long as they run.
class WorkingMemory {
public:
  WorkingMemory(Heap& heap, std::string_view chunk, std::string_view chunk_name);
  WorkingMemory(const WorkingMemory&) = delete;
  WorkingMemory& operator=(const WorkingMemory&) = delete;
  ~WorkingMemory();

  const std::size_t possible_tokens;

private:
  Heap& heap_;
  std::size_t bytes_;
};

// Each pushes a function whose first upvalue holds the globals, and gives true; or
// pushes a message and gives false. `mode` has "t" to allow text and "b" to allow binary chunks.
bool load_chunk(const NativeCall& call, std::string_view chunk, std::string_view chunk_name,
                std::string_view mode = "bt", bool from_file = false);

enum class FileLoading : std::uint8_t { loaded, unreadable, bad_chunk };
// Native code needs no permission.
enum class FileOpener : std::uint8_t { script, native_code };

// These push as `load_chunk` does. The first reads the rest of an open file, and closes it. No path
// stands for the standard input.
FileLoading load_open_file(const NativeCall& call, File& file, std::optional<std::string_view> path,
                           std::string_view mode = "bt");
FileLoading load_file_at(const NativeCall& call, std::optional<std::string_view> path,
                         std::string_view mode, FileOpener opener = FileOpener::script);

Outcome load(NativeCall call);
Outcome load_file(NativeCall call);
Outcome do_file(NativeCall call);

}  // namespace ember
