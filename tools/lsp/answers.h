// Words what is known of the workspace as the JSON that the Language Server Protocol wants.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/editing/description.h"
#include "analysis/editing/navigation.h"
#include "lsp/editor_workspace.h"
#include "lsp/protocol.h"

namespace ember::tools {

// One serves one message. The workspace must not change while it lives.
class Answers {
public:
  using Document = analysis::Document;
  using Position = analysis::EditorPosition;

  Answers(EditorWorkspace& editor, const ClientCapabilities& client)
      : editor_(editor), client_(client), tracer_(editor.project().workspace()) {}

  std::string diagnostics(const Document& document);
  // Of the diagnostics that touch these lines.
  std::string fixes(const Document& document, std::uint32_t first_line, std::uint32_t last_line);
  std::string hover(const Document& document, Position position);
  std::string completions(const Document& document, Position position);
  std::string signature(const Document& document, Position position);
  std::string definitions(const Document& document, Position position);
  std::string references(const Document& document, Position position, bool with_declarations);
  std::string renamed_range(const Document& document, Position position);
  // `untraced_count` is set as in `analysis::References`.
  std::string renaming(const Document& document, Position position, std::string_view new_name,
                       std::size_t& untraced_count);
  std::string document_symbols(const Document& document);
  std::string workspace_symbols(std::string_view query);

private:
  const analysis::LineIndex& lines_of(const Document& document);
  const analysis::Mention* mention_at(const Document& document, Position position);
  std::string range(const Document& document, Span span);
  std::string location(const Document& document, Span span);
  std::vector<analysis::Finding> check(const Document& document);
  std::string diagnostic(const Document& document, const analysis::Finding& finding);
  std::string nested_symbols(const std::vector<analysis::OutlineEntry>& entries);
  std::string flat_symbol(const analysis::OutlineEntry& entry);

  EditorWorkspace& editor_;
  const ClientCapabilities& client_;
  analysis::Tracer tracer_;
  std::map<const Document*, analysis::LineIndex> lines_;
};

}  // namespace ember::tools
