// Every candidate is taken to be virtual, until one of its uses or another candidate rules it out.
#include "jit/ir/escape_paths.h"

#include <limits>
#include <span>

#include "jit/ir/initializers.h"

namespace ember::jit {
namespace {

struct Use {
  enum class Kind : std::uint8_t { in_snapshot, escapes, passed_to_phi };

  Kind kind;
  BlockIndex block;
  Ref phi = no_input;
};

struct Candidate {
  VirtualObject result;
  BlockIndex finished_in;  // The block of its last store, or else its own.
  Vector<Use> uses{};      // In the graph's order.
  bool is_in_use = false;  // So a store no longer counts as filling it in.
  bool is_virtual = true;
};

// What has become of an object in a block: one of these, or the block that made its copy.
using Fate = BlockIndex;
constexpr Fate still_virtual = root_block;
constexpr Fate unreached = std::numeric_limits<Fate>::max();
constexpr Fate unusable = unreached - 1;  // It lives on in a phi, or its fate depends on the path.

class EscapePaths {
public:
  explicit EscapePaths(const Graph& graph)
      : graph_(graph),
        initializers_(graph),
        numbers_(graph.node_count()),
        ranks_(graph.block_count()) {}

  Vector<VirtualObject> run() {
    find_candidates();
    if (candidates_.empty()) return {};
    for (const BlockIndex block : graph_.order) {
      for (const Ref ref : graph_.block(block).nodes) note_uses(ref);
    }
    for (const SunkObject& holder : graph_.sunk_objects) {
      for (const Ref store : holder.stores) rule_out(graph_[store].inputs[2]);
    }
    for (bool changed = true; changed;) {
      changed = false;
      for (Candidate& each : candidates_) {
        if (!each.is_virtual || (find_sources(each) && follow_paths(each))) continue;
        each.is_virtual = false;
        changed = true;
      }
    }
    Vector<VirtualObject> found;
    for (Candidate& each : candidates_) {
      if (each.is_virtual) found.push_back(std::move(each.result));
    }
    return found;
  }

private:
  Candidate* find(Ref ref) {
    Candidate* candidate = numbers_[ref] != 0 ? &candidates_[numbers_[ref] - 1] : nullptr;
    return candidate != nullptr && candidate->is_virtual ? candidate : nullptr;
  }
  // For the object, or a pointer into it.
  void rule_out(Ref ref) {
    const Ref base = graph_[ref].inputs[0];
    if (Candidate* candidate = find(graph_.is_offset_from(ref, base) ? base : ref))
      candidate->is_virtual = false;
  }

  void find_candidates() {
    const auto add = [&](Ref ref) {
      candidates_.push_back({{ref}, graph_[ref].block});
      numbers_[ref] = static_cast<std::uint32_t>(candidates_.size());
    };
    std::uint32_t rank = 0;
    for (const BlockIndex index : graph_.order) {
      const Block& block = graph_.block(index);
      ranks_[index] = rank++;
      for (std::size_t position = 0; position < block.phis.size(); ++position) {
        if (find(graph_.block(block.predecessors[0]).arguments[position]) != nullptr)
          add(block.phis[position]);
      }
      for (const Ref ref : block.nodes) {
        if (graph_[ref].operation == Operation::allocate) add(ref);
      }
    }
  }

  void note_uses(Ref ref) {
    const Node& node = graph_[ref];
    const Ref object = node.inputs[0];
    if (node.exit != Node::no_exit) {
      for (const Snapshot::Slot& slot : graph_.snapshot_of(ref).slots) {
        Candidate* seen = find(slot.payload);
        if (seen != nullptr && (seen->uses.empty() || seen->uses.back().block != node.block))
          seen->uses.push_back({Use::Kind::in_snapshot, node.block});
      }
    }
    Candidate* const made =
        graph_[object].operation == Operation::allocate ? find(object) : nullptr;
    // A pointer into an object counts only where it is used.
    if (made != nullptr && graph_.is_offset_from(ref, object)) return;
    if (made != nullptr && !made->is_in_use && initializers_.fills_in(node)) {
      made->result.stores.push_back(ref);
      made->finished_in = node.block;
      if (!graph_.is_offset_from(node.inputs[2], object)) rule_out(node.inputs[2]);
      return;
    }
    for (const Ref input : node.inputs) note_use(input, {Use::Kind::escapes, node.block});
    if (node.operation != Operation::jump) return;
    const Block& block = graph_.block(node.block);
    const List<Ref>& phis = graph_.block(block.successors[0]).phis;
    for (std::size_t position = 0; position < phis.size(); ++position)
      note_use(block.arguments[position], {Use::Kind::passed_to_phi, node.block, phis[position]});
  }

  void note_use(Ref value, Use use) {
    Candidate* used = find(value);
    if (used == nullptr) {
      const Ref base = graph_[value].inputs[0];
      if (graph_.is_offset_from(value, base) && graph_[base].operation == Operation::allocate)
        rule_out(base);
    } else if (use.kind == Use::Kind::escapes && use.block == used->finished_in) {
      used->is_virtual = false;
    } else {
      used->is_in_use = true;
      used->uses.push_back(use);
    }
  }

