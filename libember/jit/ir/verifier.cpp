// The verifier works out dominators afresh, so that it does not share the builder's mistakes.
#include "jit/ir/verifier.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include "jit/ir/printer.h"
#include "support/format.h"

namespace ember::jit {
namespace {

class Verifier {
public:
  explicit Verifier(const Graph& graph)
      : graph_(graph),
        rank_(graph.block_count()),
        dominator_(graph.block_count()),
        position_(graph.node_count()) {}

  std::optional<std::string> run() {
    const Vector<BlockIndex>& order = graph_.order;
    for (std::size_t index = 0; index < order.size(); ++index) number(order[index], index + 1);
    for (const BlockIndex block : order) check_edges(block);
    if (fault_) return fault_;
    find_dominators();
    for (const BlockIndex block : order) {
      for (const Ref ref : graph_.block(block).nodes) check_node(ref);
    }
    return fault_;
  }

private:
  void require(bool holds, BlockIndex block, std::string_view problem) {
    if (!holds && !fault_) fault_ = formatted("b{} {}", block, problem);
  }
  void require_of_node(bool holds, Ref ref, std::string_view problem) {
    if (!holds && !fault_) fault_ = formatted("`{}` {}", node_text(graph_, ref), problem);
  }

  void number(BlockIndex index, std::size_t rank) {
    require(!std::exchange(rank_[index], rank), index, "is in the order twice");
    const Block& block = graph_.block(index);
    std::uint32_t position = 0;
    const auto place = [&](Ref ref) {
      const bool is_new = !std::exchange(position_[ref], position++);
      require_of_node(is_new && graph_[ref].block == index, ref,
                      "is in the wrong block, or in two");
    };
    std::for_each(block.phis.begin(), block.phis.end(), place);
    std::for_each(block.nodes.begin(), block.nodes.end(), place);
  }

  void check_edges(BlockIndex index) {
    const Block& block = graph_.block(index);
    const auto ends_block = [&](Ref ref) {
      return effect_of(graph_[ref].operation) == Effect::ends_block;
    };
    const auto end = std::find_if(block.nodes.begin(), block.nodes.end(), ends_block);
    if (block.nodes.end() - end != 1) return require(false, index, "must end with its terminator");
    const Operation last = graph_[*end].operation;
    require(block.successors.size() == (last == Operation::branch ? 2U
                                        : last == Operation::jump ? 1U
                                                                  : 0U),
            index, "has the wrong number of successors");
    const auto has = [](const auto& list, BlockIndex item) {
      return std::count(list.begin(), list.end(), item) == 1;
    };
    for (const BlockIndex from : block.predecessors) {
      require(rank_[from] && has(graph_.block(from).successors, index), index,
              "has a predecessor that does not lead to it");
    }
    require(
        block.predecessors.empty() == (index == graph_.order[0] || block.continuation != nullptr),
        index, "must be an entry exactly if it has no predecessor");
    for (const BlockIndex to : block.successors) check_edge(index, to);
  }

  void check_edge(BlockIndex from, BlockIndex to) {
    const Block& source = graph_.block(from);
    const Block& target = graph_.block(to);
    require(
        rank_[to] && std::count(target.predecessors.begin(), target.predecessors.end(), from) == 1,
        from, "has a successor that does not know of it");
    require(source.successors.size() == 1 || target.predecessors.size() == 1, from,
            "branches to a block with other predecessors");
    const auto same_type = [&](Ref phi, Ref value) {
      return graph_[phi].type == graph_[value].type;
    };
    require(std::equal(target.phis.begin(), target.phis.end(), source.arguments.begin(),
                       source.arguments.end(), same_type),
            from, "passes values that do not match the phis");
    if (rank_[to] > rank_[from]) return;
    require(target.kind != Block::Kind::plain, from, "jumps back to a block that is no header");
    if (target.kind != Block::Kind::loop_header) return;
    const auto checks_fuel = [&](Ref ref) {
      return graph_[ref].operation == Operation::charge_fuel && graph_[ref].exit != Node::no_exit;
    };
    require(source.nodes.size() >= 2 && checks_fuel(source.nodes.end()[-2]), from,
            "goes round a loop without checking the fuel");
  }

