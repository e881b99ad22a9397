// JSON text as a tree of values, in which each member still knows where it stood.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/json_problem.h"

namespace ember {

enum class JsonType : std::uint8_t { null, boolean, number, string, array, object };

struct JsonValue {
  // Null when this is no object, or the member is absent or null.
  const JsonValue* find(std::string_view name) const;
  // Of a number that is a whole one, from 0 to `maximum`.
  std::optional<std::uint32_t> bounded(std::uint32_t maximum) const;

  JsonType type = JsonType::null;
  std::uint32_t count = 0;       // Of an array's elements or an object's members.
  std::uint32_t key_number = 0;  // Of a member: how many strings come before its key.
  const JsonValue* children = nullptr;
  std::string_view key{};   // Of a member.
  std::string_view text{};  // A string's bytes, or the spelling of a number or boolean.
};

class JsonTree {
public:
  // A node of a syntax tree takes an object and a list, and this allows a few more than any tree
  // has. So one that is just too deep is reported as a tree.
  static constexpr std::size_t max_depth = 4016;

  explicit JsonTree(std::string text);
  JsonTree(const JsonTree&) = delete;
  JsonTree& operator=(const JsonTree&) = delete;

  // Empty if the text is JSON. Otherwise the root is null.
  std::string_view error() const { return problem_.message; }
  std::size_t error_offset() const { return problem_.offset; }

  const JsonValue& root() const { return root_; }
  // Where it begins and ends, quotes included.
  std::pair<std::size_t, std::size_t> extent_of_key(const JsonValue& member) const;

private:
  std::string text_;
  std::pmr::monotonic_buffer_resource memory_;
  mutable std::vector<std::size_t> string_starts_;  // As far as any has been asked for.
  JsonValue root_;
  JsonProblem problem_{};
};

}  // namespace ember
