// Reading a field that the table has itself. What it inherits is in inheritance.cpp.
#include <span>

#include "jit/frontend/fields.h"
#include "jit/frontend/metamethods.h"
#include "jit/frontend/userdata_fields.h"

namespace ember::jit {
namespace {

void give(Walk& walk, Tagged value) { assign(walk, walk.here.instruction().a, value); }

// A module or a class, as opposed to an object: worth watching, though that makes it a dictionary.
bool holds_mostly_functions(const Table& table) {
  const auto is_function = [](const Value& value) { return value.is_function(); };
  return 2 * std::count_if(table.slots, table.slots + table.shape->count, is_function) >
         table.shape->count;
}

std::optional<Value> watch_constant_field(Walk& walk, Ref table, String* name) {
  Table* fixed = walk.constants.known_table(table);
  if (fixed == nullptr || !walk.may(Optimization::watched_constants)) return std::nullopt;
  const Value value = fixed->get_field(name);
  const bool is_worth_it = fixed->is_dictionary()
                               ? !value.is_nil()
                               : value.is_function() && holds_mostly_functions(*fixed);
  return is_worth_it ? walk.constants.watch_own(fixed, name) : std::nullopt;
}

void get_from_shape(Walk& walk, Ref table, Shape* shape, String* name) {
  const int slot = shape->find(name);
  if (slot < 0) return give_inherited(walk, table, shape, name);
  const Place field = field_of(walk, table, name);
  auto value = walk.memory.value_at(field);
  if (!value) {
    value = walk.guards.load_for_checking({slots_of(walk, table), values_size(slot)});
    walk.memory.note_load(field, *value);
  }
  give_own_or_inherited(walk, table, shape, name, *value);
}

void get_from_dictionary(Walk& walk, Ref table, String* name) {
  if (!is_constant_dictionary(walk, table)) walk.guards.require(is_dictionary(walk, table));
  const Tagged value =
      walk.guards.load_for_checking({find_entry(walk, table, walk.constants.object(name))});
  walk.memory.note(field_of(walk, table, name), value);
  give_own_or_inherited(walk, table, nullptr, name, value);
}

// For any object, with no assumption about its shape.
void get_by_search(Walk& walk, Tagged object, String* name) {
  const Ref key = walk.constants.object(name);
  if (first_kinds(walk, object) != seen::table || walk.here.has_failed(Speculation::own_field)) {
    const Ref found = try_helper(walk, helpers::get_field, {object.tag, word_of(walk, object), key},
                                 Speculation::fast_path);
    return give(walk, walk.guards.load_for_checking({found}));
  }
  const Ref table = walk.guards.expect(object, Tag::table, Speculation::own_field);
  const Tagged own = load_value(walk.ir, {find_name(walk, table, key)});
  Paths own_is_result;
  walk.flow.divert(!is(own, Tag::nil), own_is_result);
  const Ref metatable = metatable_of(walk, table);
  walk.flow.divert(is_zero(metatable), own_is_result);
  const Ref found = try_helper(walk, helpers::get_inherited,
                               {metatable, key, walk.ir.word(walk.here.feedback().cache)},
                               Speculation::fast_path);
  give(walk, load_value(walk.ir, {found}));
  walk.flow.or_else(own_is_result, [&] { give(walk, own); });
}

void get_from_string(Walk& walk, Tagged string, String* name) {
  Table* const& metatable = walk.state.type_metatables[static_cast<std::size_t>(Tag::string)];
  const auto method = metatable != nullptr && walk.may(Optimization::watched_constants)
                          ? walk.constants.watch_through_metatable(metatable, name)
                          : std::nullopt;
  if (!method || method->is_nil()) return get_by_search(walk, string, name);
  walk.guards.expect(string, Tag::string);
  walk.guards.require({Condition::equal,
                       load_member(walk, Memory::immutable, walk.ir.word(&metatable), 0),
                       walk.constants.object(metatable)});
  give(walk, walk.constants.value(*method));
}

bool has_met_only_dictionaries(const FieldCache* cache) {
  const auto has_shape = [](const CacheEntry& entry) { return entry.shape != nullptr; };
  return cache != nullptr && !cache->megamorphic &&
         std::none_of(cache->entries.begin(), cache->entries.end(), has_shape);
}

}  // namespace

List<Shape*> expected_shapes(Walk& walk, Ref table) {
  if (Shape* shape = known_shape(walk, table)) return {shape};
  const FieldCache* cache = walk.here.feedback().cache;
  if (is_constant_dictionary(walk, table)) return {};
  List<Shape*> shapes;
  if (cache == nullptr || cache->megamorphic) {
    if (const Table* fixed = walk.constants.known_table(table)) shapes.push_back(fixed->shape);
    return shapes;
  }
  for (const CacheEntry& entry : cache->entries) {
    if (entry.shape != nullptr) add_if_new(shapes, entry.shape);
  }
  return shapes;
}

bool expect_alike_shapes(Walk& walk, Ref table, const List<Shape*>& shapes, String* name) {
  if (shapes.size() < 2 || !walk.may(Optimization::alike_shapes)) return false;
  const FieldCache& cache = *walk.here.feedback().cache;
  const int slot = shapes.front()->find(name);
  const auto has_it_there = [&](Shape* shape) { return shape->find(name) == slot; };
  const auto has_inherited = [](const CacheEntry& entry) { return entry.metatable != nullptr; };
  if (slot < 0 || cache.saw_dictionary || !std::ranges::all_of(shapes, has_it_there) ||
      std::ranges::any_of(cache.entries, has_inherited)) {
    return false;
  }
  // In one order, so that the next such guard on the table is the same.
  List<Ref> constants;
  for (Shape* shape : shapes) constants.push_back(walk.constants.object(shape));
  std::sort(constants.begin(), constants.end());
  const Ref shape = shape_of(walk, table);
  Ref expected = constants.front();
  for (const Ref other : std::span(constants.data(), constants.size()).subspan(1))
    expected = walk.ir.select({Condition::equal, shape, other}, shape, expected);
  walk.guards.require({Condition::equal, shape, expected});
  return true;
}

void lower_get_field(Walk& walk, Tagged object, String* name) {
  if (get_userdata_field(walk, object, name)) return;
  const Kinds kinds = first_kinds(walk, object);
  if (walk.here.feedback().has_seen(seen::metamethod) ||
      walk.here.has_failed(Speculation::fast_path))
    return get_by_metamethod(walk, object, walk.constants.value(name));
  if (walk.here.has_failed(Speculation::feedback) ||
      (kinds != seen::table && kinds != seen::string))
    return get_by_search(walk, object, name);
  if (kinds == seen::string) return get_from_string(walk, object, name);

  const Ref table = walk.guards.expect(object, Tag::table);
  const auto known = walk.memory.value_at(field_of(walk, table, name));
  if (known && is_surely(walk, !is(*known, Tag::nil))) return give(walk, *known);
  if (const auto value = watch_constant_field(walk, table, name))
    return give(walk, walk.constants.value(*value));

  const auto from_dictionary = [&] { get_from_dictionary(walk, table, name); };
  if (const List<Shape*> shapes = expected_shapes(walk, table); !shapes.empty()) {
    if (expect_alike_shapes(walk, table, shapes, name))
      return get_from_shape(walk, table, shapes.front(), name);
    return dispatch_on_storage(
        walk, table, shapes, [&](Shape* shape) { get_from_shape(walk, table, shape, name); },
        from_dictionary);
  }
  if (is_constant_dictionary(walk, table) || has_met_only_dictionaries(walk.here.feedback().cache))
    return from_dictionary();
  get_by_search(walk, object, name);
}

}  // namespace ember::jit
