// Writing fields with constant names.
#include "jit/dispatching.h"
#include "jit/helpers.h"

namespace ember::jit {

void Translator::translate_set_field(Tagged object, String* key, Tagged value) {
  const bool initializes = instruction().opcode == Opcode::init_field;
  if (!initializes &&
      (doubts(Doubt::shortcut) || kinds_of(object, linked().first_kinds()) != seen::table ||
       linked().has_seen(seen::metamethod))) {
    return set_by_metamethod(object, constant(key), value);
  }
  const Ref table = expect(object, Tag::table, Doubt::shortcut);
  if (doubts(Doubt::feedback) || (key->flags & String::metamethod_name) != 0) {
    if (graph_[table].operation != Operation::allocate || doubts(Doubt::feedback))
      return set_by_lookup(table, key, value);
  }
  const std::vector<Shape*> shapes = expected_shapes(table);
  if (!shapes.empty()) {
    return by_storage(
        table, [&] { set_by_lookup(table, key, value); }, shapes,
        [&](Shape* shape) { set_in_shape(table, shape, key, value); });
  }
  const FieldCache* cache = linked().cache;
  const auto* fixed = known_object<Table>(table, ObjectKind::table);
  const bool only_dictionaries =
      fixed != nullptr ? fixed->is_dictionary()
                       : cache != nullptr && cache->saw_dictionary && cache->entries.empty();
  only_dictionaries && !initializes && !doubts(Doubt::constant)
      ? set_in_dictionary(table, key, value)
      : set_by_lookup(table, key, value);
}

void Translator::set_in_shape(Ref table, Shape* shape, String* key, Tagged value) {
  const bool initializes = instruction().opcode == Opcode::init_field;
  const int index = shape->find(key);
  const Ref slots = load_member(Memory::slots, table, offsetof(Table, slots));
  const Address place{
      slots, (index >= 0 ? index : shape->count) * static_cast<std::int64_t>(sizeof(Value))};
  const auto store = [&](Ref old_tag) {
    store_value(place, value, old_tag);
    barrier(table, value);
    overwrite(Memory::field, table, object(key), value);
  };
  if (index >= 0) {
    const auto old = recall(Memory::field, table, object(key));
    if (initializes || (old && builder_.decide(is(*old, Tag::nil)) == false))
      return store(old ? old->tag : 0);
    // Either of these rules out `__newindex`. The first is often known already.
    if (doubts(Doubt::constant)) {
      guard(!is({builder_.load(place + offsetof(Value, tag), 1)}, Tag::nil));
    } else {
      guard(lacks(metatable_of(table), Metamethod::new_index), Doubt::constant);
    }
    return store(old ? old->tag : 0);
  }

  Shape* grown = nullptr;
  try {
    grown = path_.dead ? nullptr : state_.shapes.with_key(state_, shape, key, KeySource::literal);
  } catch (const Retry&) {
    grown = nullptr;  // As in `watch`.
  }
  const Test has_room{Condition::less, builder_.word(shape->count),
                      load_member(Memory::slot_capacity, table, offsetof(Table, slot_capacity), 1)};
  if (grown == nullptr || builder_.decide(has_room) == false ||
      (!builder_.decide(has_room) && doubts(Doubt::slot_room)))
    return set_by_lookup(table, key, value);
  Paths done;
  if (!initializes) {
    guard(lacks(metatable_of(table), Metamethod::new_index));
    divert(is(value, Tag::nil), done);
  }
  guard(has_room, Doubt::slot_room);
  store(0);
  store_member(Memory::shape, table, offsetof(Table, shape), object(grown));
  barrier(table, {tag(Tag::table), object(grown)});
  if (grown->metamethods != shape->metamethods) clobber(set_of({Memory::metamethods}));
  join(done);
  merge(std::move(done));
}

void Translator::set_in_dictionary(Ref table, String* key, Tagged value) {
  if (known_object<Table>(table, ObjectKind::table) == nullptr) guard(is_dictionary(table));
  const Address entry{find_entry(table, object(key))};
  const auto known = recall(Memory::field, table, object(key));
  const Tagged old = known.value_or(Tagged{builder_.load(entry + offsetof(Value, tag), 1)});
  guard(!is(old, Tag::nil), Doubt::constant);
  guard({Condition::below, builder_.load(entry + offsetof(Entry, watch), 1),
         builder_.word(static_cast<int>(Watch::watched))},
        Doubt::constant);
  store_value(entry, value, old.tag);
  barrier(table, value);
  overwrite(Memory::field, table, object(key), value);
}

void Translator::set_by_lookup(Ref table, String* key, Tagged value) {
  Paths done;
  if (const Shape* shape = known_shape(table); shape == nullptr || shape->find(key) >= 0) {
    Paths others;
    divert(has_flag(table, Table::watched), others);
    replace_value(table, find_name(table, object(key)), value, others);
    clobber(memory_bit(Memory::field, object(key)));
    join(done);
    merge(std::move(others));
  }
  call_helper(
      instruction().opcode == Opcode::init_field ? helpers::initialize_field : helpers::set_field,
      {table, object(key), value.tag, word_of(value)}, Doubt::shortcut);
  clobber(table_layout | memory_bit(Memory::field, object(key)) | set_of({Memory::metamethods}));
  join(done);
  merge(std::move(done));
}

}  // namespace ember::jit
