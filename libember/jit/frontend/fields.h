// Fields with constant names: from what the inline caches saw to checks of shape and metatable.
#pragma once

#include <algorithm>

#include "jit/frontend/tables.h"

namespace ember::jit {

// The current instruction's `object.name`.
void lower_get_field(Walk& walk, Tagged object, String* name);
void lower_set_field(Walk& walk, Tagged object, String* name, Tagged value);
// What a table of this shape, or a dictionary if it is null, gives for a name that it lacks.
void give_inherited(Walk& walk, Ref table, const Shape* shape, String* name);
// The same, unless the table's own value is not nil.
void give_own_or_inherited(Walk& walk, Ref table, const Shape* shape, String* name, Tagged own);

// Empty if the table had better be treated as a dictionary, or as anything at all.
List<Shape*> expected_shapes(Walk& walk, Ref table);

// If the instruction has met several shapes, and all keep the name in one slot, this guards that
// the table has one of them. Any can then stand for the rest, so there is nothing to branch on.
bool expect_alike_shapes(Walk& walk, Ref table, const List<Shape*>& shapes, String* name);

template <typename Item>
void add_if_new(List<Item*>& items, Item* item) {
  if (std::find(items.begin(), items.end(), item) == items.end()) items.push_back(item);
}

// Lowers one case for each of the objects that `subject` is expected to be.
template <typename Item, typename Case>
void dispatch(Walk& walk, Ref subject, const List<Item*>& items, Case lower_case) {
  Paths done;
  for (Item* const& item : items) {
    Paths others;
    const Test matches{Condition::equal, subject, walk.constants.object(item)};
    &item == &items.back() ? walk.guards.require(matches) : walk.flow.divert(!matches, others);
    if (walk.flow.is_reachable()) lower_case(item);
    walk.flow.suspend(done);
    walk.flow.resume(others);
  }
  walk.flow.resume(done);
}

// The same for shapes, with one more case if the instruction has met dictionaries too.
template <typename ShapeCase, typename DictionaryCase>
void dispatch_on_storage(Walk& walk, Ref table, const List<Shape*>& shapes, ShapeCase lower_shape,
                         DictionaryCase lower_dictionary) {
  const Ref shape = shape_of(walk, table);
  const auto by_shape = [&] { dispatch(walk, shape, shapes, lower_shape); };
  const FieldCache* cache = walk.here.feedback().cache;
  if (cache == nullptr || !cache->saw_dictionary || walk.ir.constant_of(shape)) return by_shape();
  walk.flow.if_else(is_dictionary(walk, table), lower_dictionary, by_shape);
}

}  // namespace ember::jit
