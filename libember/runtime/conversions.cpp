// Values to numbers and to text, and the conversions that begin a numeric `for`.
#include <cmath>
#include <limits>

#include "runtime/c_function.h"
#include "runtime/operations.h"
#include "support/format.h"
#include "support/numeral.h"
#include "support/text.h"

namespace ember {
namespace {

constexpr std::size_t max_brief_length = 40;

Value for_number(Thread& thread, const Value* control, int operand) {
  static constexpr std::array<std::string_view, 3> names = {"initial value", "limit", "step"};
  const Value number = to_number(thread.state, control[operand]);
  if (!number.is_nil()) return number;
  set_error_message(thread, formatted("bad 'for' {} (number expected, got {})", names[operand],
                                      message_type_name(thread.state, control[operand])));
  const Span span = thread.frame->code()->operand_origin(*thread.frame, operand).span;
  if (span.end > span.begin) thread.state.error.location.span = span;
  raise_pending_error(thread);
}

// The limit of an integer loop, clipped to the integers; nothing if no value can be within it.
std::optional<Integer> integer_limit(const Value& limit, Integer step) {
  if (limit.is_integer()) return limit.as_integer();
  const double bound = limit.as_float();
  if (const auto whole = exact_integer(step > 0 ? std::floor(bound) : std::ceil(bound))) {
    return whole;
  }
  if (bound > 0 && step > 0) return std::numeric_limits<Integer>::max();
  if (!(bound > 0) && step < 0) return std::numeric_limits<Integer>::min();
  return std::nullopt;
}

}  // namespace

Value to_number(State& state, const Value& value) {
  if (value.is_number()) return value;
  if (!value.is_string()) return {};
  const std::string_view text = value.as_string()->view();
  state.charge_values(text.size());
  const auto number = parse_number(text);
  if (is_costly_numeral(text, number)) state.charge(12);
  return number ? Value::number(*number) : Value();
}

std::optional<Integer> to_integer(State& state, const Value& value) {
  const Value number = to_number(state, value);
  if (number.is_integer()) return number.as_integer();
  return number.is_float() ? exact_integer(number.as_float()) : std::nullopt;
}

const void* address_of(const Value& value) {
  if (value.is_userdata() && value.as_userdata()->block != nullptr)
    return value.as_userdata()->block;
  if (value.is_thread()) return lua_state_of(*value.as_thread());
  if (value.is_native() && value.as_native()->value_count == 0 &&
      value.as_native()->c_function != nullptr) {
    return reinterpret_cast<const void*>(value.as_native()->c_function);
  }
  return value.is_object() || value.tag == Tag::light_userdata ? value.as_object() : nullptr;
}

std::string identity_text(State& state, const Value& value) {
  if (state.shows_addresses && (value.is_object() || value.tag == Tag::light_userdata)) {
    const auto address = reinterpret_cast<std::uintptr_t>(address_of(value));
    return address != 0 ? formatted("0x{:x}", address) : "(nil)";
  }
  if (value.tag == Tag::light_userdata) return formatted("0x{:08x}", value.payload);
  if (!value.is_object()) return "(null)";
  state.charge(4);
  return formatted("0x{:08x}", state.heap.serial_number(value.as_object()));
}

String* to_string(Thread& thread, Value value) {
  State& state = thread.state;
  if (const Value handler = state.metamethod(value, Metamethod::to_string); !handler.is_nil()) {
    const std::size_t slot = thread.size();
    thread.push(handler);
    thread.push(value);
    thread.call(slot, 1);
    value = thread.pop();
    if (!value.is_string() && !value.is_number()) {
      raise_error(thread, "'__tostring' must return a string", 1);
    }
  }
  if (value.is_string()) return value.as_string();
  if (value.is_number()) return join_values(state, {&value, 1});
  if (!value.has_payload()) return new_string(state, brief_text(value));
  const Value name = state.metamethod(value, Metamethod::name);
  const std::string_view kind =
      name.is_string() ? excerpt_of(name.as_string()->view()) : type_name(value.tag);
  state.charge_bytes(kind.size());
  return new_string(state, formatted("{}: {}", kind, identity_text(state, value)));
}

std::string brief_text(const Value& value) {
  NumeralBuffer buffer;
  if (value.is_boolean()) return value.is_truthy() ? "true" : "false";
  if (value.is_integer()) return std::string(format_integer(value.as_integer(), buffer));
  if (value.is_float()) return std::string(format_float(value.as_float(), buffer));
  if (!value.is_string()) return std::string(type_name(value.tag));
  const std::string_view bytes = value.as_string()->view();
  std::string text;
  append_quoted(text, bytes.substr(0, max_brief_length));
  return bytes.size() > max_brief_length ? text + "..." : text;
}

bool prepare_for(Thread& thread, Value* control) {
  if (control[0].is_integer() && control[2].is_integer()) {
    const Integer start = control[0].as_integer();
    const Integer step = control[2].as_integer();
    if (step == 0) raise_error(thread, "'for' step is zero");
    const auto limit = integer_limit(for_number(thread, control, 1), step);
    if (!limit || (step > 0 ? start > *limit : start < *limit)) return false;
    control[1] = Value::integer(last_loop_value(start, *limit, step));
    return true;
  }
  const double limit = for_number(thread, control, 1).number_as_float();
  const double step = for_number(thread, control, 2).number_as_float();
  const double start = for_number(thread, control, 0).number_as_float();
  if (step == 0) raise_error(thread, "'for' step is zero");
  if (step > 0 ? limit < start : start < limit) return false;
  control[0] = Value::floating(start);
  control[1] = Value::floating(limit);
  control[2] = Value::floating(step);
  return true;
}

}  // namespace ember
