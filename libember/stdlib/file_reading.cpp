// The formats of `file:read`. Lines are found in the C library's own buffer, so most become a
// string without a copy in between.
#include <poll.h>
#include <sys/stat.h>

#include <cerrno>
#include <limits>

#include "stdlib/access.h"
#include "stdlib/file.h"
#include "stdlib/standard_streams.h"
#include "stdlib/string_builder.h"
#include "support/characters.h"
#include "support/descriptor.h"
#include "support/numeral.h"

namespace ember {
namespace {

constexpr std::size_t read_size = std::size_t{64} * 1024;
constexpr std::size_t max_numeral_length = 200;

// These are the two fields that glibc's `getc_unlocked` macro reads, so they cannot change.
std::string_view buffered_bytes(const std::FILE* stream) {
  if (stream->_IO_read_ptr >= stream->_IO_read_end) return {};
  return {stream->_IO_read_ptr, stream->_IO_read_end};
}

}  // namespace

void File::begin_reading(State& state) {
  state.charge(2);
  if (writing_ && !is_shared()) flush(state);
  turn(state, false);
  read_error_ = 0;
}

void File::consume(std::size_t count) { stream()->_IO_read_ptr += count; }

// Whether to read again. If not, the file is at its end or `read_error_` is set.
bool File::recover_from_short_read(State& state) {
  const int error = std::ferror(stream()) != 0 ? errno : 0;
  std::clearerr(stream());
  const bool is_passing = error == EINTR || error == EAGAIN;
  // In a trusted state a C module may have asked for these two, with a handler or with `fcntl`.
  const bool retries = is_passing && !environment_of(state).options.trusted &&
                       wait_to_retry(fileno(stream()), POLLIN);
  if (is_passing) state.check_interrupt();
  if (retries) return true;
  if (error != 0) read_error_ = error;
  state.charge(system_call_cost);
  return false;
}

// Some unread bytes, waiting for them if need be; or none, at the end.
std::string_view File::available(State& state) {
  if (stream() == stdin && is_replaced(state)) return {};
  if (const std::string_view bytes = buffered_bytes(stream()); !bytes.empty()) return bytes;
  before_system_call(state);
  state.check_interrupt();  // One that has just arrived would not cut the wait short.
  int byte = std::getc(stream());
  while (byte == EOF && recover_from_short_read(state)) byte = std::getc(stream());
  if (byte == EOF) return {};
  std::ungetc(byte, stream());
  return buffered_bytes(stream());
}

Value File::read_line(State& state, bool keep_newline) {
  const StreamLock lock(is_shared() ? stream() : nullptr);
  StringBuilder line(state);
  while (true) {
    const std::string_view bytes = available(state);
    if (bytes.empty()) return line.size() == 0 ? Value() : line.finish();
    const std::size_t newline = bytes.find('\n');
    if (newline == std::string_view::npos) {
      line.append(bytes);
      consume(bytes.size());
      continue;
    }
    const std::string_view last_part = bytes.substr(0, keep_newline ? newline + 1 : newline);
    consume(newline + 1);
    if (line.size() == 0) {
      state.charge_bytes(last_part.size());
      return new_string(state, last_part);
    }
    line.append(last_part);
    return line.finish();
  }
}

Value File::read_bytes(State& state, std::size_t count) {
  const StreamLock lock(is_shared() ? stream() : nullptr);
  const std::string_view bytes = available(state);
  if (bytes.empty()) return {};
  if (count <= bytes.size()) {
    consume(count);
    state.charge_bytes(count);
    return new_string(state, bytes.substr(0, count));
  }
  before_system_call(state);
  StringBuilder text(state);
  while (text.size() < count) {
    const std::size_t wanted = std::min(count - text.size(), read_size);
    const std::size_t got = std::fread(text.reserve(wanted), 1, wanted, stream());
    text.advance(got);
    if (got < wanted && !recover_from_short_read(state)) break;
  }
  return text.finish();
}

// How much is left to read, or zero if that is not known.
std::size_t File::expected_size(State& state) {
  struct stat status{};
  state.charge(2 * system_call_cost);
  before_system_call(state);
  const bool is_regular =
      !is_replaced(state) && fstat(fileno(stream()), &status) == 0 && S_ISREG(status.st_mode);
  return is_regular ? std::max<off_t>(status.st_size - ftello(stream()), 0) : 0;
}

void File::read_all(State& state, StringBuilder& text) {
  if (const std::size_t expected = expected_size(state); expected > 0)
    text.advance(std::fread(text.reserve(expected), 1, expected, stream()));
  const Value rest = read_bytes(state, std::numeric_limits<std::size_t>::max());
  if (rest.is_nil()) return;
  state.current->push(rest);
  text.append_value(rest);
  state.current->pop();
}

String* File::read_all(State& state) {
  // A file of known size goes straight into its string.
  const std::size_t expected = expected_size(state);
  if (expected <= String::max_short_length) {
    const Value text = read_bytes(state, std::numeric_limits<std::size_t>::max());
    return text.is_nil() ? new_string(state, "") : text.as_string();
  }
  String* whole = new_long_string(state, expected);
  const Pin pin(state.heap, whole);
  state.charge(static_cast<Integer>(expected / 32));
  const std::size_t count = std::fread(whole->bytes, 1, whole->length, stream());
  const Value rest = read_bytes(state, std::numeric_limits<std::size_t>::max());
  if (count == whole->length && rest.is_nil()) return whole;

  const Pin rest_pin(state.heap, rest);
  StringBuilder text(state);
  text.append(whole->view().substr(0, count));
  if (!rest.is_nil()) text.append_value(rest);
  return text.finish();
}

// Takes the longest prefix of a numeral, whether or not that turns out to be one.
Value File::read_number(State& state) {
  const StreamLock lock(is_shared() ? stream() : nullptr);
  std::array<char, max_numeral_length + 1> numeral;
  std::size_t length = 0;
  bool at_end = false;
  const auto peek = [&]() -> char {
    const std::string_view bytes = at_end ? std::string_view() : available(state);
    at_end = bytes.empty();
    return at_end ? '\0' : bytes.front();
  };
  const auto accept_if = [&](auto is_wanted) {
    const char next = peek();
    if (length == numeral.size() || !is_wanted(next)) return false;
    numeral[length++] = next;
    consume(1);
    return true;
  };
  const auto accept = [&](char one, char other) {
    return accept_if([&](char next) { return next == one || next == other; });
  };
  const auto accept_digits = [&](bool hexadecimal) {
    const std::size_t before = length;
    while (accept_if([&](char next) {
      return hexadecimal ? characters::hexadecimal_value(next) >= 0 : characters::is_digit(next);
    })) {
    }
    return length > before;
  };

  for (char next = peek(); characters::is_space(next); next = peek()) {
    state.charge(1);
    consume(1);
  }
  accept('-', '+');
  bool has_digits = accept('0', '0');
  const bool hexadecimal = has_digits && accept('x', 'X');
  has_digits = accept_digits(hexadecimal) || (has_digits && !hexadecimal);
  if (accept('.', '.')) has_digits = accept_digits(hexadecimal) || has_digits;
  if (has_digits && (hexadecimal ? accept('p', 'P') : accept('e', 'E'))) {
    accept('-', '+');
    accept_digits(false);
  }
  state.charge(static_cast<Integer>(length));
  if (length > max_numeral_length) return {};
  const std::optional<Number> number = parse_number({numeral.data(), length});
  return number ? Value::number(*number) : Value();
}

}  // namespace ember
