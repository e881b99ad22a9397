// Writes the framing that stream.h describes.
#include "support/stream_writer.h"

#include <algorithm>
#include <cassert>
#include <cstring>

#include "support/descriptor.h"
#include "support/text.h"

namespace ember {
namespace {

// Room is kept in front of the block, so that headers go out with it in one write.
constexpr std::size_t headroom = framing::binary_header_size + framing::block_header_size;

}  // namespace

StreamWriter::StreamWriter(Sink sink, StreamForm form, bool strip)
    : sink_(std::move(sink)),
      form_(form),
      strip_(strip),
      buffer_(std::make_unique_for_overwrite<char[]>(headroom + framing::max_block_size)),
      next_(block()),
      limit_(next_ + framing::max_block_size) {}

StreamWriter::StreamWriter(int descriptor, StreamForm form, bool strip)
    : StreamWriter([descriptor](std::string_view bytes) { write_all(descriptor, bytes); }, form,
                   strip) {}

StreamWriter::StreamWriter(std::string& destination, StreamForm form, bool strip)
    : StreamWriter([&destination](std::string_view bytes) { destination += bytes; }, form, strip) {}

char* StreamWriter::block() const { return buffer_.get() + headroom; }

// A chunk loaded from a string is named by its own text, which stripping must not leave behind.
std::string_view StreamWriter::chunk_name() const {
  const bool labelled = source_->name.starts_with('@') || source_->name.starts_with('=');
  return strip_ && !labelled ? "=?" : std::string_view(source_->name);
}

void StreamWriter::begin(StreamKind kind, SourcePointer source, int version) {
  kind_ = kind;
  version_ = version;
  source_ = source ? std::move(source) : std::make_shared<Source>(Source{"=?", std::nullopt});
  if (form_ == StreamForm::text) {
    print("ember {} v{} {}\n", stream_kind_name(kind), version, quoted_string(chunk_name()));
  } else if (is_binary()) {
    string(chunk_name());
    const bool has_text = source_->text && !strip_;
    byte(has_text);
    if (has_text) string(*source_->text);
  }
}

void StreamWriter::finish() {
  if (form_ == StreamForm::text) {
    assert((next_ == block() || next_[-1] == '\n') && "the body ends with a newline");
    if (source_->text && !strip_) write_source_lines();
    print("{}\n", framing::end_directive);
  }
  flush();
  if (is_binary()) send_block(0, framing::checksum(checksum_, {}));
}

void StreamWriter::fail(int status) {
  next_ = block();
  if (is_binary() && sent_anything_) {
    send_block(framing::failure_block, static_cast<std::uint32_t>(status));
  } else {
    send(formatted("{}{}{}\n", sent_anything_ ? "\n" : "", framing::failure_line, status));
  }
}

void StreamWriter::write_source_lines() {
  std::string_view text = *source_->text;
  do {
    const std::size_t size = std::min(text.find('\n'), text.size() - 1) + 1;
    print("{} ", framing::source_directive);
    quoted(text.substr(0, size));
    byte('\n');
    text.remove_prefix(size);
  } while (!text.empty());
}

void StreamWriter::write_in_parts(std::string_view bytes) {
  while (!bytes.empty()) {
    if (next_ == limit_) flush();
    const std::size_t size = std::min(bytes.size(), static_cast<std::size_t>(limit_ - next_));
    next_ = std::copy_n(bytes.begin(), size, next_);
    bytes.remove_prefix(size);
  }
}

void StreamWriter::quoted(std::string_view bytes) {
  scratch_.clear();
  append_quoted(scratch_, bytes);
  write(scratch_);
}

void StreamWriter::flush() {
  const std::string_view pending(block(), next_);
  if (pending.empty()) return;
  if (is_binary()) {
    checksum_ = framing::checksum(checksum_, pending);
    send_block(static_cast<std::uint32_t>(pending.size()), checksum_);
  } else {
    send(pending);
  }
  next_ = block();
}

void StreamWriter::send_block(std::uint32_t length, std::uint32_t checksum) {
  const std::uint32_t header[] = {length, checksum};
  char* begin = block() - sizeof header;
  std::memcpy(begin, header, sizeof header);
  if (!sent_anything_) {
    begin = buffer_.get();
    char* after =
        std::copy_n(framing::binary_signature.begin(), framing::binary_signature.size(), begin);
    after[0] = static_cast<char>(kind_);
    after[1] = static_cast<char>(version_);
  }
  send({begin, next_});
}

void StreamWriter::send(std::string_view bytes) {
  sent_anything_ = true;
  sink_(bytes);
}

}  // namespace ember
