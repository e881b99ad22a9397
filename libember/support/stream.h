// The framing that the token, AST and bytecode formats share. A format writes and reads only its
// own body, through stream_writer.h and stream_reader.h.
//
// Text form:
//     ember tokens v1 "@f.ember"     kind, version and (optionally) chunk name
//     ...body...
//     .source "return 1 + 2\n"       one for each line of source, or none
//     .end
//
// Binary form: the bytes 27 'E' 'm' 'b', the kind and the version, then blocks. Each is a 32-bit
// length, a 32-bit running checksum and that many bytes; an empty block marks the end. Joined, they
// hold the chunk name, the source text and the body.
//
// JSON form: one object whose member "ember" names the kind.
//
// A stage that fails ends its output with the line `ember failed STATUS`, or in the binary form
// with a block of length `failure_block` whose checksum is the status.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <string_view>

namespace ember {

// In pipeline order.
enum class StreamKind : std::uint8_t { source, tokens, ast, bytecode };
enum class StreamForm : std::uint8_t { text, binary, json };
// Remarks for people, which a reader skips: comments in text, and members that begin with `_` in
// JSON.
enum class Annotations : bool { left_out, included };

// A stream names the lowest version that can hold it, so that an older Ember reads all that it can.
inline constexpr int stream_version = 1;
inline constexpr int bytecode_version_with_data = 2;  // It adds the opcode `init_data`.
constexpr int latest_version(StreamKind kind) {
  return kind == StreamKind::bytecode ? bytecode_version_with_data : stream_version;
}

struct StreamType {
  StreamKind kind = StreamKind::source;
  StreamForm form = StreamForm::text;
};

// "source", "tokens", "ast" or "bytecode".
std::string_view stream_kind_name(StreamKind kind);
std::optional<StreamKind> stream_kind_named(std::string_view name);

// The executable that writes this kind of stream.
std::string_view stage_that_writes(StreamKind kind);

// Tells a dump from source; no valid Lua chunk begins as a dump does. The first line is enough,
// except for JSON. Anything unrecognised after byte 27 counts as bytecode, whose reader will say
// what is wrong with it.
StreamType detect_stream(std::string_view bytes);

// Throws a usage error that names the missing stages, unless the kinds are the same.
void require_stream_kind(StreamKind found, StreamKind wanted);

// An earlier stage failed and has said why: exit with its status, in silence.
class UpstreamFailure : public std::exception {
public:
  explicit UpstreamFailure(int status) : status(status) {}
  const char* what() const noexcept override { return "the stage that wrote this stream failed"; }

  int status;
};

// Throws UpstreamFailure if the text ends with a failure marker.
void reject_failed_stream(std::string_view text);

namespace framing {

inline constexpr std::string_view binary_signature = "\033Emb";
inline constexpr std::size_t binary_header_size = binary_signature.size() + 2;
inline constexpr std::size_t block_header_size = 8;
// Half of a pipe's capacity, so that one stage fills a block while the next empties another.
inline constexpr std::size_t max_block_size = std::size_t{32} * 1024;
inline constexpr std::uint32_t failure_block = 0xFFFFFFFF;
inline constexpr std::string_view failure_line = "ember failed ";
inline constexpr std::string_view source_directive = ".source";
inline constexpr std::string_view end_directive = ".end";

std::uint32_t checksum(std::uint32_t previous, std::string_view block);

}  // namespace framing

}  // namespace ember
