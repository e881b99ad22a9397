// `debug.getinfo` and `debug.traceback`: they only describe, so they need no permission.
#include "runtime/inspect.h"
#include "stdlib/access.h"
#include "stdlib/debug_library.h"
#include "stdlib/string_builder.h"
#include "support/format.h"

namespace ember {
namespace {

const Code* code_of(const Value& function) {
  return function.is_closure() ? function.as_closure()->code : nullptr;
}

bool is_tail_called(const Frame* frame) {
  return frame != nullptr && (frame->flags & Frame::tail_called) != 0;
}

// Fills in the table that `debug.getinfo` returns.
class InfoWriter {
public:
  InfoWriter(State& state, Table* table, const Thread& thread, const Frame* frame, Value function)
      : state_(state), table_(table), thread_(thread), frame_(frame), function_(function) {}

  bool add(char option) const {
    const Code* code = code_of(function_);
    switch (option) {
      case 'S': add_source(code); return true;
      case 'l': set_integer("currentline", current_line(frame_)); return true;
      case 'u': add_parameters(code); return true;
      case 'n': add_name(); return true;
      case 'r': add_transfer(); return true;
      case 't': set("istailcall", Value::boolean(is_tail_called(frame_))); return true;
      case 'L': add_lines(code); return true;
      case 'f': set("func", function_); return true;
      default: return false;
    }
  }

private:
  void set(std::string_view name, const Value& value) const {
    table_->set_named(state_, name, value);
  }
  void set_integer(std::string_view name, Integer value) const { set(name, Value::integer(value)); }
  void set_text(std::string_view name, std::string_view text) const {
    set_text_field(state_, table_, name, text);
  }

  void add_source(const Code* code) const {
    set_text("source", source_name(code));
    set_text("short_src", short_source_name(source_name(code)));
    set_integer("linedefined", code != nullptr ? Integer{code->first_line} : -1);
    set_integer("lastlinedefined", code != nullptr ? Integer{code->last_line} : -1);
    set_text("what", code == nullptr ? "C" : code->first_line == 0 ? "main" : "Lua");
  }

  void add_parameters(const Code* code) const {
    set_integer("nups", visible_upvalue_count(function_));
    set_integer("nparams", code != nullptr ? code->parameter_count : 0);
    set("isvararg", Value::boolean(code == nullptr || code->has_varargs));
  }

  void add_name() const {
    const Origin origin = frame_ != nullptr ? function_origin(thread_, *frame_) : Origin{};
    if (origin.kind != OriginKind::none) set_text("name", origin.name);
    set_text("namewhat", origin_word(origin.kind));
  }

  // Only the frame that a running hook was called for is handing values over.
  void add_transfer() const {
    const bool is_hooked = is_transferring(thread_, frame_);
    set_integer("ftransfer", is_hooked ? thread_.hook.first_transferred : 0);
    set_integer("ntransfer", is_hooked ? thread_.hook.transferred_count : 0);
  }

  void add_lines(const Code* code) const {
    if (code == nullptr) return;
    Table* lines = new_table(state_);
    set("activelines", lines);
    state_.charge(static_cast<Integer>(code->extent()));
    for (const std::uint32_t line : code->active_lines()) {
      if (line != 0) lines->set_item(state_, line, Value::boolean(true));
    }
  }

  State& state_;
  Table* table_;
  const Thread& thread_;
  const Frame* frame_;
  Value function_;
};

std::string describe_function(State& state, const Thread& thread, const Frame& frame) {
  const std::string global_name = library_function_name(state, frame.function());
  if (!global_name.empty()) return formatted("function '{}'", global_name);
  const Origin origin = function_origin(thread, frame);
  if (origin.kind != OriginKind::none) {
    return formatted("{} '{}'", origin_word(origin.kind), excerpt_of(origin.name));
  }
  const Code* code = frame.code();
  if (code == nullptr) return "?";
  if (code->first_line == 0) return "main chunk";
  return formatted("function <{}:{}>", short_source_name(source_name(code)), code->first_line);
}

std::string describe_frame(State& state, const Thread& thread, const Frame& frame) {
  state.charge(20);
  std::string text = "\n\t" + short_source_name(source_name(frame.code()));
  if (const Integer line = current_line(&frame); line > 0) append_formatted(text, ":{}", line);
  text += ": in " + describe_function(state, thread, frame);
  if (is_tail_called(&frame)) text += "\n\t(...tail calls...)";
  return text;
}

}  // namespace

Outcome get_info(NativeCall call) {
  State& state = call.state();
  const auto [thread, first] = ThreadArgument(call);
  const bool by_level = !call[first].is_function();
  // A function found on the stack is a capability that its caller never handed over.
  const Access access(call);
  const bool may_give_function = !by_level || access.may_debug();
  const std::string_view options =
      call.optional_text(first + 1, may_give_function ? "Slunrtf" : "Slunrt");
  if (options.starts_with('>')) call.argument_error(first + 1, "invalid option '>'");
  state.charge(8 * static_cast<Integer>(options.size()));
  if (by_level && options.find('f') != std::string_view::npos) {
    access.check_debug("option 'f' of debug.getinfo");
  }

  const Frame* frame = by_level ? thread.frame_at_level(call.check_integer(first)) : nullptr;
  if (by_level && frame == nullptr) return call.result({});
  Table* table = new_table(state, 0, std::min<std::size_t>(5 * options.size(), 16));
  call.push(table);
  const InfoWriter writer(state, table, thread, frame,
                          by_level ? frame->function() : call.at(first));
  for (const char option : options) {
    if (!writer.add(option)) call.argument_error(first + 1, "invalid option");
  }
  return Outcome::values(1);
}

String* traceback_text(State& state, const Thread& thread, std::optional<std::string_view> message,
                       Integer start) {
  constexpr Integer first_shown = 10;
  constexpr Integer last_shown = 11;
  StringBuilder text(state);
  if (message) {
    text.append(message->substr(0, message->find('\0')));  // Lua takes it for a C string.
    text.append('\n');
  }
  text.append("stack traceback:");
  const auto depth = static_cast<Integer>(thread.depth());
  for (Integer level = start; level >= 0 && level < depth; ++level) {
    const Integer skipped = depth - last_shown - level - 1;
    if (level - start == first_shown && skipped > 0) {
      text.append(formatted("\n\t...\t(skipping {} levels)", skipped));
      level += skipped;
    } else {
      text.append(describe_frame(state, thread, *thread.frame_at_level(level)));
    }
  }
  return text.finish();
}

Outcome traceback(NativeCall call) {
  const auto [thread, first] = ThreadArgument(call);
  const Value message = call[first];
  if (!message.is_nil() && !message.is_string() && !message.is_number())
    return call.result(message);
  const Integer start = call.optional_integer(first + 1, &thread == &call.thread() ? 1 : 0);

  const auto heading =
      message.is_nil() ? std::nullopt : std::optional(call.check_string(first)->view());
  return call.result(traceback_text(call.state(), thread, heading, start));
}

}  // namespace ember
