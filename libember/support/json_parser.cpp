// Boost.JSON does the parsing. It says only where a text goes wrong; json_problem.cpp says how.
#include "support/json_parser.h"

#include <boost/json/basic_parser_impl.hpp>
// Its compiled part too: the distribution's archive cannot go into a shared library.
#include <boost/json/src.hpp>
#include <cstdint>
#include <functional>
#include <limits>
#include <utility>

#include "support/bytes.h"
#include "support/format.h"
#include "support/json_problem.h"
#include "support/text.h"

namespace ember {
namespace {

namespace json = boost::json;

// What Boost.JSON expects of a handler, under its names.
class Events {
public:
  using Error = json::error_code;
  using Text = json::string_view;

  static constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();
  static constexpr std::size_t max_array_size = unlimited;
  static constexpr std::size_t max_object_size = unlimited;
  static constexpr std::size_t max_string_size = unlimited;
  static constexpr std::size_t max_key_size = unlimited;

  Events(JsonHandler& handler, std::string_view text, char* scratch)
      : handler_(handler), text_(text), scratch_(scratch), keeps_views_(handler.keeps_views()) {}

  bool on_null(Error&) { return handler_.null(), true; }
  bool on_bool(bool truth, Error&) { return handler_.boolean(truth), true; }
  bool on_array_begin(Error&) { return handler_.begin_array(), true; }
  bool on_object_begin(Error&) { return handler_.begin_object(), true; }
  bool on_array_end(std::size_t count, Error&) { return handler_.end(count), true; }
  bool on_object_end(std::size_t count, Error&) { return handler_.end(count), true; }

  bool on_int64(std::int64_t value, Text text, Error&) {
    return handler_.integer(value, text), true;
  }
  // Boost's own doubles are not correctly rounded, so the handler gets the spelling.
  bool on_double(double, Text text, Error& error) { return number(text, error); }
  bool on_uint64(std::uint64_t, Text text, Error& error) { return number(text, error); }

  bool on_string_part(Text part, std::size_t total, Error&) { return gather(part, total), true; }
  bool on_key_part(Text part, std::size_t total, Error&) { return gather(part, total), true; }
  bool on_string(Text last, std::size_t total, Error&) {
    return handler_.string(whole(last, total)), true;
  }
  bool on_key(Text last, std::size_t total, Error& error) {
    if (handler_.key(whole(last, total))) return true;
    error = refused_key;
    return false;
  }

  // A number comes in parts only if the text ends in the middle of it, and comments are errors.
  static bool on_number_part(Text, Error&) { return true; }
  static bool on_comment_part(Text, Error&) { return true; }
  static bool on_comment(Text, Error&) { return true; }
  static bool on_document_begin(Error&) { return true; }
  static bool on_document_end(Error&) { return true; }

  // Keys have no limit, so the parser never gives this code itself.
  static constexpr json::error refused_key = json::error::key_too_large;

private:
  bool number(Text text, Error& error) {
    if (handler_.number(text)) return true;
    error = json::error::exponent_overflow;
    return false;
  }

  // With no scratch there is no escape, and a part is only the start of an unfinished string.
  void gather(Text part, std::size_t total) {
    if (scratch_ != nullptr) copy_bytes(scratch_ + total - part.size(), part);
  }

  // A string with no escapes comes whole, from the text. Others end in the parser's own buffer.
  std::string_view whole(Text last, std::size_t total) {
    if (std::less_equal()(text_.data(), last.data()) &&
        std::less()(last.data(), text_.data() + text_.size())) {
      return {last.data(), last.size()};
    }
    gather(last, total);
    return {std::exchange(scratch_, scratch_ + (keeps_views_ ? total : 0)), total};
  }

  JsonHandler& handler_;
  std::string_view text_;
  char* scratch_;  // Where the next string with escapes goes.
  bool keeps_views_;
};

}  // namespace

std::optional<JsonProblem> parse_json(std::string_view text, char* scratch, std::size_t max_depth,
                                      JsonHandler& handler) {
  const std::string_view body = without_byte_order_mark(text);
  json::parse_options options;
  options.max_depth = max_depth;
  options.allow_invalid_utf8 = true;
  json::basic_parser<Events> parser(options, handler, body, scratch);
  json::error_code error;
  std::size_t offset = parser.write_some(false, body.data(), body.size(), error);
  if (!error && offset == body.size()) return std::nullopt;
  // Here Boost's offset may be past the string's closing quote.
  if (error == json::error::expected_hex_digit) offset = body.rfind("\\u", offset - 1);

  JsonProblem problem =
      error == json::error::too_deep
          ? JsonProblem{formatted("nested more than {} levels deep", max_depth), offset}
      : error == json::error::exponent_overflow ? describe_large_number(body, offset)
      : error == Events::refused_key            ? describe_repeated_key(body, offset)
                                                : describe_syntax_error(body, offset);
  problem.offset += text.size() - body.size();
  return problem;
}

}  // namespace ember
