// Reading and writing file descriptors, with failures as diagnostics. Another process may have made
// an inherited descriptor non-blocking, so each function here waits until it is ready.
#pragma once

#include <cstddef>
#include <cstdio>
#include <functional>
#include <string>
#include <string_view>

#include "support/bytes.h"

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

// Copies the bytes into the stream's buffer, if they fit. No other thread may be using the stream.
// These are the two fields that glibc's `putc_unlocked` macro uses, so they cannot change.
inline bool try_to_buffer(std::FILE* stream, std::string_view bytes) {
  if (stream->_IO_write_end - stream->_IO_write_ptr <= std::ssize(bytes)) return false;
  stream->_IO_write_ptr = copy_bytes(stream->_IO_write_ptr, bytes);
  return true;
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
