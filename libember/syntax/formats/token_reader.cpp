// Reads token streams. In text and JSON, a token without a position takes that of the one before.
#include <array>
#include <utility>

#include "support/json_stream.h"
#include "syntax/formats/positions.h"
#include "syntax/formats/text_values.h"
#include "syntax/formats/token_stream.h"
#include "syntax/lexer.h"

namespace ember {
namespace {

constexpr std::string_view category_list = "name, keyword, symbol, string, integer, float or eof";

// For "keyword" and "symbol", one kind of that category.
std::optional<TokenKind> kind_in_category(std::string_view category) {
  using enum TokenKind;
  for (const TokenKind kind : {plus, name, and_, string, integer, floating, end_of_input}) {
    if (token_category(kind) == category) return kind;
  }
  return std::nullopt;
}

std::optional<TokenKind> kind_spelled(std::string_view text, TokenKind like) {
  const TokenKind kind = fixed_token(text);
  if (token_category(kind) != token_category(like)) return std::nullopt;
  return kind;
}

// Once the tokens have run out, it checks the end of the stream and then repeats the last token.
class TokenReader : public TokenSource {
public:
  explicit TokenReader(StreamReader& reader) : reader_(reader) {}

  void next(Token& token) final {
    if (ended_) {
      token = {.kind = TokenKind::end_of_input, .span = previous_, .text = {}};
      return;
    }
    read(token);
    previous_ = token.span;
    if (token.kind != TokenKind::end_of_input) return;
    ended_ = true;
    reader_.finish();
  }

protected:
  virtual void read(Token& token) = 0;

  StreamReader& reader_;
  Span previous_;

private:
  bool ended_ = false;
};

class BinaryTokens final : public TokenReader {
public:
  BinaryTokens(StreamReader& reader, SourcePointer source)
      : TokenReader(reader), source_(std::move(source)), extent_(extent_of(*source_)) {}

  SourcePointer source() const override { return source_; }

private:
  void read(Token& token) override {
    const std::uint8_t kind = reader_.byte();
    token.kind = static_cast<TokenKind>(kind);
    if (kind >= token_spellings.size() || token.kind == TokenKind::stray) {
      reader_.fail("unknown kind of token");
    }
    token.span = positions_.read(reader_, extent_);
    switch (token.kind) {
      case TokenKind::name:
        token.text = reader_.string();
        if (token.text.empty()) reader_.fail("a name is empty");
        break;
      case TokenKind::string: token.text = reader_.string(); break;
      case TokenKind::integer: token.integer = reader_.signed_varint(); break;
      case TokenKind::floating: token.floating = reader_.float_bits(); break;
      default: break;
    }
  }

  SourcePointer source_;
  std::uint32_t extent_;
  BinaryPositions positions_;
};

class TextTokens final : public TokenReader {
public:
  TextTokens(StreamReader& reader, SourcePointer source)
      : TokenReader(reader), scanner_(reader.scanner()), positions_(reader, std::move(source)) {}

  SourcePointer source() const override { return positions_.source(); }

private:
  void read(Token& token) override {
    if (!scanner_.next_line()) {
      token = {.kind = TokenKind::end_of_input, .span = previous_, .text = {}};
      return;
    }
    const std::optional<TokenKind> kind = kind_in_category(scanner_.peek_word());
    if (!kind) scanner_.fail_expected(category_list);
    scanner_.word();
    token.kind = *kind;
    switch (*kind) {
      case TokenKind::end_of_input: break;
      case TokenKind::name: token.text = text_ = read_name(scanner_); break;
      case TokenKind::string: token.text = text_ = scanner_.quoted(); break;
      case TokenKind::integer: token.integer = read_integer(scanner_); break;
      case TokenKind::floating: token.floating = read_float(scanner_); break;
      default: token.kind = read_spelling(*kind);
    }
    token.span = positions_.read(scanner_.location().span, previous_);
    if (token.kind == TokenKind::end_of_input && scanner_.next_line()) {
      scanner_.fail_expected("no token after `eof`");
    }
  }

  TokenKind read_spelling(TokenKind like) {
    const bool quoted = scanner_.peek() == '"' || scanner_.peek() == '\'';
    text_ = quoted ? scanner_.quoted() : scanner_.word("a spelling (`,` and `;` need quotes)");
    const std::optional<TokenKind> kind = kind_spelled(text_, like);
    if (!kind) scanner_.fail(formatted("Lua has no such {}", token_category(like)));
    return *kind;
  }

  StreamScanner& scanner_;
  TextPositions positions_;
  std::string text_;
};

class JsonTokens final : public TokenReader {
public:
  explicit JsonTokens(StreamReader& reader)
      : TokenReader(reader), json_(reader, StreamKind::tokens, "tokens") {
    json_.member(json_.root(), "tokens");
  }

  SourcePointer source() const override { return json_.source(); }

private:
  void read(Token& token) override {
    const std::size_t count = json_.count(json_.root(), "tokens");
    if (index_ == count) {
      token = {.kind = TokenKind::end_of_input, .span = previous_, .text = {}};
      return;
    }
    const JsonValue& object = json_.element(json_.root(), "tokens", index_++);
    json_.check_members(object, std::to_array<std::string_view>({"kind", "value", "span"}));
    std::optional<TokenKind> kind = kind_in_category(json_.bytes(object, "kind"));
    if (!kind) json_.fail(object, formatted("the kind must be {}", category_list));
    switch (*kind) {
      case TokenKind::end_of_input:
        if (index_ != count) json_.fail(object, "no token can follow `eof`");
        break;
      case TokenKind::name: token.text = json_.name(object, "value"); break;
      case TokenKind::string: token.text = json_.bytes(object, "value"); break;
      case TokenKind::integer: token.integer = json_.integer(object, "value"); break;
      case TokenKind::floating: token.floating = json_.floating(object, "value"); break;
      default: kind = kind_spelled(json_.bytes(object, "value"), *kind);
    }
    if (!kind) json_.fail(object, "Lua has no such keyword or symbol");
    token.kind = *kind;
    token.span = json_.span(object, "span", previous_);
  }

  JsonReader json_;
  std::size_t index_ = 0;
};

}  // namespace

std::unique_ptr<TokenSource> read_tokens(StreamReader& reader) {
  SourcePointer source = reader.begin(StreamKind::tokens);
  if (reader.is_binary()) return std::make_unique<BinaryTokens>(reader, std::move(source));
  if (reader.form() == StreamForm::json) return std::make_unique<JsonTokens>(reader);
  return std::make_unique<TextTokens>(reader, std::move(source));
}

}  // namespace ember
