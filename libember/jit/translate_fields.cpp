// Fields with constant names: from what the inline caches saw to checks of shape and metatable.
#include <algorithm>

#include "jit/helpers.h"
#include "jit/translator.h"
#include "runtime/operations.h"

namespace ember::jit {
namespace {

template <typename Item>
void add_new(std::vector<Item*>& items, Item* item) {
  if (std::find(items.begin(), items.end(), item) == items.end()) items.push_back(item);
}

// A module or a class, as opposed to an object: worth watching, though that makes it a dictionary.
bool holds_mostly_functions(const Table& table) {
  const auto is_function = [](const Value& value) { return value.is_function(); };
  return 2 * std::count_if(table.slots, table.slots + table.shape->count, is_function) >
         table.shape->count;
}

}  // namespace

Ref Translator::metatable_of(Ref table) {
  return load_member(Memory::metatable, table, offsetof(Table, metatable));
}

Test Translator::has_flag(Ref table, std::uint8_t flag) {
  return {Condition::shares_bits, load_member(Memory::flags, table, offsetof(Object, flags), 1),
          builder_.word(flag)};
}

Test Translator::lacks(Ref metatable, Metamethod event) {
  metatable = builder_.resolve(metatable);
  const Ref zero = builder_.zero();
  if (metatable == zero) return is_zero(zero);
  if (auto* fixed = known_object<Table>(metatable, ObjectKind::table);
      fixed != nullptr && fixed->is_dictionary()) {
    const auto handler = watch(fixed, state_.name_of(event), Reach::own);
    if (handler && handler->is_nil()) return is_zero(zero);
  }
  auto bits = recall(Memory::metamethods, metatable);
  if (!bits) {
    bits = {0,
            builder_.append(
                {.operation = Operation::metamethods, .type = Type::word, .inputs = {metatable}})};
    note(Memory::metamethods, metatable, 0, *bits);
  }
  return {Condition::shares_no_bits, bits->payload, builder_.word(metamethod_bit(event))};
}

std::optional<Value> Translator::watch(Table* table, String* key, Reach reach) {
  if (path_.dead) return std::nullopt;
  const std::size_t first = code_.dependencies.size();
  std::optional<Value> value;
  try {
    Dependencies* dependencies = &code_.dependencies;
    value = reach == Reach::own      ? watch_field(state_, table, key, dependencies)
            : reach == Reach::parent ? watch_lookup(state_, table, key, 1, dependencies)
                                     : watch_inherited(state_, table, key, 0, dependencies);
  } catch (const Retry&) {
    value.reset();  // The heap is due for a collection, and compiling does not wait for one.
  }
  if (!value) code_.dependencies.resize(first);
  for (std::size_t index = first; index < code_.dependencies.size(); ++index) {
    object(code_.dependencies[index].object);
  }
  return value;
}

std::optional<Value> Translator::watch_constant_field(Ref table, String* key) {
  auto* fixed = known_object<Table>(table, ObjectKind::table);
  if (fixed == nullptr || fixed->get_field(key).is_nil()) return std::nullopt;
  if (!fixed->is_dictionary() &&
      !(fixed->get_field(key).is_function() && holds_mostly_functions(*fixed))) {
    return std::nullopt;
  }
  return watch(fixed, key, Reach::own);
}

// Empty if the table had better be treated as a dictionary, or as anything at all.
std::vector<Shape*> Translator::expected_shapes(Ref table) {
  const auto known = recall(Memory::shape, table);
  if (auto* shape = known ? known_object<Shape>(known->payload, ObjectKind::shape) : nullptr)
    return {shape};
  const FieldCache* cache = linked().cache;
  const auto* fixed = known_object<Table>(table, ObjectKind::table);
  if (fixed != nullptr && fixed->is_dictionary()) return {};
  if (fixed != nullptr && !doubts(Doubt::constant) && cache != nullptr && cache->megamorphic)
    return {fixed->shape};
  if (cache == nullptr || cache->megamorphic) return {};
  std::vector<Shape*> shapes;
  for (const CacheEntry& entry : cache->entries) {
    if (entry.shape != nullptr) add_new(shapes, entry.shape);
  }
  return shapes;
}

template <typename Item, typename Case>
void Translator::dispatch(Ref subject, const std::vector<Item*>& items, Case translate_case) {
  Paths done;
  for (Item* item : items) {
    Paths others;
    const Test matches{Condition::equal, subject, item != nullptr ? object(item) : builder_.zero()};
    item == items.back() ? guard(matches) : divert(!matches, others);
    if (!path_.dead) translate_case(item);
    join(done);
    merge(std::move(others));
  }
  merge(std::move(done));
}

template <typename Dictionaries, typename Case>
void Translator::by_storage(Ref table, Dictionaries dictionaries, const std::vector<Shape*>& shapes,
                            Case translate_case) {
  const Ref shape = load_member(Memory::shape, table, offsetof(Table, shape));
  const auto by_shape = [&] { dispatch(shape, shapes, translate_case); };
  const FieldCache* cache = linked().cache;
  if (cache == nullptr || !cache->saw_dictionary || builder_.constant_of(shape)) return by_shape();
  if_else(is_dictionary(table), dictionaries, by_shape);
}

Ref Translator::find_entry(Ref table, Ref key) {
  if (const auto known = recall(Memory::entry, table, key)) return known->payload;
  const Ref entry = builder_.append(
      {.operation = Operation::find_entry,
       .type = Type::word,
       .inputs = {load_member(Memory::slots, table, offsetof(Table, dictionary)), key}});
  note(Memory::entry, table, key, {0, entry});
  return entry;
}

void Translator::translate_get_field(Tagged object, String* key, int result) {
  const unsigned kinds = kinds_of(object, linked().first_kinds());
  if (linked().has_seen(seen::metamethod) || doubts(Doubt::shortcut))
    return get_by_metamethod(object, constant(key));
  if (doubts(Doubt::feedback) || (kinds != seen::table && kinds != seen::string)) {
    return get_by_lookup(object, key, result);
  }
  if (kinds == seen::string) {
    Table* const& metatable = state_.type_metatables[static_cast<std::size_t>(Tag::string)];
    const auto method =
        metatable != nullptr ? watch(metatable, key, Reach::metatable) : std::nullopt;
    if (!method || method->is_nil()) return get_by_lookup(object, key, result);
    expect(object, Tag::string);
    guard({Condition::equal, load_member(Memory::unchanging, builder_.word(&metatable), 0),
           this->object(metatable)});
    return assign(result, constant(*method));
  }

  const Ref table = expect(object, Tag::table);
  const auto known = recall(Memory::field, table, this->object(key));
  if (known && builder_.decide(is(*known, Tag::nil)) == false) return assign(result, *known);
  if (const auto value = watch_constant_field(table, key)) return assign(result, constant(*value));

  const std::vector<Shape*> shapes = expected_shapes(table);
  const FieldCache* cache = linked().cache;
  const auto* fixed = known_object<Table>(table, ObjectKind::table);
  if (!shapes.empty()) {
    return by_storage(
        table, [&] { get_from_dictionary(table, key, result); }, shapes,
        [&](Shape* shape) { get_from_shape(table, shape, key, result); });
  }
  if (cache != nullptr && !cache->parents.empty() &&
      cache->parents.size() <= FieldCache::max_entries) {
    return get_from_parent(table, key, result);
  }
  const auto has_shape = [](const CacheEntry& entry) { return entry.shape != nullptr; };
  if ((fixed != nullptr && fixed->is_dictionary()) ||
      (cache != nullptr && !cache->megamorphic &&
       std::none_of(cache->entries.begin(), cache->entries.end(), has_shape))) {
    return get_from_dictionary(table, key, result);
  }
  get_by_lookup(object, key, result);
}

void Translator::get_from_shape(Ref table, Shape* shape, String* key, int result) {
  const int index = shape->find(key);
  if (index < 0) return get_inherited(metatable_of(table), shape, key, result);
  auto value = recall(Memory::field, table, object(key));
  if (!value) {
    value = load_value({load_member(Memory::slots, table, offsetof(Table, slots)),
                        index * static_cast<std::int64_t>(sizeof(Value))});
    note(Memory::field, table, object(key), *value);
  }
  get_unless_nil(table, shape, key, *value, result);
}

void Translator::get_from_dictionary(Ref table, String* key, int result) {
  if (const auto* fixed = known_object<Table>(table, ObjectKind::table);
      fixed == nullptr || !fixed->is_dictionary()) {
    guard(is_dictionary(table));
  }
  const Tagged value = load_value({find_entry(table, object(key))});
  note(Memory::field, table, object(key), value);
  get_unless_nil(table, nullptr, key, value, result);
}

std::vector<Table*> Translator::expected_metatables(Ref metatable, const Shape* shape) {
  if (builder_.constant_of(metatable)) return {known_object<Table>(metatable, ObjectKind::table)};
  std::vector<Table*> metatables;
  if (const FieldCache* cache = linked().cache) {
    for (const CacheEntry& entry : cache->entries) {
      if (entry.shape == shape && entry.metatable != nullptr) metatables.push_back(entry.metatable);
    }
  }
  if (metatables.empty()) metatables.push_back(nullptr);
  return metatables;
}

// A field that holds nil counts as absent.
void Translator::get_unless_nil(Ref table, const Shape* shape, String* key, Tagged value,
                                int result) {
  if (builder_.decide(is(value, Tag::nil)) == false) return assign(result, value);
  const Ref metatable = metatable_of(table);
  const std::vector<Table*> metatables = expected_metatables(metatable, shape);
  const auto inherited =
      metatables[0] != nullptr ? watch(metatables[0], key, Reach::metatable) : Value();
  if (metatables.size() > 1 || !inherited || !inherited->is_nil()) {
    return if_else(
        is(value, Tag::nil), [&] { get_inherited(metatable, shape, key, result); },
        [&] { assign(result, value); });
  }
  // Nil would stay nil, so there is nothing to branch on: only the metatable matters then.
  const Ref usual = metatables[0] != nullptr ? object(metatables[0]) : builder_.zero();
  guard({Condition::equal, builder_.select(is(value, Tag::nil), metatable, usual), usual});
  assign(result, value);
}

void Translator::get_inherited(Ref metatable, const Shape* shape, String* key, int result) {
  dispatch(metatable, expected_metatables(metatable, shape), [&](Table* known) {
    const auto value = known != nullptr ? watch(known, key, Reach::metatable) : Value();
    value ? assign(result, constant(*value)) : exit();
  });
}

// For objects that each have a metatable of their own: the class is what its `__index` names.
void Translator::get_from_parent(Ref table, String* key, int result) {
  std::vector<Shape*> shapes;
  std::vector<Table*> parents;
  Shape* layout = nullptr;
  for (const CacheEntry& entry : linked().cache->parents) {
    add_new(shapes, entry.shape);
    add_new(parents, entry.inherited.as_table());
    if (entry.grown != nullptr) layout = entry.grown;
  }
  dispatch(load_member(Memory::shape, table, offsetof(Table, shape)), shapes, [](Shape*) {});
  const Ref metatable = metatable_of(table);
  guard(!is_zero(metatable));

  String* index = state_.name_of(Metamethod::index);
  const int spare = active_->base + active_->function.prototype.register_count;
  const auto take_parent = [&](Address address) {
    write(spare, {tag(Tag::table), expect(load_any_value(address), Tag::table)});
  };

  if (layout == nullptr) layout = state_.shapes.empty;
  if_else(
      {Condition::equal, load_member(Memory::shape, metatable, offsetof(Table, shape)),
       object(layout)},
      [&] {
        if (layout->find(index) < 0) return exit();
        take_parent({load_member(Memory::slots, metatable, offsetof(Table, slots)),
                     slot_address(layout->find(index)).offset});
      },
      [&] {
        guard(is_dictionary(metatable));
        take_parent({find_entry(metatable, object(index))});
      });
  const Ref parent = read(spare).payload;
  slot(spare) = {};
  dispatch(parent, parents, [&](Table* known) {
    const auto value = watch(known, key, Reach::parent);
    value ? assign(result, constant(*value)) : exit();
  });
}

void Translator::get_by_lookup(Tagged object, String* key, int result) {
  if (kinds_of(object, linked().first_kinds()) != seen::table || doubts(Doubt::result_count)) {
    const Ref found = call_helper(
        helpers::get_field, {object.tag, word_of(object), this->object(key)}, Doubt::shortcut);
    return assign(result, load_value({found}));
  }
  const Ref table = expect(object, Tag::table, Doubt::result_count);
  const Tagged own = load_any_value({find_name(table, this->object(key))});
  Paths done;
  Paths present;
  divert(!is(own, Tag::nil), present);
  const Ref metatable = metatable_of(table);
  divert(is_zero(metatable), present);
  const Ref found =
      call_helper(helpers::get_inherited,
                  {metatable, this->object(key), builder_.word(linked().cache)}, Doubt::shortcut);
  assign(result, load_any_value({found}));
  join(done);
  merge(std::move(present));
  assign(result, own);
  join(done);
  merge(std::move(done));
}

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
      (!builder_.decide(has_room) && doubts(Doubt::inlining)))
    return set_by_lookup(table, key, value);
  Paths done;
  if (!initializes) {
    guard(lacks(metatable_of(table), Metamethod::new_index));
    divert(is(value, Tag::nil), done);
  }
  guard(has_room, Doubt::inlining);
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
  const auto known = recall(Memory::shape, table);
  const auto* shape = known ? known_object<Shape>(known->payload, ObjectKind::shape) : nullptr;
  if (shape == nullptr || shape->find(key) >= 0) {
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
