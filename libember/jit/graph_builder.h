// Adds nodes to a graph, simplifying as it goes: it folds constants, reuses a node that an earlier
// one already computes, and remembers what guards and branches have proved.
#pragma once

#include <optional>

#include "jit/ir.h"

namespace ember::jit {

struct Address {
  Ref base;
  std::int64_t offset = 0;
  Ref index = 0;
  std::uint8_t scale = 1;

  Address operator+(std::int64_t bytes) const { return {base, offset + bytes, index, scale}; }
};

class GraphBuilder {
public:
  explicit GraphBuilder(Graph& graph) : graph(graph) {}

  // Blocks. `place_block` gives one its turn in the final order.
  BlockIndex new_block(BlockIndex dominator);
  void switch_to(BlockIndex block);
  // The same for a block that is never run, where it does not matter what is known.
  void switch_to_unreachable(BlockIndex block) { current_ = block; }
  void place_block(BlockIndex block);

  BlockIndex common_dominator(BlockIndex first, BlockIndex second) const;
  Ref phi(BlockIndex block, Type type);
  void jump(BlockIndex target, List<Ref> arguments);
  // Gives the blocks for when the test holds and when it does not.
  std::array<BlockIndex, 2> branch(Test test);

  Ref word(std::int64_t value) {
    if (static_cast<std::uint64_t>(value) >= small_words_.size())
      return constant(Type::word, value);
    Ref& small = small_words_[value];
    return small != 0 ? small : small = constant(Type::word, value);
  }
  template <typename Pointee>
  Ref word(Pointee* pointer) {
    return word(reinterpret_cast<std::int64_t>(pointer));
  }
  Ref zero() { return word(0); }
  Ref real(double value);
  Ref pinned(int machine_register);
  // The node, or the constant that it is known to equal here.
  Ref resolve(Ref ref) const {
    if (ref >= equalities_.size() || equalities_[ref] == 0) return ref;
    const Ref known = find_fact(equalities_[ref]);
    return known != 0 ? known : ref;
  }
  std::optional<std::int64_t> constant_of(Ref ref) const;

  Ref binary(Operation operation, Ref left, Ref right);
  Ref add(Ref left, std::int64_t right) { return binary(Operation::add, left, word(right)); }
  Ref unary(Operation operation, Type type, Ref input, std::int64_t immediate = 0);
  Ref as_type(Type type, Ref bits);
  Ref select(Test test, Ref if_true, Ref if_false);
  Ref load(Address address, int width = 8, Type type = Type::word);
  void store(Address address, Ref value, int width = 8);
  // Any other node. A pure one may already exist.
  Ref append(Node node);

  std::optional<bool> decide(Test test) const;
  void assume(Test test);
  void replace_since(Ref original, Ref constant, Ref first_node);

  Graph& graph;
  std::uint32_t place = 0;  // For new nodes.

private:
  struct Key {
    friend bool operator==(const Key&, const Key&) = default;
    std::array<Ref, 4> inputs;
    std::int64_t immediate;
    std::uint32_t kind;
  };
  struct Bucket {
    Key key;
    std::uint32_t first_fact;  // Zero while the bucket is empty.
  };
  // Something that holds in a block, and so in all that it dominates.
  struct Fact {
    BlockIndex block;
    Ref value;
    std::uint32_t next;
  };

  static Key key_of(const Node& node);
  Key key_of(Test test) const;
  Ref constant(Type type, std::int64_t bits);
  Address folded(Address address) const;
  std::size_t find_bucket(const Key& key) const;
  std::uint32_t& facts_about(const Key& key);
  Ref find_fact(std::uint32_t first) const;
  void add_fact(std::uint32_t& first, BlockIndex block, Ref value);

  BlockIndex current_ = 0;
  BlockIndex marked_ = 0;  // The block that `dominates_current_` is about.
  std::vector<std::uint8_t> dominates_current_{1};
  std::vector<Fact> facts_{1};
  // Nodes and tests, by open addressing: this is the hottest table of a compilation.
  std::vector<Bucket> known_ = std::vector<Bucket>(256);
  std::vector<std::uint32_t> equalities_;  // By node.
  std::array<Ref, 64> small_words_{};
};

}  // namespace ember::jit
