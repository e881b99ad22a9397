// Reads RFC 8259 JSON, and tells a handler what it finds. Lua values, the JSON forms of streams and
// the language server all come through here, so they accept the same texts and give the same
// errors.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "support/arithmetic.h"
#include "support/json_problem.h"

namespace ember {

// Arrays and objects may nest this deeply, in either direction.
inline constexpr std::size_t max_json_depth = 1000;

// A member function may throw, which ends the parse.
class JsonHandler {
public:
  virtual void null() = 0;
  virtual void boolean(bool truth) = 0;
  // A number with no fraction or exponent, within 64 bits.
  virtual void integer(Integer value, std::string_view spelling) = 0;
  // Any other. False refuses it as too large.
  virtual bool number(std::string_view spelling) = 0;
  virtual void string(std::string_view bytes) = 0;
  // False refuses it as repeated.
  virtual bool key(std::string_view bytes) = 0;
  virtual void begin_array() = 0;
  virtual void begin_object() = 0;
  // Of the innermost array or object.
  virtual void end(std::size_t count) = 0;
  // If not, the bytes of each string or key may overwrite those of the one before.
  virtual bool keeps_views() const { return true; }

protected:
  ~JsonHandler() = default;
};

// How many bytes `parse_json` needs for the strings that have escapes. If none, `scratch` is null.
inline std::size_t json_scratch_size(std::string_view text) {
  return text.find('\\') == std::string_view::npos ? 0 : text.size();
}

// The handler is given views of `text` and `scratch`, which stay valid as long as those do, if it
// `keeps_views`. A byte order mark is skipped, and the bytes in strings are not checked to be
// UTF-8.
std::optional<JsonProblem> parse_json(std::string_view text, char* scratch, std::size_t max_depth,
                                      JsonHandler& handler);

}  // namespace ember
