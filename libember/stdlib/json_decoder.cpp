// JSON text to Lua values. RapidJSON parses; the handler here builds the tables.
#include <rapidjson/reader.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "stdlib/json.h"
#include "stdlib/json_text.h"
#include "stdlib/string_builder.h"
#include "support/characters.h"
#include "support/format.h"
#include "support/numeral.h"
#include "support/text.h"

namespace ember {
namespace {

struct Input : rapidjson::InsituStringStream {
  // Only escapes come this way. RapidJSON lets the second half of a surrogate pair stand alone,
  // which UTF-8 cannot express.
  void Put(char byte) {
    if (static_cast<unsigned char>(byte) >= 0xA0 && dst_[-1] == '\xED') half_pair = Tell() - 6;
    *dst_++ = byte;
  }

  const char* end;
  std::size_t half_pair = 0;  // The offset of such an escape.
};

}  // namespace
}  // namespace ember

template <>
struct rapidjson::StreamTraits<ember::Input> : StreamTraits<InsituStringStream> {};

// RapidJSON's hook for taking the ordinary bytes of a string in bulk.
template <>
template <>
inline void rapidjson::Reader::ScanCopyUnescapedString(ember::Input& input,
                                                       ember::Input& /*same*/) {
  char* from = input.src_;
  char* to = input.dst_;
  for (std::uint64_t word = 0; input.end - from >= 8; from += 8, to += 8) {
    word = ember::read_word<std::uint64_t>(from);
    if (ember::flag_escaped_bytes(word) != 0) break;
    std::memcpy(to, &word, 8);
  }
  // The processor runs ahead through this loop, where it would have to wait for a computed length.
  while (*from != '"' && *from != '\\' && static_cast<unsigned char>(*from) >= ' ') *to++ = *from++;
  input.src_ = from;
  input.dst_ = to;
}

namespace ember {
namespace {

struct Problem {
  std::string message;
  std::size_t offset;
};

// Every unfinished table is on the stack, and above an object is the key that awaits its value.
class TableBuilder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, TableBuilder> {
public:
  explicit TableBuilder(Thread& thread)
      : thread_(thread), state_(thread.state), array_metatable_(json_array_metatable(state_)) {}

  bool Null() { return add(json_null()); }
  bool Bool(bool truth) { return add(Value::boolean(truth)); }
  // Numbers are read as Lua reads them: exactly, and as integers wherever they fit.
  bool RawNumber(const char* text, std::size_t length, bool /*copy*/) {
    const Value number = Value::number(*parse_number({text, length}));
    return !std::isinf(number.number_as_float()) && add(number);
  }
  bool String(const char* text, std::size_t length, bool /*copy*/) {
    return add(new_string(state_, {text, length}));
  }
  bool Key(const char* text, std::size_t length, bool /*copy*/) {
    state_.charge(2);
    thread_.push(new_string(state_, {text, length}));
    return true;
  }
  bool StartObject() { return open(false); }
  bool EndObject(std::size_t count) { return close(count); }
  bool StartArray() { return open(true); }
  bool EndArray(std::size_t count) { return close(count); }

  bool is_too_deep() const { return depth_ > max_json_depth; }

private:
  // Neighbours tend to be alike, so a table starts with room for what the last one as deep held.
  std::uint8_t& expected_size() { return recent_sizes_[depth_ % recent_sizes_.size()]; }

  bool open(bool is_array) {
    ++depth_;
    if (is_too_deep()) return false;
    state_.charge(2);
    Table* table =
        is_array ? new_table(state_, expected_size()) : new_table(state_, 0, expected_size());
    if (is_array) table->metatable = array_metatable_;
    thread_.push(table);
    return true;
  }

  bool close(std::size_t count) {
    expected_size() = static_cast<std::uint8_t>(std::min<std::size_t>(count, 16));
    --depth_;
    return add(thread_.pop());
  }

  bool add(Value value) {
    if (depth_ == 0) {
      thread_.push(value);
    } else if (thread_.top[-1].is_table()) {
      Table* array = thread_.top[-1].as_table();
      array->set_item(state_, Integer{array->length} + 1, value);
    } else {
      const Value key = thread_.pop();
      thread_.top[-1].as_table()->set(state_, key, value);
    }
    state_.charge(1);
    return true;
  }

