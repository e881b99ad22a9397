// The outer object and the values of the JSON forms.
#include "support/json_stream.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <utility>

#include "support/characters.h"
#include "support/diagnostic.h"
#include "support/span_bounds.h"
#include "support/suggest.h"
#include "support/text.h"

namespace ember {
namespace {

bool is_utf8(std::string_view bytes) {
  while (!bytes.empty()) {
    const Character character = first_character(bytes);
    if (!character.valid) return false;
    bytes.remove_prefix(character.size);
  }
  return true;
}

void append_json_number(std::string& text, Number number, bool fits) {
  if (!fits) text += '"';
  text += exact_numeral(number);
  if (!fits) text += '"';
}

std::optional<Number> number_of(const JsonValue& value) { return parse_exact_numeral(value.text); }

std::span<const JsonValue> members_of(const JsonValue& value) {
  return {value.children, value.type == JsonType::object ? value.count : 0};
}

bool has_members(const JsonValue& value) { return !members_of(value).empty(); }

bool has_span_anywhere(const JsonValue& value) {
  return value.key == "span" ||
         std::ranges::any_of(std::span(value.children, value.count), has_span_anywhere);
}

}  // namespace

void begin_json(StreamWriter& writer, StreamKind kind, const Source& source,
                std::string_view last_member, int version) {
  std::string text =
      formatted(R"({{"ember":"{}","version":{},"name":)", stream_kind_name(kind), version);
  append_json(text, writer.chunk_name());
  if (source.text && !writer.strips()) append_json(text += ",\n\"source\":", *source.text);
  append_formatted(text, ",\n\"{}\":", last_member);
  writer.write(text);
}

void append_json(std::string& text, std::string_view bytes) {
  if (is_utf8(bytes)) return append_json_string(text, bytes);
  constexpr std::string_view digits = "0123456789abcdef";
  text += R"({"hex":")";
  for (const char byte : bytes) (text += digits[byte >> 4 & 15]) += digits[byte & 15];
  text += "\"}";
}

void append_json(std::string& text, Integer value) {
  constexpr Integer largest_exact = Integer{1} << 53;
  append_json_number(text, value, value >= -largest_exact && value <= largest_exact);
}

// Many JSON tools lose the sign of a zero.
void append_json(std::string& text, double value) {
  append_json_number(text, value, std::isnormal(value) || (value == 0 && !std::signbit(value)));
}

void append_json(std::string& text, Span span) {
  append_formatted(text, R"({{"line":{},"begin":{},"end":{}}})", span.line, span.begin, span.end);
}

JsonReader::JsonReader(StreamReader& reader, StreamKind kind, std::string_view last_member)
    : dump_(reader.dump()), tree_(*dump_->text) {
  if (!tree_.error().empty()) {
    throw DiagnosticError(diagnostic_at({tree_.error_offset(), tree_.error_offset()},
                                        formatted("invalid JSON: {}", tree_.error())));
  }
  const JsonValue& document = root();
  if (const Integer version = integer(document, "version");
      version < 1 || version > latest_version(kind)) {
    fail(document,
         formatted("this stream has format version {}, and this Ember reads up to version {}",
                   version, latest_version(kind)));
  }
  check_members(document, std::to_array<std::string_view>(
                              {"ember", "version", "name", "source", last_member}));
  auto source = std::make_shared<Source>(Source{dump_->name, std::nullopt});
  if (document.find("name") != nullptr) source->name = bytes(document, "name");
  if (document.find("source") != nullptr) source->text = bytes(document, "source");
  source_ = std::move(source);
}

void JsonReader::point_into_stream_if_bare() {
  if (source_->text || has_span_anywhere(root())) return;
  source_ = dump_;
  const std::string& text = *dump_->text;
  for (auto at = text.find('\n'); at != text.npos; at = text.find('\n', at + 1))
    line_ends_.push_back(at);
}

Span JsonReader::own_span(const JsonValue& object, Span absent) const {
  if (source_ != dump_) return span(object, "span", absent);
  const JsonValue& first = *object.children;
  auto [begin, end] = tree_.extent_of_key(first);
  if (first.type == JsonType::string)
    end = json_string_end(*dump_->text, dump_->text->find('"', end));
  const auto line = 1 + (std::ranges::lower_bound(line_ends_, begin) - line_ends_.begin());
  return fitted({static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end),
                 static_cast<std::uint32_t>(line)},
                extent_of(*source_));
}

void JsonReader::check_members(const JsonValue& object,
                               std::span<const std::string_view> names) const {
  std::bitset<32> met;
  for (const JsonValue& member : members_of(object)) {
    const auto index =
        static_cast<std::size_t>(std::ranges::find(names, member.key) - names.begin());
    if (index == names.size()) {
      if (!member.key.starts_with('_')) fail_unknown(member, names);
    } else if (met.test(index)) {
      throw DiagnosticError(diagnostic_at(tree_.extent_of_key(member),
                                          formatted("the member \"{}\" is repeated", member.key)));
    } else {
      met.set(index);
    }
  }
}

const JsonValue& JsonReader::member(const JsonValue& object, std::string_view name) const {
  if (const JsonValue* value = object.find(name)) return *value;
  // The kind and the version are read before the other members can be checked.
  for (const JsonValue& member : members_of(object)) {
    NearestName nearest(member.key);
    nearest.consider(name);
    if (member.key != name && !member.key.starts_with('_') && !nearest.best().empty())
      fail_unknown(member, {&name, 1});
  }
  fail(object, formatted("this object needs a member \"{}\"", name));
}

