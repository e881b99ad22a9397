// One file, parsed and indexed.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/symbols.h"
#include "support/diagnostic.h"
#include "syntax/parser.h"

namespace ember::analysis {

class Document {
public:
  // The path is absolute if the text is a file's. Otherwise it is any name that no other has.
  Document(std::string path, const SourcePointer& source);
  // Its symbols point back at it.
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;

  const std::string& path() const { return path_; }
  const SourcePointer& source() const { return parsed_.chunk.source; }
  std::string_view text() const { return *source()->text; }
  std::string_view text(Span span) const {
    return text().substr(span.begin, span.end - span.begin);
  }
  const ast::Chunk& chunk() const { return parsed_.chunk; }
  const std::vector<Diagnostic>& syntax_errors() const { return parsed_.errors; }
  const Symbols& symbols() const { return symbols_; }

  // The name at, or ending at, this offset. Null if there is none.
  const Mention* mention_at(std::uint32_t offset) const;
  // Null if the file does not mention it.
  const Symbol* global(std::string_view name) const;
  // Calls `action` with each token, for as long as it gives true. A bad token is a `stray`.
  void for_each_token(const std::function<bool(const Token&)>& action) const;

  // Whether it has `---@meta` above its code: then it only describes what a host provides.
  bool is_definitions() const { return is_definitions_; }
  // Whether it is for `ember policy`, to judge by its folder and the names that it uses.
  bool is_policy() const { return is_policy_; }
  bool is_policy_test() const { return is_policy_test_; }

private:
  std::string path_;
  RecoveredChunk parsed_;
  Symbols symbols_;
  bool is_definitions_ = false;
  bool is_policy_ = false;
  bool is_policy_test_ = false;
};

// Null if the owner's file mentions no such field of it.
const Symbol* field_of(const Symbol& owner, std::string_view name);

}  // namespace ember::analysis
