// Stack slots, constants, and checking a value's type.
#include <algorithm>

#include "jit/translator.h"

namespace ember::jit {

Slot& Translator::slot(int index) {
  const auto position = static_cast<std::size_t>(index) + 1;
  if (position >= path_.slots.size()) path_.slots.resize(position + 1);
  return path_.slots[position];
}

Tagged Translator::read(int index) {
  Slot& held = slot(index);
  if (held.value.tag == 0) {
    held.stored_tag = held.value.tag = builder_.load(slot_address(index) + offsetof(Value, tag), 1);
  }
  held.value.tag = builder_.resolve(held.value.tag);
  if (held.value.payload == 0) {
    const bool is_real = held.value.tag == tag(Tag::floating);
    held.value.payload = builder_.load(slot_address(index), 8, is_real ? Type::real : Type::word);
  }
  return {held.value.tag, builder_.resolve(held.value.payload)};
}

void Translator::write(int index, Tagged value) {
  Slot& held = slot(index);
  held.value = value;
  held.dirty = true;
}

void Translator::flush(int index) {
  Slot& held = slot(index);
  if (!held.dirty) return;
  store_value(slot_address(index), held.value, held.stored_tag);
  held.stored_tag = held.value.tag;
  held.dirty = false;
}

void Translator::flush_all() {
  for (int index = -1; index + 1 < static_cast<int>(path_.slots.size()); ++index) flush(index);
}

void Translator::drop_dead_slots(int offset) {
  const RegisterSet& live = active_->profile.live[offset];
  const int end = std::max(path_.top, active_->base + active_->function.prototype.register_count);
  path_.slots.resize(std::min<std::size_t>(path_.slots.size(), end + 1));
  for (int index = active_->base; index + 1 < static_cast<int>(path_.slots.size()); ++index) {
    const int number = index - active_->base;
    if (number >= max_registers || live[number]) continue;
    Slot& dead = slot(index);
    const Ref stored = builder_.resolve(dead.stored_tag);
    dead = {{}, graph_.is_constant(stored) ? stored : 0};
  }
}

// They are always on the stack, where a closure may have just changed them.
void Translator::forget_shared_slots() {
  for (const Activation* each = active_; each != nullptr; each = each->caller) {
    const RegisterSet shared = each->profile.shared & each->profile.open_at(each->offset).captured;
    for (int index = 0; shared.any() && index < each->function.prototype.register_count; ++index) {
      if (!shared[index]) continue;
      flush(each->base + index);
      slot(each->base + index) = {};
    }
  }
}

Tagged Translator::operand(std::int32_t operand) {
  return is_constant(operand) ? constant(active_->function.constant(operand))
                              : read(active_->base + operand);
}

void Translator::assign(int register_index, Tagged value) {
  write(active_->base + register_index, value);
  if (!active_->profile.open_at(active_->offset).captured[register_index]) return;
  flush(active_->base + register_index);
  clobber(set_of({Memory::upvalue}));
}

Ref Translator::object(Object* object) {
  const Ref ref = builder_.word(object);
  if (objects_.emplace(ref, object).second) {
    const bool is_invisible = object->kind == ObjectKind::string ||
                              object->kind == ObjectKind::shape || object->kind == ObjectKind::code;
    (is_invisible ? code_.kept : code_.weak).push_back(object);
  }
  return ref;
}

Tagged Translator::constant(const Value& value) {
  if (value.is_object()) return {tag(value.tag), object(value.as_object())};
  if (value.is_float()) return {tag(value.tag), builder_.real(value.as_float())};
  return {tag(value.tag), builder_.word(value.has_payload() ? value.as_integer() : 0)};
}

std::optional<Tag> Translator::known_tag(Tagged value) const {
  const auto known = builder_.constant_of(value.tag);
  return known ? std::optional(static_cast<Tag>(*known)) : std::nullopt;
}

unsigned Translator::kinds_of(Tagged value, unsigned seen_kinds) const {
  const auto known = known_tag(value);
  return known ? seen::kind_of(*known) : seen_kinds;
}

Ref Translator::expect(Tagged value, Tag wanted, Doubt doubt) {
  const Ref next = value.tag + 1;
  if (next < graph_.nodes.size() && graph_[next].operation == Operation::spare_guard &&
      graph_[next].block == path_.block && !path_.dead && !builder_.decide(is(value, wanted))) {
    check_at_load(value, wanted);
  }
  guard(is(value, wanted), doubt);
  return builder_.as_type(wanted == Tag::floating ? Type::real : Type::word, value.payload);
}

// Checked where it is loaded, a value needs one register rather than two, and the right kind. No
// branch lies in between, so every way from there would have come to this check.
void Translator::check_at_load(Tagged value, Tag wanted) {
  const Ref spare = value.tag + 1;
  const Ref payload = spare + 1;
  const Ref known = tag(wanted);
  graph_[spare].operation = Operation::guard;
  graph_[spare].inputs = {value.tag, known};
  builder_.replace_since(value.tag, known, payload);
  builder_.assume(is(value, wanted));
  const auto correct = [&](Snapshot& snapshot) {
    for (Snapshot::Slot& each : snapshot.slots) {
      if (each.tag == value.tag) each.tag = known;
    }
  };
  const auto first_snapshot = graph_.snapshots.begin() + graph_.exits[graph_[spare].exit].snapshot;
  std::for_each(first_snapshot, graph_.snapshots.end(), correct);
  correct(snapshot_);

  const auto needs_word = [&](const Node& node) {
    return node.operation != Operation::store && node.operation != Operation::barrier &&
           std::find(node.inputs.begin(), node.inputs.end(), payload) != node.inputs.end();
  };
  if (wanted == Tag::floating &&
      std::none_of(graph_.nodes.begin() + payload, graph_.nodes.end(), needs_word)) {
    graph_[payload].type = Type::real;
  }
}

Tagged Translator::load_any_value(Address address) {
  return {builder_.load(address + offsetof(Value, tag), 1), builder_.load(address)};
}

// The same, but its type may yet be checked here, once its user demands one.
Tagged Translator::load_value(Address address) {
  if (doubts(Doubt::result_type)) return load_any_value(address);
  const Ref loaded = builder_.load(address + offsetof(Value, tag), 1);
  builder_.append({.operation = Operation::spare_guard, .exit = new_exit(Doubt::result_type)});
  return {loaded, builder_.load(address)};
}

void Translator::store_value(Address address, Tagged value, Ref old_tag) {
  const auto known = known_tag(value);
  if (!known || *known >= Tag::integer) builder_.store(address, value.payload);
  if (builder_.resolve(old_tag) != builder_.resolve(value.tag)) {
    builder_.store(address + offsetof(Value, tag), value.tag, 1);
  }
}

// Nothing is collected between calls, so what this code has allocated is still young.
void Translator::barrier(Ref owner, Tagged value) {
  const auto known = known_tag(value);
  const auto fixed = objects_.find(builder_.resolve(value.payload));
  if ((known && *known < Tag::string) || graph_[owner].operation == Operation::allocate ||
      (fixed != objects_.end() && fixed->second->mark != 0)) {
    return;
  }
  builder_.append(
      {.operation = Operation::barrier,
       .inputs = {builder_.resolve(owner), builder_.resolve(value.tag), word_of(value)}});
}

}  // namespace ember::jit
