// JSON text as a tree of values, each of which still knows where it stood. RapidJSON does the
// parsing; its own tree forgets those places, and in version 1.1 does not compile with Clang 19.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "support/arithmetic.h"
#include "syntax/arena.h"

namespace ember {

enum class JsonType : std::uint8_t { null, boolean, number, string, array, object };

struct JsonValue {
  // Null when this is no object, or the member is absent or null.
  const JsonValue* find(std::string_view name) const;
  // Of a number that is a whole one, from 0 to `maximum`.
  std::optional<std::uint32_t> bounded(std::uint32_t maximum) const;

  JsonType type = JsonType::null;
  std::uint32_t count = 0;  // Of an array's elements or an object's members.
  const JsonValue* children = nullptr;
  std::string_view key{};   // Of a member.
  std::string_view text{};  // A string's bytes, or the spelling of a number or boolean.
};

class JsonTree {
public:
  explicit JsonTree(std::string text);
  JsonTree(const JsonTree&) = delete;
  JsonTree& operator=(const JsonTree&) = delete;

  // Empty if the text is JSON. Otherwise the root is null.
  std::string_view error() const { return error_; }
  std::size_t error_offset() const { return error_offset_; }

  const JsonValue& root() const { return root_; }
  std::size_t offset_of_key(const JsonValue& member) const {
    return member.key.data() - text_.data();
  }

private:
  std::string text_;
  Arena arena_;
  JsonValue root_;
  std::string_view error_;
  std::size_t error_offset_ = 0;
};

}  // namespace ember
