// Help for syntax errors: it guesses what was meant, mostly from habits of other languages.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "support/diagnostic.h"
#include "syntax/token.h"

namespace ember {

// What the parser was looking for.
struct Expectation {
  TokenKind token = TokenKind::stray;  // `stray` for no token in particular.
  bool expression = false;
  bool statement = false;  // It has an expression that is neither a call nor assigned to.
  bool arguments = false;
};

struct ErrorSite {
  const Token& token;
  TokenKind previous_kind;
  Span previous;
  Span statement_start;
  Expectation expected;
};

// May add help and a fix, and widen the span to cover the whole mistake.
void add_hints(Diagnostic& diagnostic, const ErrorSite& site);

struct ClosedBlock {
  TokenKind kind;
  Span opener;
  Span closer;
};

// When an `end` is missing, inner blocks take the ends of outer ones, so the parser blames the
// outermost. Indentation shows the real one.
void point_at_missing_end(Diagnostic& diagnostic, Span opener, std::span<const ClosedBlock> blocks);

// The white space that begins the line on which `offset` lies.
std::size_t indentation(std::string_view text, std::size_t offset);

}  // namespace ember
