// Which items of a constructor are plain data: made only of literals, and of constructors that are.
// A long run of them is packed while it is parsed, and compiled to one instruction.
#pragma once

#include <optional>

#include "syntax/ast.h"
#include "syntax/constants.h"

namespace ember {

// The size of data is the number of items in it, at every depth. An item that is larger than the
// second of these does not count as data, so that no run has to be unpacked in huge pieces.
inline constexpr std::size_t long_run_size = 2000;
inline constexpr std::size_t max_data_size = 20'000;

// A literal, or a negated numeral.
std::optional<Literal> plain_literal(const ast::Expression& expression);

// Sets Item::data_size, which is zero for an item that is not data. Those inside it must have
// theirs.
void measure_data(ast::Item& item);

// How many items a constructor has, with those that are packed.
struct ItemCounts {
  std::size_t positional = 0;
  std::size_t keyed = 0;
};
ItemCounts count_items(const ast::List<ast::Item>& items);

}  // namespace ember
