// The changes that one step of a recording reports, and the objects that are yet to be looked at.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/operations.h"
#include "runtime/traced_values.h"
#include "support/text.h"

namespace ember::recorder {

// Keeps nothing alive, and can tell when its object has been collected.
struct WeakObject {
  WeakObject(State& state, Object* object) : object(object), number(traced_number(state, object)) {}

  bool is_alive(State& state) const { return has_traced_number(state, object, number); }

  Object* object;
  std::uint64_t number;
};
using WeakObjects = std::vector<WeakObject>;

inline std::string json_string(std::string_view text) {
  std::string json;
  append_json_string(json, text);
  return json;
}

// Strings are shown in place, like numbers.
inline bool has_identity(const Value& value) { return value.is_object() && !value.is_string(); }

class Changes {
public:
  explicit Changes(State& state) : state(state) {}

  // An object's number. One that is new to the recording joins `stale`.
  std::uint64_t number_of(Object* object) {
    const WeakObject weak(state, object);
    if (weak.number >= is_known_.size()) is_known_.resize(weak.number + 1);
    if (!is_known_[weak.number]) stale.push_back(weak);
    is_known_[weak.number] = true;
    return weak.number;
  }
  bool is_known(const WeakObject& weak) const {
    return weak.number < is_known_.size() && is_known_[weak.number];
  }

  // A value is an object's number, or else a string with its text as Lua would write it.
  std::string json_of(const Value& value) {
    if (has_identity(value)) return std::to_string(number_of(value.as_object()));
    return value.is_string() ? json_string(brief_text(value)) : '"' + brief_text(value) + '"';
  }

  // Gives the text to append one more change to.
  std::string& add() { return text.empty() ? text : text += ','; }

  State& state;
  std::string text;   // Elements of a JSON array.
  WeakObjects stale;  // What the recording says of these may be out of date.

private:
  std::vector<bool> is_known_;
};

}  // namespace ember::recorder
