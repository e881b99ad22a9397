// What the resolver found out about a node, in words, for annotated trees.
#pragma once

#include <string>

#include "syntax/ast.h"

namespace ember {

// Empty for a node that declares and names nothing.
std::string resolution_of(const ast::Node& node);

// The variable that a name means, or the label that a `goto` means. Null for any other node.
const ast::Node* declaration_of(const ast::Node& node);

}  // namespace ember
