// Lua works out these names from its own bytecode. The same names are read off the tree here.
#include "syntax/origins.h"

#include "syntax/aliases.h"
#include "syntax/constants.h"

namespace ember {

using namespace ast;

namespace {

Origin origin_of_variable(const Name& name, std::string_view spelling) {
  if (name.storage == Storage::constant) {
    Origin origin = origin_of(*name.variable->constant);
    origin.span = name.span;
    return origin;
  }
  if (is_alias(spelling)) return {OriginKind::none, {}, name.span};
  return {name.storage == Storage::local ? OriginKind::local : OriginKind::upvalue, spelling,
          name.span};
}

bool is_environment(const Expression& table) {
  const auto* name = essence_of(table).try_as<Name>();
  return name != nullptr && name->name == "_ENV";
}

}  // namespace

Origin origin_of(const Expression& expression) {
  const Expression& node = essence_of(expression);
  switch (node.kind) {
    case Kind::string: return {OriginKind::constant, node.as<String>().value, node.span};
    case Kind::name: {
      const auto& name = node.as<Name>();
      if (name.global) return {OriginKind::global, name.name, name.span};
      return origin_of_variable(name, name.name);
    }
    case Kind::suffixed:
      return origin_of_prefix(node.as<Suffixed>(), node.as<Suffixed>().suffixes.size());
    default: return {OriginKind::none, {}, expression.span};
  }
}

Origin origin_of_prefix(const Suffixed& chain, std::size_t steps) {
  if (steps == 0) return origin_of(*chain.first);
  const Suffix& last = chain.suffixes[steps - 1];
  if (is_call(last)) return {OriginKind::none, {}, last.span};

  const OriginKind kind =
      steps == 1 && is_environment(*chain.first) ? OriginKind::global : OriginKind::field;
  if (const auto* field = last.try_as<Field>()) return {kind, field->name, last.span};
  if (const std::optional<Literal> key = constant_value(*last.as<Index>().key)) {
    if (const auto* string = std::get_if<std::string_view>(&*key))
      return {kind, *string, last.span};
    // Lua has an instruction for keys that fit in a byte, and its messages show it.
    const auto* integer = std::get_if<Integer>(&*key);
    if (integer != nullptr && *integer >= 0 && *integer <= 255) {
      return {OriginKind::field, "integer index", last.span};
    }
  }
  return {kind, "?", last.span};
}

Origin origin_of_prefix(const Binary& chain, std::size_t steps) {
  if (steps == 0) return origin_of(*chain.first);
  return {OriginKind::none, {}, chain.operations[steps - 1].span};
}

Origin origin_of_method(const MethodCall& call) {
  return {OriginKind::method, call.name, call.name_span};
}

Origin origin_of_environment(const Name& global) { return origin_of_variable(global, "_ENV"); }

}  // namespace ember
