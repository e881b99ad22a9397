// Parses a file, and tells what kind of file it is.
#include "analysis/document.h"

#include <algorithm>
#include <utility>

namespace ember::analysis {

Document::Document(std::string path, const SourcePointer& source)
    : path_(std::move(path)),
      parsed_(parse_with_recovery(source)),
      symbols_(find_symbols(parsed_.chunk, *this)) {
  const auto& statements = chunk().main->body->statements;
  const std::size_t code = statements.empty() ? text().size() : statements.front().span.begin;
  is_definitions_ = text().substr(0, code).find("---@meta") != std::string_view::npos;

  const auto uses = [this](std::string_view name) { return global(name) != nullptr; };
  const bool looks_like_one = path_.find("/policy/") != std::string::npos ||
                              path_.find("/policies/") != std::string::npos ||
                              symbols_.modules.contains("ember.policy");
  is_policy_test_ = (path_.ends_with("_test.lua") || path_.ends_with("_test.ember")) &&
                    (looks_like_one || uses("assert_denies") || uses("assert_passes") ||
                     uses("assert_warns") || uses("judge"));
  is_policy_ =
      !is_policy_test_ && (looks_like_one || uses("deny") || (uses("warn") && uses("input")));
}

const Mention* Document::mention_at(std::uint32_t offset) const {
  const auto after = std::partition_point(
      symbols_.mentions.begin(), symbols_.mentions.end(),
      [offset](const Mention& mention) { return mention.span.begin <= offset; });
  if (after == symbols_.mentions.begin() || after[-1].span.end < offset) return nullptr;
  return &after[-1];
}

const Symbol* Document::global(std::string_view name) const {
  const auto found = symbols_.globals.find(name);
  return found != symbols_.globals.end() ? found->second : nullptr;
}

void Document::for_each_token(const std::function<bool(const Token&)>& action) const {
  Lexer lexer(source(), SourceForm::file);
  Token token;
  do {
    try {
      lexer.next(token);
    } catch (const DiagnosticError& error) {
      token = {.kind = TokenKind::stray, .span = error.diagnostic.location.span, .text = {}};
    }
  } while (action(token) && token.kind != TokenKind::end_of_input);
}

const Symbol* field_of(const Symbol& owner, std::string_view name) {
  const auto& fields = owner.document->symbols().fields;
  const auto found = fields.find({&owner, name});
  return found != fields.end() ? found->second : nullptr;
}

}  // namespace ember::analysis
