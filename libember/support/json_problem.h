// Says what is wrong with JSON text. Each function looks again at a text that the parser accepted
// up to `offset`, so that the parser need keep no notes while all is well.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace ember {

struct JsonProblem {
  std::string message;
  std::size_t offset;
};

JsonProblem describe_syntax_error(std::string_view text, std::size_t offset);
// The offset is that of the first byte that is not UTF-8.
JsonProblem describe_bad_encoding(std::string_view text, std::size_t offset);
// The offset is in the number or just after it.
JsonProblem describe_large_number(std::string_view text, std::size_t offset);
// The offset is that of the key's closing quote.
JsonProblem describe_repeated_key(std::string_view text, std::size_t offset);

// Just past the string that opens at `begin`; beyond the text's size if it does not close.
std::size_t json_string_end(std::string_view text, std::size_t begin);

}  // namespace ember
