// Building an error's value, position and blame.
#include "runtime/error.h"

#include "runtime/inspect.h"
#include "runtime/state.h"
#include "support/format.h"

namespace ember {
namespace {

constexpr std::size_t large_message_size = std::size_t{1} << 20;
// A C++ exception takes a few microseconds.
constexpr int unwinding_charge = 64;

Origin origin_of(const Thread& thread, int operand) {
  const Code* code = thread.depth() > 0 ? thread.frame->code() : nullptr;
  return code != nullptr && operand >= 0 ? code->operand_origin(*thread.frame, operand) : Origin{};
}

void set_blamed_error(Thread& thread, std::string_view before, std::string_view after,
                      const Origin& origin) {
  std::string message(before);
  if (origin.kind != OriginKind::none) {
    append_formatted(message, " ({} '{}')", origin_word(origin.kind), origin.name);
  }
  set_error_message(thread, message.append(after));
  if (origin.span.end > origin.span.begin) thread.state.error.location.span = origin.span;
}

}  // namespace

void set_error_value(Thread& thread, const Value& value) {
  PendingError& error = thread.state.error;
  error.value = value;
  error.kind = DiagnosticKind::runtime;
  error.location.source.reset();
  error.prefix_length = 0;
  error.nil_origin = OriginKind::none;
  error.handler_failed = false;
  error.help.clear();
  error.from_coroutines.reset();
}

void set_error_message(Thread& thread, std::string_view message, int level) {
  State& state = thread.state;
  if (state.speculating) throw Retry{.will_recur = true};
  // It is about to be copied twice, and the heap counts only the second.
  if (message.size() > large_message_size) state.heap.make_room(2 * message.size());
  const Frame* frame = thread.frame_at_level(level);
  Location location = frame != nullptr ? frame_location(*frame) : Location{};
  std::string text = level == 0 || location.span.line != 0 ? position_prefix(location) : "";
  const std::size_t prefix_length = text.size();
  state.charge(static_cast<Integer>(2 + message.size() / State::bytes_per_instruction));
  set_error_value(thread, new_string(state, text.append(message)));
  state.error.location = std::move(location);
  state.error.prefix_length = prefix_length;
}

void set_operand_error(Thread& thread, std::string_view before, std::string_view after,
                       int operand) {
  set_blamed_error(thread, before, after, origin_of(thread, operand));
}

void set_type_error(Thread& thread, std::string_view action, const Value& value, int operand) {
  set_type_error(thread, action, value, origin_of(thread, operand));
}

void set_type_error(Thread& thread, std::string_view action, const Value& value,
                    const Origin& origin) {
  const bool is_nil = value.is_nil();
  set_blamed_error(
      thread, formatted("attempt to {} a {} value", action, message_type_name(thread.state, value)),
      "", origin);
  if (is_nil) thread.state.error.nil_origin = origin.kind;
}

void raise_error(Thread& thread, std::string_view message, int level) {
  set_error_message(thread, message, level);
  raise_pending_error(thread);
}

void raise_pending_error(Thread& thread) {
  thread.state.charge(unwinding_charge);
  throw ScriptError{};
}

void charge_for_unwinding(Thread& thread, std::size_t depth) {
  Integer cost = 0;
  for (const Frame* frame = thread.frame; frame > thread.frames + depth; --frame) {
    const Code* code = frame->code();
    cost += unwinding_charge +
            (code != nullptr ? unwinding_charge / 8 * code->native_depth(*frame) : 0);
  }
  thread.state.charge(cost);
}

std::string_view message_type_name(State& state, const Value& value) {
  if (value.is_table() || value.is_userdata()) {
    const Value name = state.metamethod(value, Metamethod::name);
    if (name.is_string()) return excerpt_of(name.as_string()->view());
  }
  return type_name(value.tag);
}

}  // namespace ember
