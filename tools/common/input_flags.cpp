// A file's name tells its format, unless a flag does.
#include "common/input_flags.h"

#include "common/files.h"

namespace ember::tools {

std::optional<document::Format> given_input_format(const CommandLine& line) {
  const std::optional<std::string> name = line.value(Flag::input_format);
  if (!name) return std::nullopt;
  const std::optional<document::Format> format = document::format_named(*name);
  if (!format) usage_error("--input-format must be json, jsonl, yaml or toml");
  return format;
}

SourcePointer read_document_text(const std::string& path, std::optional<std::uint64_t> most_bytes) {
  const InputFile file(path);
  return std::make_shared<Source>(
      Source{file.chunk_name(), document::as_utf8(file.read_all(most_bytes))});
}

// It never guesses from the text: a failed command's "error: no such plan" is valid YAML.
document::Input read_input_flag(const CommandLine& line, std::optional<std::uint64_t> most_bytes) {
  const std::string path = *line.value(Flag::input);
  const document::Format format = given_input_format(line).value_or(
      document::format_of_path(path).value_or(document::Format::json));
  return document::read_one(read_document_text(path, most_bytes), format,
                            most_bytes.value_or(SIZE_MAX));
}

Diagnostic with_input_help(const CommandLine& line, Diagnostic diagnostic) {
  const std::optional<std::string> path = line.value(Flag::input);
  const SourcePointer& source = diagnostic.location.source;
  if (path && source && source->name == chunk_name_for(*path) &&
      diagnostic.kind == DiagnosticKind::syntax && !line.has(Flag::input_format) &&
      !document::format_of_path(*path)) {
    diagnostic.help = "for YAML or TOML, give `--input-format`";
  }
  return diagnostic;
}

}  // namespace ember::tools
