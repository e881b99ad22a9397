// Assignments. Each target's table and key are evaluated from left to right, then the values; and
// then the targets are stored to from right to left.
#include "walker/activation.h"

namespace ember {

void Activation::assign(const ast::Expression& target, const ast::Expression& value) {
  const Slot level = top();
  const Place place = place_of(target);
  store(place, evaluate(value));
  set_top(level);
}

// Deals with the targets from number `target` on. Recursion keeps the places on the C++ stack.
void Activation::assign_from(const ast::Assign& statement, std::size_t target, Place* previous) {
  if (!has_room()) [[unlikely]] {
    return walker_.stack.extend(NativeStack::walker_room, [=, this, &statement] {
      assign_from(statement, target, previous);
    });
  }
  if (target == statement.targets.size()) {
    push_adjusted(statement.values, target, statement);
    for (const Place* place = previous; place != nullptr; place = place->previous) {
      store(*place, thread_.pop());
    }
    return;
  }
  Place place = place_of(statement.targets[target]);
  place.previous = previous;
  state_.charge_values(target);
  protect_earlier_places(place);
  assign_from(statement, target + 1, &place);
}

Activation::Place Activation::place_of(const ast::Expression& target) {
  using Kind = Place::Kind;
  count_node();
  if (const auto* name = target.try_as<ast::Name>()) {
    const bool is_upvalue = name->storage == ast::Storage::upvalue;
    if (!name->global)
      return {is_upvalue ? Kind::upvalue : Kind::local, name->index, 0, name, nullptr};
    const Slot table =
        name->storage == ast::Storage::constant ? push(variable(*name)) : name->index;
    return {is_upvalue ? Kind::field_of_upvalue : Kind::field, table, push(string_of(*name)), name,
            nullptr};
  }

  const auto& chain = target.as<ast::Suffixed>();
  const std::size_t last = chain.suffixes.size() - 1;
  const ast::Suffix& suffix = chain.suffixes[last];
  const auto* subscript = suffix.try_as<ast::Index>();
  const auto hold_key = [&] {
    return subscript != nullptr ? hold(*subscript->key) : push(string_of(suffix));
  };
  // An upvalue is read after the key; and if that is a literal string, after the values too.
  if (const ast::Name* name = last == 0 ? as_upvalue(*chain.first) : nullptr) {
    const Slot key = hold_key();
    if (subscript == nullptr || is_literal_string(*subscript->key)) {
      return {Kind::field_of_upvalue, name->index, key, &suffix, nullptr};
    }
    return {Kind::field, push(variable(*name)), key, &suffix, nullptr};
  }
  const Slot table = last == 0 ? hold(*chain.first) : push(suffixed(chain, last));
  return {Kind::field, table, hold_key(), &suffix, nullptr};
}

// In `t[i], i = 1, 2` the variable is stored to first, so the field needs a copy of it.
void Activation::protect_earlier_places(const Place& variable) {
  using Kind = Place::Kind;
  for (Place* place = variable.previous; place != nullptr; place = place->previous) {
    if (variable.kind == Kind::local && place->kind == Kind::field) {
      if (place->index == variable.index) place->index = push(local(variable.index));
      if (place->key == variable.index) place->key = push(local(variable.index));
    } else if (variable.kind == Kind::upvalue && place->kind == Kind::field_of_upvalue &&
               place->index == variable.index) {
      place->kind = Kind::field;
      place->index = push(*upvalue(variable.index).location);
    }
  }
}

void Activation::store(const Place& place, Value value) {
  set_position({*place.node, Phase::store}, value);
  if (place.kind == Place::Kind::local) {
    local(place.index) = value;
    return;
  }
  if (place.kind == Place::Kind::upvalue) return upvalue(place.index).set(state_, value);

  const Value object =
      place.kind == Place::Kind::field ? local(place.index) : *upvalue(place.index).location;
  const Slot level = push_both(object, value);
  const KeySource source = place.node->is<ast::Index>() ? KeySource::computed : KeySource::literal;
  finish(begin_set(thread_, object, local(place.key), value, source));
  set_top(level);
}

}  // namespace ember
