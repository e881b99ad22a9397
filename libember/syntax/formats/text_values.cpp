// Names and numbers in text streams.
#include "syntax/formats/text_values.h"

#include <algorithm>

#include "support/characters.h"
#include "support/text.h"

namespace ember {
namespace {

bool needs_no_quotes(std::string_view name) {
  return !name.empty() && std::all_of(name.begin(), name.end(), characters::continues_name);
}

}  // namespace

void append_name(std::string& line, std::string_view name) {
  if (needs_no_quotes(name)) {
    line += name;
  } else {
    append_quoted(line, name);
  }
}

std::string read_name(StreamScanner& scanner) {
  if (scanner.peek() != '"' && scanner.peek() != '\'') {
    if (!needs_no_quotes(scanner.peek_word())) scanner.fail_expected("a name");
    return std::string(scanner.word());
  }
  std::string name = scanner.quoted();
  if (name.empty()) scanner.fail("a name cannot be empty");
  return name;
}

// An exponent is written without its `+`, so that editing the operator cannot spoil a number.
void append_number(std::string& line, Number number) {
  for (const char c : exact_numeral(number)) {
    if (c != '+') line += c;
  }
}

Integer read_integer(StreamScanner& scanner) {
  const Number number = scanner.number();
  if (!std::holds_alternative<Integer>(number)) {
    scanner.fail("this is not an integer", "write it as a `float`");
  }
  return std::get<Integer>(number);
}

double read_float(StreamScanner& scanner) { return as_float(scanner.number()); }

}  // namespace ember
