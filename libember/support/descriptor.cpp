// Reading and writing file descriptors.
#include "support/descriptor.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <limits>

#include "support/diagnostic.h"
#include "support/format.h"

namespace ember {
namespace {

[[noreturn]] void fail(DiagnosticKind kind, std::string_view action, int error) {
  throw DiagnosticError(
      {.kind = kind, .message = formatted("cannot {}: {}", action, std::strerror(error))});
}

}  // namespace

std::size_t read_some(int descriptor, char* buffer, std::size_t size) {
  const ssize_t count = TEMP_FAILURE_RETRY(read(descriptor, buffer, size));
  if (count < 0) fail(DiagnosticKind::usage, "read the input", errno);
  return static_cast<std::size_t>(count);
}

void read_rest(int descriptor, std::string& bytes) {
  const auto check_size = [](std::size_t size) {
    if (size >= std::numeric_limits<std::uint32_t>::max()) {
      fail(DiagnosticKind::usage, "read the input", EFBIG);
    }
    return size;
  };
  if (struct stat status{}; fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
    bytes.reserve(check_size(static_cast<std::size_t>(status.st_size)));
  }
  std::array<char, std::size_t{64} * 1024> buffer;
  while (const std::size_t count = read_some(descriptor, buffer.data(), buffer.size())) {
    check_size(bytes.size() + count);
    bytes.append(buffer.data(), count);
  }
}

void write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(descriptor, bytes.data(), bytes.size()));
    if (count < 0) fail(DiagnosticKind::output, "write the output", errno);
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

}  // namespace ember
