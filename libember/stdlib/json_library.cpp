// The module `ember.json`.
#include "stdlib/json.h"
#include "stdlib/json_nulls.h"
#include "stdlib/library.h"

namespace ember {
namespace {

Outcome json_decode(NativeCall call) {
  push_decoded_json(call.thread(), call.check_string(1)->view());
  return Outcome::values(1);
}

Outcome json_encode(NativeCall call) {
  return call.result(encode_json(call.thread(), call.check_any(1)));
}

Outcome json_array(NativeCall call) {
  State& state = call.state();
  Table* table = call.is_absent(1) ? new_table(state) : call.check_table(1);
  call.push(table);
  Table* metatable = json_array_metatable(state);
  if (table->metatable != nullptr && table->metatable != metatable) {
    call.argument_error(1, "table already has a metatable");
  }
  table->set_metatable(state, metatable);
  return Outcome::values(1);
}

Outcome json_is_null(NativeCall call) {
  State& state = call.state();
  Table* table = call.check_table(1);
  const Value key = call.check_any(2);
  const Value value = table->get(state, key);
  const Table* note = json_null_note(state, json_null_notes(state), table);
  return call.result(
      Value::boolean(is_json_null(value) || is_hidden_json_null(state, note, key, value)));
}

constexpr LibraryFunction functions[] = {
    {"array", json_array},
    {"decode", json_decode},
    {"encode", json_encode},
    {"is_null", json_is_null},
};

}  // namespace

Table* json_array_metatable(State& state) {
  constexpr std::string_view name = "JSON array";
  const Value known = state.registry->get_named(state, name);
  if (known.is_table()) return known.as_table();
  Table* metatable = new_table(state);
  state.registry->set_named(state, name, metatable);
  return metatable;
}

void open_json_library(Thread& thread, Environment& /*environment*/) {
  push_library(thread, functions, 1)->set_named(thread.state, "null", json_null());
}

}  // namespace ember
