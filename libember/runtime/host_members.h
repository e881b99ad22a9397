// How the objects of a host's class find their members, for whatever wants to do so in advance.
//
// Such a class's `__index` or `__newindex` is a native function that looks in two tables, with no
// metatables. It gives what the first has for the key. If that is nil and the second has an
// accessor, it does just what that native does when called with the object, and for `__newindex`
// the value.
#pragma once

#include <optional>

#include "runtime/function.h"
#include "runtime/table.h"

namespace ember {

struct HostMembers {
  // The flag of such a native. The tables are its values 0 and 1.
  static constexpr std::uint8_t flag = 4;

  static HostMembers of(Native& handler) {
    return {handler.values()[0].as_table(), handler.values()[1].as_table()};
  }
  static std::optional<HostMembers> behind(const Value& handler) {
    if (!handler.is_native() || (handler.as_native()->flags & flag) == 0) return std::nullopt;
    return of(*handler.as_native());
  }

  Table* values;  // Methods and constants.
  Table* accessors;
};

}  // namespace ember
