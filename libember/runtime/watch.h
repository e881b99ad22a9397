// Lets a cache treat a lookup through metatables, or a global, as a constant.
//
// Each table that the lookup passes through becomes a dictionary, which no cached store writes to
// blindly, and is flagged as watched, along with the entry that was read or the key that was
// absent. A later write to one of those advances State::watch_epoch and tells the listener. What
// keeps changing is refused from then on, so a counter kept in a class costs nothing lasting.
#pragma once

#include <optional>
#include <vector>

#include "runtime/table.h"

namespace ember {

class WatchListener {
public:
  virtual ~WatchListener() = default;
  // A null key stands for the table's metatable.
  virtual void watched_value_changed(const Table* table, const String* key) = 0;
  // Nothing about this table, closure or upvalue can be relied on any more.
  virtual void watched_object_changed(const Object* object) = 0;
};

struct Dependency {
  Object* object;
  String* key;
};
using Dependencies = std::vector<Dependency>;

// Each gives nothing if the result cannot be relied on, and may collect. Keys are short strings.
std::optional<Value> watch_field(State& state, Table* table, String* key,
                                 Dependencies* dependencies = nullptr);
// What indexing gives for a table that was reached through `depth` metatables.
std::optional<Value> watch_lookup(State& state, Table* table, String* key, int depth,
                                  Dependencies* dependencies = nullptr);
// What indexing gives for a key that is missing from a value with this metatable.
std::optional<Value> watch_inherited(State& state, Table* metatable, String* key, int depth = 0,
                                     Dependencies* dependencies = nullptr);

inline bool relies_on_absence(const Table& table, const Value& key) {
  return (table.flags & Table::watched) != 0 && key.is_string() &&
         (key.as_string()->flags & String::absence_watched) != 0;
}

// For whatever is about to change a watched thing.
void announce_change(State& state, Table* table, String* key);

}  // namespace ember
