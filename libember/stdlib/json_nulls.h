// The nulls of a document that a script is given. A null must not be true in a condition, so there
// it reads as nil in an object, and as false in an array, which nil would cut short. Where the
// nulls were is noted apart from the tables, for `json.is_null` and for encoding.
//
// The note for a table maps keys to true for null. An object's also has its other keys, as false,
// all in the document's order. Notes never change, so tables that are alike share one.
#pragma once

#include "runtime/state.h"

namespace ember {

// Replaces each `json.null` in a table that is on top of the stack, and gives its note. That is
// `likely_note` if it fits.
Table* hide_json_nulls(Thread& thread, bool is_array, Table* likely_note);

// Maps tables to their notes. Null until some document has a null.
const Table* json_null_notes(State& state);
// Null if the table has none.
Table* json_null_note(State& state, const Table* notes, Table* table);

// Whether `value`, which a table with that note holds under the key, stands for null.
bool is_hidden_json_null(State& state, const Table* note, const Value& key, const Value& value);

}  // namespace ember
