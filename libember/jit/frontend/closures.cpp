// Upvalues, and making closures.
#include "jit/frontend/closures.h"

#include "jit/frontend/instructions.h"

namespace ember::jit {
namespace {

std::size_t upvalue_offset(std::size_t index) { return Closure::allocation_size(index); }

// The upvalue that every closure of a function probably has: one that was inherited from a function
// with a single closure, or captured from a main chunk.
Upvalue* likely_upvalue(const Function& function, int index) {
  Closure* sample = function.first_closure;
  if (sample != nullptr && function.closure_count == 1) return sample->upvalues()[index];
  if (function.parent == nullptr) return nullptr;
  const Capture& capture = function.prototype.captures[index];
  if (!capture.from_register) return likely_upvalue(*function.parent, capture.index);
  const bool is_outermost = function.parent->parent == nullptr && !function.has_copy_in(index);
  return is_outermost && sample != nullptr ? sample->upvalues()[index] : nullptr;
}

// The Upvalue object.
Ref load_upvalue(Walk& walk, int index) {
  const Function& function = walk.here.function();
  const Ref closure = word_of(walk, walk.frame.read(walk.here.slot_of(-1)));
  if (Closure* fixed = walk.constants.known_closure(closure);
      fixed != nullptr && fixed->code == &function && walk.may(Optimization::watched_constants)) {
    walk.constants.rely_on(fixed);
    return walk.constants.object(fixed->upvalues()[index]);
  }
  const Ref loaded = load_member(walk, Memory::immutable, closure, upvalue_offset(index));
  Upvalue* likely =
      walk.here.has_failed(Speculation::same_upvalue) ? nullptr : likely_upvalue(function, index);
  if (likely != nullptr)
    walk.guards.require({Condition::equal, loaded, walk.constants.object(likely)},
                        Speculation::same_upvalue);
  return walk.ir.resolve(loaded);
}

Address closed_value(Ref upvalue) { return {upvalue, offsetof(Upvalue, closed)}; }

Address variable_address(Walk& walk, Ref upvalue) {
  const Upvalue* fixed = walk.constants.known_upvalue(upvalue);
  if (fixed != nullptr && !fixed->is_open()) return closed_value(upvalue);
  return {load_member(walk, Memory::upvalue_location, upvalue, offsetof(Upvalue, location))};
}

// Its value is stored afterwards, since that may be the closure that is being made.
Ref allocate_copied_upvalue(Walk& walk) {
  Upvalue model;
  model.flags = Upvalue::never_assigned;
  const Ref copy = allocate(walk, sizeof model, &model, sizeof(Object));
  walk.ir.store({copy, offsetof(Upvalue, location)}, walk.ir.add(copy, offsetof(Upvalue, closed)));
  return copy;
}

bool is_copied(const Walk& walk, const Capture& capture) {
  return capture.from_register && !walk.here.function().captures().shared[capture.index];
}

// An exit may follow this. That is harmless: the interpreter finds a register already shared.
Ref upvalue_for(Walk& walk, const Capture& capture) {
  if (!capture.from_register) return load_upvalue(walk, capture.index);
  if (is_copied(walk, capture)) return allocate_copied_upvalue(walk);
  walk.frame.flush(walk.here.slot_of(capture.index));
  return try_helper(walk, helpers::share_register,
                    {walk.ir.word(&walk.here.function()),
                     slot_pointer(walk.ir, walk.here.slot_of(0)), walk.ir.word(capture.index)});
}

void initialize_member(Walk& walk, Ref object, std::size_t offset, Ref value) {
  walk.ir.store({object, static_cast<std::int64_t>(offset)}, value);
  walk.memory.note(immutable_member(walk, object, offset), value);
}

}  // namespace

Tagged read_upvalue(Walk& walk, int index) {
  const Ref upvalue = load_upvalue(walk, index);
  if (Upvalue* fixed = walk.constants.known_upvalue(upvalue);
      fixed != nullptr && fixed->is_constant() && walk.may(Optimization::watched_constants)) {
    walk.constants.rely_on(fixed);
    return walk.constants.value(*fixed->location);
  }
  const bool is_copy = walk.here.function().has_copy_in(index);
  const Place place{is_copy ? Memory::immutable : Memory::upvalue, upvalue};
  if (const auto known = walk.memory.value_at(place)) return *known;
  const Tagged value = walk.guards.load_for_checking(is_copy ? closed_value(upvalue)
                                                             : variable_address(walk, upvalue));
  walk.memory.note_load(place, value);
  return value;
}

void lower_set_upvalue(Walk& walk) {
  const Tagged value = operand(walk, walk.here.instruction().b);
  const Place place{Memory::upvalue, load_upvalue(walk, walk.here.instruction().a)};
  forget_shared_slots(walk);
  store_in_object(walk, place.object, variable_address(walk, place.object), value,
                  walk.memory.tag_at(place));
  walk.memory.write(place, value);
}

// As make_closure does.
void lower_closure(Walk& walk) {
  const int a = walk.here.instruction().a;
  Function* child = walk.here.function().children[walk.here.instruction().b];
  if (child == nullptr) return leave_to_interpreter(walk);
  child->closure_count = 2;  // Compiled code does not count them.
  const auto& captures = child->prototype.captures;
  List<Ref> upvalues;
  for (const Capture& capture : captures) upvalues.push_back(upvalue_for(walk, capture));

  const Closure model(child, child->upvalue_count);
  const Tagged closure =
      tagged(Tag::closure, allocate(walk, Closure::allocation_size(captures.size()), &model,
                                    offsetof(Closure, upvalue_count) + 1));
  walk.constants.object(child);
  initialize_member(walk, closure.payload, offsetof(Closure, code), walk.ir.word(model.code));
  bool shares_itself = false;
  for (std::size_t index = 0; index < captures.size(); ++index) {
    const Capture& capture = captures[index];
    initialize_member(walk, closure.payload, upvalue_offset(index), upvalues[index]);
    if (!is_copied(walk, capture)) {
      shares_itself |= capture.from_register && capture.index == a;
      continue;
    }
    const Tagged value = capture.index == a ? closure : operand(walk, capture.index);
    store_value(walk.ir, closed_value(upvalues[index]), value);
    walk.memory.note({Memory::immutable, upvalues[index]}, value);
  }
  count_instructions(walk, static_cast<int>(child->closure_charge));
  assign(walk, a, closure);
  if (shares_itself) walk.frame.flush(walk.here.slot_of(a));
}

Code* code_of_new_closure(Walk& walk, Tagged value) {
  if (walk.ir.graph[value.payload].operation != Operation::allocate ||
      known_tag(walk, value) != Tag::closure)
    return nullptr;
  const OptionalRef code =
      walk.memory.word_at(immutable_member(walk, value.payload, offsetof(Closure, code)));
  const auto address = code ? walk.ir.constant_of(*code) : std::nullopt;
  return address ? reinterpret_cast<Code*>(*address) : nullptr;
}

bool expect_nothing_to_close(Walk& walk, int first_register) {
  const Activation& activation = walk.here.activation();
  if ((activation.open_registers().to_close & registers_from(first_register)).none()) return true;
  // A generic `for` that was compiled from its start has guarded that it has nothing to close.
  const bool started_elsewhere = activation.frame == 0 && walk.code.is_loop();
  if (!walk.here.analysis().has_close_variables() && !started_elsewhere) return true;
  if (walk.here.has_failed(Speculation::nothing_to_close)) return false;
  walk.guards.require(is_zero(load_from_thread(walk, offsetof(Thread, to_close_count), 4)),
                      Speculation::nothing_to_close);
  return true;
}

void close_upvalues(Walk& walk, int first_register) {
  if ((walk.here.activation().open_registers().captured & registers_from(first_register)).none())
    return;
  call_helper(walk, helpers::close_upvalues,
              {slot_pointer(walk.ir, walk.here.slot_of(first_register))});
  walk.memory.clobber(set_of({Memory::upvalue_location}));
}

}  // namespace ember::jit
