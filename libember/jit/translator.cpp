// The walk over a function's instructions, and the ways out of compiled code.
#include "jit/translator.h"

#include <algorithm>

#include "vm/dispatch.h"

namespace ember::jit {
namespace {

constexpr std::size_t max_nodes = 30'000;
constexpr int first_inlining_budget = 260;
constexpr int optimistic_walks = 6;
constexpr int max_walks = 14;

}  // namespace

bool translate(Jit& jit, CompiledCode& code, const Value* base, Graph& graph) {
  Lessons lessons;
  lessons.inlining_budget = first_inlining_budget;
  // Feedback points at objects weakly, so nothing may be collected while it is being read.
  jit.state.speculating = true;
  bool done = false;
  for (int walk = 0; walk < max_walks && !done; ++walk) {
    graph.clear();
    code.steps.clear();
    code.dependencies.clear();
    code.kept.clear();
    code.weak.clear();
    code.stack_slots = code.frame_count = 0;
    lessons.learnt = false;
    lessons.pessimistic = walk >= optimistic_walks;
    Translator translator(jit, code, graph, lessons);
    translator.run(base);
    jit.work += graph.nodes.size();
    if (translator.is_too_large() && std::exchange(lessons.inlining_budget, 0) == 0) break;
    done = !lessons.learnt && !translator.is_too_large();
  }
  jit.state.speculating = false;

  return done;
}

Translator::Translator(Jit& jit, CompiledCode& code, Graph& graph, Lessons& lessons)
    : jit_(jit),
      state_(jit.state),
      code_(code),
      graph_(graph),
      lessons_(lessons),
      builder_(graph),
      base_(builder_.pinned(base_register)),
      thread_(builder_.pinned(thread_register)),
      nowhere_(builder_.new_block(0)) {}

bool Translator::is_too_large() const { return graph_.nodes.size() > max_nodes; }

void Translator::run(const Value* base) {
  Function& function = code_.function;
  graph_.frames.push_back({.function = &function});
  Activation activation{function, jit_.profile_of(function), nullptr, nullptr, 1, 0, 0, nullptr};
  active_ = &activation;
  Path start;
  start.block = builder_.new_block(0);
  start.dead = false;
  start.unspent_fuel = start.unchecked_fuel = fuel_margin;
  resume(std::move(start));

  const bool is_call = code_.entry == &function.prologue;
  activation.offset = is_call ? 0 : static_cast<int>(function.offset_of(code_.entry));
  check_fuel(activation.offset);
  take_snapshot(activation.offset);
  // One check here makes room for every inlined frame and every direct call.
  const std::array room_guards = {
      guard_room(offsetof(Thread, stack_limit), base_),
      guard_room(offsetof(Thread, last_frame), builder_.load({thread_, offsetof(Thread, frame)}))};
  // The only closure of a function can have its upvalues compiled in.
  slot(-1) = {{tag(Tag::closure), 0}, tag(Tag::closure)};
  if (function.closure_count <= 1 && !doubts(Doubt::entry_types)) {
    guard({Condition::equal, read(-1).payload, object(base[-1].as_closure())}, Doubt::entry_types);
  }
  is_call ? walk_range(0, static_cast<int>(function.code.size()) - 1, false) : walk_one_loop(base);
  fill_room_guard(room_guards[0], code_.stack_slots * sizeof(Value));
  fill_room_guard(room_guards[1], code_.frame_count * sizeof(Frame));
}

// How much room is needed is known only when the walk is over.
Ref Translator::guard_room(std::size_t limit_offset, Ref used) {
  const Ref limit = builder_.load({thread_, static_cast<std::int64_t>(limit_offset)});
  guard({Condition::not_below, limit, builder_.add(used, std::numeric_limits<std::int32_t>::max())},
        Doubt::stack_room);
  return static_cast<Ref>(graph_.nodes.size() - 1);
}

void Translator::fill_room_guard(Ref guard, std::size_t bytes) {
  const Ref amount = builder_.word(static_cast<std::int64_t>(bytes));
  graph_[graph_[guard].inputs[1]].inputs[1] = amount;
  if (bytes == 0) graph_[guard].operation = Operation::removed;
}

// From its back edge. What lies around the loop is compiled only if it gets hot itself.
void Translator::walk_one_loop(const Value* base) {
  guess_types(base);
  const auto header = static_cast<int>(*jump_target(instruction()));
  join(active_->pending[active_->offset]);
  walk_loop(header);
  while (!active_->pending.empty()) {
    auto way_out = active_->pending.extract(active_->pending.begin());
    merge(std::move(way_out.mapped()));
    if (path_.dead) continue;
    begin_instruction(way_out.key());
    leave_to_interpreter();
  }
}

// Entering in the middle, the types of the variables are best guessed from what they hold now.
void Translator::guess_types(const Value* base) {
  if (doubts(Doubt::entry_types)) return;
  const RegisterSet live = active_->profile.live[active_->offset] & ~active_->profile.shared;
  for (int index = 0; index < active_->function.prototype.register_count; ++index) {
    if (!live[index] || !base[index].has_payload()) continue;
    const Ref actual = builder_.load(slot_address(index) + offsetof(Value, tag), 1);
    guard({Condition::equal, actual, tag(base[index].tag)}, Doubt::entry_types);
    slot(index) = {{tag(base[index].tag), 0}, tag(base[index].tag)};
  }
}

void Translator::walk_range(int first, int last, bool starts_loop) {
  Activation& activation = *active_;
  for (int offset = first; offset <= last && !is_too_large(); ++offset) {
    const bool is_own_header = starts_loop && offset == first;
    if (activation.profile.loop_end[offset] >= 0 && !is_own_header) {
      walk_loop(offset);
      offset = activation.profile.loop_end[offset];
      continue;
    }
    if (!is_own_header && activation.pending.contains(offset)) {
      go_to(offset);
      merge(std::move(activation.pending.extract(offset).mapped()));
    }
    if (path_.dead) continue;
    begin_instruction(offset);
    translate_instruction();
  }
  go_to(last + 1);
}

Lessons::Site Translator::site(int offset) const {
  const Lessons::Site mixed = (active_->call_site + offset + 1) * 0x9e37'79b9'7f4a'7c15;
  return mixed ^ mixed >> 29;
}

void Translator::take_snapshot(int offset) {
  snapshot_.slots.clear();
  for (std::size_t index = 0; index < path_.slots.size(); ++index) {
    const Slot& each = path_.slots[index];
    if (!each.dirty) continue;
    Ref payload = builder_.resolve(each.value.payload);
    if (graph_[payload].operation == Operation::reinterpret) payload = graph_[payload].inputs[0];
    snapshot_.slots.push_back(
        {static_cast<int>(index) - 1, builder_.resolve(each.value.tag), payload});
  }
  snapshot_.frame = active_->frame;
  snapshot_.pc = &active_->function.code[offset];
  snapshot_.unspent_fuel = path_.unspent_fuel;
  snapshot_.top = path_.top;
  snapshot_index_.reset();
}

void Translator::check_fuel(int offset) {
  const int amount = std::exchange(path_.unspent_fuel, 0);
  path_.unchecked_fuel = 0;
  take_snapshot(offset);
  builder_.append(
      {.operation = Operation::spend, .exit = new_exit(Doubt::none), .immediate = amount});
}

void Translator::begin_instruction(int offset) {
  active_->offset = offset;
  builder_.place = static_cast<std::uint32_t>(graph_.places.size());
  graph_.places.push_back({&active_->function, static_cast<std::uint32_t>(offset)});
  if (!takes_all_values(instruction())) path_.top = -1;
  drop_dead_slots(offset);
  if (path_.unchecked_fuel > fuel_margin / 2) check_fuel(offset);
  take_snapshot(offset);
  ++path_.unspent_fuel;
  ++path_.unchecked_fuel;
  if (!jit_.options.stress_seed || (site(offset) + *jit_.options.stress_seed) % 3 != 0) return;
  const Address counter{builder_.word(&state_.machine_scratch[stress_counter_index])};
  const Ref count = builder_.add(builder_.load(counter), 1);
  builder_.store(counter, count);
  guard({Condition::shares_bits, count, builder_.word(31)}, Doubt::none);
}

void Translator::translate_instruction() {
  const auto [opcode, a, b, c] = instruction();
  if (!linked().has_seen(seen::executed)) return exit();
  if (const auto operation = arithmetic_of(opcode)) return translate_arithmetic(*operation);
  switch (opcode) {
    case Opcode::move: return assign(a, operand(b));
    case Opcode::clear:
      for (int index = 0; index < b; ++index) assign(a + index, constant({}));
      return;
    case Opcode::get_upvalue: return assign(a, read_upvalue(b));
    case Opcode::set_upvalue: return translate_set_upvalue();
    case Opcode::get_global:
    case Opcode::get:
    case Opcode::method: return translate_get();
    case Opcode::set_global:
    case Opcode::set:
    case Opcode::init_field: return translate_set();
    case Opcode::new_table: return translate_new_table();
    case Opcode::init_items: return translate_init_items();
    case Opcode::logical_not:
      return assign(a, {builder_.select(is_truthy(operand(b)), tag(Tag::boolean_false),
                                        tag(Tag::boolean_true)),
                        constant({}).payload});
    case Opcode::length: return translate_length();
    case Opcode::concatenate: return translate_concatenate();
    case Opcode::jump:
    case Opcode::loop: return go_to(c);
    case Opcode::if_true:
    case Opcode::if_false: return branch_on(is_truthy(operand(a)));
    case Opcode::for_prepare: return translate_for_prepare();
    case Opcode::for_loop: return translate_for_loop();
    case Opcode::each_prepare: return translate_each_prepare();
    case Opcode::each_call: return translate_each_call();
    case Opcode::each_loop: return translate_each_loop();
    case Opcode::closure: return translate_closure();
    case Opcode::varargs: return translate_varargs();
    case Opcode::call:
    case Opcode::tail_call: return translate_call();
    case Opcode::return_values: return translate_return();
    case Opcode::mark_close: return leave_to_interpreter();
    case Opcode::close:
      if (!close_from(a)) leave_to_interpreter();
      return;
    default: return translate_comparison();
  }
}

std::uint32_t Translator::new_exit(Doubt doubt) {
  if (path_.dead) return 0;
  if (!snapshot_index_) {
    snapshot_index_ = static_cast<std::uint32_t>(graph_.snapshots.size());
    graph_.snapshots.push_back(snapshot_);
  }
  graph_.exits.push_back(
      {*snapshot_index_, {&active_->function, static_cast<std::uint32_t>(active_->offset), doubt}});
  return static_cast<std::uint32_t>(graph_.exits.size() - 1);
}

void Translator::guard(Test test, Doubt doubt) {
  if (const auto known = builder_.decide(test); known || path_.dead) {
    if (known == false) exit(doubt);
    return;
  }
  builder_.append({.operation = Operation::guard,
                   .condition = test.condition,
                   .inputs = {builder_.resolve(test.left), builder_.resolve(test.right)},
                   .exit = new_exit(doubt)});
  builder_.assume(test);
}

void Translator::exit(Doubt doubt) {
  builder_.append({.operation = Operation::exit, .exit = new_exit(doubt)});
  kill_path();
}

void Translator::leave(Ref pc, Ref base, Handler handler) {
  builder_.append({.operation = Operation::spend, .immediate = path_.unspent_fuel - fuel_margin});
  builder_.append({.operation = Operation::leave,
                   .inputs = {pc, base},
                   .immediate = reinterpret_cast<std::int64_t>(handler)});
}

void Translator::leave_to_interpreter() {
  if (path_.dead) return;
  if (active_->returns != nullptr) {
    // The interpreter would then have the rest of the caller too. A real call comes back.
    lessons_.learnt |= lessons_.not_inlined.insert(active_->call_site).second;
    return exit(Doubt::none);
  }
  flush_all();
  if (path_.top >= 0) builder_.store({thread_, offsetof(Thread, top)}, slot_pointer(path_.top));
  --path_.unspent_fuel;
  leave(builder_.word(&linked()), base_, nullptr);
  kill_path();
}

}  // namespace ember::jit
