// The nodes of one function, each with its parent. Running code needs only children; error messages
// and the debug library start from a node and look outwards.
#pragma once

#include <cstddef>
#include <vector>

#include "syntax/ast.h"

namespace ember {

struct OutlineEntry {
  const ast::Node* node;
  const ast::Node* parent;  // Null for the function itself.
  std::size_t index;        // In the parent's list, if it is in one.
};

// An inner function is listed, but nothing inside it is. This does not recurse, so it is safe on a
// small stack.
std::vector<OutlineEntry> list_nodes(const ast::Function& function);

class Outline {
public:
  explicit Outline(const ast::Function& function);

  // The node must be one of the function's.
  const OutlineEntry& find(const ast::Node& node) const;

private:
  std::vector<OutlineEntry> entries_;  // By address.
};

}  // namespace ember
