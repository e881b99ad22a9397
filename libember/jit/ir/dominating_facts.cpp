// The dominator tree as it grows, and the hash table of facts.
#include "jit/ir/dominating_facts.h"

#include <algorithm>
#include <utility>

namespace ember::jit {
namespace {

constexpr std::size_t first_bucket_count = 256;

}  // namespace

void DominatingFacts::add_block([[maybe_unused]] BlockIndex block, BlockIndex dominator) {
  assert(block == tree_.size());
  tree_.push_back({dominator, tree_[dominator].depth + 1});
}

BlockIndex DominatingFacts::common_dominator(BlockIndex first, BlockIndex second) const {
  for (; first != second; Budget::spend(1)) {
    if (tree_[first].depth < tree_[second].depth) std::swap(first, second);
    first = tree_[first].dominator;
  }
  return first;
}

// Only the two branches of the tree below the common dominator change their marks.
void DominatingFacts::switch_to(BlockIndex block) {
  BlockIndex shared = block;
  for (; !tree_[shared].dominates_current; shared = tree_[shared].dominator) {
    Budget::spend(2);
    tree_[shared].dominates_current = true;
  }
  for (; current_ != shared; current_ = tree_[current_].dominator)
    tree_[current_].dominates_current = false;
  current_ = block;
}

DominatingFacts::Key DominatingFacts::key_of(const Node& node) {
  return {{node.inputs[0], node.inputs[1], node.inputs[2], node.inputs[3]},
          node.immediate,
          static_cast<std::uint32_t>(node.operation) << 16 |
              static_cast<std::uint32_t>(node.type) << 8 |
              static_cast<std::uint32_t>(node.condition)};
}

DominatingFacts::Key DominatingFacts::key_of(Test test) {
  assert(!is_negation(test.condition));
  return key_of({.operation = Operation::guard,
                 .condition = test.condition,
                 .inputs = {test.left, test.right}});
}

std::size_t DominatingFacts::find_bucket(const Key& key) const {
  std::size_t hash = static_cast<std::size_t>(key.immediate) * 31 + key.kind;
  for (const Ref input : key.inputs) hash = hash * 1'000'003 + input;
  const std::size_t mask = buckets_.size() - 1;
  std::size_t place = (hash * 0x9e37'79b9'7f4a'7c15 >> 32) & mask;
  for (; buckets_[place].facts != end_of_list && buckets_[place].key != key; Budget::spend(1))
    place = (place + 1) & mask;
  return place;
}

DominatingFacts::FactList& DominatingFacts::facts_about(const Key& key) {
  if (2 * facts_.size() > buckets_.size()) {
    Vector<Bucket> old(std::max(4 * buckets_.size(), first_bucket_count));
    old.swap(buckets_);
    for (const Bucket& bucket : old) {
      if (bucket.facts != end_of_list) buckets_[find_bucket(bucket.key)] = bucket;
    }
  }
  Bucket& bucket = buckets_[find_bucket(key)];
  bucket.key = key;
  return bucket.facts;
}

void DominatingFacts::add(FactList& list, BlockIndex block, Ref value) {
  facts_.push_back({block, value, list});
  list = static_cast<FactList>(facts_.size() - 1);
}

OptionalRef DominatingFacts::find_or_add_value(const Node& node, Ref ref) {
  FactList& list = facts_about(key_of(node));
  const OptionalRef existing = find(list);
  if (!existing) add(list, node.block, ref);
  return existing;
}

// An outcome is kept as the constant 1 or 0.
std::optional<bool> DominatingFacts::outcome_of(Test test) const {
  if (buckets_.empty()) return std::nullopt;
  const OptionalRef outcome = find(buckets_[find_bucket(key_of(test))].facts);
  return outcome ? std::optional(*outcome != zero) : std::nullopt;
}

void DominatingFacts::add_outcome(BlockIndex block, Test test, bool holds) {
  add(facts_about(key_of(test)), block, small_constant(holds ? 1 : 0));
}

void DominatingFacts::add_equality(BlockIndex block, Ref ref, Ref constant) {
  if (ref >= equalities_.size()) equalities_.resize(2 * std::size_t{ref});
  add(equalities_[ref], block, constant);
}

}  // namespace ember::jit
