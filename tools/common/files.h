// The files that users name: opening one to read, and replacing one whole.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace ember::tools {

class InputFile {
public:
  // "-" is stdin. A file that cannot be opened is a usage error.
  explicit InputFile(const std::string& path);
  // Takes over a descriptor.
  InputFile(int descriptor, std::string chunk_name);
  // A file in memory.
  InputFile(std::string_view bytes, std::string chunk_name);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile() { close(); }

  int descriptor() const { return descriptor_; }
  // "@path" or "=stdin".
  const std::string& chunk_name() const { return chunk_name_; }
  // More than `most_bytes` is the memory budget's error, and no more than that is ever held.
  std::string read_all(std::optional<std::uint64_t> most_bytes = {}) const;
  // Enough of a regular file's start to tell what it holds. The position does not move.
  std::string peek() const;
  // A usage error if `output` names this very file.
  void refuse_to_overwrite(const std::optional<std::string>& output) const;
  void close();

private:
  int descriptor_ = -1;
  std::string chunk_name_;
};

// "@path", or "=stdin" for "-".
std::string chunk_name_for(const std::string& path);

bool is_pipe(int descriptor);
bool is_regular_file(int descriptor);
bool is_same_file(int descriptor, int other);

// Creates or empties a file, and returns its descriptor.
int open_for_writing(const std::string& path);

// Some file systems report a failed write only here.
void close_output(int descriptor, std::string_view path);

// A user's `source` is replaced only if its owner, attributes and other names can all be kept.
enum class FileKind : std::uint8_t { data, executable, source };

// The file keeps its old contents unless all of the new ones could be written.
void replace_file(const std::string& path, std::span<const std::string_view> pieces,
                  FileKind kind = FileKind::data);
inline void replace_file(const std::string& path, std::string_view bytes,
                         FileKind kind = FileKind::data) {
  replace_file(path, std::span(&bytes, 1), kind);
}

}  // namespace ember::tools
