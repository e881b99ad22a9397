// Stands in for JSON until libember/stdlib has it. Delete this folder then.
#pragma once

#include "runtime/state.h"

namespace ember {

inline void push_decoded_json(Thread&, const SourcePointer&) {
  throw DiagnosticError({DiagnosticKind::internal, "this build has no JSON"});
}
inline String* encode_json(Thread&, Value) {
  throw DiagnosticError({DiagnosticKind::internal, "this build has no JSON"});
}

}  // namespace ember
