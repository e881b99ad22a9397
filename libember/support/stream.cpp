// Recognising streams, and what their readers and writers have in common.
#include "support/stream.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>

#include "support/diagnostic.h"
#include "support/format.h"
#include "support/text.h"

namespace ember {
namespace {

static_assert(std::endian::native == std::endian::little, "binary streams are little-endian");

struct KindDescription {
  std::string_view name;
  std::string_view phrase;
  std::string_view writer;
  std::string_view readers;
};

constexpr std::array<KindDescription, 4> kinds = {{
    {"source", "source text", "", "ember-lex"},
    {"tokens", "tokens", "ember-lex", "ember-parse"},
    {"ast", "an AST", "ember-parse", "ember-compile or ember-interp"},
    {"bytecode", "bytecode", "ember-compile", "ember-vm"},
}};

const KindDescription& describe(StreamKind kind) { return kinds[static_cast<std::size_t>(kind)]; }

// Skips any of `separators`, then reads the name of a kind of dump.
std::optional<StreamKind> kind_after(std::string_view text, std::string_view separators) {
  const std::size_t begin = text.find_first_not_of(separators);
  if (begin == 0 || begin == std::string_view::npos) return std::nullopt;
  text.remove_prefix(begin);
  const auto kind = stream_kind_named(text.substr(0, text.find_first_of(" \t\r\n\"")));
  return kind == StreamKind::source ? std::nullopt : kind;
}

}  // namespace

std::string_view stream_kind_name(StreamKind kind) { return describe(kind).name; }
std::string_view stage_that_writes(StreamKind kind) { return describe(kind).writer; }

std::optional<StreamKind> stream_kind_named(std::string_view name) {
  for (std::size_t index = 0; index < kinds.size(); ++index) {
    if (kinds[index].name == name) return static_cast<StreamKind>(index);
  }
  return std::nullopt;
}

StreamType detect_stream(std::string_view bytes) {
  if (bytes.starts_with(framing::binary_signature[0])) {
    const std::size_t at = framing::binary_signature.size();
    if (bytes.starts_with(framing::binary_signature) && bytes.size() > at) {
      for (const auto kind : {StreamKind::tokens, StreamKind::ast}) {
        if (bytes[at] == static_cast<char>(kind)) return {kind, StreamForm::binary};
      }
    }
    return {StreamKind::bytecode, StreamForm::binary};
  }
  bytes = without_byte_order_mark(bytes);
  bytes.remove_prefix(std::min(bytes.size(), bytes.find_first_not_of(" \t\r\n")));
  if (constexpr std::string_view word = "ember"; bytes.starts_with(word)) {
    if (const auto kind = kind_after(bytes.substr(word.size()), " \t")) return {*kind};
  } else if (bytes.starts_with('{')) {
    constexpr std::string_view key = "\"ember\"";
    for (auto at = bytes.find(key); at != std::string_view::npos; at = bytes.find(key, at + 1)) {
      const auto kind = kind_after(bytes.substr(at + key.size()), " \t\r\n:\"");
      if (kind) return {*kind, StreamForm::json};
    }
  }
  return {};
}

void require_stream_kind(StreamKind found, StreamKind wanted) {
  if (found == wanted) return;
  Diagnostic diagnostic{.kind = DiagnosticKind::usage};
  diagnostic.message = formatted("expected {}, but the input is {}", describe(wanted).phrase,
                                 describe(found).phrase);
  if (found > wanted) {
    diagnostic.help = formatted("give it to {} instead", describe(found).readers);
  } else {
    std::string missing;
    for (auto kind = static_cast<std::size_t>(found); kind < static_cast<std::size_t>(wanted);) {
      append_formatted(missing, "{}{}", missing.empty() ? "" : " | ", kinds[++kind].writer);
    }
    diagnostic.help = formatted("pass it through `{}` first", missing);
  }
  throw DiagnosticError(std::move(diagnostic));
}

void reject_failed_stream(std::string_view text) {
  if (!text.ends_with('\n')) return;
  text.remove_suffix(1);
  text.remove_prefix(text.rfind('\n') + 1);
  if (!text.starts_with(framing::failure_line)) return;
  std::uint8_t status = 0;
  std::from_chars(text.data() + framing::failure_line.size(), text.data() + text.size(), status);
  if (status != 0) throw UpstreamFailure(status);
}

// This catches accidents, not forgeries: the readers and the verifier still check everything.
std::uint32_t framing::checksum(std::uint32_t previous, std::string_view block) {
  std::uint64_t sum = previous + (std::uint64_t{block.size()} << 32);
  const auto mix = [&sum](const char* bytes, std::size_t size) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes, size);
    sum = std::rotl((sum ^ word) * 0x9E3779B97F4A7C15, 29);
  };
  for (; block.size() >= sizeof sum; block.remove_prefix(sizeof sum)) mix(block.data(), sizeof sum);
  if (!block.empty()) mix(block.data(), block.size());
  return static_cast<std::uint32_t>((sum * 0x9E3779B97F4A7C15) >> 32);
}

}  // namespace ember
