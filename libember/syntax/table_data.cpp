// Telling data from code.
#include "syntax/table_data.h"

#include <cmath>

#include "syntax/packer.h"

namespace ember {

using namespace ast;

namespace {

// Any other literal would fail as a key, and an error needs an instruction to point at.
bool is_valid_key(const Expression& key) {
  if (key.is<String>()) return true;
  const auto literal = plain_literal(key);
  const double* number = literal ? std::get_if<double>(&*literal) : nullptr;
  return literal && !key.is<Nil>() && (number == nullptr || !std::isnan(*number));
}

std::size_t size_of_data(const Item& item) {
  if (item.key != nullptr && !is_valid_key(*item.key)) return 0;
  const auto* table = item.value->try_as<Table>();
  if (table == nullptr) return plain_literal(*item.value) ? 1 : 0;
  std::size_t size = 1;
  for (const Item& inner : table->items) {
    size += inner.data_size;
    if (inner.data_size == 0 || size > max_data_size) return 0;
  }
  return size;
}

}  // namespace

std::optional<Literal> plain_literal(const Expression& expression) {
  switch (expression.kind) {
    case Kind::nil: return std::monostate();
    case Kind::true_: return true;
    case Kind::false_: return false;
    case Kind::integer: return expression.as<IntegerLiteral>().value;
    case Kind::floating: return expression.as<FloatLiteral>().value;
    case Kind::string: return expression.as<String>().value;
    case Kind::unary: {
      const auto& unary = expression.as<Unary>();
      if (unary.op != UnaryOperator::negate) return std::nullopt;
      if (const auto* number = unary.operand->try_as<FloatLiteral>()) return -number->value;
      const auto* integer = unary.operand->try_as<IntegerLiteral>();
      if (integer == nullptr) return std::nullopt;
      return static_cast<Integer>(0 - static_cast<Unsigned>(integer->value));
    }
    default: return std::nullopt;
  }
}

void measure_data(Item& item) {
  if (item.packed == nullptr) item.data_size = static_cast<std::uint16_t>(size_of_data(item));
}

ItemCounts count_items(const List<Item>& items) {
  ItemCounts counts;
  for (const Item& item : items) {
    if (item.packed == nullptr) {
      ++(item.key != nullptr ? counts.keyed : counts.positional);
    } else {
      counts.keyed += item.packed->keyed_count;
      counts.positional += item.packed->count - item.packed->keyed_count;
    }
  }
  return counts;
}

}  // namespace ember
