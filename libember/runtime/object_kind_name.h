// What the heap's census and its verifier call each kind of object.
#pragma once

#include <string_view>

#include "runtime/value.h"

namespace ember {

constexpr std::string_view object_kind_name(ObjectKind kind) {
  switch (kind) {
    case ObjectKind::string: return "string";
    case ObjectKind::table: return "table";
    case ObjectKind::closure: return "closure";
    case ObjectKind::native: return "native";
    case ObjectKind::userdata: return "userdata";
    case ObjectKind::thread: return "thread";
    case ObjectKind::upvalue: return "upvalue";
    case ObjectKind::shape: return "shape";
    case ObjectKind::key_list: return "key list";
    case ObjectKind::code: return "code";
    case ObjectKind::resource: break;
  }
  return "other";
}

}  // namespace ember
