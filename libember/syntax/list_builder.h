// Collects the children of nodes that are still being built. Lists nest, so one stack serves all.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "syntax/arena.h"
#include "syntax/node.h"

namespace ember {

class ListBuilder {
public:
  explicit ListBuilder(Arena& arena) : arena_(arena) { nodes_.reserve(32); }

  // Starts a list; hand the result to `finish`.
  std::size_t mark() const { return nodes_.size(); }
  void add(ast::Node* node) { nodes_.push_back(node); }
  std::size_t count_since(std::size_t mark) const { return nodes_.size() - mark; }
  std::span<ast::Node* const> since(std::size_t mark) const {
    return {nodes_.data() + mark, count_since(mark)};
  }
  void drop_since(std::size_t mark) { nodes_.resize(mark); }

  template <typename T>
  ast::List<T> finish(std::size_t mark) {
    ast::List<T> list;
    list.count = count_since(mark);
    list.nodes = static_cast<ast::Node**>(arena_.allocate(list.count * sizeof(void*)));
    for (std::size_t index = list.count; index-- > 0; nodes_.pop_back()) {
      list.nodes[index] = nodes_.back();
    }
    return list;
  }

private:
  Arena& arena_;
  std::vector<ast::Node*> nodes_;
};

}  // namespace ember
