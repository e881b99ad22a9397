// How Lua's error messages name the value of an expression, read off a resolved tree. Both backends
// ask here, so they agree. The names live as long as the tree.
#pragma once

#include <cstddef>

#include "support/origin.h"
#include "syntax/ast.h"

namespace ember {

Origin origin_of(const ast::Expression& expression);

// The value after the first `steps` steps of a chain, which is what step number `steps` (counted
// from 0) indexes, calls or has as its left operand.
Origin origin_of_prefix(const ast::Suffixed& chain, std::size_t steps);
Origin origin_of_prefix(const ast::Binary& chain, std::size_t steps);

// The function that `object:name(...)` calls.
Origin origin_of_method(const ast::MethodCall& call);

// The _ENV that a global name indexes.
Origin origin_of_environment(const ast::Name& global);

}  // namespace ember
