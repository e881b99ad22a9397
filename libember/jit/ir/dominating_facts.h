// Facts that hold in a block, and so in every block that it dominates: that a value has been
// computed, that a test has passed, or that a node equals a constant.
#pragma once

#include <optional>

#include "jit/ir/node.h"

namespace ember::jit {

class DominatingFacts {
public:
  // Blocks must be added in the order of their indices.
  void add_block(BlockIndex block, BlockIndex dominator);
  BlockIndex common_dominator(BlockIndex first, BlockIndex second) const;
  // The questions below are about this block, until the next call.
  void switch_to(BlockIndex block);

  // An equal node that was recorded before. If there is none, `ref` is recorded for `node`.
  OptionalRef find_or_add_value(const Node& node, Ref ref);

  // The tests are not negations.
  std::optional<bool> outcome_of(Test test) const;
  void add_outcome(BlockIndex block, Test test, bool holds);

  OptionalRef constant_equal_to(Ref ref) const {
    return ref < equalities_.size() ? find(equalities_[ref]) : OptionalRef();
  }
  void add_equality(BlockIndex block, Ref ref, Ref constant);

private:
  // Facts on one subject form a list, newest first. This is where one begins, or `end_of_list`.
  using FactList = std::uint32_t;
  static constexpr FactList end_of_list = 0;

  struct Fact {
    BlockIndex block;
    Ref value;
    FactList next;
  };
  struct Key {
    friend bool operator==(const Key&, const Key&) = default;
    std::array<Ref, 4> inputs;
    std::int64_t immediate;
    std::uint32_t kind;
  };
  struct Bucket {
    Key key;
    FactList facts;
  };
  struct TreeNode {
    BlockIndex dominator = root_block;
    std::uint32_t depth = 0;
    bool dominates_current = false;
  };

  static Key key_of(const Node& node);
  static Key key_of(Test test);
  std::size_t find_bucket(const Key& key) const;
  FactList& facts_about(const Key& key);
  OptionalRef find(FactList list) const {
    for (; list != end_of_list; list = facts_[list].next) {
      Budget::spend(1);
      if (tree_[facts_[list].block].dominates_current) return facts_[list].value;
    }
    return {};
  }
  void add(FactList& list, BlockIndex block, Ref value);

  Vector<TreeNode> tree_{{root_block, 0, true}};
  BlockIndex current_ = root_block;
  Vector<Fact> facts_{1};
  // By open addressing, since this is the hottest table of a compilation.
  Vector<Bucket> buckets_;
  Vector<FactList> equalities_;  // By node.
};

}  // namespace ember::jit
