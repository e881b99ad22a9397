// Reading JSON, JSON Lines, YAML and TOML into trees. Start here to read this folder.
//
//     for (const Section& section : split(*source->text, format)) {
//       const Tree tree = read(source, section, format, most_bytes);
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "document/tree.h"

namespace ember::document {

enum class Format : std::uint8_t { json, json_lines, yaml, toml };

// From "json", "jsonl", "ndjson", "yaml", "yml" or "toml", in either case.
std::optional<Format> format_named(std::string_view name);
// From the path's extension.
std::optional<Format> format_of_path(std::string_view path);
// For text that has no name: JSON or JSON Lines if it starts with a bracket, and otherwise YAML.
Format guess_format(std::string_view text);
// "JSON", "YAML" or "TOML".
std::string_view format_title(Format format);

// Converts text that has UTF-16's byte order mark, as PowerShell writes it. Any other is unchanged.
std::string as_utf8(std::string text);

// Bytes of a file that can be read without the rest: a line of JSON Lines, or a YAML document.
struct Section {
  std::size_t size() const { return end - begin; }

  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  std::uint32_t line = 1;  // The first.
};

// It leaves out byte order marks, and sections that are blank.
std::vector<Section> split(std::string_view text, Format format);

// Throws a DiagnosticError that points into the source. A tree that needs more than `most_bytes`,
// or would with its aliases written out, is the memory budget's error.
Tree read(const SourcePointer& source, Section section, Format format, std::size_t most_bytes);

// The same for a whole file, which must hold just one document.
Input read_one(SourcePointer source, Format format, std::size_t most_bytes);

}  // namespace ember::document
