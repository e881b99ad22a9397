// Which objects a finished marking has left for dead.
#pragma once

#include "runtime/value.h"

namespace ember {

struct Liveness {
  // A minor collection judges only young objects. Takes null too.
  bool is_dead(const Object* object) const {
    return object != nullptr && (is_full ? object->mark != live_mark : object->mark == 0);
  }
  bool is_dead(const Value& value) const { return value.is_object() && is_dead(value.as_object()); }

  std::uint8_t live_mark;
  bool is_full;
};

}  // namespace ember
