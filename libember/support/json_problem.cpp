// Finds out what the parser was in the middle of, and names the habit that may be to blame.
#include "support/json_problem.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include "support/format.h"
#include "support/text.h"

namespace ember {
namespace {

constexpr std::string_view white_space = " \t\r\n";

// The start of the number or literal that ends the text.
std::size_t word_begin(std::string_view text) { return text.find_last_of(" \t\r\n[]{}:,\"") + 1; }

// The state of the grammar at the end of a text that is valid so far.
struct Context {
  explicit Context(std::string_view text) {
    for (std::size_t offset = 0; offset < text.size(); ++offset) {
      const char byte = text[offset];
      if (white_space.find(byte) != std::string_view::npos) continue;
      after_key = byte == '"' && expects_key();
      last = byte;
      if (byte == '[' || byte == '{') brackets += byte;
      if (byte == ']' || byte == '}') brackets.pop_back();
      if (byte != '"') continue;
      const std::size_t end = json_string_end(text, offset);
      if (end > text.size()) open_string = offset;
      offset = end - 1;
    }
  }

  bool expects_key() const { return last == '{' || (last == ',' && brackets.ends_with('{')); }

  std::string_view expectation() const {
    if (after_key) return "expected ':' after the key";
    if (expects_key()) return "expected a key in double quotes";
    if (last == ':' || last == ',' || last == '[') return "expected a value";
    if (brackets.empty()) return "expected nothing after the value";
    return brackets.back() == '{' ? "expected ',' or '}'" : "expected ',' or ']'";
  }

  std::string brackets;  // Those that are open.
  char last = ':';       // The last byte outside strings, white space apart. A value comes first.
  bool after_key = false;
  std::optional<std::size_t> open_string;
};

// The code of a whole \uXXXX at the start of the text.
std::optional<unsigned> escaped_code(std::string_view text) {
  unsigned code = 0;
  if (text.size() < 6 || !text.starts_with("\\u")) return std::nullopt;
  if (std::from_chars(text.data() + 2, text.data() + 6, code, 16).ptr != text.data() + 6) {
    return std::nullopt;
  }
  return code;
}

JsonProblem describe_bad_string(std::string_view text, std::size_t begin) {
  const auto is_half = [](unsigned code, unsigned first) { return (code & 0xFC00) == first; };
  for (std::size_t offset = begin + 1; offset < text.size(); ++offset) {
    const std::string_view rest = text.substr(offset);
    if (static_cast<unsigned char>(rest[0]) < ' ') {
      return {"line break or control byte in a string", offset};
    }
    if (rest[0] != '\\' || rest.size() == 1) continue;
    if (rest[1] != 'u') {
      if (std::string_view("\"\\/bfnrt").find(rest[1]) == std::string_view::npos) {
        return {"invalid escape", offset};
      }
      ++offset;
      continue;
    }
    const std::optional<unsigned> code = escaped_code(rest);
    if (!code) return {"expected four digits after \\u", offset};
    const bool is_high = is_half(*code, 0xD800);
    if (is_high ? !is_half(escaped_code(rest.substr(6)).value_or(0), 0xDC00)
                : is_half(*code, 0xDC00)) {
      return {"half of a surrogate pair", offset};
    }
    offset += is_high ? 11 : 5;
  }
  return {"unfinished string, but the text ends", text.size()};
}

// Names what people write by habit, and JSON does not allow.
std::string_view likely_cause(const Context& context, std::string_view rest) {
  if (rest.empty()) return ", but the text ends";
  if (rest.starts_with("//") || rest.starts_with("/*") || rest.starts_with('#')) {
    return " (JSON has no comments)";
  }
  if (rest.starts_with('\'')) return " (JSON has no single quotes)";
  if (rest.starts_with("NaN") || rest.starts_with("Infinity")) {
    return " (JSON has no NaN or Infinity)";
  }
  if (rest.starts_with("```")) return " (this is a Markdown fence)";
  if (rest.starts_with('\0')) return " (this is a NUL byte)";
  if ((rest[0] == ']' || rest[0] == '}') && context.last == ',') {
    return " (JSON has no trailing commas)";
  }
  if (static_cast<unsigned char>(rest[0]) >= 0x80 && first_character(rest).valid) {
    return " (this character is not ASCII)";
  }
  return "";
}

}  // namespace

JsonProblem describe_syntax_error(std::string_view text, std::size_t offset) {
  Context context(text.substr(0, offset));
  if (context.open_string) return describe_bad_string(text, *context.open_string);

  const std::size_t begin = word_begin(text.substr(0, offset));
  const std::string_view word = text.substr(begin, offset - begin);
  const bool is_number = !word.empty() && word[0] <= '9';
  const bool lacks_digit = is_number && (word.back() < '0' || word.back() > '9');
  if (!is_number && !word.empty() && word != "true" && word != "false" && word != "null") {
    offset = begin;
    context = Context(text.substr(0, offset));
  }
  return {formatted("{}{}", lacks_digit ? "expected a digit" : context.expectation(),
                    likely_cause(context, text.substr(offset))),
          offset};
}

JsonProblem describe_bad_encoding(std::string_view text, std::size_t offset) {
  const bool is_utf16 = text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
  return {is_utf16 ? "the text is UTF-16; save it as UTF-8" : "the text is not UTF-8", offset};
}

JsonProblem describe_large_number(std::string_view text, std::size_t offset) {
  return {"number too large", word_begin(text.substr(0, offset))};
}

JsonProblem describe_repeated_key(std::string_view text, std::size_t offset) {
  constexpr std::size_t longest_shown = 100;
  const std::size_t begin = Context(text.substr(0, offset)).open_string.value_or(0);
  const std::string_view key = text.substr(begin + 1, std::min(offset - begin - 1, longest_shown));
  return {formatted("the key \"{}\" is repeated", key), begin};
}

std::size_t json_string_end(std::string_view text, std::size_t begin) {
  std::size_t offset = begin + 1;
  while (offset < text.size() && text[offset] != '"') offset += text[offset] == '\\' ? 2 : 1;
  return offset + 1;
}

}  // namespace ember
