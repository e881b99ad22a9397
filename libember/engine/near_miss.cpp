// The failed operand is found again from its source text, `a.b:c`, by raw lookups. That works the
// same for both backends, and costs running code nothing.
#include "engine/near_miss.h"

#include <algorithm>
#include <optional>

#include "runtime/host_members.h"
#include "runtime/state.h"
#include "support/characters.h"
#include "support/suggest.h"
#include "support/text.h"
#include "syntax/lexer.h"
#include "syntax/resolver.h"

namespace ember {
namespace {

using characters::take_last_word;

constexpr int longest_index_chain = 16;
constexpr int frames_searched = 50;

// Removes a `.` or `:` at the end of the text, unless it is part of `..` or `::`.
bool take_separator(std::string_view& text) {
  if (text.ends_with("..") || text.ends_with("::")) return false;
  if (!text.ends_with('.') && !text.ends_with(':')) return false;
  text.remove_suffix(1);
  return true;
}

// Calls `visit(name, value)` for the variables that a frame can see, outermost first.
void for_each_variable(const Frame& frame, auto visit) {
  const Code& code = *frame.code();
  for (int index = 0; index < code.upvalue_count; ++index) {
    visit(code.upvalue_name(index), *frame.function().as_closure()->upvalues()[index]->location);
  }
  for (int slot = 0; slot < max_local_variables; ++slot) {
    const std::string_view name = code.local_name(&frame, slot);
    if (name.empty()) break;
    visit(name, frame.base[slot]);
  }
}

class Search {
public:
  Search(Thread& thread, NearestName& nearest)
      : thread_(thread), state_(thread.state), nearest_(nearest) {}

  // A misspelt name does not capture the local that it was meant to be, so the frames of the
  // enclosing functions are searched too.
  void consider_variables() {
    const Code* inner = nullptr;
    for (int level = 0; level < frames_searched; ++level) {
      const Frame* frame = thread_.frame_at_level(level);
      if (frame == nullptr) break;
      const Code* code = frame->code();
      if (code == nullptr || (inner != nullptr && !encloses(*code, *inner))) continue;
      inner = code;
      for_each_variable(*frame, [&](std::string_view name, const Value&) {
        if (is_name(name)) nearest_.consider(name);
      });
    }
    consider_keys(environment());
  }

  void consider_keys(const Value& object) {
    for_each_inherited(object, [&](Table& table) {
      Value key;
      Value value;
      Integer position = table.length;
      for (int left = 10'000; left > 0 && table.advance(state_, position, key, value); --left) {
        if (key.is_string() && key.as_string()->is_short() && is_name(key.as_string()->view())) {
          nearest_.consider(key.as_string()->view());
        }
      }
    });
  }

  // The value of the path that ends the text: names, fields and simple subscripts. Nil if unknown.
  Value value_before(std::string_view text, int steps_left = longest_index_chain) {
    if (steps_left == 0) return {};
    if (text.ends_with("\")") || text.ends_with("')")) return literal_before(text);
    if (text.ends_with(']')) {
      text.remove_suffix(1);
      const std::string_view word = take_last_word(text);
      if (word.empty() || !text.ends_with('[')) return {};
      text.remove_suffix(1);
      const Value key = is_name(word) ? variable(word) : small_integer(word);
      const Value table = value_before(text, steps_left - 1);
      return table.is_table() && !key.is_nil() ? table.as_table()->get(state_, key) : Value();
    }
    const std::string_view name = take_last_word(text);
    if (!is_name(name)) return {};
    return take_separator(text) ? field(value_before(text, steps_left - 1), name) : variable(name);
  }

private:
  static bool encloses(const Code& outer, const Code& inner) {
    return outer.source == inner.source && outer.ordinal < inner.ordinal &&
           (outer.first_line == 0 || inner.last_line <= outer.last_line);
  }

  static Value small_integer(std::string_view digits) {
    const auto number = parse_exact_numeral(digits);
    return number ? Value::number(*number) : Value();
  }

  // For `("text")`, any string will do: they all have the same methods.
  Value literal_before(std::string_view text) const {
    const char quote = text[text.size() - 2];
    const std::size_t open = text.substr(0, text.size() - 2).rfind(quote);
    const bool is_bracketed = open != std::string_view::npos && open > 0 && text[open - 1] == '(';
    if (!is_bracketed || (open > 1 && characters::continues_name(text[open - 2]))) return {};
    return state_.name_of(Metamethod::index);
  }

  void for_each_inherited(Value object, auto visit) const {
    for (int step = 0; step < longest_index_chain && !object.is_nil(); ++step) {
      if (object.is_table()) visit(*object.as_table());
      object = state_.metamethod(object, Metamethod::index);
      if (const auto members = HostMembers::behind(object)) {
        visit(*members->accessors);
        object = members->values;
      }
    }
  }

  Value field(const Value& object, std::string_view name) const {
    Value found;
    for_each_inherited(object, [&](Table& table) {
      if (found.is_nil()) found = table.get_named(state_, name);
    });
    return found;
  }

  std::optional<Value> declared(std::string_view wanted) const {
    std::optional<Value> found;
    for_each_variable(*thread_.frame, [&](std::string_view name, const Value& value) {
      if (name == wanted) found = value;
    });
    return found;
  }

  Value environment() const { return declared("_ENV").value_or(state_.globals); }

  Value variable(std::string_view name) const {
    const std::optional<Value> found = declared(name);
    return found ? *found : field(environment(), name);
  }

  Thread& thread_;
  State& state_;
  NearestName& nearest_;
};

}  // namespace

void suggest_near_miss(Thread& thread, OriginKind origin, Diagnostic& diagnostic) {
  const auto& [source, span] = diagnostic.location;
  const Code* code = thread.depth() > 0 ? thread.frame->code() : nullptr;
  if (code == nullptr || code->source != source || !source->text) return;
  // An error that a `__close` let through is no longer at the frame where it happened.
  const Span running = code->current_span(*thread.frame);
  if (span.end > source->text->size() || span.end < running.begin || span.begin > running.end)
    return;

  std::string_view text = std::string_view(*source->text).substr(0, span.end);
  const std::string_view name = take_last_word(text);
  if (!is_name(name)) return;
  NearestName nearest(name);
  Search search(thread, nearest);
  if (take_separator(text)) {
    search.consider_keys(search.value_before(text));
  } else if (origin == OriginKind::global) {
    search.consider_variables();
  }
  nearest.suggest(diagnostic, span);
}

}  // namespace ember
