// Looks names up raw, following `__index` only where it is a table.
#include "repl/names.h"

#include "runtime/operations.h"
#include "support/characters.h"
#include "support/excerpt.h"
#include "support/format.h"
#include "syntax/lexer.h"

namespace ember {
namespace {

constexpr int max_inheritance = 20;
constexpr std::size_t max_completions = 1000;

using Visitor = std::function<void(std::string_view name, const Value& value)>;

void each_own_field(State& state, Table* table, const Visitor& visit) {
  Value key;
  Value value;
  for (Integer position = table->length; table->advance(state, position, key, value);) {
    if (key.is_string() && is_name(key.as_string()->view())) visit(key.as_string()->view(), value);
  }
}

// The nearest definition of a name comes first.
void each_field(State& state, Value object, const Visitor& visit) {
  for (int step = 0; step < max_inheritance && !object.is_nil(); ++step) {
    if (object.is_table()) each_own_field(state, object.as_table(), visit);
    object = state.metamethod(object, Metamethod::index);
  }
}

bool ends_in_field_access(std::string_view text) {
  return (text.ends_with('.') && !text.ends_with("..")) || text.ends_with(':');
}

// Of the name or field that the text ends in.
Value find_value(ReplEvaluator& evaluator, std::string_view path, int depth);

// Visits the names that may follow `before`: the fields of the path that it ends in, if any.
void each_name(ReplEvaluator& evaluator, std::string_view before, const Visitor& visit, int depth) {
  State& state = evaluator.session().state();
  if (!ends_in_field_access(before)) {
    for (const auto& [name, local] : evaluator.locals()) visit(name, *local.upvalue->location);
    return each_field(state, state.globals, visit);
  }
  before.remove_suffix(1);
  if (before.ends_with('"') || before.ends_with("\")") || before.ends_with("')")) {
    return each_field(state, state.name_of(Metamethod::index), visit);  // Any string will do.
  }
  if (depth == max_inheritance) return;
  each_field(state, find_value(evaluator, before, depth + 1), visit);
}

Value find_value(ReplEvaluator& evaluator, std::string_view path, int depth) {
  const std::string_view wanted = characters::take_last_word(path);
  std::optional<Value> found;
  const auto find = [&](std::string_view name, const Value& value) {
    if (!found && name == wanted) found = value;
  };
  each_name(evaluator, path, find, depth);
  return found.value_or(Value());
}

}  // namespace

Completions complete_name(ReplEvaluator& evaluator, std::string_view line) {
  const std::string_view typed = characters::take_last_word(line);
  NameSet names;
  const auto offer = [&](std::string_view name, const Value& value) {
    const bool suits = name.starts_with(typed) && (!line.ends_with(':') || value.is_function());
    if (suits && names.size() < max_completions) names.emplace(name);
  };
  evaluator.inspect([&] { each_name(evaluator, line, offer, 0); });
  if (!ends_in_field_access(line)) {
#define X(name, spelling) offer(spelling, {});
    EMBER_KEYWORD_TOKENS(X)
#undef X
  }
  return {typed.size(), {names.begin(), names.end()}};
}

Value value_named(ReplEvaluator& evaluator, std::string_view path) {
  for (std::string_view rest = path; is_name(characters::take_last_word(rest));
       rest.remove_suffix(1)) {
    if (ends_in_field_access(rest)) continue;
    Value value;
    if (rest.empty()) evaluator.inspect([&] { value = find_value(evaluator, path, 0); });
    return value;
  }
  return {};
}

NameSet global_names(ReplEvaluator& evaluator) {
  NameSet names;
  State& state = evaluator.session().state();
  evaluator.inspect([&] {
    each_own_field(state, state.globals,
                   [&](std::string_view name, const Value&) { names.emplace(name); });
  });
  return names;
}

std::string list_variables(ReplEvaluator& evaluator, const NameSet& predefined) {
  std::string text;
  State& state = evaluator.session().state();
  evaluator.inspect([&] {
    each_own_field(state, state.globals, [&](std::string_view name, const Value& value) {
      if (!predefined.contains(name)) append_formatted(text, "{} = {}\n", name, brief_text(value));
    });
  });
  for (const auto& [name, local] : evaluator.locals()) {
    append_formatted(text, "local {} = {}\n", name, brief_text(*local.upvalue->location));
  }
  return text.empty() ? "nothing is defined yet, besides the standard library\n" : printable(text);
}

}  // namespace ember
