// Making and finding the notes. They are in a table with weak keys, in the registry.
#include "stdlib/json_nulls.h"

#include "stdlib/json.h"

namespace ember {
namespace {

constexpr std::string_view registry_key = "JSON nulls";

Table* notes_to_add_to(Thread& thread) {
  State& state = thread.state;
  if (const Value notes = state.registry->get_named(state, registry_key); notes.is_table()) {
    return notes.as_table();
  }
  Table* metatable = new_table(state);
  thread.push(metatable);
  metatable->set_named(state, "__mode", new_string(state, "k"));
  Table* notes = new_table(state);
  notes->set_metatable(state, metatable);
  thread.pop();
  state.registry->set_named(state, registry_key, notes);
  return notes;
}

// Calls `action(key, is_null)` for what the table's note must hold.
template <typename Action>
void for_each_noted(State& state, Table& table, bool is_array, Action action) {
  Value key;
  Value value;
  for (Integer position = 0; table.advance(state, position, key, value);) {
    state.charge(1);
    if (!is_array || is_json_null(value)) action(key, is_json_null(value));
  }
}

bool fits(State& state, Table& note, Table& table, bool is_array) {
  Integer position = 0;
  Value noted_key;
  Value noted;
  bool agrees = true;
  for_each_noted(state, table, is_array, [&](const Value& key, bool is_null) {
    agrees = agrees && note.advance(state, position, noted_key, noted) &&
             noted_key.tag == key.tag && noted_key.payload == key.payload &&
             noted.is_truthy() == is_null;
  });
  return agrees && !note.advance(state, position, noted_key, noted);
}

}  // namespace

Table* hide_json_nulls(Thread& thread, bool is_array, Table* likely_note) {
  State& state = thread.state;
  Table* table = thread.top[-1].as_table();
  Table* notes = notes_to_add_to(thread);
  const bool is_shared = likely_note != nullptr && fits(state, *likely_note, *table, is_array);
  Table* note = is_shared ? likely_note : new_table(state);
  notes->set(state, table, note);
  for_each_noted(state, *table, is_array, [&](const Value& key, bool is_null) {
    if (!is_shared) note->set(state, key, Value::boolean(is_null));
    if (is_null) table->set(state, key, is_array ? Value::boolean(false) : Value());
  });
  return note;
}

const Table* json_null_notes(State& state) {
  const Value notes = state.registry->get_named(state, registry_key);
  return notes.is_table() ? notes.as_table() : nullptr;
}

Table* json_null_note(State& state, const Table* notes, Table* table) {
  const Value note = notes != nullptr ? notes->get(state, table) : Value();
  return note.is_table() ? note.as_table() : nullptr;
}

bool is_hidden_json_null(State& state, const Table* note, const Value& key, const Value& value) {
  return note != nullptr && value.tag == (key.is_string() ? Tag::nil : Tag::boolean_false) &&
         note->get(state, key).is_truthy();
}

}  // namespace ember
