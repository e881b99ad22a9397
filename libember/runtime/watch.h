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
  // A null key stands for the table's metatable; a null object for anything at all.
  virtual void watched_value_changed(const Object* object, const String* key) = 0;
};

struct Dependency {
  Object* object;
  String* key;
};
using Dependencies = std::vector<Dependency>;

// Each gives nothing if the result cannot be relied on, and may collect. Keys are short strings.
std::optional<Value> watch_field(State& state, Table* table, String* key,
                                 Dependencies* dependencies = nullptr);
// What indexing gives for a key that is missing from a value with this metatable.
std::optional<Value> watch_inherited(State& state, Table* metatable, String* key,
                                     Dependencies* dependencies = nullptr);

// For whatever is about to change a watched thing.
void announce_change(State& state, Object* object, String* key);

}  // namespace ember
