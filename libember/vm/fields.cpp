// Handlers for fields with constant names, and the inline caches behind them.
//
// A cache is monomorphic while it has met one kind of table, polymorphic up to eight, and
// megamorphic after that, which megamorphic.cpp deals with.
#include <algorithm>

#include "runtime/watch.h"
#include "support/format.h"
#include "vm/semantics.h"
#include "vm/specialize.h"

namespace ember {
namespace {

constexpr int max_replacements = 32;

#define EMBER_DELIVER(result)                      \
  do {                                             \
    deliver_field<Kind>(pc, base, object, result); \
    EMBER_NEXT();                                  \
  } while (false)

template <Access Kind>
EMBER_QUICK_HANDLER(get_from_string) {
  const Value& object = object_at<Kind>(base, pc->b);
  const CacheEntry& entry = pc->cache->latest;
  EMBER_EXPECT(object.is_string() && is_current(entry, thread->state.metatable_of(object), thread));
  EMBER_DELIVER(entry.inherited);
}

template <Access Kind>
[[gnu::noinline]] EMBER_HANDLER(get_polymorphic) {
  const Value& object = object_at<Kind>(base, pc->b);
  EMBER_EXPECT(object.is_table());
  const Table* table = object.as_table();
  const FieldCache& cache = *pc->cache;
  const Shape* shape = table->shape;
  if (table->is_dictionary()) {
    EMBER_EXPECT(cache.saw_dictionary);
    const Entry* entry = table->dictionary->find(cache.key);
    if (entry != nullptr && !entry->value.is_nil()) EMBER_DELIVER(entry->value);
    shape = nullptr;
  }
  for (const CacheEntry& entry : cache.entries) {
    if (entry.shape != shape) continue;
    if (entry.slot >= 0 && !table->slots[entry.slot].is_nil())
      EMBER_DELIVER(table->slots[entry.slot]);
    if (table->metatable == nullptr) EMBER_DELIVER(nil_value);
    const Table* holder =
        entry.is_by_parent ? parent_named_by(thread->state, *table->metatable) : table->metatable;
    if (holder != nullptr && is_current(entry, holder, thread)) EMBER_DELIVER(entry.inherited);
  }
  EMBER_DEFER(generic_handler);
}

// For a table with a shape and a metatable, but without the field.
template <Access Kind>
[[gnu::noinline]] EMBER_HANDLER(inherit_polymorphic) {
  const Value& object = object_at<Kind>(base, pc->b);
  const Table* table = object.as_table();
  for (const CacheEntry& entry : pc->cache->entries) {
    // Both are tested at once, so that the loop has one branch to mispredict.
    const bool matches = (entry.metatable == table->metatable) & (entry.shape == table->shape);
    if (!matches) continue;
    if (entry.is_by_parent || entry.epoch != thread->state.watch_epoch) break;
    EMBER_DELIVER(entry.inherited);
  }
  EMBER_DEFER(get_polymorphic<Kind>);
}

template <Store Kind>
EMBER_HANDLER(set_on_other) {
  EMBER_EXPECT(Kind == Store::field && at(base, pc->a).is_userdata() && pc->has_seen(seen::other));
  EMBER_DEFER(set_by_metamethod);
}

template <Store Kind, bool Constant>
EMBER_HANDLER(set_polymorphic) {
  constexpr Handler remember = Kind == Store::global ? settled_handler : remember_table;
  constexpr Handler set_absent = Kind == Store::global ? generic_handler : set_absent_field;
  const Value& object =
      object_at < Kind == Store::global ? Access::global : Access::field > (base, pc->a);
  EMBER_EXPECT_OR(set_on_other<Kind>, object.is_table());
  Table* table = object.as_table();
  const Value& value = stored_value<Constant>(pc, base);
  EMBER_EXPECT_OR(remember, !Heap::needs_barrier(table, value));
  const FieldCache& cache = *pc->cache;
  if (table->is_dictionary()) {
    EMBER_EXPECT(cache.saw_dictionary);
    Entry* entry = table->dictionary->find(cache.key);
    EMBER_EXPECT_OR(set_absent, entry != nullptr && !entry->value.is_nil());
    EMBER_EXPECT_OR(settled_handler, !is_watched(entry->watch) && !value.is_nil());
    entry->value = value;
    EMBER_NEXT();
  }
  const CacheEntry* entry = cache.entries.data();
  const CacheEntry* end = entry + cache.entries.size();
  while (entry != end && entry->shape != table->shape) ++entry;
  EMBER_EXPECT(entry != end || cache.megamorphic);
  const int slot = entry != end ? entry->slot : table->shape->find(cache.key);
  if (entry != end && entry->grown != nullptr) {
    EMBER_EXPECT_OR(set_absent, may_add_to<Kind>(table));
    if (Kind != Store::constructor && value.is_nil()) EMBER_NEXT();
    EMBER_EXPECT_OR(set_absent, slot < table->slot_capacity);
    EMBER_EXPECT_OR(remember, !table->needs_barrier);
    table->shape = entry->grown;
  } else {
    EMBER_EXPECT_OR(set_absent,
                    slot >= 0 && (!table->slots[slot].is_nil() || may_add_to<Kind>(table)));
  }
  table->slots[slot] = value;
  EMBER_NEXT();
}

std::string_view state_name(const FieldCache& cache) {
  if (cache.megamorphic) return "megamorphic";
  if (cache.entries.empty()) return cache.saw_dictionary ? "dictionary" : "empty";
  return cache.entries.size() == 1 ? "monomorphic" : "polymorphic";
}

void add_entry(State& state, Function& function, FieldCache& cache, const CacheEntry& entry) {
  const auto known = std::find_if(cache.entries.begin(), cache.entries.end(), [&](const auto& old) {
    return old.shape == entry.shape &&
           ((old.metatable == entry.metatable && old.is_by_parent == entry.is_by_parent) ||
            old.metatable == nullptr || entry.metatable == nullptr);
  });
  if (known != cache.entries.end()) {
    if (entry.metatable != nullptr) *known = entry;
  } else if (cache.entries.size() == FieldCache::max_entries ||
             ++cache.replacements > max_replacements) {
    cache.megamorphic = true;
  } else {
    cache.entries.push_back(entry);
  }
  cache.latest = entry;
  state.heap.remember(&function);
}

// The parent, if objects seem to reach it through a metatable each, as they do after
// `setmetatable(o, {__index = Class})`. What one instruction finds out serves every other.
Table* find_shared_parent(State& state, FieldCache& cache, const Table& metatable) {
  Table* parent = parent_named_by(state, metatable);
  if (parent == nullptr || parent == &metatable) return nullptr;
  const auto is_twin = [&](const CacheEntry& entry) {
    return entry.metatable != nullptr && entry.metatable != &metatable && !entry.is_by_parent &&
           parent_named_by(state, *entry.metatable) == parent;
  };
  if (std::count_if(cache.entries.begin(), cache.entries.end(), is_twin) >= 2)
    parent->flags |= Table::has_many_metatables;
  if ((parent->flags & Table::has_many_metatables) == 0) return nullptr;
  std::erase_if(cache.entries, is_twin);
  return parent;
}

void learn_read(const Site& site, FieldCache& cache, const Value& object) {
  State& state = site.thread.state;
  Table* metatable = state.metatable_of(object);
  const bool has_it = object.is_table() && !object.as_table()->get_field(cache.key).is_nil();
  CacheEntry entry;
  entry.epoch = state.watch_epoch;
  if (!has_it && metatable != nullptr) {
    Table* parent = object.is_table() ? find_shared_parent(state, cache, *metatable) : nullptr;
    const auto inherited = parent != nullptr ? watch_lookup(state, parent, cache.key, 1)
                                             : watch_inherited(state, metatable, cache.key);
    if (!inherited || (!object.is_table() && (!object.is_string() || inherited->is_nil()))) {
      cache.megamorphic = true;
      return;
    }
    entry = {nullptr, -1, false, nullptr, metatable, state.watch_epoch, *inherited};
    if (parent != nullptr) {
      entry.is_by_parent = true;
      entry.metatable = parent;
      entry.grown = metatable->is_dictionary() ? nullptr : metatable->shape;
    }
  } else if (!object.is_table()) {
    return;
  }
  if (object.is_table() && object.as_table()->is_dictionary()) {
    cache.saw_dictionary = true;
    if (has_it) return;
  } else if (object.is_table()) {
    entry.shape = object.as_table()->shape;
    entry.slot = entry.shape->find(cache.key);
  }
  add_entry(state, site.function, cache, entry);
  if (site.pc->first_kinds() == (seen::string | seen::table)) cache.megamorphic = true;
}

void learn_write(const Site& site, FieldCache& cache, const Value& object) {
  State& state = site.thread.state;
  if (!object.is_table()) return;
  const Table* table = object.as_table();
  if (table->get_field(cache.key).is_nil() && !lacks(table->metatable, Metamethod::new_index)) {
    site.pc->seen |= seen::metamethod;
  }
  if (table->is_dictionary()) {
    cache.saw_dictionary = true;
    return;
  }
  CacheEntry entry;
  entry.shape = table->shape;
  entry.slot = entry.shape->find(cache.key);
  if (entry.slot < 0) {
    entry.slot = entry.shape->count;
    entry.grown = state.shapes.with_key(state, entry.shape, cache.key, KeySource::literal);
    if (entry.grown == nullptr) return;
  }
  add_entry(state, site.function, cache, entry);
}

// Fusing takes code, so only what is common gets all of it.
template <Handler Plain, bool Common>
const Variants& variants_of() {
  if constexpr (Common) {
    return fusible<Plain>;
  } else {
    return fusible_with_copies<Plain>;
  }
}

template <Access Kind>
void install_polymorphic_read(const Site& site, FieldCache& cache) {
  SlotsByShape* slots = site.function.slots_of(site.thread.state, cache);
  site.pc->slots = slots;
  for (const CacheEntry& entry : cache.entries) {
    if (entry.shape != nullptr) slots->note(entry.shape, entry.slot);
  }
  site.thread.state.heap.remember(&site.function);
  install(
      site,
      fusible_with_copies<get_by_shape<Kind, get_polymorphic<Kind>, inherit_polymorphic<Kind>>>);
}

template <Access Kind>
void install_read(const Site& site, FieldCache& cache) {
  VmInstruction& pc = *site.pc;
  const CacheEntry& entry = cache.latest;
  if (cache.megamorphic) return specialize_megamorphic_read(site, Kind);
  if (cache.entries.empty()) {
    pc.key = cache.key;
    return install(site,
                   variants_of<get_from_dictionary<Kind, dispatch>, Kind != Access::method>());
  }
  if (pc.first_kinds() == seen::string)
    return install(site, fusible_with_copies<get_from_string<Kind>>);
  if (cache.entries.size() > 1 || cache.saw_dictionary || entry.shape == nullptr ||
      entry.is_by_parent || cache.entries[0].is_by_parent ||
      (entry.slot >= 0 && cache.entries[0].metatable != nullptr) ||
      entry.metatable != cache.entries[0].metatable) {
    return install_polymorphic_read<Kind>(site, cache);
  }
  pc.shape = entry.shape;
  pc.c = static_cast<std::int16_t>(entry.slot * sizeof(Value));
  install(site, entry.slot >= 0
                    ? variants_of<get_own<Kind, dispatch>, Kind == Access::field>()
                    : variants_of<get_inherited<Kind, dispatch>, Kind == Access::method>());
}

template <Store Kind, bool Constant>
void install_write(const Site& site, const FieldCache& cache) {
  if (Kind == Store::global || cache.entries.size() != 1 || cache.saw_dictionary ||
      cache.megamorphic) {
    return install(site, set_polymorphic<Kind, Constant>);
  }
  site.pc->shape = cache.latest.shape;
  site.pc->b = static_cast<std::int16_t>(cache.latest.slot);
  if constexpr (Kind != Store::global) {
    install(
        site,
        cache.latest.grown != nullptr
            ? variants_of<set_new<Kind, Constant, dispatch>, !Constant>()
            : variants_of<set_own<Kind, Constant, dispatch>, !Constant && Kind == Store::field>());
  }
}

template <Store Kind>
void install_write(const Site& site, FieldCache& cache) {
  if (!is_constant(site.instruction.c)) return install_write<Kind, false>(site, cache);
  cache.stored = site.operand(site.instruction.c);
  install_write<Kind, true>(site, cache);
}

}  // namespace

EMBER_HANDLER(remember_table) {
  Table* table = at(base, pc->a).as_table();
  // The runtime's own store tells the barrier the place.
  EMBER_EXPECT_OR(settled_handler, !thread->state.heap.is_large(*table));
  thread->state.heap.remember(table);
  EMBER_DISPATCH();
}

EMBER_HANDLER(set_absent_field) {
  if (lacks(at(base, pc->a).as_table()->metatable, Metamethod::new_index))
    EMBER_DEFER(settled_handler);
  EMBER_EXPECT(pc->has_seen(seen::metamethod));
  EMBER_DEFER(set_by_metamethod);
}

void specialize_field(const Site& site, String* key) {
  const auto [opcode, a, b, c] = site.instruction;
  const bool reads =
      opcode == Opcode::get || opcode == Opcode::method || opcode == Opcode::get_global;
  const std::int32_t operand = reads ? b : a;
  const Value object = opcode == Opcode::get_global || opcode == Opcode::set_global
                           ? *upvalue_at(site.thread.frame->base, operand)->location
                           : site.operand(operand);
  site.pc->seen |= seen::kind_of(object.tag);
  State& state = site.thread.state;
  if (object.is_userdata())
    site.function.note_metatable(state, site.pc, state.metatable_of(object));
  // Much code runs only once, and a cache would be wasted on it.
  if (site.first_run) return;
  if (site.pc->cache == nullptr) site.pc->cache = site.function.new_cache(state, key);
  FieldCache& cache = *site.pc->cache;

  const std::string_view old_state = state_name(cache);
  const std::size_t old_count = cache.entries.size();
  if (!cache.megamorphic)
    reads ? learn_read(site, cache, object) : learn_write(site, cache, object);
  if (state.traces.inline_caches &&
      (old_state != state_name(cache) || old_count != cache.entries.size())) {
    state.traces.write(formatted("ic: line {}, {} {}: {} -> {} ({} cached)",
                                 site.function.current_span(*site.thread.frame).line,
                                 describe(opcode).name, brief_text(key), old_state,
                                 state_name(cache), cache.entries.size()));
  }
  if (opcode == Opcode::get) return install_read<Access::field>(site, cache);
  if (opcode == Opcode::method) return install_read<Access::method>(site, cache);
  if (opcode == Opcode::get_global) return install_read<Access::global>(site, cache);
  if (opcode == Opcode::set) return install_write<Store::field>(site, cache);
  if (opcode == Opcode::set_global) return install_write<Store::global>(site, cache);
  assert(opcode == Opcode::init_field);
  install_write<Store::constructor>(site, cache);
}

}  // namespace ember
