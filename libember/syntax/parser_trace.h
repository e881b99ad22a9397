// Shows the parser at work: each rule as it is entered, and each token as it is taken.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "syntax/token.h"

namespace ember {

// It stands between the parser and its tokens. The parser asks for a token when it takes the one
// before.
class ParserTrace final : public TokenSource {
public:
  // Takes one line, with its newline.
  using Sink = std::function<void(std::string_view)>;
  ParserTrace(TokenSource& tokens, Sink write) : tokens_(tokens), write_(std::move(write)) {}

  void next(Token& token) override;
  SourcePointer source() const override { return tokens_.source(); }

  // A limit is the priority that an operator must exceed to become part of an expression.
  void enter(std::string_view rule, int limit);
  void leave() { --depth_; }

private:
  void write(std::string_view text) const;

  TokenSource& tokens_;
  Sink write_;
  std::string waiting_;  // The token that the parser is looking at.
  std::uint32_t line_ = 1;
  std::size_t depth_ = 0;
};

// Lasts as long as the parser is inside a rule. The trace may be null.
class TracedRule {
public:
  TracedRule(ParserTrace* trace, const char* rule, int limit = 0) : trace_(trace) {
    if (trace_ != nullptr) [[unlikely]]
      trace_->enter(rule, limit);
  }
  TracedRule(const TracedRule&) = delete;
  TracedRule& operator=(const TracedRule&) = delete;
  ~TracedRule() {
    if (trace_ != nullptr) [[unlikely]]
      trace_->leave();
  }

private:
  ParserTrace* trace_;
};

}  // namespace ember
