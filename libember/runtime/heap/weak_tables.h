// What tables hold without keeping it alive: weak keys and values, and the keys of cleared entries.
//
// Tracing notes the sections that point to unmarked objects, so that the end of marking, which no
// script may interrupt, looks at those alone.
#pragma once

#include "runtime/heap/liveness.h"
#include "runtime/heap/section.h"
#include "runtime/heap/waiting_values.h"
#include "runtime/heap/work.h"

namespace ember {

struct Weakness {
  bool any() const { return keys || values; }
  bool keys = false;
  bool values = false;
};

Weakness read_weakness(const State& state, const Table& metatable);
inline Weakness weakness_of(const State& state, const Table& table) {
  const bool may_be_weak =
      table.metatable != nullptr && table.metatable->may_have(Metamethod::mode);
  return may_be_weak ? read_weakness(state, *table.metatable) : Weakness{};
}

class WeakTables {
public:
  WeakTables(State& state, Marker& marker) : state_(state), marker_(marker) {}

  void trace(const Section& section, Weakness weakness);
  // For an entry of any table, whose value is nil.
  void trace_cleared_entry(Table& table, std::uint32_t index);
  // Marks the values that waited for this key to be reached.
  void wake(Object& key);

  // Weak values go before finalizers bring objects back; weak keys go after. The first may mark
  // strings.
  void clear_values(Liveness liveness);
  void clear_keys(Liveness liveness);
  // No script can see these, so it may run meanwhile. True once they are all gone.
  bool drop_cleared_keys(Liveness liveness, Work& budget);
  void forget_all();

private:
  friend class HeapVerifier;

  struct ClearedKey {
    Table* table;
    const Object* key;
    std::uint32_t index;
  };
  // What may be lost in a minor collection, or in the cycle.
  struct Candidates {
    WorkStack<Section> values;
    WorkStack<Section> keys;
    WorkStack<ClearedKey> cleared_keys;
    WaitingValues ephemerons;
  };

  Candidates& candidates_for(const Value& unmarked);
  Candidates& candidates_for(Liveness liveness) { return liveness.is_full ? old_ : young_; }
  void clear_value(const Section& section, std::uint32_t index, Liveness liveness);

  State& state_;
  Marker& marker_;
  Candidates young_;
  Candidates old_;
};

}  // namespace ember
