// Reading a field through `__index` tables. The result is a watched constant, so the code checks
// only which metatable the object has, or which parent: the table that its metatable's `__index`
// names.
#include "jit/frontend/fields.h"
#include "jit/frontend/numbers.h"
#include "jit/frontend/type_prediction.h"

namespace ember::jit {
namespace {

// Null stands for no metatable.
List<Table*> expected_metatables(Walk& walk, Ref metatable, const Shape* shape) {
  if (walk.ir.constant_of(metatable)) return {walk.constants.known_table(metatable)};
  List<Table*> metatables;
  if (const FieldCache* cache = walk.here.feedback().cache) {
    for (const CacheEntry& entry : cache->entries) {
      if (entry.shape == shape && entry.metatable != nullptr && !entry.is_by_parent)
        metatables.push_back(entry.metatable);
    }
  }
  if (metatables.empty()) metatables.push_back(nullptr);
  return metatables;
}

// Empty unless some objects of this shape each have a metatable of their own.
List<Table*> expected_parents(Walk& walk, Ref metatable, const Shape* shape) {
  const FieldCache* cache = walk.here.feedback().cache;
  if (cache == nullptr || walk.ir.constant_of(metatable)) return {};
  List<Table*> parents;
  bool has_many = false;
  for (const CacheEntry& entry : cache->entries) {
    if (entry.shape != shape || entry.metatable == nullptr) continue;
    Table* parent =
        entry.is_by_parent ? entry.metatable : parent_named_by(walk.state, *entry.metatable);
    if (parent == nullptr) return {};
    add_if_new(parents, parent);
    has_many |= (parent->flags & Table::has_many_metatables) != 0;
  }
  return has_many ? parents : List<Table*>();
}

// Such metatables mostly share a shape. The few that were watched before their kind was known are
// dictionaries, and are searched.
Ref load_parent(Walk& walk, Ref metatable) {
  String* name = walk.state.name_of(Metamethod::index);
  const Place field = field_of(walk, metatable, name);
  if (const auto known = walk.memory.value_at(field)) return walk.guards.expect(*known, Tag::table);
  const auto& entries = walk.here.feedback().cache->entries;
  const auto shaped = std::find_if(entries.begin(), entries.end(),
                                   [](const CacheEntry& entry) { return entry.grown != nullptr; });
  // The two cases hand their result to the merge in a slot above the frame.
  const int result = walk.here.frame_end();
  const auto take = [&](Address address) {
    walk.frame.write(
        result, tagged(Tag::table, walk.guards.expect(load_value(walk.ir, address), Tag::table)));
  };
  const auto search = [&] { take({find_name(walk, metatable, *field.key)}); };
  if (shaped == entries.end()) {
    search();
  } else {
    walk.flow.if_else(
        {Condition::equal, shape_of(walk, metatable), walk.constants.object(shaped->grown)},
        [&] { take({slots_of(walk, metatable), values_size(shaped->grown->find(name))}); }, search);
  }
  const Tagged parent = walk.frame.read(result);
  walk.frame.drop_from(result);
  walk.memory.note(field, parent);
  return parent.payload;
}

std::optional<Value> watch_inherited(Walk& walk, Table* metatable, String* name) {
  return metatable != nullptr ? walk.constants.watch_through_metatable(metatable, name) : Value();
}

}  // namespace

void give_inherited(Walk& walk, Ref table, const Shape* shape, String* name) {
  const auto give = [&](const std::optional<Value>& value) {
    value ? assign(walk, walk.here.instruction().a, walk.constants.value(*value))
          : walk.guards.exit();
  };
  const Ref metatable = metatable_of(walk, table);
  const List<Table*> parents = expected_parents(walk, metatable, shape);
  if (parents.empty()) {
    return dispatch(walk, metatable, expected_metatables(walk, metatable, shape),
                    [&](Table* known) { give(watch_inherited(walk, known, name)); });
  }
  walk.guards.require(!is_zero(metatable));
  dispatch(walk, load_parent(walk, metatable), parents,
           [&](Table* known) { give(walk.constants.watch_through_parent(known, name)); });
}

void give_own_or_inherited(Walk& walk, Ref table, const Shape* shape, String* name, Tagged own) {
  const auto give_own = [&] { assign(walk, walk.here.instruction().a, own); };
  const Test is_absent = is(own, Tag::nil);
  if (is_surely(walk, !is_absent)) return give_own();
  const Ref metatable = metatable_of(walk, table);
  const List<Table*> metatables = expected_metatables(walk, metatable, shape);
  const auto inherited = watch_inherited(walk, metatables[0], name);
  if (metatables.size() > 1 || !inherited || !inherited->is_nil() ||
      !expected_parents(walk, metatable, shape).empty()) {
    return walk.flow.if_else(
        is_absent, [&] { give_inherited(walk, table, shape, name); }, give_own);
  }
  if (kinds_at_next_use(walk, walk.here.offset(), walk.here.instruction().a) == seen::number &&
      !walk.here.has_failed(Speculation::predicted_type)) {
    expect_number(walk, own, Speculation::predicted_type);
    return give_own();
  }
  // With the usual metatable nil stays nil, so there is nothing to branch on.
  const Ref usual = walk.constants.object(metatables[0]);
  walk.guards.require({Condition::equal, walk.ir.select(is_absent, metatable, usual), usual});
  give_own();
}

}  // namespace ember::jit
