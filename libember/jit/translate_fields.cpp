// Reading fields with constant names: from what the inline caches saw to checks of shape and
// metatable.
#include <algorithm>

#include "jit/dispatching.h"
#include "jit/helpers.h"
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

Shape* Translator::known_shape(Ref table) {
  const auto known = recall(Memory::shape, table);
  return known ? known_object<Shape>(known->payload, ObjectKind::shape) : nullptr;
}

// Empty if the table had better be treated as a dictionary, or as anything at all.
std::vector<Shape*> Translator::expected_shapes(Ref table) {
  if (Shape* shape = known_shape(table)) return {shape};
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
      if (entry.shape == shape && entry.metatable != nullptr && !entry.is_by_parent)
        metatables.push_back(entry.metatable);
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
  const bool goes_by_parent = !expected_parents(metatable, shape).empty();
  const auto inherited =
      metatables[0] != nullptr ? watch(metatables[0], key, Reach::metatable) : Value();
  if (goes_by_parent || metatables.size() > 1 || !inherited || !inherited->is_nil()) {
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
  const auto give = [&](std::optional<Value> value) {
    value ? assign(result, constant(*value)) : exit();
  };
  const std::vector<Table*> parents = expected_parents(metatable, shape);
  if (parents.empty()) {
    return dispatch(metatable, expected_metatables(metatable, shape), [&](Table* known) {
      give(known != nullptr ? watch(known, key, Reach::metatable) : Value());
    });
  }
  guard(!is_zero(metatable));
  dispatch(load_parent(metatable), parents,
           [&](Table* known) { give(watch(known, key, Reach::parent)); });
}

// Empty unless some objects of this shape each have a metatable of their own.
std::vector<Table*> Translator::expected_parents(Ref metatable, const Shape* shape) {
  const FieldCache* cache = linked().cache;
  if (cache == nullptr || builder_.constant_of(metatable)) return {};
  std::vector<Table*> parents;
  bool has_many = false;
  for (const CacheEntry& entry : cache->entries) {
    if (entry.shape != shape || entry.metatable == nullptr) continue;
    Table* parent =
        entry.is_by_parent ? entry.metatable : parent_named_by(state_, *entry.metatable);
    if (parent == nullptr) return {};
    add_new(parents, parent);
    has_many |= (parent->flags & Table::has_many_metatables) != 0;
  }
  return has_many ? parents : std::vector<Table*>();
}

// The few such metatables that were watched before their kind was known are dictionaries.
Ref Translator::load_parent(Ref metatable) {
  String* name = state_.name_of(Metamethod::index);
  const Ref key = object(name);
  if (const auto known = recall(Memory::field, metatable, key)) return expect(*known, Tag::table);
  const auto& entries = linked().cache->entries;
  const auto shaped = std::find_if(entries.begin(), entries.end(),
                                   [](const CacheEntry& entry) { return entry.grown != nullptr; });
  Shape* layout = shaped != entries.end() ? shaped->grown : nullptr;
  const int spare = active_->base + active_->function.prototype.register_count;
  const auto take = [&](Address address) {
    write(spare, {tag(Tag::table), expect(load_any_value(address), Tag::table)});
  };
  const auto search = [&] { take({find_name(metatable, key)}); };
  if (layout == nullptr) {
    search();
  } else {
    if_else(
        {Condition::equal, load_member(Memory::shape, metatable, offsetof(Table, shape)),
         object(layout)},
        [&] {
          take({load_member(Memory::slots, metatable, offsetof(Table, slots)),
                slot_address(layout->find(name)).offset});
        },
        search);
  }
  const Tagged parent = read(spare);
  slot(spare) = {};
  note(Memory::field, metatable, key, parent);
  return parent.payload;
}

void Translator::get_by_lookup(Tagged object, String* key, int result) {
  if (kinds_of(object, linked().first_kinds()) != seen::table || doubts(Doubt::own_field)) {
    const Ref found = call_helper(
        helpers::get_field, {object.tag, word_of(object), this->object(key)}, Doubt::shortcut);
    return assign(result, load_value({found}));
  }
  const Ref table = expect(object, Tag::table, Doubt::own_field);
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

}  // namespace ember::jit
