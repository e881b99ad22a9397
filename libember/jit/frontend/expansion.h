// Replacing one node of a finished graph by plain IR, which may branch and loop.
//
// Hash probes and the write barrier stay single nodes until the other passes are done, so that an
// unused one is dropped whole, and so that their branches do not cut up the blocks in which those
// passes work.
#pragma once

#include "jit/ir/builder.h"

namespace ember::jit {

class Expansion {
public:
  // The builder is in the block that leads up to the node, and is left in the one that follows it.
  Expansion(Builder& ir, Ref node);

  // Branches to a cold block unless the test holds. `otherwise` fills that, and ends it.
  template <typename Otherwise>
  void unless(Test test, Otherwise otherwise) {
    const bool was_cold = is_cold();
    const auto [usual, unusual] = ir.branch(test);
    begin(unusual, true);
    otherwise();
    begin(usual, was_cold);
  }
  // Starts a loop with one variable, and gives that. `repeat` goes round with its next value.
  Ref loop(Ref first_value);
  void repeat(Ref variable, Ref next_value) { ir.jump(ir.graph[variable].block, {next_value}); }
  // Ends the current block. The node's users get the value.
  void give(Ref value) { ir.jump(after_, {value}); }
  void done() { ir.jump(after_); }
  void finish() { begin(after_, began_cold_); }

  Builder& ir;

private:
  bool is_cold() const { return ir.graph.block(ir.current_block()).is_cold; }
  void begin(BlockIndex block, bool cold);

  const BlockIndex after_;
  const bool began_cold_;
};

// hash_probes.cpp. Each takes the node as it was.
void expand_find_entry(Expansion& expansion, const Node& node);
void expand_find_name(Expansion& expansion, const Node& node);
void expand_find_key(Expansion& expansion, const Node& node);

}  // namespace ember::jit
