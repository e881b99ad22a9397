#include "coverage/coverage.h"

#include <boost/crc.hpp>
#include <filesystem>
#include <fstream>
#include <optional>
#include <set>

#include "bytecode/bytecode_stream.h"
#include "runtime/heap/heap.h"
#include "support/format.h"
#include "support/label.h"

namespace ember::coverage {
namespace {

namespace fs = std::filesystem;

// Roughly what an instrumented program and its counters take, for each byte of its stream.
constexpr std::size_t memory_per_stream_byte = 8;
constexpr std::size_t longest_first_line = 4096;

std::string checksum_of(std::string_view text) {
  boost::crc_32_type checksum;
  checksum.process_bytes(text.data(), text.size());
  return formatted("{:08x}", checksum.checksum());
}

std::string_view after_first_line(std::string_view text) {
  const std::size_t end = text.find('\n');
  return end == std::string_view::npos ? "" : text.substr(end + 1);
}

// The file's checksum, if the chunk was made from it. A script can give a chunk any name, and a
// report must not lead genhtml to publish some other file. Loaders may blank out a `#!` line.
std::optional<std::string> checksum_if_source(const fs::path& path, std::string_view chunk) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);  // Only a regular file has one.
  if (error || size > chunk.size() + longest_first_line) return std::nullopt;
  std::string text(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(text.data(), std::ssize(text)))
    return std::nullopt;
  const std::string_view rest = after_first_line(text);
  const bool matches = without_byte_order_mark(text) == without_byte_order_mark(chunk) ||
                       (rest.find_first_not_of(" \t\r\n") != std::string_view::npos &&
                        rest == after_first_line(chunk));
  return matches ? std::optional(checksum_of(text)) : std::nullopt;
}

}  // namespace

std::shared_ptr<const Program> Coverage::instrument(Heap& heap,
                                                    std::shared_ptr<const Program> program) {
  const std::string_view name = program->source ? std::string_view(program->source->name) : "";
  const bool is_file = name.starts_with('@');
  const bool is_named = name.starts_with('=') && chunks_ == Chunks::files_and_named;
  if ((!is_file && !is_named) || name.size() == 1 || program->main.spans.empty()) return program;

  std::error_code ignored;
  std::string path(name.substr(1));
  if (is_file) path = fs::absolute(path, ignored);
  std::string key;
  StreamWriter writer(key, StreamForm::binary);
  write_bytecode(writer, *program);
  key += path;

  auto found = known_.find(key);
  if (found == known_.end()) {
    heap.add_external(key.size() * memory_per_stream_byte);
    loaded_.push_back({std::move(path), std::make_shared<const InstrumentedProgram>(
                                            coverage::instrument(*program, probes))});
    found = known_.emplace(std::move(key), &loaded_.back()).first;
  }
  const auto& instrumented = found->second->instrumented;
  return {instrumented, &instrumented->program};
}

void Coverage::add_to(Tracefile& tracefile) {
  probes.settle();
  std::set<std::string> sources;
  for (const auto& [given_path, instrumented] : loaded_) {
    const Source& source = *instrumented->program.source;
    const bool is_file = source.name.starts_with('@');
    std::error_code ignored;
    const std::string path =
        is_file ? fs::canonical(given_path, ignored).string() : plain_label(given_path);
    if (path.empty() || path.find_first_of("\r\n") != std::string::npos)
      continue;  // lcov has no escapes.

    // What `string.dump` made has no text, and counts toward the chunk that it was dumped from.
    std::optional<std::string> checksum;
    if (source.text) {
      checksum = is_file ? checksum_if_source(path, *source.text) : checksum_of(*source.text);
    }
    if (checksum) {
      sources.insert(path);
    } else if (source.text || !sources.contains(path)) {
      continue;
    }
    FileRecord record = instrumented->read(probes);
    record.checksum = checksum.value_or("");
    tracefile.add(path, std::move(record));
  }
}

}  // namespace ember::coverage
