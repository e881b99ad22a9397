// Lists a function's nodes, breadth first.
#include "walker/outline.h"

#include <algorithm>
#include <functional>

namespace ember {

using namespace ast;

namespace {

struct ChildAdder {
  void add(const Node* child) const {
    if (child != nullptr) entries.push_back({child, &parent, 0});
  }
  void add(const NodeList& list) const {
    for (std::size_t index = 0; index < list.count; ++index) {
      entries.push_back({list.nodes[index], &parent, index});
    }
  }
  template <typename Type, typename... Members>
  void operator()(Members Type::*... members) const {
    (add(parent.as<Type>().*members), ...);
  }

  std::vector<OutlineEntry>& entries;
  const Node& parent;
};

void add_children(std::vector<OutlineEntry>& entries, const Node& node) {
  const ChildAdder add{entries, node};
  switch (node.kind) {
    case Kind::table: return add(&Table::items);
    case Kind::item: return add(&Item::key, &Item::value);
    case Kind::paren: return add(&Paren::inner);
    case Kind::unary: return add(&Unary::operand);
    case Kind::binary: return add(&Binary::first, &Binary::operations);
    case Kind::operation: return add(&Operation::operand);
    case Kind::and_: return add(&And::operands);
    case Kind::or_: return add(&Or::operands);
    case Kind::concat: return add(&Concat::operands);
    case Kind::suffixed: return add(&Suffixed::first, &Suffixed::suffixes);
    case Kind::index: return add(&Index::key);
    case Kind::call: return add(&Call::arguments);
    case Kind::method_call: return add(&MethodCall::arguments);
    case Kind::block: return add(&Block::statements);
    case Kind::variable: return add(&Variable::constant);
    case Kind::local: return add(&Local::variables, &Local::values);
    case Kind::local_function: return add(&LocalFunction::variable, &LocalFunction::function);
    case Kind::function_statement:
      return add(&FunctionStatement::target, &FunctionStatement::function);
    case Kind::assign: return add(&Assign::targets, &Assign::values);
    case Kind::call_statement: return add(&CallStatement::call);
    case Kind::do_: return add(&Do::body);
    case Kind::while_: return add(&While::condition, &While::body);
    case Kind::repeat: return add(&Repeat::body, &Repeat::condition);
    case Kind::if_: return add(&If::clauses, &If::otherwise);
    case Kind::clause: return add(&Clause::condition, &Clause::body);
    case Kind::numeric_for:
      return add(&NumericFor::start, &NumericFor::limit, &NumericFor::step, &NumericFor::body);
    case Kind::generic_for: return add(&GenericFor::values, &GenericFor::body);
    case Kind::return_: return add(&Return::values);
    default: return;
  }
}

bool comes_before(const OutlineEntry& entry, const Node* node) {
  return std::less<>()(entry.node, node);
}

}  // namespace

std::vector<OutlineEntry> list_nodes(const Function& function) {
  std::vector<OutlineEntry> entries{{&function, nullptr, 0}, {function.body, &function, 0}};
  for (std::size_t next = 1; next < entries.size(); ++next) {
    add_children(entries, *entries[next].node);
  }
  return entries;
}

Outline::Outline(const Function& function) : entries_(list_nodes(function)) {
  entries_.shrink_to_fit();
  std::sort(entries_.begin(), entries_.end(),
            [](const auto& left, const auto& right) { return comes_before(left, right.node); });
}

const OutlineEntry& Outline::find(const Node& node) const {
  return *std::lower_bound(entries_.begin(), entries_.end(), &node, comes_before);
}

}  // namespace ember
