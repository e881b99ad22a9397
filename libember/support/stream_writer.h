// Buffered output of one stream. A format calls `begin`, writes its body in the form that `form`
// names, and calls `finish`.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "support/arithmetic.h"
#include "support/bytes.h"
#include "support/format.h"
#include "support/source.h"
#include "support/stream.h"

namespace ember {

class StreamWriter {
public:
  using Sink = std::function<void(std::string_view bytes)>;
  // `strip` leaves the source text out, and asks the format to leave debug names out.
  StreamWriter(Sink sink, StreamForm form, bool strip = false);
  StreamWriter(int descriptor, StreamForm form, bool strip = false);
  StreamWriter(std::string& destination, StreamForm form, bool strip = false);

  StreamForm form() const { return form_; }
  bool is_binary() const { return form_ == StreamForm::binary; }
  bool has_sent_anything() const { return sent_anything_; }
  bool strips() const { return strip_; }
  // The name to write for the chunk, once `begin` has been called.
  std::string_view chunk_name() const;

  // In the JSON form these write nothing of their own, since the whole stream is one object.
  void begin(StreamKind kind, SourcePointer source, int version = stream_version);
  void finish();
  // Ends the stream at any point, even before `begin`, telling later stages to exit with `status`.
  void fail(int status);

  // For every form.
  void byte(std::uint8_t value) {
    if (next_ == limit_) flush();
    *next_++ = static_cast<char>(value);
  }
  void write(std::string_view bytes) {
    if (bytes.size() > static_cast<std::size_t>(limit_ - next_)) return write_in_parts(bytes);
    next_ = copy_bytes(next_, bytes);
  }
  // Only the binary form frames what this sends, so another form can write a bare piece of a body.
  void flush();

  // For the binary form.
  void varint(std::uint64_t value) {
    if (limit_ - next_ < max_varint_size) flush();
    char* next = next_;
    for (; value >= 0x80; value >>= 7) *next++ = static_cast<char>(value | 0x80);
    *next++ = static_cast<char>(value);
    next_ = next;
  }
  void signed_varint(std::int64_t value) {
    varint(static_cast<std::uint64_t>(value) << 1 ^ static_cast<std::uint64_t>(value >> 63));
  }
  void float_bits(double value) { write({reinterpret_cast<const char*>(&value), sizeof value}); }
  void string(std::string_view bytes) {
    varint(bytes.size());
    write(bytes);
  }

  // For the text form. The body must end with a newline.
  void quoted(std::string_view bytes);
  template <typename... Arguments>
  void print(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
    scratch_.clear();
    append_format_arguments(scratch_, pattern, fmt::make_format_args(arguments...));
    write(scratch_);
  }

private:
  static constexpr int max_varint_size = 10;

  char* block() const;
  void write_in_parts(std::string_view bytes);
  void send_block(std::uint32_t length, std::uint32_t checksum);
  void send(std::string_view bytes);
  void write_source_lines();

  Sink sink_;
  StreamForm form_;
  int version_ = stream_version;
  bool strip_;
  bool sent_anything_ = false;
  StreamKind kind_ = StreamKind::source;
  SourcePointer source_;
  std::uint32_t checksum_ = 0;
  std::unique_ptr<char[]> buffer_;
  char* next_;
  char* limit_;
  std::string scratch_;
};

}  // namespace ember
