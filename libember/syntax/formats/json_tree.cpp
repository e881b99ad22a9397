// Builds the tree from RapidJSON's events. Parsing in place leaves each string where it stood.
#include "syntax/formats/json_tree.h"

#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "support/numeral.h"
#include "support/text.h"

namespace ember {
namespace {

// The names of the events are RapidJSON's.
class TreeBuilder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, TreeBuilder> {
public:
  using Size = rapidjson::SizeType;

  explicit TreeBuilder(Arena& arena) : arena_(arena) {}

  const JsonValue& root() const { return pending_.front(); }

  bool Null() { return add(JsonType::null); }
  bool Bool(bool value) { return add(JsonType::boolean, value ? "true" : "false"); }
  bool RawNumber(const char* text, Size size, bool) { return add(JsonType::number, {text, size}); }
  bool String(const char* text, Size size, bool) { return add(JsonType::string, {text, size}); }
  bool StartArray() { return add(JsonType::array); }
  bool StartObject() { return add(JsonType::object); }
  bool EndArray(Size count) { return close(count); }
  bool EndObject(Size count) { return close(count); }
  bool Key(const char* text, Size size, bool) {
    key_ = {text, size};
    return true;
  }

private:
  bool add(JsonType type, std::string_view text = {}) {
    pending_.push_back({.type = type, .key = std::exchange(key_, {}), .text = text});
    return true;
  }

  bool close(Size count) {
    auto* children = static_cast<JsonValue*>(arena_.allocate(count * sizeof(JsonValue)));
    std::uninitialized_copy(pending_.end() - count, pending_.end(), children);
    pending_.resize(pending_.size() - count);
    pending_.back().children = children;
    pending_.back().count = count;
    return true;
  }

  Arena& arena_;
  std::vector<JsonValue> pending_;  // The open containers, each followed by its children so far.
  std::string_view key_;
};

}  // namespace

const JsonValue* JsonValue::find(std::string_view name) const {
  if (type != JsonType::object) return nullptr;
  for (const JsonValue& member : std::span(children, count)) {
    if (member.key == name) return member.type == JsonType::null ? nullptr : &member;
  }
  return nullptr;
}

std::optional<std::uint32_t> JsonValue::bounded(std::uint32_t maximum) const {
  const std::optional<Number> number = type == JsonType::number ? parse_number(text) : std::nullopt;
  const Integer* whole = number ? std::get_if<Integer>(&*number) : nullptr;
  if (whole == nullptr || *whole < 0 || *whole > maximum) return std::nullopt;
  return static_cast<std::uint32_t>(*whole);
}

JsonTree::JsonTree(std::string text) : text_(std::move(text)) {
  // RapidJSON would take a NUL for the end of the text.
  if (const std::size_t nul = text_.find('\0'); nul != std::string::npos) {
    error_ = "A NUL byte.";
    error_offset_ = nul;
    return;
  }
  std::fill_n(text_.begin(), text_.size() - without_byte_order_mark(text_).size(), ' ');

  constexpr unsigned flags = rapidjson::kParseInsituFlag | rapidjson::kParseIterativeFlag |
                             rapidjson::kParseNumbersAsStringsFlag;
  rapidjson::InsituStringStream stream(text_.data());
  TreeBuilder builder(arena_);
  const rapidjson::ParseResult result = rapidjson::Reader().Parse<flags>(stream, builder);
  if (result.IsError()) {
    error_ = rapidjson::GetParseError_En(result.Code());
    error_offset_ = result.Offset();
  } else {
    root_ = builder.root();
  }
}

}  // namespace ember
