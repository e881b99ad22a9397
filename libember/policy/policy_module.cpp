// A path that is misread would find nothing, and its rule would pass everything. So what looks like
// a mistake, in the path or in the document's shape, is an error.
#include "policy/policy_module.h"

#include <algorithm>
#include <charconv>

#include "runtime/operations.h"
#include "stdlib/json.h"
#include "stdlib/library.h"
#include "support/format.h"
#include "support/text.h"

namespace ember::policy {
namespace {

constexpr const char* module_name = "ember.policy";

bool is_list(State& state, const Table& table) {
  return table.length > 0 || table.metatable == json_array_metatable(state);
}

Value follow_part(State& state, Table& table, std::string_view part) {
  Integer index = 0;
  const char* end = std::to_address(part.end());
  if (table.length > 0 && std::from_chars(std::to_address(part.begin()), end, index).ptr == end) {
    return table.get_item(index);
  }
  return table.get_named(state, part);
}

// "spec.containers[1].image"
Value follow_dotted_path(const NativeCall& call, Value value, std::string_view path) {
  State& state = call.state();
  state.charge(std::ssize(path) / 4);
  if (path.find_first_of("*\"'") != path.npos) {
    call.argument_error(2, "a path has no wildcards or quotes");
  }
  if (value.is_table() && path.find('.') != path.npos &&
      !value.as_table()->get(state, call[2]).is_nil()) {
    call.argument_error(2, formatted("{} is a key here, not a path; index the table with it",
                                     quoted_string(excerpt_of(path))));
  }
  const auto is_separator = [](char byte) { return byte == '.' || byte == '[' || byte == ']'; };
  while (!path.empty()) {
    const std::string_view part(path.begin(), std::ranges::find_if(path, is_separator));
    path.remove_prefix(std::min(part.size() + 1, path.size()));
    if (part.empty()) continue;
    if (!value.is_table()) return {};
    const Pin pin(state.heap, value);
    value = follow_part(state, *value.as_table(), part);
  }
  return value;
}

// The arguments are a value, a path, and then keys that are taken as they are.
Value follow(const NativeCall& call) {
  Value value = call.check_any(1);
  for (int number = 2; number <= call.count(); ++number) {
    const Value key = call[number];
    if (!key.is_string() && !key.is_number()) call.type_error(number, "string or number");
    call.state().charge(1);
    if (number == 2 && key.is_string()) {
      value = follow_dotted_path(call, value, key.as_string()->view());
    } else {
      value = value.is_table() ? value.as_table()->get(call.state(), key) : Value();
    }
  }
  return value;
}

Outcome get(NativeCall call) { return call.result(follow(call)); }

Outcome next_entry(NativeCall call) {
  Table* table = call.check_table(1);
  std::optional<Integer> position =
      call.is_absent(2) ? 0 : table->position_after(call.state(), call[2]);
  Value key;
  Value value;
  if (!position) call.fail("invalid key to 'next'");
  if (!table->advance(call.state(), *position, key, value)) return call.result({});
  call.push(key);
  call.push(value);
  return Outcome::values(2);
}

Outcome iterate(const NativeCall& call, bool wants_list) {
  State& state = call.state();
  const Value found = follow(call);
  Table* table = found.is_table() ? found.as_table() : nullptr;
  Integer position = 0;
  Value key;
  Value value;
  const bool is_empty = found.is_nil() || (table && !table->advance(state, position, key, value));
  if (!is_empty && (table == nullptr || (table->length > 0) != wants_list)) {
    const std::string what = table == nullptr ? formatted("a {}", type_name(found.tag))
                             : wants_list     ? "a mapping"
                                              : "a list";
    call.fail(formatted("expected {}, but {} is {}", wants_list ? "a list" : "a mapping",
                        call.count() > 1 ? brief_text(call[call.count()]) : "this", what));
  }
  call.push(call.self().values()[0]);
  call.push(table != nullptr ? table : new_table(state));
  return Outcome::values(2);
}

Outcome items(NativeCall call) { return iterate(call, true); }
Outcome members(NativeCall call) { return iterate(call, false); }

Outcome is_list_value(NativeCall call) {
  const Value value = follow(call);
  return call.result(Value::boolean(value.is_table() && is_list(call.state(), *value.as_table())));
}

constexpr LibraryFunction functions[] = {
    {"get", get},
    {"is_list", is_list_value},
    {"items", items},
    {"members", members},
};

Outcome open_module(NativeCall call) {
  State& state = call.state();
  Native* iterator = new_native(state, next_entry, "next");
  call.push(iterator);
  Table* module = push_library(call.thread(), functions, 1, iterator);
  module->set_named(state, "file", call.self().values()[0]);
  return Outcome::values(1);
}

}  // namespace

void preload_policy_module(Thread& thread, std::string_view file) {
  State& state = thread.state;
  thread.push(file.empty() ? Value() : new_string(state, file));
  Native* native = new_native(state, open_module, module_name, Intrinsic::none, 1);
  native->values()[0] = thread.pop();
  environment_of(state).preload->set_named(state, module_name, native);
}

}  // namespace ember::policy
