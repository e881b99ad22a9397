// Input of one stream, in whichever form it comes. A format calls `begin`, reads its body (a binary
// one from here, a text one from `scanner`), and calls `finish`.
//
// A binary stream is read as it arrives, so stages overlap; the other forms are read whole. Any
// call may throw UpstreamFailure, or a DiagnosticError of kind `damaged_stream`.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "support/source.h"
#include "support/stream.h"
#include "support/stream_scanner.h"

namespace ember {

class StreamReader {
public:
  // `name` is a chunk name ("@x.embc", "=stdin") for diagnostics about the stream itself.
  StreamReader(int descriptor, std::string name);
  // The bytes must outlive the reader.
  StreamReader(std::string_view bytes, std::string name);
  // For bytes that are a piece of a binary body, with no framing.
  struct Bare {};
  StreamReader(Bare, std::string_view bytes)
      : form_(StreamForm::binary), next_(bytes.data()), limit_(next_ + bytes.size()) {}
  StreamReader(const StreamReader&) = delete;
  StreamReader& operator=(const StreamReader&) = delete;

  // Reads the header, and returns the chunk's name and text; never null. Another kind of stream is
  // a usage error. In the JSON form the format finds name and text itself, in `dump`.
  SourcePointer begin(StreamKind kind);
  // Checks that the end mark comes next, and nothing after it.
  void finish();
  // For a stage that has found an error: skips the rest, throwing UpstreamFailure if an earlier
  // stage failed too, so that only one of them reports.
  void drain();
  // For when another process watches the writer, and will say why it stopped: a stream that is cut
  // off then counts as an UpstreamFailure.
  void blame_writer_for_truncation() { blames_writer_ = true; }

  int version() const { return version_; }
  StreamForm form() const { return form_; }
  bool is_binary() const { return form_ == StreamForm::binary; }

  // For the text and JSON forms: the stream itself, as a source that diagnostics can point into.
  const SourcePointer& dump() const { return dump_; }
  StreamScanner& scanner() { return *scanner_; }

  // For the binary form.
  std::uint8_t byte() {
    if (next_ == limit_) refill();
    return static_cast<std::uint8_t>(*next_++);
  }
  std::uint64_t varint() {
    const std::uint8_t first = byte();
    return first < 0x80 ? first : long_varint(first);
  }
  // A varint that must not exceed `maximum`. It says nothing of how much input follows, so never
  // reserve memory by it.
  std::uint32_t bounded(std::uint32_t maximum = std::numeric_limits<std::uint32_t>::max()) {
    const std::uint64_t value = varint();
    if (value > maximum) fail("a number is out of range");
    return static_cast<std::uint32_t>(value);
  }
  std::int64_t signed_varint() {
    const std::uint64_t value = varint();
    return static_cast<std::int64_t>(value >> 1 ^ (0 - (value & 1)));
  }
  double float_bits();
  // The result is valid until the next read.
  std::string_view string();

  // What is left of the current block, and that block's number.
  std::string_view at_hand() const { return {next_, limit_}; }
  std::size_t block_number() const { return block_number_; }

  // Throws "damaged stream: MESSAGE".
  [[noreturn]] void fail(std::string_view message) const;

private:
  SourcePointer begin_binary(StreamKind kind);
  SourcePointer begin_text(StreamKind kind);
  void check_version(StreamKind kind, std::uint64_t version);
  bool has_unread(std::size_t size);
  std::string_view take(std::size_t size);
  bool next_block();
  void refill();
  std::uint64_t long_varint(std::uint8_t first);
  [[noreturn]] void fail_truncated() const;

  int descriptor_ = -1;
  std::string name_;
  StreamForm form_ = StreamForm::text;
  std::string buffer_;       // What has come from the descriptor.
  std::string_view unread_;  // The part beyond the current block.
  const char* next_ = nullptr;
  const char* limit_ = nullptr;
  std::size_t block_number_ = 0;
  std::uint32_t checksum_ = 0;
  bool in_blocks_ = false;
  bool blames_writer_ = false;
  std::uint8_t version_ = stream_version;
  std::string scratch_;
  SourcePointer dump_;
  std::optional<StreamScanner> scanner_;
};

}  // namespace ember
