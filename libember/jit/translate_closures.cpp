// Upvalues, and making closures.
#include "jit/helpers.h"
#include "jit/translator.h"

namespace ember::jit {
namespace {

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

}  // namespace

Ref Translator::upvalue(int index) {
  const Ref closure = word_of(read(active_->base - 1));
  auto* fixed = known_object<Closure>(closure, ObjectKind::closure);
  if (fixed != nullptr && fixed->code == &active_->function) {
    fixed->flags |= Closure::assumed_constant;
    code_.dependencies.push_back({fixed, nullptr});
    return object(fixed->upvalues()[index]);
  }
  const Ref loaded = load_member(Memory::unchanging, closure, Closure::allocation_size(index));
  Upvalue* likely = doubts(Doubt::constant) ? nullptr : likely_upvalue(active_->function, index);
  if (likely != nullptr) guard({Condition::equal, loaded, object(likely)}, Doubt::constant);
  return builder_.resolve(loaded);
}

Address Translator::upvalue_address(Ref upvalue) {
  const auto* fixed = known_object<Upvalue>(upvalue, ObjectKind::upvalue);
  if (fixed != nullptr && !fixed->is_open()) return {upvalue, offsetof(Upvalue, closed)};
  return {load_member(Memory::upvalue_location, upvalue, offsetof(Upvalue, location))};
}

Tagged Translator::read_upvalue(int index) {
  const Ref variable = upvalue(index);
  auto* fixed = known_object<Upvalue>(variable, ObjectKind::upvalue);
  if (fixed != nullptr && fixed->is_constant()) {
    fixed->flags |= Upvalue::assumed_constant;
    code_.dependencies.push_back({fixed, nullptr});
    return constant(*fixed->location);
  }
  const bool is_copy = active_->function.has_copy_in(index);
  const Memory kind = is_copy ? Memory::unchanging : Memory::upvalue;
  if (const auto known = recall(kind, variable)) return *known;
  const Tagged value = load_value(is_copy ? Address{variable, offsetof(Upvalue, closed)}
                                          : upvalue_address(variable));
  note(kind, variable, 0, value);
  return value;
}

void Translator::translate_set_upvalue() {
  const Tagged value = operand(instruction().b);
  const Ref variable = upvalue(instruction().a);
  forget_shared_slots();
  store_value(upvalue_address(variable), value,
              recall(Memory::upvalue, variable).value_or(Tagged{}).tag);
  barrier(variable, value);
  overwrite(Memory::upvalue, variable, 0, value);
}

// Its value is stored afterwards, since that may be the closure that is being made.
Ref Translator::allocate_copy() {
  Upvalue model;
  model.flags = Upvalue::never_assigned;
  const Ref copy = allocate(sizeof model, &model, sizeof(Object));
  builder_.store({copy, offsetof(Upvalue, location)},
                 builder_.add(copy, offsetof(Upvalue, closed)));
  return copy;
}

// As make_closure does.
void Translator::translate_closure() {
  const int a = instruction().a;
  Function& function = active_->function;
  Function* child = function.children[instruction().b];
  if (child == nullptr) return leave_to_interpreter();
  child->closure_count = 2;
  const std::vector<Capture>& captures = child->prototype.captures;
  const auto is_copied = [&](const Capture& capture) {
    return capture.from_register && !function.captures().shared[capture.index];
  };
  std::vector<Ref> upvalues;
  bool shares_itself = false;
  for (const Capture& capture : captures) {
    if (!capture.from_register || is_copied(capture)) {
      upvalues.push_back(capture.from_register ? allocate_copy() : upvalue(capture.index));
      continue;
    }
    flush(active_->base + capture.index);
    shares_itself |= capture.index == a;
    upvalues.push_back(call_helper(
        helpers::share_register,
        {builder_.word(&function), slot_pointer(active_->base), builder_.word(capture.index)}));
  }

  const Closure model(child, child->upvalue_count);
  const Tagged closure{tag(Tag::closure), allocate(Closure::allocation_size(captures.size()),
                                                   &model, offsetof(Closure, upvalue_count) + 1)};
  object(child);
  builder_.store({closure.payload, offsetof(Closure, code)}, builder_.word(model.code));
  const auto note_member = [&](std::size_t offset, Ref value) {
    note(Memory::unchanging, closure.payload, builder_.word(static_cast<Integer>(offset)),
         {0, value});
  };
  note_member(offsetof(Closure, code), builder_.word(model.code));
  for (std::size_t index = 0; index < captures.size(); ++index) {
    const std::size_t offset = Closure::allocation_size(index);
    builder_.store({closure.payload, static_cast<std::int64_t>(offset)}, upvalues[index]);
    note_member(offset, upvalues[index]);
    if (!is_copied(captures[index])) continue;
    const Tagged value = captures[index].index == a ? closure : operand(captures[index].index);
    store_value({upvalues[index], offsetof(Upvalue, closed)}, value);
    note(Memory::unchanging, upvalues[index], 0, value);
  }
  path_.unspent_fuel += static_cast<int>(child->closure_charge);
  path_.unchecked_fuel += static_cast<int>(child->closure_charge);
  assign(a, closure);
  if (shares_itself) flush(active_->base + a);
}

// False if a variable may have a `__close` to call, which is the interpreter's job.
bool Translator::close_from(int register_index) {
  const OpenRegisters& open = active_->profile.open_at(active_->offset);
  const RegisterSet closed = registers_from(register_index);
  // A generic `for` that was compiled from its start is known to have nothing to close.
  const bool started_elsewhere = active_->frame == 0 && code_.entry != &code_.function.prologue;
  if ((open.to_close & closed).any() && (active_->profile.marks_to_close || started_elsewhere)) {
    if (doubts(Doubt::entry_types)) return false;
    guard(is_zero(builder_.load({thread_, offsetof(Thread, to_close_count)}, 4)),
          Doubt::entry_types);
  }
  if ((open.captured & closed).none()) return true;
  call_helper(helpers::close_upvalues, {slot_pointer(active_->base + register_index)}, Doubt::none);
  clobber(set_of({Memory::upvalue_location}));
  return true;
}

}  // namespace ember::jit
