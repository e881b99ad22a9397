// JSON as Lua values, for the module `ember.json` and for a run's input and output.
#pragma once

#include "runtime/state.h"
#include "support/json_parser.h"
#include "support/source.h"

namespace ember {

// `null` is a value of its own, since a table cannot hold nil.
inline Value json_null() { return Value::light_userdata(0); }
inline bool is_json_null(const Value& value) {
  return value.tag == json_null().tag && value.payload == json_null().payload;
}
// The metatable that marks a table as an array, so that an empty one stays `[]`.
Table* json_array_metatable(State& state);

// What `json.decode` does: pushes the value and charges for it. Bad JSON raises a script error.
void push_decoded_json(Thread& thread, std::string_view text);
// The same for a document that a script is given. Its nulls are hidden (see json_nulls.h), and a
// repeated key is an error. Bad JSON throws a DiagnosticError that points into the source.
void push_decoded_json(Thread& thread, const SourcePointer& source);

// One line of JSON. It raises a script error for a value that JSON cannot hold.
String* encode_json(Thread& thread, Value value);

}  // namespace ember
