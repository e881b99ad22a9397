// Reading and writing file descriptors, with failures as diagnostics. Another process may have made
// an inherited descriptor non-blocking, so each function here waits until it is ready.
#pragma once

#include <cstddef>
#include <cstdio>
#include <functional>
#include <string>
#include <string_view>

namespace ember {

// Returns 0 only at the end of the input.
std::size_t read_some(int descriptor, char* buffer, std::size_t size);

// Appends the rest of the input. More than a span can address (4 GiB) is refused.
void read_rest(int descriptor, std::string& bytes);

// Throws a diagnostic of kind `output`.
void write_all(int descriptor, std::string_view bytes);

// After a read or write has failed: whether `errno` says to try again, once this has waited for
// the descriptor to be ready for `events` (as `poll` names them), or for a signal.
bool wait_to_retry(int descriptor, short events);

// Called when a signal may have cut a wait short. It may throw, to give up.
using SignalCheck = std::function<void()>;

// `fwrite` and `fflush` for the standard output and error. Those two drop the whole buffer after
// EINTR or EAGAIN; these keep it and go on. They give false and set `errno` when they fail.
bool write_stream(std::FILE* stream, std::string_view bytes, const SignalCheck& check = {});
bool flush_stream(std::FILE* stream, const SignalCheck& check = {});

// Whether `fwrite` would only copy that many bytes. These are the two fields that glibc's
// `putc_unlocked` macro reads, so they cannot change.
inline bool has_room(const std::FILE* stream, std::size_t size) {
  return stream->_IO_write_end - stream->_IO_write_ptr > static_cast<std::ptrdiff_t>(size);
}

// Keeps other threads away from a stream, unless that is null.
class StreamLock {
public:
  explicit StreamLock(std::FILE* stream) : stream_(stream) {
    if (stream_ != nullptr) flockfile(stream_);
  }
  StreamLock(const StreamLock&) = delete;
  StreamLock& operator=(const StreamLock&) = delete;
  ~StreamLock() {
    if (stream_ != nullptr) funlockfile(stream_);
  }

private:
  std::FILE* stream_;
};

}  // namespace ember