  // The iteration of Cooper, Harvey and Kennedy.
  void find_dominators() {
    rank_[root_block] = 0;
    for (bool changed = true; changed;) {
      changed = false;
      for (const BlockIndex index : graph_.order) {
        const auto& predecessors = graph_.block(index).predecessors;
        std::optional<BlockIndex> common;
        if (predecessors.empty()) common = root_block;
        for (const BlockIndex from : predecessors) {
          if (dominator_[from]) common = common ? common_dominator(*common, from) : from;
        }
        require(common.has_value(), index, "comes before all of its predecessors");
        changed |= std::exchange(dominator_[index], common) != common;
      }
    }
  }

  BlockIndex common_dominator(BlockIndex first, BlockIndex second) const {
    while (first != second) {
      if (rank_[first] < rank_[second]) std::swap(first, second);
      first = dominator_[first].value_or(root_block);
    }
    return first;
  }

  bool is_available(Ref value, Ref user) const {
    const Node& source = graph_[value];
    if (source.type == Type::none || source.operation == Operation::sunk) return false;
    if (!graph_.is_computed(value)) return true;
    const BlockIndex block = graph_[user].block;
    if (!position_[value]) return false;
    if (source.block == block) return position_[value] < position_[user];
    return common_dominator(source.block, block) == source.block;
  }

  bool matches_signature(const Node& node) const {
    const std::string_view signature = describe(node.operation).signature;
    Type shared = Type::none;
    const auto matches = [&](char letter, Type type) {
      if (type == Type::none) return letter == '-' || std::isupper(letter) != 0;
      if (letter == 't' && shared == Type::none) shared = type;
      switch (std::tolower(letter)) {
        case 'w': return type == Type::word;
        case 'f': return type == Type::floating;
        case 't': return type == shared;
        default: return letter == 'a';
      }
    };
    bool all_match = matches(signature[0], node.type);
    for (std::size_t index = 0; index < node.inputs.size(); ++index) {
      const char letter = index + 2 < signature.size() ? signature[index + 2] : '-';
      all_match &= matches(letter, graph_[node.inputs[index]].type);
    }
    return all_match;
  }

  void check_node(Ref ref) {
    const Node& node = graph_[ref];
    const Operation operation = node.operation;
    if (operation == Operation::removed) return;
    require_of_node(matches_signature(node) && !node.fused, ref, "does not match its signature");
    const Type first = graph_[node.inputs[0]].type;
    require_of_node(operation != Operation::reinterpret || node.type != first, ref,
                    "changes no type");
    require_of_node(
        !has_condition(operation) || first == Type::word || node.condition < Condition::below, ref,
        "has a condition that doubles lack");
    const Type accessed = operation == Operation::store ? graph_[node.inputs[2]].type : node.type;
    require_of_node(node.width >= 8 || accessed == Type::word, ref, "moves part of a double");

    const bool needs_exit = operation == Operation::guard || operation == Operation::exit ||
                            operation == Operation::allocate ||
                            operation == Operation::reserved_guard;
    require_of_node((node.exit != Node::no_exit) == needs_exit ||
                        operation == Operation::charge_fuel || operation == Operation::branch,
                    ref, "must have an exit exactly if it can take one");
    const auto check_use = [&](Ref value) {
      require_of_node(
          !graph_[value].is_vector() || (node.is_vector() && graph_[value].block == node.block),
          ref, "uses a vector where there can be none");
      if (!is_available(value, ref))
        require_of_node(false, ref, formatted("uses v{}, which is not defined there", value));
    };
    graph_.visit_inputs(ref, check_use);
    graph_.visit_exit_inputs(ref, check_use);
    if (node.exit == Node::no_exit) return;
    const Snapshot& snapshot = graph_.snapshot_of(ref);
    const auto has_word_for_tag = [&](const Snapshot::Slot& slot) {
      return graph_[slot.tag].type == Type::word;
    };
    require_of_node(snapshot.frame < std::ssize(graph_.frames) &&
                        std::all_of(snapshot.slots.begin(), snapshot.slots.end(), has_word_for_tag),
                    ref, "has a malformed snapshot");
  }

  const Graph& graph_;
  Vector<std::optional<std::size_t>> rank_;        // By block: its place in the order.
  Vector<std::optional<BlockIndex>> dominator_;    // By block.
  Vector<std::optional<std::uint32_t>> position_;  // By node: its place in its block.
  std::optional<std::string> fault_;
};

}  // namespace

std::optional<std::string> find_fault(const Graph& graph) {
  // Or builds with assertions would give up on code that other builds compile.
  const Budget free_of_charge(Budget::unlimited);
  return Verifier(graph).run();
}

}  // namespace ember::jit
