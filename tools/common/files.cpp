// Opening and replacing files.
#include "common/files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "support/descriptor.h"
#include "support/diagnostic.h"
#include "support/format.h"
#include "support/limit.h"

namespace ember::tools {
namespace {

constexpr mode_t new_file_mode = 0666;

[[noreturn]] void fail(DiagnosticKind kind, std::string_view action, std::string_view path,
                       int error) {
  throw DiagnosticError(
      {.kind = kind,
       .message = formatted("cannot {} '{}': {}", action, path, std::strerror(error))});
}

mode_t file_type(int descriptor) {
  struct stat status{};
  return fstat(descriptor, &status) == 0 ? status.st_mode & S_IFMT : 0;
}

void write_and_close(int descriptor, std::span<const std::string_view> pieces,
                     std::string_view path) {
  try {
    for (const std::string_view piece : pieces) write_all(descriptor, piece);
  } catch (const DiagnosticError&) {
    close(descriptor);
    throw;
  }
  close_output(descriptor, path);
}

mode_t masked(mode_t mode) {
  const mode_t mask = umask(0);
  umask(mask);
  return mode & ~mask;
}

// Gives a new file the owner, mode and extended attributes (access lists among them) of an old one.
bool inherit(int descriptor, const std::string& path, const struct stat& status) {
  if (fchown(descriptor, status.st_uid, status.st_gid) != 0) return false;
  fremovexattr(descriptor, "system.posix_acl_access");  // One that came from the folder.
  std::string names(XATTR_LIST_MAX, '\0');
  std::string value(XATTR_SIZE_MAX, '\0');
  const ssize_t names_size = listxattr(path.c_str(), names.data(), names.size());
  for (const char* name = names.data(); name - names.data() < names_size;
       name += std::strlen(name) + 1) {
    const ssize_t size = getxattr(path.c_str(), name, value.data(), value.size());
    if (size < 0 || fsetxattr(descriptor, name, value.data(), size, 0) != 0) return false;
  }
  return fchmod(descriptor, status.st_mode & ALLPERMS) == 0;
}

}  // namespace

std::string chunk_name_for(const std::string& path) { return path == "-" ? "=stdin" : "@" + path; }

InputFile::InputFile(int descriptor, std::string chunk_name)
    : descriptor_(descriptor), chunk_name_(std::move(chunk_name)) {}

InputFile::InputFile(const std::string& path)
    : InputFile(path == "-" ? STDIN_FILENO : open(path.c_str(), O_RDONLY | O_CLOEXEC),
                chunk_name_for(path)) {
  if (descriptor_ < 0) fail(DiagnosticKind::usage, "open", path, errno);
  if (file_type(descriptor_) == S_IFDIR) {
    close();
    fail(DiagnosticKind::usage, "open", path, EISDIR);
  }
}

InputFile::InputFile(std::string_view bytes, std::string chunk_name)
    : descriptor_(memfd_create("ember", MFD_CLOEXEC)), chunk_name_(std::move(chunk_name)) {
  write_all(descriptor_, bytes);
  lseek(descriptor_, 0, SEEK_SET);
}

std::string InputFile::read_all(std::optional<std::uint64_t> most_bytes) const {
  std::string bytes;
  // From here up, `read_rest` has the lower limit.
  if (!most_bytes || *most_bytes >= UINT32_MAX) {
    read_rest(descriptor_, bytes);
    return bytes;
  }
  if (struct stat status{}; fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode)) {
    if (std::cmp_greater(status.st_size, *most_bytes)) throw memory_budget_error();
    bytes.reserve(status.st_size);
  }
  std::array<char, std::size_t{64} * 1024> buffer;
  while (const std::size_t count = read_some(descriptor_, buffer.data(), buffer.size())) {
    const std::size_t size = bytes.size() + count;
    if (size > *most_bytes) throw memory_budget_error();
    // Growing holds two copies for a moment, so the last step is taken while both still fit.
    if (size > bytes.capacity() && size > *most_bytes / 4) bytes.reserve(*most_bytes);
    bytes.append(buffer.data(), count);
  }
  return bytes;
}

std::string InputFile::peek() const {
  std::array<char, 256> buffer;
  const ssize_t count = pread(descriptor_, buffer.data(), buffer.size(), 0);
  return {buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))};
}

void InputFile::refuse_to_overwrite(const std::optional<std::string>& output) const {
  struct stat own{};
  struct stat other{};
  if (!output || *output == "-" || stat(output->c_str(), &other) != 0) return;
  if (fstat(descriptor_, &own) != 0 || !S_ISREG(own.st_mode)) return;
  if (own.st_dev != other.st_dev || own.st_ino != other.st_ino) return;
  throw DiagnosticError(
      {.kind = DiagnosticKind::usage,
       .message = formatted("writing to '{}' would replace the source", *output)});
}

void InputFile::close() {
  if (descriptor_ > STDERR_FILENO) ::close(descriptor_);
  descriptor_ = -1;
}

bool is_pipe(int descriptor) {
  const mode_t type = file_type(descriptor);
  return type == S_IFIFO || type == S_IFSOCK;
}

bool is_regular_file(int descriptor) { return file_type(descriptor) == S_IFREG; }

bool is_same_file(int descriptor, int other) {
  struct stat first{};
  struct stat second{};
  return fstat(descriptor, &first) == 0 && fstat(other, &second) == 0 &&
         first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

int open_for_writing(const std::string& path) {
  const int descriptor =
      open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, new_file_mode);
  if (descriptor < 0) fail(DiagnosticKind::usage, "write", path, errno);
  return descriptor;
}

void close_output(int descriptor, std::string_view path) {
  if (close(descriptor) != 0) fail(DiagnosticKind::output, "write", path, errno);
}

void replace_file(const std::string& path, std::span<const std::string_view> pieces,
                  FileKind kind) {
  struct stat status{};
  const bool exists = stat(path.c_str(), &status) == 0;
  if (exists && (!S_ISREG(status.st_mode) || path.starts_with("/dev/"))) {
    return write_and_close(open_for_writing(path), pieces, path);
  }
  if (exists && access(path.c_str(), W_OK) != 0) fail(DiagnosticKind::usage, "write", path, errno);
  const bool is_source = exists && kind == FileKind::source;
  if (is_source && status.st_nlink > 1) {
    throw DiagnosticError(
        {DiagnosticKind::usage, formatted("cannot replace '{}': it has other hard links", path)});
  }
  // A link stays a link: it is the file behind it that is replaced.
  std::array<char, PATH_MAX> resolved{};
  const std::string target = realpath(path.c_str(), resolved.data()) ? resolved.data() : path;
  std::string temporary = target.substr(0, target.rfind('/') + 1) + ".ember-XXXXXX";
  const int descriptor = mkostemp(temporary.data(), O_CLOEXEC | (is_source ? O_SYNC : 0));
  if (descriptor < 0) fail(DiagnosticKind::usage, "write", path, errno);
  try {
    const mode_t mode = exists ? status.st_mode & ACCESSPERMS : masked(new_file_mode);
    fchmod(descriptor, mode | (kind == FileKind::executable ? masked(0111) : 0));
    if (is_source && !inherit(descriptor, target, status)) {
      const int error = errno;
      close(descriptor);
      fail(DiagnosticKind::usage, "keep the owner and attributes of", path, error);
    }
    write_and_close(descriptor, pieces, path);
    if (std::rename(temporary.c_str(), target.c_str()) != 0) {
      fail(DiagnosticKind::output, "replace", path, errno);
    }
  } catch (const DiagnosticError&) {
    unlink(temporary.c_str());
    throw;
  }
}

}  // namespace ember::tools
