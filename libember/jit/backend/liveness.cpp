// Numbering nodes, listing their uses, and a backward data-flow analysis over the blocks.
#include "jit/backend/liveness.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace ember::jit {

Liveness::Liveness(const Graph& graph)
    : graph_(graph), values_(graph.node_count()), loops_(graph.block_count()) {
  order_.reserve(graph.order.size());
  for (const bool cold : {false, true}) {
    std::copy_if(graph.order.begin(), graph.order.end(), std::back_inserter(order_),
                 [&](BlockIndex block) { return graph.block(block).is_cold == cold; });
  }
  sort_uses(number_nodes());
  find_loops();
  find_live_sets();
}

// Gives the uses by nodes, as opposed to their exits.
Vector<Liveness::Use> Liveness::number_nodes() {
  Vector<Use> uses;
  uses.reserve(2 * std::size_t{graph_.node_count()});
  needed_.reserve(2 * std::size_t{graph_.node_count()});
  needed_ends_.reserve(graph_.node_count());
  for (const BlockIndex block : order_) {
    const auto need = [&](Ref value) {
      const BlockIndex home = graph_[value].block;
      if (home == root_block && value != frame_base && value != current_thread) return;
      needed_.push_back(value);
      if (home == block || values_[value].number != short_lived) return;
      values_[value].number = static_cast<std::uint32_t>(long_lived_.size());
      long_lived_.push_back(value);
    };
    for (const Ref ref : graph_.block(block).nodes) {
      values_[ref].position = static_cast<std::uint32_t>(needed_ends_.size());
      graph_.visit_inputs(ref, need);
      for (std::size_t each = needed_ends_.back(); each < needed_.size(); ++each)
        uses.push_back({needed_[each], position(ref)});
      graph_.visit_exit_inputs(ref, need);
      needed_ends_.push_back(static_cast<std::uint32_t>(needed_.size()));
    }
  }
  return uses;
}

// A counting sort. While it fills the list, `uses_end` moves from a value's first use to its end.
void Liveness::sort_uses(const Vector<Use>& uses) {
  for (const Use& use : uses) ++values_[use.value].uses_end;
  std::uint32_t total = 0;
  for (ValueFacts& value : values_) total += std::exchange(value.uses_end, total);
  uses_.resize(total);
  for (const Use& use : uses) uses_[values_[use.value].uses_end++] = use.position;
}

std::optional<std::uint32_t> Liveness::next_use(Ref ref, std::uint32_t start) const {
  Budget::spend(4);
  const auto uses = uses_of(ref);
  const auto next = std::lower_bound(uses.begin(), uses.end(), start);
  return next != uses.end() ? std::optional(*next) : std::nullopt;
}

std::size_t Liveness::uses_in(Ref ref, Range range) const {
  Budget::spend(8);
  const auto uses = uses_of(ref);
  return std::upper_bound(uses.begin(), uses.end(), range.last) -
         std::lower_bound(uses.begin(), uses.end(), range.first);
}

// Inner loops come later in the order, and so overwrite outer ones.
void Liveness::find_loops() {
  const auto first_position = [&](BlockIndex block) {
    return position(graph_.block(block).nodes.front());
  };
  for (auto header = order_.begin(); header != order_.end(); ++header) {
    const Block& block = graph_.block(*header);
    Range range{*header, first_position(*header), position(block.nodes.back())};
    for (const BlockIndex from : block.predecessors) {
      const Block& predecessor = graph_.block(from);
      if (predecessor.is_cold == block.is_cold)
        range.last = std::max(range.last, position(predecessor.nodes.back()));
      for (std::size_t index = 0; index < block.phis.size(); ++index) {
        OptionalRef& feeds = values_[predecessor.arguments[index]].feeds;
        if (!feeds || block.kind != Block::Kind::plain) feeds = block.phis[index];
      }
    }
    if (block.kind != Block::Kind::loop_header) continue;
    for (auto member = header; member != order_.end() && first_position(*member) <= range.last;
         ++member)
      loops_[*member] = range;
  }
}

bool Liveness::is_live_out_of(BlockIndex block, Ref ref) const {
  if (values_[ref].number == short_lived) return false;
  const auto& successors = graph_.block(block).successors;
  return std::any_of(successors.begin(), successors.end(),
                     [&](BlockIndex next) { return is_live_into(next, ref); });
}

// Says whether the set changed. `live` is working space.
bool Liveness::update_live_set(BlockIndex index, Vector<std::uint64_t>& live) {
  const Block& block = graph_.block(index);
  const auto set_of = [&](BlockIndex owner) { return live_sets_.data() + owner * set_size_; };
  const auto put = [&](Ref ref, bool is_live) {
    const std::uint32_t number = values_[ref].number;
    const std::uint64_t bit = std::uint64_t{1} << number % 64;
    live[number / 64] = is_live ? live[number / 64] | bit : live[number / 64] & ~bit;
  };
  std::fill(live.begin(), live.end(), 0);
  for (const BlockIndex next : block.successors)
    std::transform(live.begin(), live.end(), set_of(next), live.begin(), std::bit_or<>());
  // In SSA a value is defined before all of its uses, so the order within the block does not
  // matter.
  const std::uint32_t first = needed_ends_[position(block.nodes.front()) - 1];
  const std::uint32_t end = needed_ends_[position(block.nodes.back())];
  for (std::uint32_t each = first; each < end; ++each) put(needed_[each], true);
  for (const Ref ref : block.nodes) put(ref, false);
  for (const Ref phi : block.phis) put(phi, false);
  put(no_input, false);
  Budget::spend(set_size_ + end - first + block.nodes.size());
  if (std::equal(live.begin(), live.end(), set_of(index))) return false;
  std::copy(live.begin(), live.end(), set_of(index));
  return true;
}

// Going backwards, only a change at the header of a loop can call for another round.
void Liveness::find_live_sets() {
  set_size_ = long_lived_.size() / 64 + 1;
  live_sets_.resize(graph_.block_count() * set_size_);
  Vector<std::uint64_t> live(set_size_);
  for (bool changed = true; changed;) {
    changed = false;
    for (auto index = graph_.order.rbegin(); index != graph_.order.rend(); ++index)
      changed |= update_live_set(*index, live) && graph_.block(*index).kind != Block::Kind::plain;
  }
}

}  // namespace ember::jit
