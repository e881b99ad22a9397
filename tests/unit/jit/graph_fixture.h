// A graph under construction, for tests that need no Lua.
#pragma once

#include <boost/test/unit_test.hpp>

#include "jit/ir/builder.h"
#include "jit/ir/printer.h"
#include "jit/ir/verifier.h"

namespace ember::jit::testing {

struct GraphFixture {
  explicit GraphFixture(Optimizations optimizations = {}) : ir(graph, optimizations) {
    graph.frames.emplace_back();
    enter(ir.new_block(root_block));
  }

  void enter(BlockIndex block) {
    graph.order.push_back(block);
    ir.switch_to(block);
  }
  // A word of which nothing is known.
  Ref unknown() { return ir.load({frame_base, 8 * std::int64_t{graph.node_count()}}); }
  // An exit that needs these values.
  std::uint32_t exit_with(std::initializer_list<Ref> values) {
    Snapshot& snapshot = graph.snapshots.emplace_back();
    snapshot.next_node = graph.node_count();
    for (const Ref value : values) snapshot.slots.push_back({0, zero, value});
    graph.exits.push_back({static_cast<std::uint32_t>(graph.snapshots.size() - 1)});
    return static_cast<std::uint32_t>(graph.exits.size() - 1);
  }
  Ref guard(Test test, std::initializer_list<Ref> needed = {}) {
    return ir.append({.operation = Operation::guard,
                      .condition = test.condition,
                      .inputs = {test.left, test.right},
                      .exit = exit_with(needed)});
  }
  Ref allocate() {
    return ir.append({.operation = Operation::allocate,
                      .type = Type::word,
                      .exit = exit_with({}),
                      .immediate = 32});
  }
  void check_fuel() {
    ir.append({.operation = Operation::charge_fuel, .exit = exit_with({}), .immediate = 1});
  }
  // Starts a loop, whose phis begin with these values.
  BlockIndex begin_loop(const List<Ref>& first_values) {
    const BlockIndex header = ir.new_block(ir.current_block());
    graph.block(header).kind = Block::Kind::loop_header;
    ir.jump(header, first_values);
    enter(header);
    for (const Ref value : first_values) ir.phi(header, graph[value].type);
    return header;
  }
  void leave() {
    ir.append({.operation = Operation::leave, .inputs = {zero, frame_base, current_thread}});
  }

  int count(Operation operation) const {
    int total = 0;
    for (const BlockIndex index : graph.order) {
      const Block& block = graph.block(index);
      for (const Ref ref : block.nodes) total += graph[ref].operation == operation ? 1 : 0;
      total += operation == Operation::phi ? static_cast<int>(block.phis.size()) : 0;
    }
    return total;
  }
  std::string fault() const { return find_fault(graph).value_or(""); }

  Graph graph;
  Builder ir;
};

}  // namespace ember::jit::testing
