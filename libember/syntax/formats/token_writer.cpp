// Writes token streams.
#include "support/diagnostic.h"
#include "support/json_stream.h"
#include "support/text.h"
#include "syntax/formats/positions.h"
#include "syntax/formats/text_values.h"
#include "syntax/formats/token_stream.h"
#include "syntax/parser.h"

namespace ember {
namespace {

// Every form ends with the `end_of_input` token, whose position some errors need.
template <typename Action>
void for_each_token(TokenSource& tokens, Action action) {
  Token token;
  do {
    tokens.next(token);
    if (token.kind == TokenKind::stray) {
      throw DiagnosticError({.kind = DiagnosticKind::syntax,
                             .message = "unexpected symbol",
                             .location = {tokens.source(), token.span}});
    }
    action(token);
  } while (token.kind != TokenKind::end_of_input);
}

void write_binary(StreamWriter& writer, TokenSource& tokens) {
  BinaryPositions positions;
  for_each_token(tokens, [&](const Token& token) {
    writer.byte(static_cast<std::uint8_t>(token.kind));
    positions.write(writer, token.span);
    switch (token.kind) {
      case TokenKind::name:
      case TokenKind::string: return writer.string(token.text);
      case TokenKind::integer: return writer.signed_varint(token.integer);
      case TokenKind::floating: return writer.float_bits(token.floating);
      default: return;
    }
  });
}

void write_text(StreamWriter& writer, TokenSource& tokens) {
  constexpr std::size_t value_column = 8;
  constexpr std::size_t position_column = 23;
  std::string line;
  for_each_token(tokens, [&](const Token& token) {
    line = token_category(token.kind);
    line.resize(value_column, ' ');
    switch (token.kind) {
      case TokenKind::end_of_input: break;
      case TokenKind::name: append_name(line, token.text); break;
      case TokenKind::string: append_quoted(line, token.text); break;
      case TokenKind::integer: append_number(line, token.integer); break;
      case TokenKind::floating: append_number(line, token.floating); break;
      // Bare, these would begin a comment and separate words.
      case TokenKind::semicolon:
      case TokenKind::comma: append_quoted(line, spelling(token.kind)); break;
      default: line += spelling(token.kind);
    }
    if (line.size() < position_column) line.resize(position_column, ' ');
    append_position(line, token.span);
    writer.write(line += '\n');
  });
}

void write_json(StreamWriter& writer, TokenSource& tokens) {
  begin_json(writer, StreamKind::tokens, *tokens.source(), "tokens");
  writer.write("[\n");
  std::string line;
  for_each_token(tokens, [&](const Token& token) {
    const bool is_last = token.kind == TokenKind::end_of_input;
    line.clear();
    ((line += R"({"kind":")") += token_category(token.kind)) += is_last ? "\"" : R"(","value":)";
    switch (token.kind) {
      case TokenKind::end_of_input: break;
      case TokenKind::name:
      case TokenKind::string: append_json(line, token.text); break;
      case TokenKind::integer: append_json(line, token.integer); break;
      case TokenKind::floating: append_json(line, token.floating); break;
      default: append_json(line, spelling(token.kind));
    }
    append_json(line += R"(,"span":)", token.span);
    writer.write(line += is_last ? "}\n]}\n" : "},\n");
  });
}

}  // namespace

std::string_view token_category(TokenKind kind) {
  switch (kind) {
    case TokenKind::end_of_input: return "eof";
    case TokenKind::name: return "name";
    case TokenKind::string: return "string";
    case TokenKind::integer: return "integer";
    case TokenKind::floating: return "float";
    default: return is_keyword(kind) ? "keyword" : "symbol";
  }
}

void write_tokens(StreamWriter& writer, TokenSource& tokens) {
  writer.begin(StreamKind::tokens, tokens.source());
  switch (writer.form()) {
    case StreamForm::text: write_text(writer, tokens); break;
    case StreamForm::binary: write_binary(writer, tokens); break;
    case StreamForm::json: write_json(writer, tokens); break;
  }
  writer.finish();
}

void lex(StreamWriter& writer, const SourcePointer& source) {
  try {
    Lexer lexer(source, SourceForm::file);
    write_tokens(writer, lexer);
  } catch (const DiagnosticError& error) {
    if (error.diagnostic.kind == DiagnosticKind::syntax) parse(source, SourceForm::file);
    throw;
  }
}

}  // namespace ember
