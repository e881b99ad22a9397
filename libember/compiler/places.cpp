// Compiles reads of variables and fields, and assignments to them.
//
// The manual leaves the order of these steps open, but programs notice it, so it is that of the
// reference implementation: a local variable is read by the instruction that uses it, and an
// upvalue that holds a table is read as late as possible.
#include <algorithm>

#include "compiler/function_compiler.h"
#include "syntax/origins.h"

namespace ember {

FunctionCompiler::Place FunctionCompiler::place_of(const ast::Name& name) {
  const bool is_upvalue = name.storage == ast::Storage::upvalue;
  if (!name.global) {
    return {is_upvalue ? Place::Kind::upvalue : Place::Kind::local, name.index, name.span};
  }
  const int environment = name.storage == ast::Storage::constant
                              ? in_register(name.span, evaluate(*name.variable->constant))
                              : name.index;
  return {is_upvalue ? Place::Kind::global : Place::Kind::field, environment, name.span,
          constant_of(code_.string(name.name)), origin_of_environment(name)};
}

// Nothing for an upvalue that is about to be indexed, which is left to `place_of`.
std::optional<FunctionCompiler::Operand> FunctionCompiler::start_of(const ast::Suffixed& chain) {
  if (as_variable(*chain.first, ast::Storage::upvalue) && !ast::is_call(chain.suffixes[0])) {
    return std::nullopt;
  }
  return evaluate(*chain.first);
}

FunctionCompiler::Operand FunctionCompiler::key_of(const ast::Suffix& suffix) {
  if (const auto* field = suffix.try_as<ast::Field>())
    return constant_of(code_.string(field->name));
  return evaluate(*suffix.as<ast::Index>().key);
}

FunctionCompiler::Place FunctionCompiler::place_of(const ast::Suffixed& chain, std::size_t step,
                                                   std::optional<Operand> object) {
  const ast::Suffix& suffix = chain.suffixes[step];
  if (object) {
    return {Place::Kind::field, in_register(chain.first->span, *object), suffix.span,
            key_of(suffix), origin_of_prefix(chain, step)};
  }
  const auto& upvalue = chain.first->as<ast::Name>();
  Place place{upvalue.name == "_ENV" ? Place::Kind::global : Place::Kind::upvalue_field,
              upvalue.index, suffix.span, key_of(suffix), origin_of(upvalue)};
  if (!place.key.holds<StringIndex>()) fetch_table(place);
  return place;
}

FunctionCompiler::Place FunctionCompiler::target_place(const ast::Expression& target) {
  if (const auto* name = target.try_as<ast::Name>()) return place_of(*name);
  const auto& chain = target.as<ast::Suffixed>();
  const std::size_t last = chain.suffixes.size() - 1;
  return place_of(chain, last, last == 0 ? start_of(chain) : suffixed(chain, last, no_register));
}

// Copies a field's table from its upvalue into a temporary.
void FunctionCompiler::fetch_table(Place& place) {
  const int table = code_.reserve(place.span);
  code_.emit(place.span, Opcode::get_upvalue, table, place.index);
  place.kind = Place::Kind::field;
  place.index = table;
}

// Not for local variables, which need no reading.
FunctionCompiler::Operand FunctionCompiler::load(Place place, int base, int target) {
  if (place.kind == Place::Kind::upvalue_field) fetch_table(place);
  const int result = result_register(place.span, base, target);
  if (place.kind == Place::Kind::upvalue) {
    code_.emit(place.span, Opcode::get_upvalue, result, place.index);
  } else {
    code_.emit(place.span, place.kind == Place::Kind::global ? Opcode::get_global : Opcode::get,
               result, place.index, encode(place.key));
    code_.blame(0, place.table_origin);
  }
  return {result};
}

void FunctionCompiler::store(Place place, const Operand& value, Span statement) {
  const int base = code_.top();
  place.span.line = statement.line;
  if (place.kind == Place::Kind::upvalue_field) fetch_table(place);
  if (place.kind == Place::Kind::local) {
    move(place.span, place.index, value);
  } else if (place.kind == Place::Kind::upvalue) {
    code_.emit(place.span, Opcode::set_upvalue, place.index, in_register(place.span, value));
  } else {
    const std::int32_t key = encode(place.key);
    code_.emit(place.span, place.kind == Place::Kind::global ? Opcode::set_global : Opcode::set,
               place.index, key, encode(value));
    code_.blame(0, place.table_origin);
  }
  code_.free_from(base);
}

void FunctionCompiler::assign(const ast::Expression& target, const ast::Expression& value,
                              Span statement) {
  const int base = code_.top();
  const Place place = target_place(target);
  store(place, evaluate(value, place.kind == Place::Kind::local ? place.index : no_register),
        statement);
  code_.free_from(base);
}

// Targets are assigned from right to left, so in `t[i], i = 1, 2` the field needs a copy of `i`.
void FunctionCompiler::protect(std::vector<Place>& earlier, const Place& variable) {
  int copy = no_register;
  const auto copy_of_variable = [&] {
    if (copy != no_register) return copy;
    copy = code_.reserve(variable.span);
    code_.emit(variable.span,
               variable.kind == Place::Kind::local ? Opcode::move : Opcode::get_upvalue, copy,
               variable.index);
    return copy;
  };
  for (Place& place : earlier) {
    if (variable.kind == Place::Kind::local && place.kind == Place::Kind::field) {
      if (place.index == variable.index) place.index = copy_of_variable();
      if (place.key.index == variable.index) place.key.index = copy_of_variable();
    } else if (variable.kind == Place::Kind::upvalue && place.index == variable.index &&
               (place.kind == Place::Kind::upvalue_field || place.kind == Place::Kind::global)) {
      place.kind = Place::Kind::field;
      place.index = copy_of_variable();
    }
  }
}

void FunctionCompiler::assign_many(const ast::Assign& assignment) {
  const auto& expressions = assignment.values;
  const std::size_t count = assignment.targets.size();
  const int base = code_.top();
  // There must be room for every value, which also bounds the work of `protect`.
  code_.free_from(code_.reserve(assignment.span, count));

  std::vector<Place> places;
  places.reserve(count);
  for (const ast::Expression& target : assignment.targets) {
    const Place place = target_place(target);
    protect(places, place);
    places.push_back(place);
  }

  // A value waits in a temporary, unless nothing can change it before it is stored.
  std::vector<Operand> values;
  values.reserve(count);
  for (std::size_t index = 0; index + 1 < std::min(count, expressions.size()); ++index) {
    const ast::Expression& expression = expressions[index];
    const ast::Name* name = as_variable(expression, ast::Storage::local);
    Operand value = evaluate(expression);
    if (!value.is_constant() && value.index < base &&
        (name == nullptr || name->variable->assigned)) {
      const int copy = code_.reserve(expression.span);
      move(expression.span, copy, value);
      value = {copy};
    }
    values.push_back(value);
  }
  if (expressions.size() == count) {
    const Place& last = places.back();
    values.push_back(
        evaluate(expressions.back(), last.kind == Place::Kind::local ? last.index : no_register));
  } else {
    int next = code_.top();
    push_adjusted(expressions, values.size(), count - values.size(), assignment.span);
    while (values.size() < count) values.push_back({next++});
  }

  for (std::size_t index = count; index-- > 0;)
    store(places[index], values[index], assignment.span);
  code_.free_from(base);
}

}  // namespace ember
