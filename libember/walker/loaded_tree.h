// A syntax tree made ready to run in one state. The tree itself is never changed, so the objects
// that stand for its strings and functions are kept here.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "runtime/resource.h"
#include "syntax/ast.h"

namespace ember {

class Backend;
class State;
class TreeCode;

// What a tree holds, for the memory budget.
std::size_t tree_bytes(const ast::Chunk& chunk);

class LoadedTree : public Resource {
public:
  LoadedTree(State& state, Backend& backend, std::shared_ptr<const ast::Chunk> tree);

  // Call this once, with the object pinned.
  void make_strings();

  // The text of a string literal, or the name in a global, a field or a method call.
  String* string_of(const ast::Node& node) const {
    std::size_t place = first_place(node);
    while (literals_[place].node != &node) place = (place + 1) & mask_;
    return literals_[place].string;
  }
  // It may collect.
  TreeCode* code_of(const ast::Function& function);

  void trace(Marker& marker) override;

  State& state;
  const std::shared_ptr<const ast::Chunk> chunk;
  const bool stripped;  // It gives no names or lines.

private:
  struct Literal {
    const ast::Node* node = nullptr;
    String* string = nullptr;
  };

  std::size_t first_place(const ast::Node& node) const {
    return (reinterpret_cast<std::uintptr_t>(&node) * 0x9E37'79B9'7F4A'7C15 >> 32) & mask_;
  }

  Backend& backend_;
  std::vector<Literal> literals_;  // Open addressing, by the node's address.
  std::size_t mask_ = 0;
  std::vector<String*> strings_;  // Each distinct one, in the order they were made.
  std::vector<TreeCode*> codes_;  // By ordinal; null until needed.
};

}  // namespace ember
