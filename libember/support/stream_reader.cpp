// Reads and checks the framing that stream.h describes.
#include "support/stream_reader.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cstring>

#include "support/descriptor.h"
#include "support/diagnostic.h"
#include "support/format.h"

namespace ember {

StreamReader::StreamReader(int descriptor, std::string name)
    : descriptor_(descriptor), name_(std::move(name)) {}

StreamReader::StreamReader(std::string_view bytes, std::string name)
    : name_(std::move(name)), unread_(bytes) {}

SourcePointer StreamReader::begin(StreamKind kind) {
  if (!has_unread(1)) fail_truncated();
  return unread_[0] == framing::binary_signature[0] ? begin_binary(kind) : begin_text(kind);
}

SourcePointer StreamReader::begin_binary(StreamKind kind) {
  form_ = StreamForm::binary;
  const std::string_view header = take(framing::binary_header_size);
  const StreamKind found = detect_stream(header).kind;
  if (header.starts_with("\033Lua")) fail("this is another Lua's bytecode; give Ember the source");
  if (!header.starts_with(framing::binary_signature) ||
      header[framing::binary_signature.size()] != static_cast<char>(found)) {
    fail("bad header");
  }
  check_version(found, static_cast<std::uint8_t>(header.back()));
  in_blocks_ = true;
  require_stream_kind(found, kind);
  auto source = std::make_shared<Source>();
  source->name = string();
  if (bounded(1) != 0) {
    const std::string_view text = string();
    source->text = text.data() == scratch_.data() ? std::move(scratch_) : std::string(text);
  }
  return source;
}

SourcePointer StreamReader::begin_text(StreamKind kind) {
  std::string text(unread_);
  if (descriptor_ >= 0) read_rest(descriptor_, text);
  reject_failed_stream(text);
  const StreamType type = detect_stream(text);
  const std::string header = formatted("ember {} ", stream_kind_name(kind));
  if (header.starts_with(text)) fail_truncated();
  require_stream_kind(type.kind, kind);
  form_ = type.form;
  dump_ = std::make_shared<Source>(Source{name_, std::move(text)});
  auto source = std::make_shared<Source>(Source{name_, std::nullopt});
  if (form_ == StreamForm::json) return source;

  // The source and the end mark follow the body, where they are out of a reader's way.
  StreamScanner trailer(dump_);
  while (trailer.next_line() && !trailer.at_trailer()) trailer.skip_line();
  const std::size_t body_end = trailer.offset();
  for (StreamScanner ahead = trailer; ahead.peek_word() != framing::end_directive;) {
    ahead.skip_line();
    if (!ahead.next_line()) fail_truncated();
  }
  for (; !trailer.accept(framing::end_directive); trailer.next_line()) {
    if (!trailer.accept(framing::source_directive)) trailer.fail_expected("`.source` or `.end`");
    if (!source->text) source->text.emplace();
    *source->text += trailer.quoted();
  }
  if (trailer.next_line()) trailer.fail_expected("nothing after `.end`");

  StreamScanner& scanner = scanner_.emplace(dump_, body_end);
  scanner.next_line();
  scanner.expect("ember");
  scanner.word();
  if (!scanner.accept_prefix('v')) scanner.fail_expected("a version, such as `v1`");
  check_version(kind, scanner.bounded());
  if (!scanner.at_line_end()) source->name = scanner.quoted();
  return source;
}

void StreamReader::check_version(StreamKind kind, std::uint64_t version) {
  version_ = static_cast<std::uint8_t>(version);
  const int latest = latest_version(kind);
  if (version >= 1 && version <= static_cast<std::uint64_t>(latest)) return;
  fail(formatted("it has format version {}, and this Ember reads up to version {}", version,
                 latest));
}

void StreamReader::finish() {
  if (is_binary()) {
    if (next_ != limit_ || next_block() || has_unread(1)) fail("unexpected bytes at the end");
  } else if (scanner_ && scanner_->next_line()) {
    scanner_->fail_expected("`.end`");
  }
}

void StreamReader::drain() {
  try {
    while (in_blocks_) next_block();
  } catch (const DiagnosticError&) {
    return;  // The caller has an error to report already.
  }
}

bool StreamReader::has_unread(std::size_t size) {
  if (unread_.size() >= size) return true;
  if (descriptor_ < 0) return false;
  // Most streams are short, so the buffer grows only when a whole block has to fit.
  constexpr std::size_t least_read = 4096;
  std::size_t filled = unread_.size();
  if (filled != 0) std::memmove(buffer_.data(), unread_.data(), filled);
  buffer_.resize(std::max(buffer_.size(), size + least_read));
  while (filled < size) {
    const std::size_t count = read_some(descriptor_, &buffer_[filled], buffer_.size() - filled);
    if (count == 0) break;
    filled += count;
  }
  unread_ = {buffer_.data(), filled};
  return filled >= size;
}

std::string_view StreamReader::take(std::size_t size) {
  if (!has_unread(size)) fail_truncated();
  const std::string_view bytes = unread_.substr(0, size);
  unread_.remove_prefix(size);
  return bytes;
}

// Returns false at the end mark.
bool StreamReader::next_block() {
  in_blocks_ = false;
  ++block_number_;
  std::array<std::uint32_t, 2> header{};
  std::memcpy(header.data(), take(sizeof header).data(), sizeof header);
  const auto [length, checksum] = header;
  if (length == framing::failure_block && checksum >= 1 && checksum <= 255) {
    throw UpstreamFailure(static_cast<int>(checksum));
  }
  if (length > framing::max_block_size) fail("a block is too long");
  const std::string_view block = take(length);
  checksum_ = framing::checksum(checksum_, block);
  if (checksum_ != checksum) fail("a checksum does not match");
  next_ = block.data();
  limit_ = next_ + length;
  in_blocks_ = length != 0;
  return in_blocks_;
}

void StreamReader::refill() {
  assert(is_binary() && next_ == limit_);
  if (!next_block()) fail("the end mark comes too early");
}

std::uint64_t StreamReader::long_varint(std::uint8_t first) {
  std::uint64_t value = first & 0x7F;
  for (int shift = 7; shift < 64; shift += 7) {
    const std::uint8_t next = byte();
    value |= static_cast<std::uint64_t>(next & 0x7F) << shift;
    if (next < 0x80) return value;
  }
  fail("a number is too long");
}

double StreamReader::float_bits() {
  std::array<std::uint8_t, sizeof(double)> bytes{};
  for (auto& part : bytes) part = byte();
  return std::bit_cast<double>(bytes);
}

std::string_view StreamReader::string() {
  const std::size_t size = bounded();
  if (size <= static_cast<std::size_t>(limit_ - next_)) {
    next_ += size;
    return {next_ - size, size};
  }
  // The length may be a lie, so memory grows only as the bytes arrive.
  scratch_.clear();
  while (scratch_.size() < size) {
    if (next_ == limit_) refill();
    const auto part = std::min(size - scratch_.size(), static_cast<std::size_t>(limit_ - next_));
    scratch_.append(next_, part);
    next_ += part;
  }
  return scratch_;
}

void StreamReader::fail(std::string_view message) const {
  throw DiagnosticError({.kind = DiagnosticKind::damaged_stream,
                         .message = formatted("damaged stream: {}", message),
                         .location = {std::make_shared<Source>(Source{name_, std::nullopt}), {}}});
}

void StreamReader::fail_truncated() const {
  if (blames_writer_) throw UpstreamFailure(1);
  fail("truncated before its end mark");
}

}  // namespace ember
