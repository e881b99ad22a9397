// Reading and writing file descriptors.
#include "support/descriptor.h"

#include <poll.h>
#include <stdio_ext.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <cwchar>
#include <limits>

#include "support/diagnostic.h"
#include "support/format.h"

namespace ember {
namespace {

[[noreturn]] void fail(DiagnosticKind kind, std::string_view action, int error) {
  throw DiagnosticError(
      {.kind = kind, .message = formatted("cannot {}: {}", action, std::strerror(error))});
}

// One attempt: how many bytes were written, which may be none; or -1.
ssize_t write_some(int descriptor, std::string_view bytes) {
  const ssize_t count = write(descriptor, bytes.data(), bytes.size());
  return count < 0 && wait_to_retry(descriptor, POLLOUT) ? 0 : count;
}

bool write_directly(int descriptor, std::string_view bytes, const SignalCheck& check) {
  while (!bytes.empty()) {
    const ssize_t count = write_some(descriptor, bytes);
    if (count < 0) return false;
    bytes.remove_prefix(static_cast<std::size_t>(count));
    if (!bytes.empty() && check) check();
  }
  return true;
}

// A host may have put something else in the place of a standard stream.
bool holds_bytes_for_descriptor(std::FILE* stream) {
  return fileno(stream) >= 0 && std::fwide(stream, 0) <= 0;
}

// What has not been written stays in the stream's buffer, in case `check` throws.
bool drain(std::FILE* stream, const SignalCheck& check) {
  while (const std::size_t pending = __fpending(stream)) {
    char* first = stream->_IO_write_base;
    const ssize_t count = write_some(fileno(stream), {first, pending});
    if (count < 0) {
      __fpurge(stream);
      return false;
    }
    stream->_IO_write_ptr = std::shift_left(first, first + pending, count);
    if (__fpending(stream) > 0 && check) check();
  }
  return true;
}

}  // namespace

bool wait_to_retry(int descriptor, short events) {
  if (errno != EAGAIN) return errno == EINTR;
  pollfd wanted{descriptor, events, 0};
  return poll(&wanted, 1, -1) >= 0 || errno == EINTR;
}

std::size_t read_some(int descriptor, char* buffer, std::size_t size) {
  ssize_t count = read(descriptor, buffer, size);
  while (count < 0 && wait_to_retry(descriptor, POLLIN)) count = read(descriptor, buffer, size);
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
  if (!write_directly(descriptor, bytes, {})) {
    fail(DiagnosticKind::output, "write the output", errno);
  }
}

bool write_stream(std::FILE* stream, std::string_view bytes, const SignalCheck& check) {
  const StreamLock lock(stream);
  if (try_to_buffer(stream, bytes)) return true;
  if (holds_bytes_for_descriptor(stream)) {
    // A stream gets its buffer with its first byte.
    if (__fbufsize(stream) == 0 && stream != stderr) {
      std::fputc(' ', stream);
      __fpurge(stream);
    }
    const bool ends_line = __flbf(stream) != 0 && bytes.find('\n') != std::string_view::npos;
    const auto must_go_out = [&] {
      return ends_line || __fpending(stream) + bytes.size() >= __fbufsize(stream);
    };
    if (must_go_out() && !flush_stream(stream, check)) return false;
    if (must_go_out()) return write_directly(fileno(stream), bytes, check);
  }
  return std::fwrite(bytes.data(), 1, bytes.size(), stream) == bytes.size();
}

bool flush_stream(std::FILE* stream, const SignalCheck& check) {
  const StreamLock lock(stream);
  if (holds_bytes_for_descriptor(stream) && !drain(stream, check)) return false;
  // With nothing left to write, this still makes the stream forget its offset, which has moved.
  return std::fflush(stream) == 0;
}

}  // namespace ember
