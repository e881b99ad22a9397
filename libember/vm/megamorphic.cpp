// Reading a field where the instruction has met too many kinds of table to list. A table's own
// field is simply looked up, and so is its parent, the table that its `__index` names. What the
// first few dozen parents give is kept in a small hash table.
#include "runtime/watch.h"
#include "vm/semantics.h"
#include "vm/specialize.h"

namespace ember {
namespace {

constexpr std::size_t max_hashed = FieldCache::hashed_places / 2;

template <Access Kind>
[[gnu::noinline]] EMBER_HANDLER(look_up) {
  const Value& object = object_at<Kind>(base, pc->b);
  const Value* found = find_through_tables(thread->state, object, pc->key);
  EMBER_EXPECT_OR(get_by_metamethod, found != nullptr);
  deliver_field<Kind>(pc, base, object, *found);
  EMBER_NEXT();
}

template <Access Kind>
[[gnu::noinline]] EMBER_HANDLER(learn_or_look_up) {
  EMBER_EXPECT(pc->cache->lookups_to_learn == 0);
  EMBER_DEFER(look_up<Kind>);
}

template <Access Kind>
EMBER_HANDLER(get_megamorphic) {
  const Value& object = object_at<Kind>(base, pc->b);
  EMBER_EXPECT_OR(look_up<Kind>, object.is_table());
  const Table* table = object.as_table();
  const Value* found = table->find_field(pc->key);
  if (found == nullptr || found->is_nil()) {
    if (table->metatable == nullptr) {
      deliver_field<Kind>(pc, base, object, Value());
      EMBER_NEXT();
    }
    found = find_cached_inherited(thread->state, *pc->cache, *table->metatable);
    EMBER_EXPECT_OR(learn_or_look_up<Kind>, found != nullptr);
  }
  deliver_field<Kind>(pc, base, object, *found);
  EMBER_NEXT();
}

void learn(const Site& site, FieldCache& cache, Table* metatable) {
  State& state = site.thread.state;
  --cache.lookups_to_learn;
  Table* parent = parent_named_by(state, *metatable);
  if (parent == nullptr) return;
  const auto inherited = watch_lookup(state, parent, cache.key, 1);
  if (!inherited) return;
  const CacheEntry learned{nullptr, -1, true, nullptr, parent, state.watch_epoch, *inherited};
  if (cache.hashed.empty()) {
    const Pin pinned_parent(state.heap, parent);
    const Pin pinned_value(state.heap, learned.inherited);
    state.heap.resize_resource(site.function, site.function.charged_bytes +
                                                  FieldCache::hashed_places * sizeof(CacheEntry));
    cache.hashed.resize(FieldCache::hashed_places);
  }
  CacheEntry* entry = cache.find_hashed(parent);
  if (entry->metatable == nullptr) {
    if (cache.hashed_count == max_hashed) return;
    ++cache.hashed_count;
  }
  *entry = learned;
  state.heap.remember(&site.function);
}

template <Access Kind>
void specialize_read(const Site& site) {
  FieldCache& cache = *site.pc->cache;
  const Value object = object_at<Kind>(site.thread.frame->base, site.pc->b);
  if (cache.lookups_to_learn > 0 && object.is_table() && object.as_table()->metatable != nullptr &&
      object.as_table()->get_field(cache.key).is_nil()) {
    learn(site, cache, object.as_table()->metatable);
  }
  site.pc->key = cache.key;
  // An `__index` function, for one, teaches nothing.
  install(site, cache.lookups_to_learn == 0 && cache.hashed.empty() ? look_up<Kind>
                                                                    : get_megamorphic<Kind>);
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
