// What works as a series of entries needs small changes to work as one chunk.
#include "repl/script.h"

#include <unistd.h>

#include "support/descriptor.h"
#include "support/diagnostic.h"
#include "support/format.h"
#include "support/text.h"
#include "syntax/lexer.h"
#include "syntax/resolver.h"

namespace ember {

ReplScript::Part ReplScript::part_for(const ReplEntry& entry) {
  Part part{*entry.tree->source->text};
  const ast::List<ast::Statement>& statements = entry.tree->main->body->statements;
  if (statements.empty() ||
      (entry.is_expression && statements[0].as<ast::Return>().values.empty())) {
    return {};
  }
  for (const ast::Statement& statement : statements) {
    if (const auto* local = statement.try_as<ast::Local>()) part.locals += local->variables.size();
    if (statement.is<ast::LocalFunction>()) ++part.locals;
    if (statement.is<ast::Label>()) part.has_label = true;
  }
  // A `return` would end the script, and most expressions are not statements: print the values.
  if (const auto* result = statements.back().try_as<ast::Return>()) {
    const auto& values = result->values;
    const std::size_t begin = values.empty() ? result->span.end : values.front().span.begin;
    const std::size_t end = values.empty() ? result->span.end : values.back().span.end;
    if (!entry.is_expression || values.size() != 1 || !ast::is_call(values.front())) {
      part.text.insert(end, ")");
      const std::size_t start = entry.is_expression ? begin : result->span.begin;
      part.text.replace(start, begin - start, "print(");
    }
  }
  if (entry.form == SourceForm::file) {
    part.text = without_byte_order_mark(part.text);
    if (part.text.starts_with('#')) part.text.erase(0, part.text.find('\n'));
  }
  // A bracket would call whatever the line before it ends with.
  Token first;
  Lexer(entry.tree->source, entry.form).next(first);
  if (first.kind == TokenKind::open_paren) part.text.insert(0, ";");
  if (!part.text.ends_with('\n')) part.text += '\n';
  return part;
}

void ReplScript::add(const Part& part) {
  if (!file_) return;
  // One function has room for only so many locals, and for each label once.
  constexpr std::size_t comfortable_locals = max_local_variables * 3 / 4;
  if ((locals_ > 0 && locals_ + part.locals > comfortable_locals) ||
      (has_label_ && part.has_label)) {
    std::fputs("return (function(...)\n", file_.get());
    ++open_functions_;
    locals_ = 0;
    has_label_ = false;
  }
  locals_ += part.locals;
  has_label_ = has_label_ || part.has_label;
  std::fwrite(part.text.data(), 1, part.text.size(), file_.get());
}

std::string ReplScript::text() const {
  if (!file_ || std::fflush(file_.get()) != 0 || std::ferror(file_.get()) != 0) {
    throw DiagnosticError({.kind = DiagnosticKind::output,
                           .message = "the entries could not be kept in a temporary file"});
  }
  std::string script;
  lseek(fileno(file_.get()), 0, SEEK_SET);
  read_rest(fileno(file_.get()), script);
  for (std::size_t count = 0; count < open_functions_; ++count) script += "end)(...)\n";
  return script;
}

}  // namespace ember
