// Builds the tree from the parser's events.
#include "support/json_tree.h"

#include <algorithm>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "support/json_parser.h"
#include "support/numeral.h"

namespace ember {
namespace {

class TreeBuilder final : public JsonHandler {
public:
  explicit TreeBuilder(std::pmr::memory_resource& memory) : memory_(memory) {}

  const JsonValue& root() const { return pending_.front(); }

  void null() override { add(JsonType::null); }
  void boolean(bool truth) override { add(JsonType::boolean, truth ? "true" : "false"); }
  void integer(Integer, std::string_view spelling) override { add(JsonType::number, spelling); }
  bool number(std::string_view spelling) override {
    add(JsonType::number, spelling);
    return true;
  }
  void string(std::string_view bytes) override {
    add(JsonType::string, bytes);
    ++string_count_;
  }
  bool key(std::string_view bytes) override {
    key_ = bytes;
    ++string_count_;
    return true;
  }
  void begin_array() override { add(JsonType::array); }
  void begin_object() override { add(JsonType::object); }

  void end(std::size_t count) override {
    auto* children = static_cast<JsonValue*>(memory_.allocate(count * sizeof(JsonValue)));
    std::ranges::uninitialized_copy(std::span(pending_).last(count), std::span(children, count));
    pending_.resize(pending_.size() - count);
    pending_.back().children = children;
    pending_.back().count = static_cast<std::uint32_t>(count);
  }

private:
  void add(JsonType type, std::string_view text = {}) {
    pending_.push_back({.type = type,
                        .key_number = string_count_ - 1,
                        .key = std::exchange(key_, {}),
                        .text = text});
  }

  std::pmr::memory_resource& memory_;
  std::vector<JsonValue> pending_;  // The open containers, each followed by its children so far.
  std::string_view key_;
  std::uint32_t string_count_ = 0;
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
  const std::size_t scratch_size = json_scratch_size(text_);
  auto* scratch = static_cast<char*>(scratch_size > 0 ? memory_.allocate(scratch_size) : nullptr);
  TreeBuilder builder(memory_);
  if (auto problem = parse_json(text_, scratch, max_depth, builder)) {
    problem_ = std::move(*problem);
  } else {
    root_ = builder.root();
  }
}

std::pair<std::size_t, std::size_t> JsonTree::extent_of_key(const JsonValue& member) const {
  while (string_starts_.size() <= member.key_number) {
    const std::size_t from =
        string_starts_.empty() ? 0 : json_string_end(text_, string_starts_.back());
    string_starts_.push_back(text_.find('"', from));
  }
  const std::size_t begin = string_starts_[member.key_number];
  return {begin, json_string_end(text_, begin)};
}

}  // namespace ember
