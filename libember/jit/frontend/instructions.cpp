// The walk itself, and the choice of a lowering for each opcode.
#include "jit/frontend/instructions.h"

#include "jit/frontend/closures.h"
#include "jit/frontend/type_prediction.h"

namespace ember::jit {
namespace {

constexpr std::size_t max_nodes = 30'000;
constexpr std::size_t work_per_instruction = 32;

// Code that fewer of the passes come to is cold.
constexpr float max_cold_share = 0.04F;

// As opposed to those of loops.
constexpr bool is_conditional_jump(const Instruction& instruction) {
  return jump_target(instruction) && falls_through(instruction.opcode) &&
         describe(instruction.opcode).operands[0] != OperandKind::window;
}

void lower_instruction(Walk& walk) {
  const auto [opcode, a, b, c] = walk.here.instruction();
  if (!walk.flow.is_reachable()) return;
  if (!walk.here.feedback().has_seen(seen::executed)) return walk.guards.exit();
  switch (opcode) {
#define X(name, metamethod, symbol) \
  case Opcode::name: return lower_arithmetic(walk, Arithmetic::name);
    EMBER_BINARY_ARITHMETIC(X)
    EMBER_UNARY_ARITHMETIC(X)
#undef X
    case Opcode::move: return assign(walk, a, operand(walk, b));
    case Opcode::clear:
      for (int index = 0; index < b; ++index) assign(walk, a + index, nil);
      return;
    case Opcode::get_upvalue: return assign(walk, a, read_upvalue(walk, b));
    case Opcode::set_upvalue: return lower_set_upvalue(walk);
    case Opcode::get_global:
    case Opcode::get:
    case Opcode::method: return lower_get(walk);
    case Opcode::set_global:
    case Opcode::set:
    case Opcode::init_field: return lower_set(walk);
    case Opcode::init_data: return leave_to_interpreter(walk);
    case Opcode::new_table: return lower_new_table(walk);
    case Opcode::init_items: return lower_init_items(walk);
    case Opcode::logical_not:
      return assign(walk, a,
                    {walk.ir.select(is_truthy(operand(walk, b)), tag_node(Tag::boolean_false),
                                    tag_node(Tag::boolean_true)),
                     zero});
    case Opcode::length: return lower_length(walk);
    case Opcode::concatenate: return lower_concatenate(walk);
    case Opcode::jump:
    case Opcode::loop: return go_to(walk, c);
    case Opcode::if_true:
    case Opcode::if_false: return branch_on(walk, is_truthy(operand(walk, a)));
    case Opcode::if_equal:
    case Opcode::if_not_equal: return lower_equality(walk);
    case Opcode::if_less:
    case Opcode::if_not_less: return lower_ordering(walk, true);
    case Opcode::if_at_most:
    case Opcode::if_not_at_most: return lower_ordering(walk, false);
    case Opcode::for_prepare: return lower_for_prepare(walk);
    case Opcode::for_loop: return lower_for_loop(walk);
    case Opcode::each_prepare: return lower_each_prepare(walk);
    case Opcode::each_call: return lower_each_call(walk);
    case Opcode::each_loop: return lower_each_loop(walk);
    case Opcode::closure: return lower_closure(walk);
    case Opcode::varargs: return lower_varargs(walk);
    case Opcode::call:
    case Opcode::tail_call: return lower_call(walk);
    case Opcode::return_values: return lower_return(walk);
    case Opcode::mark_close: return leave_to_interpreter(walk);
    case Opcode::close:
      return expect_nothing_to_close(walk, a) ? close_upvalues(walk, a)
                                              : leave_to_interpreter(walk);
  }
}

// A conditional jump may have been decided, and then has only one way.
void lower_conditional_jump(Walk& walk) {
  const int target = walk.here.instruction().c;
  const auto waiting = [&] {
    const auto& jumps = walk.here.activation().jumps;
    const auto paths = jumps.find(target);
    return paths != jumps.end() ? paths->second.size() : 0;
  };
  const std::size_t before = waiting();
  lower_instruction(walk);
  if (waiting() == before) return;
  walk.here.frequencies().jump(
      target, walk.flow.is_reachable() ? probability_of_jumping(walk.here.feedback()) : 1);
}

void walk_instruction(Walk& walk, int offset) {
  Frequencies& frequencies = walk.here.frequencies();
  frequencies.arrive_at(offset);
  if (!walk.flow.is_reachable()) return frequencies.end_path();
  if (is_probe(walk.here.function().prototype.code[offset])) return lower_probe(walk, offset);
  begin_instruction(walk, offset);
  expect_predicted_type(walk);
  const Instruction& instruction = walk.here.instruction();
  is_conditional_jump(instruction) ? lower_conditional_jump(walk) : lower_instruction(walk);
  if (walk.flow.is_reachable()) return;
  // Whatever still comes here has jumped, unless it has left the code.
  if (const auto target = jump_target(instruction);
      target && instruction.c > offset && !is_conditional_jump(instruction))
    frequencies.jump(instruction.c, 1);
  frequencies.end_path();
}

// Goes on from `first` to `last`, and then to the instruction after.
void walk_range(Walk& walk, int first, int last) {
  for (int offset = first; offset <= last && !is_too_large(walk.ir.graph); ++offset) {
    Budget::spend(1);
    if (const auto loop_end = walk.here.analysis().loop_end(offset)) {
      walk_loop(walk, offset);
      offset = *loop_end;
      continue;
    }
    if (walk.here.activation().jumps.contains(offset)) {
      go_to(walk, offset);
      resume_jumps_to(walk, offset);
    }
    walk_instruction(walk, offset);
  }
  // A function's last instruction never falls through.
  is_too_large(walk.ir.graph) ? walk.flow.end_path() : go_to(walk, last + 1);
}

// For --jit-stress: a third of the instructions exit on every 32nd time that any of them runs.
void exit_now_and_then(Walk& walk, std::uint64_t seed) {
  if ((walk.here.site(walk.here.offset()) + seed) % 3 != 0) return;
  const Address counter{walk.ir.word(&walk.jit.workspace.stress_counter)};
  const Ref count = walk.ir.add(walk.ir.load(counter), 1);
  walk.ir.store(counter, count);
  walk.guards.require({Condition::shares_bits, count, walk.ir.word(31)}, Speculation::none);
}

}  // namespace

bool is_too_large(const Graph& graph) { return graph.node_count() > max_nodes; }

void walk_function(Walk& walk) {
  walk_range(walk, 0, static_cast<int>(walk.here.function().code.size()) - 1);
}

void walk_loop_body(Walk& walk, int header, int last) {
  Frequencies& frequencies = walk.here.frequencies();
  const auto& jumps = walk.here.activation().jumps;
  frequencies.begin_pass();
  // The way in may be at the loop's test, which comes last.
  if (const auto inside = jumps.upper_bound(header);
      !walk.flow.is_reachable() && inside != jumps.end())
    frequencies.jump(inside->first, 1);
  walk_instruction(walk, header);
  walk_range(walk, header + 1, last);
}

void count_instructions(Walk& walk, int count) {
  walk.flow.fuel().uncharged += count;
  walk.flow.fuel().unchecked += count;
}

void begin_instruction(Walk& walk, int offset) {
  Budget::spend(work_per_instruction);
  walk.here.activation().offset = offset;
  Vector<NodeOrigin>& origins = walk.ir.graph.origins;
  walk.ir.origin = static_cast<std::uint32_t>(origins.size());
  origins.push_back(
      {&walk.here.function(), static_cast<std::uint32_t>(offset), walk.here.activation().frame});
  walk.flow.begin_instruction(walk.here.frequencies().share() < max_cold_share);
  if (!takes_all_values(walk.here.instruction())) walk.frame.set_top(std::nullopt);
  drop_dead_slots(walk, offset);
  if (walk.flow.fuel().unchecked > fuel_margin / 2) walk.guards.check_fuel(offset);
  walk.guards.take_snapshot();
  count_instructions(walk, 1);
  if (const auto seed = walk.jit.options.stress_seed) exit_now_and_then(walk, *seed);
}

}  // namespace ember::jit
