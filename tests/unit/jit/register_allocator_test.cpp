// Allocates seeded random graphs for a machine with three registers, and runs the result beside the
// graph itself.
#include "jit/backend/register_allocator.h"

#include <map>
#include <random>
#include <utility>

#include "graph_fixture.h"
#include "jit/ir/passes.h"

using namespace ember::jit;

namespace {

using Outputs = std::vector<std::uint64_t>;

// Sums, diamonds and short loops over a few variables, each of which is stored at the end.
class RandomGraph : public testing::GraphFixture {
public:
  explicit RandomGraph(unsigned seed) : GraphFixture(Optimizations::without("all")), random_(seed) {
    for (unsigned count = 2 + pick(6); count > 0; --count)
      variables_.push_back(ir.add(ir.word(count), 1));
    add_statements(3);
    for (const Ref value : variables_) ir.store({frame_base}, value);
    leave();
    warm_paths_to_hot_blocks(graph);
  }

private:
  unsigned pick(std::size_t limit) { return random_() % limit; }
  Ref& any_variable() { return variables_[pick(variables_.size())]; }

  void add_statements(int depth) {
    for (unsigned count = pick(5); count > 0; --count) {
      const unsigned kind = pick(depth > 0 ? 6 : 4);
      const Ref left = any_variable();
      const Ref right = any_variable();
      if (kind < 3) any_variable() = ir.binary(Operation::add, left, ir.add(right, kind));
      if (kind == 3) std::swap(any_variable(), any_variable());
      if (kind == 4) add_diamond(depth - 1, {Condition::less, left, right});
      if (kind == 5) add_loop(depth - 1);
    }
  }

  void add_diamond(int depth, Test test) {
    if (ir.decide(test)) return;
    const BlockIndex join = ir.new_block(ir.current_block());
    const List<Ref> before = variables_;
    for (const BlockIndex side : ir.branch(test)) {
      enter(side);
      graph.block(side).is_cold = pick(3) == 0;
      variables_ = before;
      add_statements(depth);
      ir.jump(join, variables_);
    }
    enter(join);
    for (Ref& value : variables_) value = ir.phi(join, Type::word);
  }

  // The first variable has no phi, so that something from outside lives through the loop.
  void add_loop(int depth) {
    const Ref outer = std::exchange(variables_[0], zero);
    const BlockIndex header = begin_loop(variables_);
    variables_ = graph.block(header).phis;
    const Ref counter = ir.add(std::exchange(variables_[0], outer), 1);
    add_statements(depth);
    const auto [again, done] = ir.branch({Condition::less, counter, ir.word(3)});
    enter(again);
    check_fuel();
    List<Ref> next = variables_;
    next[0] = counter;
    ir.jump(header, next);
    enter(done);
  }

  std::minstd_rand random_;
  List<Ref> variables_;
};

// Runs blocks from the first one. `step` does one node, and gives a branch's outcome.
template <typename Step>
void run_blocks(const Graph& graph, Step step) {
  for (std::optional<BlockIndex> index = graph.order[0]; index;) {
    const Block& block = graph.block(*index);
    bool holds = true;
    for (const Ref ref : block.nodes) holds = step(ref);
    index =
        block.successors.empty() ? std::nullopt : std::optional(block.successors[holds ? 0 : 1]);
  }
}

bool is_less(std::uint64_t left, std::uint64_t right) {
  return static_cast<std::int64_t>(left) < static_cast<std::int64_t>(right);
}

Outputs evaluate(const Graph& graph) {
  Outputs outputs;
  std::map<Ref, std::uint64_t> values;
  const auto value = [&](Ref ref) -> std::uint64_t {
    return graph.is_constant(ref) ? graph[ref].immediate : values[ref];
  };
  run_blocks(graph, [&](Ref ref) {
    const Node& node = graph[ref];
    const Block& block = graph.block(node.block);
    if (node.operation == Operation::add)
      values[ref] = value(node.inputs[0]) + value(node.inputs[1]);
    if (node.operation == Operation::store) outputs.push_back(value(node.inputs[2]));
    if (node.operation == Operation::jump) {
      Outputs passed;
      for (const Ref argument : block.arguments) passed.push_back(value(argument));
      for (std::size_t index = 0; index < passed.size(); ++index)
        values[graph.block(block.successors[0]).phis[index]] = passed[index];
    }
    return node.operation != Operation::branch ||
           is_less(value(node.inputs[0]), value(node.inputs[1]));
  });
  return outputs;
}

class TinyMachine : public Mover {
public:
  explicit TinyMachine(const Graph& graph)
      : Mover(3), graph_(graph), allocator_(graph, model, *this) {
    for (const BlockIndex index : allocator_.order()) {
      allocator_.begin_block(index);
      for (const Ref ref : graph_.block(index).nodes) code_[ref] = translate(ref);
    }
  }

