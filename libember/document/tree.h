// A document that has been read, as plain data that is the same for every format. It belongs to no
// Lua state and never changes, so any number of states, on any threads, can make tables from it.
#pragma once

#include <cassert>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "support/arithmetic.h"
#include "support/source.h"

namespace ember::document {

enum class Kind : std::uint8_t { null, boolean, integer, floating, string, array, object };

// A copy of an array or object shares its children, which is all that a YAML alias needs.
struct Node {
  struct Range {
    bool operator==(const Range&) const = default;

    std::uint32_t first;
    std::uint32_t count;
  };

  bool is_collection() const { return kind == Kind::array || kind == Kind::object; }

  std::uint32_t begin = 0;  // Where it is written in the source.
  std::uint16_t width = 0;  // How many bytes from there to underline.
  Kind kind = Kind::null;
  bool is_decoded = false;  // A string's range is in Tree::decoded, and not in the source.
  union {
    Integer integer = 0;  // Or 1 for true and 0 for false.
    double floating;
    Range range;  // A string's bytes, or a collection's children in Tree::nodes.
  };
};
static_assert(sizeof(Node) == 16);

struct Tree {
  std::string_view text(const Node& string) const {
    assert(string.kind == Kind::string);
    return {(string.is_decoded ? decoded : *source->text).data() + string.range.first,
            string.range.count};
  }
  // An array's items; or an object's keys, which are distinct strings, each followed by its value.
  std::span<const Node> children(const Node& collection) const {
    assert(collection.is_collection());
    return std::span(nodes).subspan(collection.range.first, collection.range.count);
  }
  // Null if there is none.
  const Node* member(const Node& object, std::string_view key) const {
    assert(object.kind == Kind::object);
    const std::span<const Node> members = children(object);
    for (std::size_t index = 0; index < members.size(); index += 2) {
      if (text(members[index]) == key) return &members[index + 1];
    }
    return nullptr;
  }
  // The memory that it holds, apart from the source.
  std::size_t size() const { return nodes.size() * sizeof(Node) + decoded.size(); }

  SourcePointer source{};
  std::vector<Node> roots{};  // One for each document.
  std::vector<Node> nodes{};
  std::string decoded{};
};

// What a script gets as `input`: JSON text, which needs no tree, or a tree with one root.
using Input = std::variant<SourcePointer, Tree>;

}  // namespace ember::document
