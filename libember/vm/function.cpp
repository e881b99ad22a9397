// Linking, and what a function keeps alive.
#include "vm/function.h"

#include <algorithm>

#include "runtime/heap/marker.h"
#include "vm/code_monitor.h"
#include "vm/control.h"
#include "vm/machine.h"
#include "vm/probes.h"

namespace ember {
namespace {

// Counts that do not fit are only hints, or are read from the portable instruction.
std::int16_t linked_operand(OperandKind kind, std::int32_t operand) {
  switch (kind) {
    case OperandKind::output:
    case OperandKind::input:
    case OperandKind::window:
    case OperandKind::value:
      return is_constant(operand) ? std::int16_t{0}
                                  : static_cast<std::int16_t>(operand * sizeof(Value));
    case OperandKind::upvalue:
    case OperandKind::number:
    case OperandKind::count: return static_cast<std::int16_t>(std::min(operand, 0x7fff));
    case OperandKind::unused:
    case OperandKind::constant:
    case OperandKind::function:
    case OperandKind::forward:
    case OperandKind::backward: break;
  }
  return 0;
}

// The constants that only `init_data` uses, which reads them where the program keeps them. Empty if
// the function has no such instruction.
std::vector<bool> find_data_constants(const Prototype& prototype) {
  if (std::ranges::find(prototype.code, Opcode::init_data, &Instruction::opcode) ==
      prototype.code.end())
    return {};
  std::vector<bool> is_only_data(prototype.constants.size(), true);
  for (const auto [opcode, a, b, c] : prototype.code) {
    const auto note = [&](OperandKind kind, std::int32_t operand) {
      if ((kind == OperandKind::value || kind == OperandKind::constant) && is_constant(operand))
        is_only_data[constant_index(operand)] = false;
    };
    if (opcode == Opcode::init_data) continue;
    const auto& kinds = describe(opcode).operands;
    note(kinds[0], a);
    note(kinds[1], b);
    note(kinds[2], c);
  }
  return is_only_data;
}

void forget_dead_shapes_and_parents(FieldCache& cache, const Marker& marker) {
  if (!cache.slots) return;
  for (SlotsByShape::Place& place : cache.slots->places) {
    if (marker.is_dead(place.shape())) place = {};
  }
  ResultsByParent& inherited = cache.inherited;
  const auto is_stale = [&](const ResultsByParent::Result& result) {
    return marker.is_dead(result.parent) || marker.is_dead(result.value);
  };
  if (std::ranges::none_of(inherited.places, is_stale)) return;
  std::ranges::fill(inherited.places, ResultsByParent::Result());
  inherited.count = 0;
}

}  // namespace

Module::Module(std::shared_ptr<const Program> program, std::shared_ptr<const void> attachment)
    : program(std::move(program)),
      attachment(std::move(attachment)),
      assigned_upvalues(ember::assigned_upvalues(this->program->main)),
      strings_(this->program->strings.size()) {}

String* Module::string(State& state, StringIndex index) {
  const auto place = static_cast<std::size_t>(index);
  if (strings_[place] == nullptr) {
    strings_[place] = new_string(state, program->strings[place]);
    state.heap.remember(this);
  }
  return strings_[place];
}

void Module::trace(Marker& marker) {
  for (String* string : strings_) marker.mark_object(string);
}

Function::Function(Machine& machine, Module* module, const Prototype& prototype)
    : Code(machine),
      frame_bytes(prototype.register_count * sizeof(Value)),
      machine(machine),
      module(module),
      prototype(prototype),
      children(prototype.children.size()),
      extent_(prototype.code.size() + prototype.locals.size()) {
  if (machine.probes != nullptr) extent_ -= std::ranges::count_if(prototype.code, is_probe);
  parameter_count = prototype.parameter_count;
  upvalue_count = static_cast<std::uint8_t>(prototype.captures.size());
  has_varargs = prototype.has_varargs;
  first_line = prototype.first_line;
  last_line = prototype.last_line;
  ordinal = prototype.ordinal;
  source = module->program->source;
}

Function::~Function() {
  if (machine.monitor != nullptr) machine.monitor->destroyed(*this);
}

void Function::decode(std::vector<VmInstruction>& linked, Handler handler) const {
  linked.resize(prototype.code.size());
  for (std::size_t offset = 0; offset < linked.size(); ++offset) {
    const Instruction& instruction = prototype.code[offset];
    const auto& kinds = describe(instruction.opcode).operands;
    VmInstruction& result = linked[offset];
    result.handler = handler;
    result.a = linked_operand(kinds[0], instruction.a);
    result.b = linked_operand(kinds[1], instruction.b);
    result.c = linked_operand(kinds[2], instruction.c);
    if (const auto target = jump_target(instruction)) {
      result.branch = {static_cast<std::int32_t>((*target - offset) * sizeof(VmInstruction)), {0}};
    }
  }
  if (machine.probes != nullptr) machine.probes->link(prototype, linked);
}

void Function::link(State& state) {
  // Branch distances must fit in 32 bits.
  if (prototype.code.size() > std::numeric_limits<std::int32_t>::max() / sizeof(VmInstruction)) {
    raise_error(*state.current, "function is too long");
  }
  state.heap.resize_resource(
      *this, charged_bytes + prototype.code.size() * (sizeof(VmInstruction) + sizeof(void*)) +
                 prototype.constants.size() * sizeof(Value));
  const std::vector<bool> is_only_data = find_data_constants(prototype);
  constants_.clear();
  constants_.reserve(prototype.constants.size());
  for (const Constant& constant : prototype.constants) {
    Value value;
    if (const auto* truth = std::get_if<bool>(&constant)) value = Value::boolean(*truth);
    if (const auto* integer = std::get_if<Integer>(&constant)) value = Value::integer(*integer);
    if (const auto* number = std::get_if<double>(&constant)) value = Value::floating(*number);
    if (const auto* index = std::get_if<StringIndex>(&constant);
        index != nullptr && (is_only_data.empty() || !is_only_data[constants_.size()]))
      value = module->string(state, *index);
    constants_.push_back(value);
  }

  captures_ = analyse_captures(prototype, machine.shares_every_capture ? Sharing::always
                                          : parent == nullptr          ? Sharing::if_outermost
                                                                       : Sharing::if_assigned);
  opens_registers = captures_.shared.any();
  // Nothing shows as linked until all the memory has been had.
  std::vector<VmInstruction> decoded;
  std::vector<VmInstruction*> call_sites;
  decode(decoded, generic_handler);
  variants.resize(decoded.size());
  for (VmInstruction& linked : decoded) {
    const Opcode opcode = prototype.code[&linked - decoded.data()].opcode;
    if (opcode == Opcode::call || opcode == Opcode::tail_call || opcode == Opcode::each_call) {
      call_sites.push_back(&linked);
    }
    opens_registers |= opcode == Opcode::mark_close || opcode == Opcode::each_prepare;
  }
  code = std::move(decoded);
  call_sites_ = std::move(call_sites);
  entry = code.data();
  if (machine.optimizer != nullptr) {
    prologue = continuations::make(counting_prologue);
    prologue.branch = {0, {machine.optimizer->first_heat}};
    entry = &prologue;
  }
  is_quick = true;
  if (!has_varargs) quick_arity = parameter_count;
  if (machine.monitor != nullptr) machine.monitor->linked(*this, code);
}

VmInstruction* Function::observed_code(State& state) {
  if (observed_.empty()) {
    state.heap.resize_resource(*this, charged_bytes + code.size() * sizeof(VmInstruction));
    decode(observed_, observing_handler);
    if (machine.monitor != nullptr) machine.monitor->linked(*this, observed_);
  }
  return observed_.data();
}

// Capturing a register searches past each open one above it.
std::uint32_t Function::charge_for_closure(const Prototype& inner) const {
  constexpr std::size_t links_per_value = 4;
  std::size_t links = 0;
  for (const Capture& capture : inner.captures) {
    if (capture.from_register) links += (captures_.all >> capture.index).count();
  }
  return (inner.captures.size() + links / links_per_value) / State::values_per_instruction;
}

Function* Function::make_child(State& state, std::size_t index) {
  const Prototype& inner = prototype.children[index];
  auto* child = state.heap.make_resource<Function>(inner.children.size() * sizeof(void*), machine,
                                                   module, inner);
  child->parent = this;
  child->closure_charge = charge_for_closure(inner);
  state.heap.remember(this);
  return children[index] = child;
}

bool Function::has_copy_in(int upvalue_index) const {
  if (parent == nullptr) return false;
  const Capture& capture = prototype.captures[upvalue_index];
  return capture.from_register ? !parent->captures_.shared[capture.index]
                               : parent->has_copy_in(capture.index);
}

FieldCache* Function::new_cache(State& state, String* key) {
  state.heap.resize_resource(*this, charged_bytes + sizeof(FieldCache) + 2 * sizeof(CacheEntry));
  FieldCache* cache = caches_.emplace_back(std::make_unique<FieldCache>()).get();
  cache->key = key;
  return cache;
}

SlotsByShape* Function::slots_of(State& state, FieldCache& cache) {
  if (!cache.slots) {
    state.heap.resize_resource(*this, charged_bytes + sizeof(SlotsByShape));
    cache.slots = std::make_unique<SlotsByShape>();
  }
  return cache.slots.get();
}

void Function::note_metatable(State& state, const VmInstruction* pc, Table* metatable) {
  if (machine.optimizer != nullptr && metatables_met_.emplace(pc, metatable).second) {
    state.heap.remember(this);
  }
}

Table* Function::metatable_met_at(const VmInstruction* pc) const {
  const auto found = metatables_met_.find(pc);
  return found != metatables_met_.end() ? found->second : nullptr;
}

void Function::note_change_of_callee(const VmInstruction* pc, Code* code) {
  Callees& callees = callees_met_[pc];
  if (!callees.is_sampling()) return;
  ++callees.changes;
  for (Code* met : {pc->code, code}) {
    if (met != nullptr && std::ranges::count(callees.codes, met) == 0) callees.codes.push_back(met);
  }
}

const Callees* Function::callees_met_at(const VmInstruction* pc) const {
  const auto found = callees_met_.find(pc);
  return found != callees_met_.end() ? &found->second : nullptr;
}

void Function::trace(Marker& marker) {
  marker.mark_object(parent);
  marker.mark_object(module);
  marker.mark_object(optimizer_data);
  for (Function* child : children) marker.mark_object(child);
  for (const auto& cache : caches_) {
    marker.mark_object(cache->latest.shape);
    marker.mark_object(cache->latest.grown);
    for (const CacheEntry& entry : cache->entries) {
      marker.mark_object(entry.shape);
      marker.mark_object(entry.grown);
    }
  }
  marker.holds_weak_pointers(*this);
}

// A cache must not keep alive what the program has dropped: finalizers and weak tables would show.
void Function::forget_dead(const Marker& marker) {
  const auto is_stale = [&](const CacheEntry& entry) {
    return marker.is_dead(entry.metatable) || marker.is_dead(entry.inherited);
  };
  for (const auto& cache : caches_) {
    std::erase_if(cache->entries, is_stale);
    forget_dead_shapes_and_parents(*cache, marker);
    if (is_stale(cache->latest))
      cache->latest = {cache->latest.shape, -1, false, nullptr, nullptr, 0, {}};
  }
  if (marker.is_dead(first_closure)) first_closure = nullptr;
  std::erase_if(metatables_met_, [&](const auto& met) { return marker.is_dead(met.second); });
  for (auto& [call, callees] : callees_met_)
    std::erase_if(callees.codes, [&](Code* code) { return marker.is_dead(code); });
  for (VmInstruction* call : call_sites_) {
    if (marker.is_dead(call->target)) call->target = nullptr;
    if (marker.is_dead(call->code)) call->code = nullptr;
  }
}

}  // namespace ember
