// The flags that hand a script a document: --input and --input-format.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "common/command_line.h"
#include "document/reading.h"
#include "support/diagnostic.h"

namespace ember::tools {

std::optional<document::Format> given_input_format(const CommandLine& line);

// A file's text in UTF-8; `-` is stdin. More than `most_bytes` is the memory budget's error.
SourcePointer read_document_text(const std::string& path, std::optional<std::uint64_t> most_bytes);

// Reads the file that --input names, which must have been given.
document::Input read_input_flag(const CommandLine& line, std::optional<std::uint64_t> most_bytes);

// Adds a help line if the error is in an input that was read as JSON for want of a format.
Diagnostic with_input_help(const CommandLine& line, Diagnostic diagnostic);

}  // namespace ember::tools
