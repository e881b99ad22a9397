// Reading a field where the instruction has met too many kinds of table to list. It keeps where the
// latest shapes have the key, and what a few hundred parents give for it. A parent is the table
// that an `__index` names.
#include <algorithm>
#include <utility>

#include "runtime/watch.h"
#include "vm/semantics.h"
#include "vm/specialize.h"

namespace ember {
namespace {

template <Access Kind>
[[gnu::noinline]] EMBER_HANDLER(look_up) {
  const Value& object = object_at<Kind>(base, pc->b);
  const Value* found = find_through_tables(thread->state, object, pc->cache->key);
  EMBER_EXPECT_OR(get_by_metamethod, found != nullptr);
  deliver_field<Kind>(pc, base, object, *found);
  EMBER_NEXT();
}

template <Access Kind>
[[gnu::noinline]] EMBER_HANDLER(inherit_from_parent) {
  const Value& object = object_at<Kind>(base, pc->b);
  const Value index = thread->state.metamethod(object, Metamethod::index);
  if (index.is_function()) EMBER_DEFER(get_by_metamethod);
  const Value* found =
      index.is_table() ? pc->cache->inherited.value_for(thread->state, index.as_table()) : nullptr;
  if (found == nullptr) {
    EMBER_EXPECT(!pc->cache->learns_from_miss());
    EMBER_DEFER(look_up<Kind>);
  }
  deliver_field<Kind>(pc, base, object, *found);
  EMBER_NEXT();
}

// For a table that lacks the field.
template <Access Kind>
EMBER_QUICK_HANDLER(inherit) {
  const Value& object = object_at<Kind>(base, pc->b);
  if (!lacks(object.as_table()->metatable, Metamethod::index))
    EMBER_DEFER(inherit_from_parent<Kind>);
  deliver_field<Kind>(pc, base, object, Value());
  EMBER_NEXT();
}

template <Access Kind>
[[gnu::noinline]] EMBER_HANDLER(search) {
  const Value& object = object_at<Kind>(base, pc->b);
  if (!object.is_table()) EMBER_DEFER(look_up<Kind>);
  const Table* table = object.as_table();
  const Value* found = table->find_field(pc->cache->key);
  if (!table->is_dictionary()) {
    thread->state.heap.remember(&function_of(base));
    pc->slots->note(table->shape, found != nullptr ? static_cast<int>(found - table->slots)
                                                   : SlotsByShape::absent);
  }
  if (found == nullptr || found->is_nil()) EMBER_DEFER(inherit<Kind>);
  deliver_field<Kind>(pc, base, object, *found);
  EMBER_NEXT();
}

// It may collect.
void make_room(const Site& site, ResultsByParent& results) {
  using Result = ResultsByParent::Result;
  const std::size_t size = results.places.size();
  if (results.count < size / 2) return;
  if (size == ResultsByParent::most_places) {
    std::ranges::fill(results.places, Result());
    results.count = 0;
    return;
  }
  const std::size_t grown = std::max<std::size_t>(32, 2 * size);
  site.thread.state.heap.resize_resource(
      site.function, site.function.charged_bytes + (grown - size) * sizeof(Result));
  for (const Result& result : std::exchange(results.places, std::vector<Result>(grown))) {
    if (result.parent != nullptr) results.find(result.parent) = result;
  }
}

void learn(const Site& site, FieldCache& cache, const Table& metatable) {
  State& state = site.thread.state;
  --cache.lookups_to_learn;
  if (parent_named_by(state, metatable) == nullptr) return;
  make_room(site, cache.inherited);
  // A collection may have cleared the field, if the metatable is weak.
  Table* parent = parent_named_by(state, metatable);
  const auto value = parent != nullptr ? watch_lookup(state, parent, cache.key, 1) : std::nullopt;
  if (!value) return;
  ResultsByParent::Result& result = cache.inherited.find(parent);
  if (result.parent == nullptr) ++cache.inherited.count;
  result = {parent, state.watch_epoch, *value};
  state.heap.remember(&site.function);
}

template <Access Kind>
void specialize_read(const Site& site) {
  FieldCache& cache = *site.pc->cache;
  SlotsByShape* slots = site.function.slots_of(site.thread.state, cache);
  site.pc->slots = slots;
  install(site, fusible_with_copies<get_by_shape<Kind, search<Kind>, inherit<Kind>>>);
  const Value object = object_at<Kind>(site.thread.frame->base, site.pc->b);
  if (cache.lookups_to_learn > 0 && object.is_table() && object.as_table()->metatable != nullptr &&
      object.as_table()->get_field(cache.key).is_nil()) {
    learn(site, cache, *object.as_table()->metatable);
  }
}

}  // namespace

void specialize_megamorphic_read(const Site& site, Access access) {
  switch (access) {
    case Access::field: return specialize_read<Access::field>(site);
    case Access::method: return specialize_read<Access::method>(site);
    case Access::global: return specialize_read<Access::global>(site);
  }
}

}  // namespace ember
