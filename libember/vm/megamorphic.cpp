// Reading a field where the instruction has met too many kinds of table to list. A small hash table
// remembers the first few dozen kinds; for anything else the field is simply looked up.
#include "runtime/watch.h"
#include "vm/semantics.h"
#include "vm/specialize.h"

namespace ember {
namespace {

constexpr int hash_bits = 6;
constexpr std::size_t hashed_places = 1 << hash_bits;
constexpr std::size_t max_hashed = hashed_places / 2;

// The entry for tables like this one, or the empty place where it would go.
[[gnu::always_inline]] inline CacheEntry* find_entry(FieldCache& cache, const Table* table) {
  const std::uintptr_t addresses = reinterpret_cast<std::uintptr_t>(table->shape) ^
                                   reinterpret_cast<std::uintptr_t>(table->metatable) << 8;
  for (std::size_t place = addresses * 0x9e37'79b9'7f4a'7c15 >> (64 - hash_bits);;
       place = (place + 1) % hashed_places) {
    CacheEntry* entry = &cache.hashed[place];
    if (entry->shape == table->shape && entry->metatable == table->metatable) [[likely]]
      return entry;
    if (entry->shape == nullptr) return entry;
  }
}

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
  EMBER_EXPECT(pc->cache->lessons_left == 0);
  EMBER_DEFER(look_up<Kind>);
}

template <Access Kind>
EMBER_HANDLER(get_hashed) {
  const Value& object = object_at<Kind>(base, pc->b);
  EMBER_EXPECT_OR(look_up<Kind>, object.is_table() && !object.as_table()->is_dictionary());
  const Table* table = object.as_table();
  const CacheEntry* entry = find_entry(*pc->cache, table);
  EMBER_EXPECT_OR(learn_or_look_up<Kind>, entry->shape != nullptr);
  const Value* found = &entry->inherited;
  if (entry->slot >= 0 && !table->slots[entry->slot].is_nil()) {
    found = &table->slots[entry->slot];
  } else {
    EMBER_EXPECT_OR(learn_or_look_up<Kind>, entry->epoch == thread->state.watch_epoch);
  }
  deliver_field<Kind>(pc, base, object, *found);
  EMBER_NEXT();
}

void learn(const Site& site, FieldCache& cache, const Table* table) {
  State& state = site.thread.state;
  --cache.lessons_left;
  CacheEntry learned{nullptr, -1, nullptr, table->metatable, 0, {}};
  if (table->get_field(cache.key).is_nil()) {
    const auto inherited =
        table->metatable != nullptr ? watch_inherited(state, table->metatable, cache.key) : Value();
    if (!inherited) return;
    learned.inherited = *inherited;
    learned.epoch = state.watch_epoch;
  }
  if (table->is_dictionary()) return;
  if (cache.hashed.empty()) {
    const Pin pin(state.heap, learned.inherited);
    state.heap.resize_resource(site.function,
                               site.function.charged_bytes + hashed_places * sizeof(CacheEntry));
    cache.hashed.resize(hashed_places);
  }
  CacheEntry* entry = find_entry(cache, table);
  if (entry->shape == nullptr) {
    if (cache.hashed_count == max_hashed) return;
    ++cache.hashed_count;
  }
  learned.shape = table->shape;
  learned.slot = table->shape->find(cache.key);
  *entry = learned;
  state.heap.remember(&site.function);
}

template <Access Kind>
void specialize_read(const Site& site) {
  FieldCache& cache = *site.pc->cache;
  const Value object = object_at<Kind>(site.thread.frame->base, site.pc->b);
  if (object.is_table() && !object.as_table()->is_dictionary() && cache.lessons_left > 0) {
    learn(site, cache, object.as_table());
  }
  site.pc->key = cache.key;
  install(site, cache.hashed.empty() ? look_up<Kind> : get_hashed<Kind>);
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
