// The meaning of every instruction, for any operands. Every other handler is a shortcut through
// this file.
#include <algorithm>
#include <cstdlib>

#include "vm/control.h"
#include "vm/machine.h"
#include "vm/opcode_cases.h"
#include "vm/probes.h"
#include "vm/semantics.h"
#include "vm/specialize.h"

namespace ember {
namespace {

void specialize(const Site& site) {
  const Instruction& instruction = site.instruction;
  const auto index_by = [&](std::int32_t operand) {
    const Value key = site.operand(operand);
    const bool is_field = is_constant(operand) && key.is_string() && key.as_string()->is_short();
    is_field ? specialize_field(site, key.as_string()) : specialize_index(site);
  };
  // clang-format off
  switch (instruction.opcode) {
    case Opcode::move: return specialize_move(site);
    case Opcode::clear: return specialize_clear(site);
    case Opcode::get_upvalue: return specialize_get_upvalue(site);
    case Opcode::set_upvalue: return specialize_set_upvalue(site);
    case Opcode::closure: return specialize_closure(site);
    case Opcode::varargs: return specialize_varargs(site);
    case Opcode::mark_close: return specialize_mark_close(site);
    case Opcode::close: return specialize_close(site);
    case Opcode::get_global:
    case Opcode::get:
    case Opcode::method: return index_by(instruction.c);
    case Opcode::set_global:
    case Opcode::set:
    case Opcode::init_field: return index_by(instruction.b);
    case Opcode::init_data: return;
    case Opcode::new_table:
    case Opcode::init_items: return specialize_constructor(site);
#define X(name, metamethod, symbol) case Opcode::name: return specialize_arithmetic(site, Arithmetic::name);
    EMBER_BINARY_ARITHMETIC(X)
    EMBER_UNARY_ARITHMETIC(X)
#undef X
    case Opcode::logical_not: return specialize_not(site);
    case Opcode::length: return specialize_length(site);
    case Opcode::concatenate: return specialize_concatenate(site);
    case Opcode::jump: return specialize_jump(site);
    case Opcode::if_true: return specialize_test(site, true);
    case Opcode::if_false: return specialize_test(site, false);
    case Opcode::if_equal: return specialize_comparison<Opcode::if_equal>(site);
    case Opcode::if_not_equal: return specialize_comparison<Opcode::if_not_equal>(site);
    case Opcode::if_less: return specialize_comparison<Opcode::if_less>(site);
    case Opcode::if_not_less: return specialize_comparison<Opcode::if_not_less>(site);
    case Opcode::if_at_most: return specialize_comparison<Opcode::if_at_most>(site);
    case Opcode::if_not_at_most: return specialize_comparison<Opcode::if_not_at_most>(site);
    case Opcode::for_prepare: return specialize_for_prepare(site);
    case Opcode::each_prepare: return specialize_each_prepare(site);
    case Opcode::each_call: return specialize_each_call(site);
    case Opcode::loop:
    case Opcode::for_loop:
    case Opcode::each_loop: return specialize_back_edge(site);
    case Opcode::call:
    case Opcode::tail_call: return specialize_call(site);
    case Opcode::return_values: return specialize_return(site);
  }
  // clang-format on
}

// Back edges and calls check the fuel, and then take their `step`, which gives the next
// instruction. Finalizers may run first, so the stack may move.
template <typename Step>
VmInstruction* after_fuel_check(Thread& thread, Step step) {
  State& state = thread.state;
  const bool polls = state.meter.fuel < 0;
  if (polls) [[unlikely]]
    state.poll();
  VmInstruction* next = step();
  return polls && state.meter.wants_pause() ? pause_before(state, next) : next;
}

// The check may have woken a count hook, or a signal handler may have set one.
VmInstruction* observed_if_hooked(Thread& thread, VmInstruction* next) {
  const bool switches = thread.hooked && !function_of(thread.frame->base).is_observed(next);
  return switches ? enter_observed_code(thread, next) : next;
}

std::string_view data_of(const Function& function, const Instruction& instruction) {
  const auto index =
      std::get<StringIndex>(function.prototype.constants[constant_index(instruction.b)]);
  return function.module->program->strings[static_cast<std::size_t>(index)];
}

std::size_t slot_of(const Thread& thread, int register_index) {
  return thread.frame->base - thread.stack + register_index;
}

// Closes from a register up. Gives the call of a `__close`, after which the instruction goes on
// from `finish_operation`; or null once nothing is left.
VmInstruction* close_from(Thread& thread, int register_index) {
  thread.close_upvalues(thread.frame->base + register_index);
  if (!thread.has_variable_to_close(slot_of(thread, register_index))) return nullptr;
  const std::size_t slot = thread.size();
  thread.push_close_call({});
  return start_call(thread, slot, 1, &continuations::finish_operation);
}

VmInstruction* run_close(Thread& thread, VmInstruction* pc, const Instruction& instruction) {
  VmInstruction* closing = close_from(thread, instruction.a);
  return closing != nullptr ? closing : pc + 1;
}

VmInstruction* run_return(Thread& thread, const Instruction& instruction) {
  if (VmInstruction* closing = close_from(thread, 0)) return closing;
  const Value* first = thread.frame->base + instruction.a;
  const int count =
      instruction.b == all_values ? static_cast<int>(thread.top - first) : instruction.b;
  if (instruction.b == all_values) thread.state.charge_values(count);
  if (thread.hooked && thread.hook.on_return) {
    thread.run_transfer_hook(HookEvent::return_from, first, count);
  }
  thread.top = thread.frame->base + instruction.a + count;
  return finish_call(thread, count);
}

VmInstruction* run_call(Thread& thread, VmInstruction* pc, const Instruction& instruction) {
  const std::size_t slot = slot_of(thread, instruction.a);
  if (instruction.b != all_values) thread.top = &thread.at(slot) + 1 + instruction.b;
  return after_fuel_check(thread, [&] {
    return instruction.opcode == Opcode::call ? start_call(thread, slot, instruction.c, pc + 1)
                                              : start_tail_call(thread, slot);
  });
}

VmInstruction* run_each_call(Thread& thread, VmInstruction* pc, const Instruction& instruction) {
  Value* control = thread.frame->base + instruction.a;
  if (is_traversal(control)) {
    advance_traversal(thread.state, control, instruction.b);
    return observed_if_hooked(thread, pc + 1);
  }
  thread.top = std::copy_n(control, 3, control + 4);
  return start_call(thread, slot_of(thread, instruction.a + 4), instruction.b, pc + 1);
}

VmInstruction* deliver(Thread& thread, VmInstruction* pc, const Instruction& instruction,
                       const Value& result) {
  if (jump_target(instruction)) {
    return result.is_truthy() == jumps_if_true(instruction.opcode) ? branch_target(pc) : pc + 1;
  }
  if (instruction.opcode != Opcode::set && instruction.opcode != Opcode::set_global) {
    thread.frame->base[instruction.a] = result;
  }
  return pc + 1;
}

VmInstruction* finish_operation(Thread& thread, VmInstruction* /*pc*/) {
  VmInstruction* pc = as_instruction(thread.frame->position);
  const Instruction& instruction = function_of(thread.frame->base).instruction_at(pc);
  if (instruction.opcode == Opcode::concatenate) return run_concatenate(thread, pc);
  const Value result = thread.pop();
  if (instruction.opcode == Opcode::close) return run_close(thread, pc, instruction);
  if (instruction.opcode == Opcode::return_values) return run_return(thread, instruction);
  return deliver(thread, pc, instruction, result);
}

VmInstruction* finish_negated_test(Thread& thread, VmInstruction* pc) {
  thread.top[-1] = Value::boolean(!thread.top[-1].is_truthy());
  return finish_operation(thread, pc);
}
const VmInstruction after_negated_test = continuations::make(slow_handler<finish_negated_test>);

// For an instruction that may call a metamethod.
VmInstruction* run_operation(Thread& thread, Function& function, VmInstruction* pc,
                             const Instruction& instruction) {
  const OperationResult begun = begin_operation(thread, function, instruction);
  if (begun.kind == OperationResult::Kind::done)
    return deliver(thread, pc, instruction, begun.value);
  if (begun.kind == OperationResult::Kind::call) {
    pc->seen |= seen::metamethod;
    const Value* arguments = thread.top - begun.argument_count;
    // An `__index` function may belong to a table further along the chain.
    const bool reads = instruction.opcode == Opcode::get || instruction.opcode == Opcode::method;
    const Value& owner = reads && thread.frame->base[instruction.b].is_table()
                             ? thread.frame->base[instruction.b]
                             : arguments[arguments->is_table() ? 0 : 1];
    function.note_metatable(thread.state, pc, thread.state.metatable_of(owner));
  }
  return continue_operation(thread, begun, &continuations::finish_operation);
}

VmInstruction* run_instruction(Thread& thread, Function& function, VmInstruction* pc,
                               const Instruction& instruction) {
  State& state = thread.state;
  Value* base = thread.frame->base;
  Value* a = base + instruction.a;  // Meaningless where A is no register.
  const auto go_back_if = [&](bool again) {
    if (!again) return pc + 1;
    return after_fuel_check(thread, [&] { return observed_if_hooked(thread, branch_target(pc)); });
  };
  switch (instruction.opcode) {
    case Opcode::move: *a = function.operand(instruction.b, base); break;
    case Opcode::clear: std::fill_n(a, instruction.b, Value()); break;
    case Opcode::get_upvalue: *a = *upvalue_at(base, instruction.b)->location; break;
    case Opcode::set_upvalue:
      upvalue_at(base, instruction.a)->set(state, base[instruction.b]);
      break;
    case Opcode::logical_not: *a = Value::boolean(!base[instruction.b].is_truthy()); break;
    case Opcode::new_table: make_table(thread, *pc, instruction); break;
    case Opcode::init_field:
      constructed_table(thread, *a)
          ->initialize_field(state, function.constant(instruction.b).as_string(),
                             function.operand(instruction.c, base));
      break;
    case Opcode::init_items: store_items(thread, instruction); break;
    case Opcode::init_data:
      store_data(thread, *constructed_table(thread, *a), data_of(function, instruction));
      break;
    case Opcode::concatenate: thread.top = a + instruction.b; return run_concatenate(thread, pc);
    case Opcode::closure: make_closure(thread, instruction); break;
    case Opcode::varargs: copy_varargs(thread, instruction.a, instruction.b); break;
    case Opcode::mark_close: thread.mark_to_close(slot_of(thread, instruction.a)); break;
    case Opcode::close: return run_close(thread, pc, instruction);

    case Opcode::jump: return branch_target(pc);
    case Opcode::loop: return go_back_if(true);
    case Opcode::if_true:
    case Opcode::if_false: return deliver(thread, pc, instruction, *a);
    case Opcode::for_prepare:
      if (!prepare_for(thread, a)) return branch_target(pc);
      a[3] = a[0];
      break;
    case Opcode::for_loop:
      if (!advance_for(a)) break;
      a[3] = a[0];
      return go_back_if(true);
    case Opcode::each_prepare:
      if (!begin_traversal(a)) thread.mark_to_close(slot_of(thread, instruction.a + 3));
      return branch_target(pc);
    case Opcode::each_call:
      return after_fuel_check(thread, [&] { return run_each_call(thread, pc, instruction); });
    case Opcode::each_loop:
      if (!a[4].is_nil()) a[2] = a[4];
      return go_back_if(!a[4].is_nil());
    case Opcode::call:
    case Opcode::tail_call: return run_call(thread, pc, instruction);
    case Opcode::return_values:
      return run_return(thread, instruction);

      // clang-format off
    EMBER_ACCESS_CASES
    EMBER_BINARY_CASES
    EMBER_UNARY_CASES
    EMBER_COMPARISON_CASES
    case Opcode::length: return run_operation(thread, function, pc, instruction);
  }
  // clang-format on
  return pc + 1;
}

}  // namespace

const VmInstruction continuations::finish_operation =
    continuations::make(slow_handler<ember::finish_operation>);

OperationResult begin_operation(Thread& thread, const Function& function,
                                const Instruction& instruction) {
  Value* base = thread.frame->base;
  const auto value = [&](std::int32_t operand) { return function.operand(operand, base); };
  const auto [opcode, a, b, c] = instruction;
  const KeySource source = is_constant(b) ? KeySource::literal : KeySource::computed;
  switch (opcode) {
    case Opcode::get_global: return begin_get(thread, *upvalue_at(base, b)->location, value(c));
    case Opcode::get: return begin_get(thread, value(b), value(c));
    case Opcode::method: base[a + 1] = base[b]; return begin_get(thread, base[a + 1], value(c));
    case Opcode::set_global:
      return begin_set(thread, *upvalue_at(base, a)->location, value(b), value(c), source);
    case Opcode::set: return begin_set(thread, value(a), value(b), value(c), source);
    case Opcode::length: return begin_length(thread, value(b));
    case Opcode::if_equal:
    case Opcode::if_not_equal: return begin_equal(thread, value(a), value(b));
    case Opcode::if_less:
    case Opcode::if_not_less: return begin_less(thread, value(a), value(b));
    case Opcode::if_at_most:
    case Opcode::if_not_at_most:
      return begin_less_equal(thread, value(a), value(b));
      // clang-format off
    EMBER_UNARY_CASES return begin_arithmetic(thread, *arithmetic_of(opcode), value(b), value(b));
    EMBER_BINARY_CASES return begin_arithmetic(thread, *arithmetic_of(opcode), value(b), value(c));
    EMBER_PLAIN_CASES
    case Opcode::concatenate:
    case Opcode::close:
    case Opcode::return_values: break;
  }
  // clang-format on
  assert(false && "not an operation");
  std::abort();
}

VmInstruction* continue_operation(Thread& thread, const OperationResult& begun,
                                  const VmInstruction* after) {
  if (begun.kind == OperationResult::Kind::failed) return raise(thread);
  if (begun.kind == OperationResult::Kind::done) {
    thread.push(begun.value);
    return as_instruction(after);
  }
  return after_fuel_check(thread, [&] {
    return start_call(thread, thread.size() - begun.argument_count - 1, 1,
                      begun.negates ? &after_negated_test : after);
  });
}

VmInstruction* run_concatenate(Thread& thread, VmInstruction* pc) {
  const OperationResult begun =
      begin_concatenate(thread, &at(thread.frame->base, pc->a) - thread.stack);
  if (begun.kind == OperationResult::Kind::done) return pc + 1;
  pc->seen |= seen::metamethod;
  return continue_operation(thread, begun, &continuations::finish_operation);
}

VmInstruction* run_generically(Thread& thread, VmInstruction* pc) {
  Function& function = function_of(thread.frame->base);
  const Instruction& instruction = function.instruction_at(pc);
  if (is_probe(instruction)) [[unlikely]]
    return run_probe(pc);
  begin_slow_path(thread, pc,
                  takes_all_values(instruction) ? thread.top : frame_end(thread.frame->base));
  if (!function.is_observed(pc)) {
    const bool first_run = !pc->has_seen(seen::executed);
    pc->seen |= seen::executed;
    specialize({thread, function, pc, instruction, first_run});
  }
  return run_instruction(thread, function, pc, instruction);
}

VmInstruction* run_without_feedback(Thread& thread, VmInstruction* pc) {
  Function& function = function_of(thread.frame->base);
  const Instruction& instruction = function.prototype.code[pc - function.code.data()];
  begin_slow_path(thread, pc,
                  takes_all_values(instruction) ? thread.top : frame_end(thread.frame->base));
  return run_instruction(thread, function, pc, instruction);
}

[[gnu::noinline]] EMBER_HANDLER(generic_handler) { EMBER_DEFER(slow_handler<run_generically>); }
[[gnu::noinline]] EMBER_HANDLER(settled_handler) {
  EMBER_DEFER(slow_handler<run_without_feedback>);
}

}  // namespace ember
