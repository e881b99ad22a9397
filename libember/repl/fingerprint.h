// A checksum of everything that some values can reach, by content. Objects are numbered as they are
// met, so that sharing and cycles count but addresses do not.
#pragma once

#include <cmath>
#include <unordered_map>
#include <vector>

#include "runtime/function.h"
#include "runtime/state.h"
#include "support/stream.h"

namespace ember {

class Fingerprint {
public:
  explicit Fingerprint(State& state) : state_(state) {}

  void add_text(std::string_view text) { sum_ = framing::checksum(sum_, text); }

  void add(const Value& value) {
    add_number(static_cast<std::uint64_t>(value.tag));
    if (value.is_string()) {
      add_text(value.as_string()->view());
    } else if (value.is_object()) {
      const auto [place, is_new] = numbers_.try_emplace(value.as_object(), objects_.size());
      if (is_new) objects_.push_back(value);
      add_number(place->second);
    } else if (value.is_number() && !std::isnan(value.number_as_float())) {
      add_number(value.payload);
    }
  }

  std::uint32_t finish() {
    // The list grows while it is read.
    for (std::size_t index = 0; index < objects_.size();) add_contents(objects_[index++]);
    return sum_;
  }

private:
  void add_number(std::uint64_t number) {
    add_text({reinterpret_cast<const char*>(&number), sizeof number});
  }

  void add_contents(Value object) {
    if (object.is_table()) {
      Table* table = object.as_table();
      add(table->metatable != nullptr ? table->metatable : Value());
      // What a weak table holds depends on when the collector last ran.
      if (!state_.metamethod(object, Metamethod::mode).is_nil()) return;
      Value key;
      Value value;
      for (Integer position = 0; table->advance(state_, position, key, value);) {
        add(key);
        add(value);
      }
    } else if (object.is_closure()) {
      Closure* closure = object.as_closure();
      add_number(closure->code->ordinal);
      for (int index = 0; index < closure->upvalue_count; ++index) {
        add(*closure->upvalues()[index]->location);
      }
    } else if (object.is_native()) {
      add_text(object.as_native()->name);
    }
  }

  State& state_;
  std::uint32_t sum_ = 0;
  std::unordered_map<const Object*, std::size_t> numbers_;
  std::vector<Value> objects_;
};

}  // namespace ember