  bool have_same_fields(Ref first, Ref second) {
    const auto are_alike = [&](Ref one, Ref other) {
      const Ref value = graph_[one].inputs[2];
      const Ref other_value = graph_[other].inputs[2];
      const bool is_inside = graph_.is_offset_from(value, first);
      return graph_[one].immediate == graph_[other].immediate &&
             graph_[one].width == graph_[other].width &&
             graph_[value].type == graph_[other_value].type &&
             is_inside == graph_.is_offset_from(other_value, second) &&
             (!is_inside || graph_[value].inputs[1] == graph_[other_value].inputs[1]);
    };
    return graph_[first].immediate == graph_[second].immediate &&
           std::ranges::equal(final_stores(graph_, find(first)->result.stores),
                              final_stores(graph_, find(second)->result.stores), are_alike);
  }

  bool find_sources(Candidate& candidate) {
    List<Ref>& sources = candidate.result.sources;
    sources.clear();
    List<Ref> reached = {candidate.result.object};
    for (std::size_t index = 0; index < reached.size(); ++index) {
      const Ref ref = reached[index];
      if (find(ref) == nullptr) return false;
      if (graph_[ref].operation == Operation::allocate) {
        if (!sources.empty() && !have_same_fields(sources.front(), ref)) return false;
        sources.push_back(ref);
        continue;
      }
      for (const BlockIndex from : graph_.block(graph_[ref].block).predecessors) {
        const Ref argument = graph_.argument_for(ref, from);
        Budget::spend(reached.size());
        if (std::find(reached.begin(), reached.end(), argument) == reached.end())
          reached.push_back(argument);
      }
    }
    candidate.result.size = static_cast<std::size_t>(graph_[sources.front()].immediate);
    return true;
  }

  bool escapes(const Use& use) {
    return use.kind == Use::Kind::escapes ||
           (use.kind == Use::Kind::passed_to_phi && find(use.phi) == nullptr);
  }

  // The nearest block that leads only here, and that can begin by allocating.
  std::optional<BlockIndex> place_for_copy(BlockIndex block, BlockIndex finished_in) const {
    while (block != finished_in && graph_.block(block).predecessors.size() == 1) {
      const BlockIndex from = graph_.block(block).predecessors[0];
      const Node& terminator = graph_[graph_.block(from).nodes.back()];
      if (terminator.operation == Operation::branch && terminator.exit != Node::no_exit)
        return block;
      block = from;
    }
    return std::nullopt;
  }

  bool follow_paths(Candidate& candidate) {
    const BlockIndex home = graph_[candidate.result.object].block;
    Vector<std::uint8_t> makes_copy(graph_.block_count());
    for (const Use& use : candidate.uses) {
      if (const auto place =
              escapes(use) ? place_for_copy(use.block, candidate.finished_in) : std::nullopt)
        makes_copy[*place] = 1;
    }
    Vector<Fate>& fates = candidate.result.made_in;
    fates.assign(graph_.block_count(), unreached);
    Vector<Fate> at_end = fates;
    auto use = candidate.uses.begin();
    for (const BlockIndex index : std::span(graph_.order).subspan(ranks_[home])) {
      const Block& block = graph_.block(index);
      Fate fate = index == home ? still_virtual : unreached;
      for (const BlockIndex from : block.predecessors) {
        if (at_end[from] != unreached && at_end[from] != fate)
          fate = fate == unreached ? at_end[from] : unusable;
      }
      if (fate == still_virtual && makes_copy[index] != 0) fate = index;
      fates[index] = fate;
      for (; use != candidate.uses.end() && use->block == index; ++use) {
        if (fate == unusable || fate == unreached) return false;
        if (use->kind == Use::Kind::in_snapshot) continue;
        if (escapes(*use) == (fate == still_virtual)) return false;
        if (fate == still_virtual) fate = unusable;
      }
      at_end[index] = fate;
      // A loop that the object outlives must leave it as it found it.
      for (const BlockIndex next : block.successors) {
        if (ranks_[next] <= ranks_[index] && ranks_[next] > ranks_[home] &&
            fates[next] != unreached && fates[next] != fate) {
          return false;
        }
      }
    }
    std::replace_if(
        fates.begin(), fates.end(), [](Fate fate) { return fate >= unusable; }, root_block);
    return use == candidate.uses.end();
  }

  const Graph& graph_;
  Initializers initializers_;
  Vector<Candidate> candidates_;
  Vector<std::uint32_t> numbers_;  // By node: its place among the candidates, from 1.
  Vector<std::uint32_t> ranks_;    // By block: its place in the order.
};

}  // namespace

Vector<VirtualObject> find_virtual_objects(const Graph& graph) { return EscapePaths(graph).run(); }

List<Ref, 16> final_stores(const Graph& graph, const List<Ref, 16>& stores) {
  List<Ref, 16> kept;
  for (auto store = stores.begin(); store != stores.end(); ++store) {
    const auto overwrites = [&](Ref later) {
      return graph[later].immediate == graph[*store].immediate &&
             graph[later].width == graph[*store].width;
    };
    if (std::none_of(store + 1, stores.end(), overwrites)) kept.push_back(*store);
  }
  return kept;
}

}  // namespace ember::jit