  Thread& thread_;
  State& state_;
  Table* array_metatable_;
  std::size_t depth_ = 0;
  std::array<std::uint8_t, 16> recent_sizes_{};
};

std::string_view describe(rapidjson::ParseErrorCode code, std::string_view rest) {
  switch (code) {
    case rapidjson::kParseErrorDocumentEmpty:
    case rapidjson::kParseErrorValueInvalid: return "expected a value";
    case rapidjson::kParseErrorObjectMissName: return "expected a key in double quotes";
    case rapidjson::kParseErrorObjectMissColon: return "expected ':' after the key";
    case rapidjson::kParseErrorObjectMissCommaOrCurlyBracket: return "expected ',' or '}'";
    case rapidjson::kParseErrorArrayMissCommaOrSquareBracket: return "expected ',' or ']'";
    case rapidjson::kParseErrorStringUnicodeEscapeInvalidHex:
      return "expected four digits after \\u";
    case rapidjson::kParseErrorStringUnicodeSurrogateInvalid: return "half of a surrogate pair";
    case rapidjson::kParseErrorStringEscapeInvalid:
      return rest.starts_with('\\') ? "invalid escape" : "line break or control byte in a string";
    case rapidjson::kParseErrorStringMissQuotationMark: return "unfinished string";
    case rapidjson::kParseErrorNumberMissFraction:
    case rapidjson::kParseErrorNumberMissExponent: return "expected a digit";
    case rapidjson::kParseErrorNumberTooBig:
    case rapidjson::kParseErrorTermination: return "number too large";
    default: return "expected nothing after the value";
  }
}

// Names what people write by habit, and JSON does not allow.
std::string_view likely_cause(std::string_view before, std::string_view rest) {
  if (rest.empty()) return ", but the text ends";
  if (rest.starts_with("//") || rest.starts_with("/*") || rest.starts_with('#')) {
    return " (JSON has no comments)";
  }
  if (rest.starts_with('\'')) return " (JSON has no single quotes)";
  if (rest.starts_with("NaN") || rest.starts_with("Infinity"))
    return " (JSON has no NaN or Infinity)";
  if (rest.starts_with("```")) return " (this is a Markdown fence)";
  if (rest.starts_with('\0')) return " (this is a NUL byte)";
  const std::size_t last = before.find_last_not_of(" \t\r\n");
  if ((rest[0] == ']' || rest[0] == '}') && last != std::string_view::npos && before[last] == ',') {
    return " (JSON has no trailing commas)";
  }
  if (static_cast<unsigned char>(rest[0]) >= 0x80 && first_character(rest).valid) {
    return " (this character is not ASCII)";
  }
  return "";
}

std::optional<Problem> decode(Thread& thread, std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    return Problem{"the text is UTF-16; save it as UTF-8", 0};
  }
  thread.state.charge(static_cast<Integer>(4 + text.size() / 8));
  if (const std::size_t valid = valid_utf8_length(text); valid < text.size()) {
    return Problem{"the text is not UTF-8", valid};
  }
  // The parser unescapes strings in place, and stops at a NUL.
  StringBuilder copy(thread.state);
  char* bytes = copy.reserve(text.size() + 1);
  copy.append(text);
  copy.append('\0');
  Input stream{{bytes}, bytes + text.size()};
  stream.src_ += text.size() - without_byte_order_mark(text).size();

  constexpr unsigned flags = rapidjson::kParseInsituFlag | rapidjson::kParseNumbersAsStringsFlag;
  TableBuilder builder(thread);
  rapidjson::ParseResult result = rapidjson::Reader().Parse<flags>(stream, builder);
  if (stream.half_pair != 0) {
    result.Set(rapidjson::kParseErrorStringUnicodeSurrogateInvalid, stream.half_pair);
  } else if (!result.IsError()) {
    if (stream.Tell() == text.size()) return std::nullopt;
    result.Set(rapidjson::kParseErrorDocumentRootNotSingular, stream.Tell());
  }
  const std::size_t offset = std::min(result.Offset(), text.size());
  if (result.Code() == rapidjson::kParseErrorTermination && builder.is_too_deep()) {
    return Problem{formatted("nested more than {} levels deep", max_json_depth), offset - 1};
  }
  const std::string_view rest = text.substr(offset);
  return Problem{
      formatted("{}{}", describe(result.Code(), rest), likely_cause(text.substr(0, offset), rest)),
      offset};
}

std::size_t line_after(std::string_view before) {
  return 1 + static_cast<std::size_t>(std::count(before.begin(), before.end(), '\n'));
}

}  // namespace

void push_decoded_json(Thread& thread, std::string_view text) {
  const auto problem = decode(thread, text);
  if (!problem) return;
  const std::string_view before = without_byte_order_mark(text.substr(0, problem->offset));
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  const auto column = 1 + std::count_if(line.begin(), line.end(), [](char byte) {
                        return !characters::is_continuation(byte);
                      });
  raise_error(thread,
              formatted("invalid JSON at line {}, column {}: {}", line_after(before), column,
                        problem->message),
              1);
}

void push_decoded_json(Thread& thread, const SourcePointer& source) {
  const std::string_view text = *source->text;
  const auto problem = decode(thread, text);
  if (!problem) return;
  const auto offset = static_cast<std::uint32_t>(problem->offset);
  const auto line = static_cast<std::uint32_t>(line_after(text.substr(0, offset)));
  const std::size_t size = offset < text.size() ? first_character(text.substr(offset)).size : 0;
  throw DiagnosticError(
      {.kind = DiagnosticKind::syntax,
       .message = formatted("invalid JSON: {}", problem->message),
       .location = {source, {offset, offset + static_cast<std::uint32_t>(size), line}}});
}

}  // namespace ember
