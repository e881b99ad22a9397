// A file that an editor has open. Each answer is the JSON that the Language Server Protocol wants.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/document.h"
#include "analysis/line_index.h"

namespace ember::tools {

std::string json_string(std::string_view bytes);

class EditorFile {
public:
  // The names must outlive the file.
  EditorFile(std::string_view uri, std::string_view text, const analysis::Names& known_globals);

  std::string diagnostics() const;
  // Of the diagnostics that touch these lines.
  std::string fixes(std::uint32_t first_line, std::uint32_t last_line) const;
  std::string hover(analysis::EditorPosition position) const;
  std::string definitions(analysis::EditorPosition position) const;
  std::string symbols() const;

private:
  std::string range(Span span) const;
  std::string location(Span span) const;
  Span visible_span(const Diagnostic& diagnostic) const;
  std::string diagnostic(const Diagnostic& found) const;
  std::string outline(const std::vector<analysis::OutlineEntry>& entries) const;

  std::string quoted_uri_;
  const analysis::Names& known_globals_;
  analysis::Document document_;
  analysis::LineIndex lines_;
  std::vector<Diagnostic> diagnostics_;
};

}  // namespace ember::tools