  Outputs run() {
    Outputs outputs;
    run_blocks(graph_, [&](Ref ref) {
      const Instruction& instruction = code_[ref];
      const Operation operation = graph_[ref].operation;
      carry_out(instruction.moves_before);
      const std::uint64_t left = registers_[instruction.left];
      const std::uint64_t right = registers_[instruction.right];
      if (operation == Operation::add) registers_[instruction.result] = left + right;
      if (operation == Operation::store) outputs.push_back(left);
      carry_out(instruction.moves_after);
      return operation != Operation::branch || is_less(left, right);
    });
    return outputs;
  }

  std::size_t spill_slot_count() const { return allocator_.spill_slot_count(); }
  void move(ValueLocation to, ValueLocation from) override { moves_.push_back({to, from}); }

private:
  static constexpr std::array word_registers = {0, 1, 2};
  static constexpr RegisterModel model = {word_registers, {}, 4, 5};

  struct Instruction {
    std::vector<Move> moves_before;
    int left = 0;
    int right = 0;
    int result = 0;
    std::vector<Move> moves_after;
  };

  Instruction translate(Ref ref) {
    const Node& node = graph_[ref];
    const auto& successors = graph_.block(node.block).successors;
    Instruction instruction;
    allocator_.begin_node(ref);
    if (node.operation == Operation::store) instruction.left = allocator_.use(node.inputs[2]);
    if (node.operation == Operation::add || node.operation == Operation::branch) {
      instruction.left = allocator_.use(node.inputs[0]);
      instruction.right = allocator_.use(node.inputs[1]);
      allocator_.release_inputs();
    }
    if (node.operation == Operation::add) instruction.result = allocator_.define();
    if (node.operation == Operation::jump) allocator_.pass_to(successors[0]);
    if (node.operation == Operation::branch) {
      for (const BlockIndex successor : successors) allocator_.fork_to(successor);
    }
    instruction.moves_before = std::exchange(moves_, {});
    allocator_.end_node();
    instruction.moves_after = std::exchange(moves_, {});
    return instruction;
  }

  std::uint64_t& at(ValueLocation location) {
    return (location.is_register() ? registers_ : slots_)[location.value];
  }
  void carry_out(const std::vector<Move>& moves) {
    for (const auto& [to, from] : moves)
      at(to) = from.kind == ValueLocation::Kind::constant ? from.value : at(from);
  }

  const Graph& graph_;
  RegisterAllocator allocator_;
  std::map<Ref, Instruction> code_;
  std::vector<Move> moves_;
  std::map<std::int64_t, std::uint64_t> registers_;
  std::map<std::int64_t, std::uint64_t> slots_;
};

}  // namespace

BOOST_AUTO_TEST_SUITE(register_allocator)

BOOST_AUTO_TEST_CASE(every_value_is_where_it_is_said_to_be) {
  std::size_t spilled = 0;
  for (unsigned seed = 1; seed <= 300; ++seed) {
    const RandomGraph random(seed);
    BOOST_TEST_REQUIRE(random.fault() == "", "seed " << seed << ": " << random.fault());
    TinyMachine machine(random.graph);
    BOOST_TEST_REQUIRE((machine.run() == evaluate(random.graph)), "seed " << seed);
    spilled += machine.spill_slot_count();
  }
  BOOST_TEST(spilled > 300U);
}

BOOST_FIXTURE_TEST_CASE(the_value_that_is_needed_last_is_the_one_evicted, testing::GraphFixture) {
  const std::array values = {unknown(), unknown(), unknown(), unknown()};
  for (const int index : {3, 0, 2, 1}) ir.store({frame_base}, values[index]);
  leave();

  struct : Mover {
    using Mover::Mover;
    void move(ValueLocation /*to*/, ValueLocation /*from*/) override {}
  } mover(3);
  static constexpr std::array three = {0, 1, 2};
  const RegisterModel model = {three, {}, 4, 5};
  RegisterAllocator allocator(graph, model, mover);
  allocator.begin_block(graph.order[0]);
  for (const Ref value : values) {
    allocator.begin_node(value);
    allocator.define();
    allocator.end_node();
  }
  for (const Ref value : values)
    BOOST_TEST(allocator.locate(value).is_register() == (value != values[1]));
}

BOOST_AUTO_TEST_SUITE_END()
