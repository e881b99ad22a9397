// Questions about frames: where they are, and what they are called.
#include "runtime/inspect.h"

#include "runtime/state.h"
#include "support/format.h"

namespace ember {
namespace {

// Calls `visit(name, value)` for each field with a string key, until it gives true.
template <typename Visit>
bool any_named_field(State& state, Table& table, Visit visit) {
  Integer position = 0;
  Value key;
  Value value;
  while (table.advance(state, position, key, value)) {
    state.charge(1);
    if (key.is_string() && visit(excerpt_of(key.as_string()->view()), value)) return true;
  }
  return false;
}

}  // namespace

Location frame_location(const Frame& frame) {
  const Code* code = frame.code();
  return code != nullptr ? Location{code->source, code->current_span(frame)} : Location{};
}

std::string position_prefix(const Location& location) {
  if (location.source == nullptr) return {};
  const Integer line = location.span.line != 0 ? Integer{location.span.line} : -1;
  return formatted("{}:{}: ", short_source_name(location.source->name), line);
}

Origin function_origin(const Thread& thread, const Frame& frame) {
  if ((frame.flags & Frame::called_as_hook) != 0) return {OriginKind::hook, "?", {}};
  if ((frame.flags & Frame::called_as_finalizer) != 0) return {OriginKind::metamethod, "__gc", {}};
  const Frame* caller = &frame - 1;
  if ((frame.flags & Frame::tail_called) != 0 || caller == thread.frames) return {};
  const Code* code = caller->code();
  return code != nullptr ? code->callee_origin(*caller) : Origin{};
}

std::string library_function_name(State& state, const Value& function) {
  const Value wanted = function;
  const Value loaded = state.registry->get_named(state, "_LOADED");
  std::string result;
  if (!loaded.is_table()) return result;
  any_named_field(state, *loaded.as_table(), [&](std::string_view module, const Value& exports) {
    if (is_same_value(exports, wanted)) result = module;
    if (!exports.is_table()) return !result.empty();
    return any_named_field(state, *exports.as_table(), [&](auto name, const Value& value) {
      if (!is_same_value(value, wanted)) return false;
      result = module == "_G" ? std::string(name) : formatted("{}.{}", module, name);
      return true;
    });
  });
  return result;
}

}  // namespace ember
