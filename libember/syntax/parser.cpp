// The parser's entry points, and how it takes tokens. grammar.h says how the parser works.
#include "syntax/parser.h"

#include <algorithm>
#include <utility>

#include "syntax/grammar.h"
#include "syntax/resolver.h"

namespace ember {

ast::Chunk parse(SourcePointer source, SourceForm form, Packer* packer) {
  Lexer lexer(std::move(source), form);
  return parse(lexer, packer);
}

ast::Chunk parse(TokenSource& tokens, Packer* packer, ParserTrace* trace) {
  ast::Chunk chunk;
  chunk.packer = packer;
  std::vector<Diagnostic> syntax_errors =
      Parser(trace != nullptr ? *trace : tokens, chunk, false, trace).parse_chunk();
  // The tree stops at a syntax error, so whatever the resolver finds in it comes earlier.
  std::vector<Diagnostic> errors = resolve(chunk);
  if (!errors.empty()) throw DiagnosticError(std::move(errors.front()));
  if (!syntax_errors.empty()) throw DiagnosticError(std::move(syntax_errors.front()));
  return chunk;
}

RecoveredChunk parse_with_recovery(const SourcePointer& source) {
  RecoveredChunk result;
  Lexer lexer(source, SourceForm::file);
  result.errors = Parser(lexer, result.chunk, true).parse_chunk();
  for (Diagnostic& error : resolve(result.chunk)) result.errors.push_back(std::move(error));
  std::sort(result.errors.begin(), result.errors.end(), [](const auto& a, const auto& b) {
    return a.location.span.begin < b.location.span.begin;
  });
  return result;
}

Parser::Parser(TokenSource& tokens, ast::Chunk& chunk, bool recovering, ParserTrace* trace)
    : tokens_(tokens), chunk_(chunk), trace_(trace), lists_(chunk.arena), recovering_(recovering) {
  chunk_.source = tokens.source();
  token_.span = previous_;
}

// chunk ::= block <eof>
std::vector<Diagnostic> Parser::parse_chunk() {
  advance();
  const TracedRule rule(trace_, "chunk");
  auto* body = begin<ast::Block>();
  const std::size_t mark = lists_.mark();
  for (;;) {
    statements(false);
    if (at(TokenKind::end_of_input)) break;
    fail_expecting(TokenKind::end_of_input);
    if (calm_down()) advance();
  }
  body->statements = lists_.finish<ast::Statement>(mark);
  body->span = {0, token_.span.end, previous_.line};
  body->open_line = 1;
  body->end_line = previous_.line;

  chunk_.main = begin<ast::Function>({0, token_.span.end, 0});
  chunk_.main->has_varargs = true;
  chunk_.main->body = body;
  chunk_.main->has_syntax_error = panic_count_ > 0;
  return std::move(errors_);
}

void Parser::advance() {
  if (panicking_) return;
  previous_ = token_.span;
  previous_kind_ = token_.kind;
  try {
    tokens_.next(token_);
  } catch (DiagnosticError& error) {
    if (error.diagnostic.kind != DiagnosticKind::syntax) throw;
    token_ = {.kind = TokenKind::stray, .span = error.diagnostic.location.span, .text = {}};
    panic(std::move(error.diagnostic));
  }
}

bool Parser::at_block_end() const {
  using enum TokenKind;
  return at(end) || at(else_) || at(elseif) || at(until) || at(end_of_input);
}

Parser::Opener Parser::open() {
  const Opener opener{token_.kind, token_.span};
  advance();
  return opener;
}

void Parser::expect(TokenKind kind) {
  if (!accept(kind)) fail_expecting(kind);
}

void Parser::expect_closing(TokenKind kind, Opener opener) {
  if (!accept(kind)) {
    fail_unclosed(kind, opener);
  } else if (kind == TokenKind::end && opener.span.line != previous_.line) {
    closed_blocks_.push_back({opener.kind, opener.span, previous_});
  }
}

std::string_view Parser::expect_name() {
  if (!at(TokenKind::name)) {
    fail_expecting(TokenKind::name);
    return "";
  }
  const std::string_view text = chunk_.arena.copy(token_.text);
  advance();
  return text;
}

// The caller leaves the level again.
void Parser::enter_level() {
  if (++level_ > ast::max_syntax_levels) fail_too_deep();
}

}  // namespace ember
