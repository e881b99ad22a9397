// The files that users name: opening one to read, and replacing one whole.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ember::tools {

class InputFile {
public:
  // "-" is stdin. A file that cannot be opened is a usage error.
  explicit InputFile(const std::string& path);
  // A file in memory.
  InputFile(std::string_view bytes, std::string chunk_name);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile() { close(); }

  int descriptor() const { return descriptor_; }
  // "@path" or "=stdin".
  const std::string& chunk_name() const { return chunk_name_; }
  std::string read_all() const;
  // A usage error if `output` names this very file.
  void refuse_to_overwrite(const std::optional<std::string>& output) const;
  void close();

private:
  int descriptor_ = -1;
  std::string chunk_name_;
};

// Where the driver puts a program, so that the script keeps stdin.
inline constexpr int program_descriptor = 3;
inline constexpr std::string_view program_path = "/dev/fd/3";

bool is_pipe(int descriptor);
bool is_regular_file(int descriptor);

// Creates or empties a file, and returns its descriptor.
int open_for_writing(const std::string& path);

// Some file systems report a failed write only here.
void close_output(int descriptor, std::string_view path);

enum class FileKind : bool { data, executable };

// The file keeps its old contents unless all of the new ones could be written.
void replace_file(const std::string& path, std::string_view bytes, FileKind kind = FileKind::data);

}  // namespace ember::tools
