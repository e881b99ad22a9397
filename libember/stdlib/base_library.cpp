// The basic functions: those that live directly in the globals.
#include "stdlib/base_library.h"

#include <algorithm>
#include <limits>

#include "runtime/operations.h"
#include "stdlib/loading.h"
#include "stdlib/standard_streams.h"
#include "support/characters.h"

namespace ember {
namespace {

// Errors and protected calls. They only ask: the backend does the rest.

// Lua cannot nest more than 200 protected calls, but Ember can. If each of them raised a message
// again with one more position, unwinding them would take quadratic time.
bool has_enough_positions(const Thread& thread, String* message) {
  if (excerpt_of(message->view()).size() == message->length) return false;
  Environment& environment = environment_of(thread.state);
  if (message == environment.full_message) return true;
  int protected_calls = 0;
  const Frame* frame = thread.frame;
  for (; frame > thread.frames && protected_calls <= Thread::max_native_depth; --frame) {
    if (!frame->function().is_native()) continue;
    const Intrinsic intrinsic = frame->function().as_native()->intrinsic;
    if (intrinsic == Intrinsic::pcall || intrinsic == Intrinsic::xpcall) ++protected_calls;
  }
  thread.state.charge_values(static_cast<std::size_t>(thread.frame - frame));
  if (protected_calls <= Thread::max_native_depth) return false;
  environment.full_message = message;
  thread.state.heap.remember(&environment);
  return true;
}

Outcome raise_value(const NativeCall& call, Value value, Integer level) {
  if (value.is_string() && level > 0 && !has_enough_positions(call.thread(), value.as_string())) {
    set_error_message(call.thread(), value.as_string()->view(),
                      static_cast<int>(std::min<Integer>(level, std::numeric_limits<int>::max())));
  } else {
    set_error_value(call.thread(), value);
  }
  return Outcome::raise();
}

Outcome error(NativeCall call) { return raise_value(call, call[1], call.optional_integer(2, 1)); }

Outcome assert_true(NativeCall call) {
  if (call.check_any(1).is_truthy()) return Outcome::values(call.count());
  if (call.has(2)) return raise_value(call, call.at(2), 1);
  set_error_message(call.thread(), "assertion failed!", 1);
  return Outcome::raise();
}

Outcome protected_call(NativeCall call) {
  call.check_any(1);
  return Outcome::protect();
}

Outcome protected_call_with_handler(NativeCall call) {
  const Value handler = call.check_function(2);
  call.at(2) = call.at(1);
  call.at(1) = handler;
  return Outcome::protect_with_handler();
}

// Metatables and raw access.

Outcome set_metatable(NativeCall call) {
  Table* table = call.check_table(1);
  Table* metatable = check_metatable(call, 2);
  if (!call.state().metamethod_in(table->metatable, Metamethod::metatable).is_nil()) {
    call.fail("cannot change a protected metatable");
  }
  table->set_metatable(call.state(), metatable);
  return call.result(table);
}

Outcome raw_equal(NativeCall call) {
  const Value left = call.check_any(1);
  return call.result(Value::boolean(ember::raw_equal(call.state(), left, call.check_any(2))));
}

Outcome raw_length(NativeCall call) {
  const Value value = call[1];
  if (value.is_table()) return call.result(Value::integer(value.as_table()->length));
  if (!value.is_string()) call.type_error(1, "table or string");
  return call.result(Value::integer(static_cast<Integer>(value.as_string()->length)));
}

Outcome raw_get(NativeCall call) {
  const Table* table = call.check_table(1);
  return call.result(table->get(call.state(), call.check_any(2)));
}

Outcome raw_set(NativeCall call) {
  Table* table = call.check_table(1);
  const Value key = call.check_any(2);
  table->set(call.state(), key, call.check_any(3));
  return call.result(table);
}

// Traversal.

Outcome next(NativeCall call) {
  Table* table = call.check_table(1);
  Value key = call[2];
  std::optional<Integer> position = key.is_nil() ? 0 : table->position_after(call.state(), key);
  // Unlike indexing, Lua's `next` does not take 1.0 for 1.
  if (!position || (key.is_float() && exact_integer(key.as_float())))
    raise_error(call.thread(), "invalid key to 'next'");
  call.thread().reserve(2);
  Value value;
  if (!table->advance(call.state(), *position, key, value)) return call.result({});
  call.push(key);
  call.push(value);
  return Outcome::values(2);
}

Outcome pairs(NativeCall call) {
  const Value object = call.check_any(1);
  const Value handler = call.state().metamethod(object, Metamethod::pairs);
  call.push(handler.is_nil() ? call.self().values()[0] : handler);
  call.push(object);
  if (!handler.is_nil()) {
    call.state().charge(1);  // The handler may be native too, and then no instruction would run.
    return Outcome::call(1, 3);
  }
  call.push({});
  return Outcome::values(3);
}

Outcome ipairs_step(NativeCall call) {
  const auto index = static_cast<Integer>(static_cast<Unsigned>(call.check_integer(2)) + 1);
  const Value object = call.at(1);
  call.push(Value::integer(index));
  Value value = object.is_table() ? object.as_table()->get_item(index) : Value();
  if (value.is_nil()) value = get_index(call.thread(), object, Value::integer(index));
  call.push(value);
  return Outcome::values(value.is_nil() ? 1 : 2);
}

Outcome ipairs(NativeCall call) {
  const Value object = call.check_any(1);
  call.push(call.self().values()[0]);
  call.push(object);
  call.push(Value::integer(0));
  return Outcome::values(3);
}

Outcome select(NativeCall call) {
  const Integer count = call.count() - 1;
  if (call[1].is_string() && call.at(1).as_string()->view().starts_with('#')) {
    return call.result(Value::integer(count));
  }
  const Integer index = call.check_integer(1);
  if (index == 0 || index < -count) call.argument_error(1, "index out of range");
  return Outcome::values(
      static_cast<int>(index < 0 ? -index : std::max<Integer>(count - index + 1, 0)));
}

// Conversions.

Outcome type(NativeCall call) {
  return call.result(call.state().type_names[static_cast<std::size_t>(call.check_any(1).tag)]);
}

Outcome to_string(NativeCall call) {
  return call.result(ember::to_string(call.thread(), call.check_any(1)));
}

Value parse_in_base(std::string_view text, Integer base) {
  text = characters::trimmed(text);
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text.empty()) return {};
  Unsigned number = 0;
  for (const char byte : text) {
    const int letter = byte | 0x20;
    Integer digit = base;
    if (characters::is_digit(byte)) digit = byte - '0';
    if (letter >= 'a' && letter <= 'z') digit = letter - 'a' + 10;
    if (digit >= base) return {};
    number = number * static_cast<Unsigned>(base) + static_cast<Unsigned>(digit);
  }
  return Value::integer(static_cast<Integer>(negative ? 0 - number : number));
}

Outcome to_number(NativeCall call) {
  if (call.is_absent(2)) return call.result(ember::to_number(call.state(), call.check_any(1)));
  const Integer base = call.check_integer(2);
  if (!call.at(1).is_string()) call.type_error(1, "string");
  if (base < 2 || base > 36) call.argument_error(2, "base out of range");
  const std::string_view text = call.at(1).as_string()->view();
  call.state().charge(static_cast<Integer>(text.size() / 8));
  return call.result(parse_in_base(text, base));
}

// Output.

Outcome print(NativeCall call) {
  State& state = call.state();
  const Environment& environment = environment_of(call);
  FileWriter writer(state, *environment.standard_output);
  state.charge(call.count());
  for (int number = 1; call.has(number); ++number) {
    Value value = call.at(number);
    const bool is_custom = !state.metamethod(value, Metamethod::to_string).is_nil();
    if (is_custom) writer.finish();  // It may print too.
    if (is_custom || !(value.is_string() || value.is_number())) {
      value = ember::to_string(call.thread(), value);
      call.at(number) = value;
    }
    if (number > 1) writer.append("\t");
    writer.append_value(value);
  }
  writer.append("\n");
  writer.finish();
  if (environment.flushes_each_print) flush_standard(state, stdout);
  return Outcome::values(0);
}

Outcome warn(NativeCall call) {
  State& state = call.state();
  state.charge(4 * Integer{call.count()});
  call.check_string(1);
  for (int number = 2; call.has(number); ++number) call.check_string(number);
  for (int number = 1; call.has(number) && state.on_warning; ++number) {
    state.on_warning(call.at(number).as_string()->view(), call.has(number + 1));
  }
  return Outcome::values(0);
}

constexpr auto functions = std::to_array<LibraryFunction>({
    {"assert", assert_true, Intrinsic::assert_true},
    {"collectgarbage", collect_garbage},
    {"dofile", do_file},
    {"error", error},
    {"getmetatable", get_metatable, Intrinsic::get_metatable},
    {"load", load},
    {"loadfile", load_file},
    {"next", next, Intrinsic::next},
    {"pcall", protected_call, Intrinsic::pcall},
    {"print", print},
    {"rawequal", raw_equal, Intrinsic::raw_equal},
    {"rawget", raw_get, Intrinsic::raw_get},
    {"rawlen", raw_length, Intrinsic::raw_length},
    {"rawset", raw_set, Intrinsic::raw_set},
    {"select", select, Intrinsic::select},
    {"setmetatable", set_metatable, Intrinsic::set_metatable},
    {"tonumber", to_number, Intrinsic::read_only},
    {"tostring", to_string, Intrinsic::read_only},
    {"type", type, Intrinsic::type},
    {"warn", warn},
    {"xpcall", protected_call_with_handler, Intrinsic::xpcall},
});
constexpr LibraryFunction pairs_function{"pairs", pairs, Intrinsic::pairs};
constexpr LibraryFunction ipairs_function{"ipairs", ipairs, Intrinsic::ipairs};

}  // namespace

Table* check_metatable(const NativeCall& call, int number) {
  if (call[number].is_table()) return call.at(number).as_table();
  if (!call.has(number) || !call.at(number).is_nil()) call.type_error(number, "nil or table");
  return nullptr;
}

Outcome get_metatable(NativeCall call) {
  Table* metatable = call.state().metatable_of(call.check_any(1));
  if (metatable == nullptr) return call.result({});
  const Value disguise = call.state().metamethod_in(metatable, Metamethod::metatable);
  return call.result(disguise.is_nil() ? Value(metatable) : disguise);
}

void open_base_library(Thread& thread, Environment& /*environment*/) {
  State& state = thread.state;
  Table* globals = state.globals;
  thread.push(globals);
  add_functions(state, globals, functions);
  add_functions(state, globals, {&pairs_function, 1}, globals->get_named(state, "next"));
  thread.push(new_native(state, ipairs_step, "ipairs iterator", Intrinsic::ipairs_step));
  add_functions(state, globals, {&ipairs_function, 1}, thread.top[-1]);
  globals->set_named(state, "_G", globals);
  set_text_field(state, globals, "_VERSION", "Lua 5.4");
}

}  // namespace ember
