// Describes objects as JSON. share/doc/explore.md lists the members.
#include "recorder/objects.h"

#include <algorithm>
#include <array>
#include <utility>

#include "support/format.h"

namespace ember::recorder {
namespace {

// Visits the fields, and item 0, until `visit` gives false. The script does not pay for it.
void each_field(State& state, Table& table, auto visit) {
  const std::int64_t fuel = std::exchange(state.meter.fuel, Meter::unlimited);
  Value key;
  Value value;
  Integer position = table.length;
  while (table.advance(state, position, key, value) && visit(key, value)) {
  }
  state.meter.fuel = fuel;
}

}  // namespace

Objects::Objects(Changes& changes, Stacks& stacks) : changes_(changes), stacks_(stacks) {
  State& state = changes.state;
  add_library(*state.globals, "_G");
  each_field(state, *state.globals, [&](const Value& key, const Value& value) {
    const bool is_library =
        key.is_string() && value.is_table() && value.as_table() != state.globals;
    if (is_library) add_library(*value.as_table(), key.as_string()->view());
    return true;
  });
}

void Objects::add_library(Table& table, std::string_view name) {
  const std::uint64_t number = traced_number(changes_.state, &table);
  library_names_.emplace(number, name);
  each_field(changes_.state, table, [&](const Value& key, const Value& value) {
    given_entries_.emplace(number, key.payload, value.payload);
    return true;
  });
}

void Objects::update(const WeakObject& weak) {
  if (!weak.is_alive(changes_.state)) {
    weak_tables_.erase(weak.number);
    return;
  }
  if (!changes_.is_known(weak)) return;
  RecordedObject& recorded = objects_[weak.number];
  Object& object = *weak.object;
  std::string description;
  switch (object.kind) {
    case ObjectKind::table: description = describe_table(weak, recorded); break;
    case ObjectKind::closure: description = describe_closure(static_cast<Closure&>(object)); break;
    case ObjectKind::native: description = describe_native(static_cast<Native&>(object)); break;
    case ObjectKind::upvalue: description = describe_upvalue(static_cast<Upvalue&>(object)); break;
    case ObjectKind::thread:
      description = describe_thread(*static_cast<Thread*>(weak.object));
      break;
    default: description = R"("kind":"userdata")";
  }
  if (description == recorded.description) return;
  append_formatted(changes_.add(), R"(["object",{},{{{}}}])", weak.number, description);
  recorded.description = std::move(description);
}

std::string Objects::describe_table(const WeakObject& weak, RecordedObject& recorded) {
  State& state = changes_.state;
  auto& table = static_cast<Table&>(*weak.object);
  std::size_t count = 0;
  const auto add_entry = [&](const Value& key, const Value& value) {
    std::string entry = changes_.json_of(key);
    (entry += ',') += changes_.json_of(value);
    if (count == recorded.entries.size()) recorded.entries.emplace_back();
    if (entry != recorded.entries[count]) {
      append_formatted(changes_.add(), R"(["entry",{},{},{}])", weak.number, count, entry);
      recorded.entries[count] = std::move(entry);
    }
    ++count;
  };

  bool has_more = table.length > max_recorded_entries;
  for (std::size_t index = 1; index <= std::min<std::size_t>(table.length, max_recorded_entries);
       ++index) {
    const Value item = table.item(index);
    if (!item.is_nil()) add_entry(Value::integer(static_cast<Integer>(index)), item);
  }
  const auto library = library_names_.find(weak.number);
  const bool is_library = library != library_names_.end();
  const std::size_t most = count + max_recorded_entries;
  each_field(state, table, [&](const Value& key, const Value& value) {
    if (is_library && given_entries_.contains({weak.number, key.payload, value.payload}))
      return true;
    // The command line is not the script's doing, and may name private paths.
    if (&table == state.globals && value.is_table() && key.is_string() &&
        key.as_string()->view() == "arg")
      return true;
    if (count == most) {
      has_more = true;
      return false;
    }
    add_entry(key, value);
    return true;
  });
  recorded.entries.resize(count);

  std::string text = formatted(R"("kind":"table","length":{},"entries":{})", table.length, count);
  if (has_more) text += R"(,"more":true)";
  if (is_library) append_formatted(text, R"(,"library":{})", json_string(library->second));
  if (table.metatable != nullptr) {
    append_formatted(text, R"(,"metatable":{})", changes_.number_of(table.metatable));
    if (!state.metamethod_in(table.metatable, Metamethod::mode).is_nil()) {
      weak_tables_.emplace(weak.number, weak);
    }
  }
  return text;
}

std::string Objects::describe_closure(Closure& closure) {
  const Code& code = *closure.code;
  std::string text = formatted(R"("kind":"closure","name":{},"line":{})", json_string(code.name()),
                               code.first_line);
  const auto program =
      code.backend.runs_bytecode ? static_cast<const Function&>(code).module->program : nullptr;
  if (!script_) script_ = program;
  if (program == script_) {
    append_formatted(text, R"(,"ordinal":{})", code.ordinal - script_->main.ordinal);
  } else {
    append_formatted(text, R"(,"chunk":{})", json_string(short_source_name(code.source->name)));
  }
  text += R"(,"upvalues":[)";
  for (int index = 0; index < closure.upvalue_count; ++index) {
    append_formatted(text, "{}[{},{}]", index == 0 ? "" : ",",
                     json_string(code.upvalue_name(index)),
                     changes_.number_of(closure.upvalues()[index]));
  }
  return text + ']';
}

std::string Objects::describe_native(Native& native) {
  std::string text = formatted(R"("kind":"native","name":{})", json_string(native.name));
  if (native.value_count > 0 && native.values()[0].is_thread()) {
    append_formatted(text, R"(,"thread":{})", changes_.json_of(native.values()[0]));
  }
  return text;
}

std::string Objects::describe_upvalue(Upvalue& upvalue) {
  if (!upvalue.is_open()) {
    return formatted(R"("kind":"upvalue","value":{})", changes_.json_of(upvalue.closed));
  }
  return formatted(R"("kind":"upvalue","open":{})", stacks_.update_open_upvalue(upvalue));
}

std::string Objects::describe_thread(Thread& thread) {
  constexpr std::array statuses = {"suspended", "running", "normal", "dead"};
  // The running thread's frames are brought up to date first of all.
  if (&thread != changes_.state.current) stacks_.update_frames(thread);
  return formatted(R"("kind":"thread","status":"{}")",
                   statuses[static_cast<std::size_t>(thread.visible_status())]);
}

}  // namespace ember::recorder
