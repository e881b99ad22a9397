// Which expressions Lua takes for compile-time constants. This decides whether a <const> variable
// gets a slot, and how an error names a value.
#pragma once

#include <optional>
#include <string_view>
#include <variant>

#include "syntax/ast.h"

namespace ember {

using Literal = std::variant<std::monostate, bool, Integer, double, std::string_view>;

// The expression's names must be resolved.
std::optional<Literal> constant_value(const ast::Expression& expression);

// Without the parentheses around it, and without the constants before it that cannot end an `and`
// or an `or`: `(true and x)` is just `x`.
const ast::Expression& essence_of(const ast::Expression& expression);

const ast::Expression* make_literal(Arena& arena, const Literal& literal, Span span);

}  // namespace ember