std::size_t JsonReader::count(const JsonValue& object, std::string_view name) const {
  const JsonValue* value = object.find(name);
  if (value != nullptr && value->type != JsonType::array)
    fail_type(object, name, "an array of objects");
  return value == nullptr ? 0 : value->count;
}

const JsonValue& JsonReader::element(const JsonValue& object, std::string_view name,
                                     std::size_t index) const {
  const JsonValue& value = member(object, name).children[index];
  if (!has_members(value)) fail_type(object, name, "an array of objects");
  return value;
}

const JsonValue* JsonReader::child(const JsonValue& object, std::string_view name) const {
  const JsonValue* value = object.find(name);
  if (value != nullptr && !has_members(*value)) {
    fail_type(object, name, "an object with members");
  }
  return value;
}

std::string_view JsonReader::bytes(const JsonValue& object, std::string_view name) {
  const JsonValue& value = member(object, name);
  if (value.type == JsonType::string) return value.text;
  check_members(value, std::to_array<std::string_view>({"hex"}));
  const JsonValue* hex = value.find("hex");
  if (hex == nullptr || hex->type != JsonType::string) fail_type(object, name, "a string");
  decoded_.clear();
  for (std::string_view digits = hex->text; !digits.empty(); digits.remove_prefix(2)) {
    const int high = characters::hexadecimal_value(digits[0]);
    const int low = digits.size() < 2 ? -1 : characters::hexadecimal_value(digits[1]);
    if (high < 0 || low < 0) fail_type(value, "hex", "pairs of hexadecimal digits");
    decoded_ += static_cast<char>(high * 16 + low);
  }
  return decoded_;
}

std::string_view JsonReader::name(const JsonValue& object, std::string_view name) {
  const std::string_view text = bytes(object, name);
  if (text.empty()) fail(object, "a name cannot be empty");
  return text;
}

Integer JsonReader::integer(const JsonValue& object, std::string_view name) const {
  const std::optional<Number> number = number_of(member(object, name));
  if (!number || !std::holds_alternative<Integer>(*number)) fail_type(object, name, "an integer");
  return std::get<Integer>(*number);
}

double JsonReader::floating(const JsonValue& object, std::string_view name) const {
  const std::optional<Number> number = number_of(member(object, name));
  if (!number) fail_type(object, name, "a number");
  return as_float(*number);
}

bool JsonReader::flag(const JsonValue& object, std::string_view name) const {
  const JsonValue* value = object.find(name);
  if (value != nullptr && value->type != JsonType::boolean)
    fail_type(object, name, "true or false");
  return value != nullptr && value->text == "true";
}

std::uint32_t JsonReader::position(const JsonValue& object, std::string_view name,
                                   std::uint32_t absent) const {
  const JsonValue* value = object.find(name);
  if (value == nullptr) return absent;
  const std::optional<std::uint32_t> number = value->bounded(max_position);
  if (!number) fail_type(object, name, "a whole number below 2^31");
  return *number;
}

Span JsonReader::span(const JsonValue& object, std::string_view name, Span absent) const {
  const JsonValue* value = child(object, name);
  if (value == nullptr) return absent;
  check_members(*value, std::to_array<std::string_view>({"line", "begin", "end"}));
  const Span span{position(*value, "begin", 0), position(*value, "end", 0),
                  position(*value, "line", 0)};
  if (span.end < span.begin) fail(*value, "a position cannot end before it begins");
  return fitted(span, extent_of(*source_));
}

void JsonReader::fail(const JsonValue& object, std::string message) const {
  throw DiagnosticError(diagnostic_at(has_members(object)
                                          ? tree_.extent_of_key(*object.children)
                                          : std::pair<std::size_t, std::size_t>(0, 1),
                                      std::move(message)));
}

void JsonReader::fail_unknown(const JsonValue& member,
                              std::span<const std::string_view> names) const {
  constexpr std::size_t longest_shown = 100;
  Diagnostic diagnostic = diagnostic_at(
      tree_.extent_of_key(member),
      formatted("unknown member {}", quoted_string(member.key.substr(0, longest_shown))));
  NearestName nearest(member.key);
  std::string choices;
  for (const std::string_view name : names) {
    nearest.consider(name);
    append_formatted(choices, "`{}`, ", name);
  }
  diagnostic.help = formatted("this object may have {}and members that begin with `_`", choices);
  nearest.suggest(diagnostic);
  throw DiagnosticError(std::move(diagnostic));
}

void JsonReader::fail_type(const JsonValue& object, std::string_view name,
                           std::string_view type) const {
  fail(object, formatted("the member \"{}\" must be {}", name, type));
}

Diagnostic JsonReader::diagnostic_at(std::pair<std::size_t, std::size_t> extent,
                                     std::string message) const {
  const auto [begin, end] = extent;
  const std::string_view before = std::string_view(*dump_->text).substr(0, begin);
  const auto line = static_cast<std::uint32_t>(1 + std::count(before.begin(), before.end(), '\n'));
  return {.kind = DiagnosticKind::damaged_stream,
          .message = std::move(message),
          .location = {dump_,
                       {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end), line}}};
}

}  // namespace ember
