// What each kind of node holds, described once. The text, binary, JSON and Graphviz forms and the
// manual's reference table are all visitors of this description.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "syntax/ast.h"

namespace ember::ast {

// A place for children.
struct Role {
  std::string_view name;     // In JSON.
  std::size_t minimum = 1;   // 0 makes a single child optional.
  std::string_view label{};  // In text, where the child's kind alone would not tell its place.
};

// Calls the visitor for each member of the node that streams hold: values first, then positions,
// then children. Binary streams depend on the order.
template <typename AnyNode, typename Visitor>
void describe(AnyNode& node, Visitor& visit) {
  // Each case is a function of its own, so that an unoptimised build does not keep the temporaries
  // of them all on the stack for every level of a tree.
#define EMBER_CASE(Type, ...)                                                       \
  case Type::own_kind: {                                                            \
    static constexpr auto members = [](auto& own, Visitor& visit) { __VA_ARGS__; }; \
    return members(node.template as<Type>(), visit);                                \
  }
  // clang-format off
  switch (node.kind) {
    case Kind::nil: case Kind::true_: case Kind::false_: case Kind::varargs: case Kind::break_:
      return;
    EMBER_CASE(IntegerLiteral, visit.value("value", own.value))
    EMBER_CASE(FloatLiteral, visit.value("value", own.value))
    EMBER_CASE(String, visit.value("value", own.value))
    EMBER_CASE(Name, visit.name("name", own.name))
    EMBER_CASE(Function, visit.flag("varargs", own.has_varargs);
                         visit.children({"parameters", 0}, own.parameters);
                         visit.child({"body"}, own.body))
    EMBER_CASE(Table, visit.children({"items", 0}, own.items))
    EMBER_CASE(Item, visit.child({"key", 0, "key:"}, own.key);
                     visit.child({"value"}, own.value))
    EMBER_CASE(Paren, visit.child({"inner"}, own.inner))
    EMBER_CASE(Unary, visit.choice("operator", own.op);
                      visit.child({"operand"}, own.operand))
    EMBER_CASE(Binary, visit.child({"first"}, own.first);
                       visit.children({"operations"}, own.operations))
    EMBER_CASE(Operation, visit.choice("operator", own.op);
                          visit.child({"operand"}, own.operand))
    EMBER_CASE(And, visit.children({"operands", 2}, own.operands))
    EMBER_CASE(Or, visit.children({"operands", 2}, own.operands))
    EMBER_CASE(Concat, visit.children({"operands", 2}, own.operands))
    EMBER_CASE(Suffixed, visit.child({"first"}, own.first);
                         visit.children({"suffixes"}, own.suffixes))
    EMBER_CASE(Field, visit.name("name", own.name))
    EMBER_CASE(Index, visit.child({"key"}, own.key))
    EMBER_CASE(Call, visit.children({"arguments", 0}, own.arguments))
    EMBER_CASE(MethodCall, visit.name("name", own.name);
                           visit.position("name_span", own.name_span);
                           visit.children({"arguments", 0}, own.arguments))
    EMBER_CASE(Block, visit.line("opens", own.open_line);
                      visit.line("closes", own.end_line);
                      visit.children({"statements", 0}, own.statements))
    EMBER_CASE(Variable, visit.name("name", own.name);
                         visit.choice("attribute", own.attribute))
    EMBER_CASE(Local, visit.children({"variables"}, own.variables);
                      visit.children({"values", 0}, own.values))
    EMBER_CASE(LocalFunction, visit.child({"variable"}, own.variable);
                              visit.child({"function"}, own.function))
    EMBER_CASE(FunctionStatement, visit.flag("method", own.is_method);
                                  visit.child({"target"}, own.target);
                                  visit.child({"function"}, own.function))
    EMBER_CASE(Assign, visit.children({"targets", 1, "target:"}, own.targets);
                       visit.children({"values"}, own.values))
    EMBER_CASE(CallStatement, visit.child({"call"}, own.call))
    EMBER_CASE(Do, visit.child({"body"}, own.body))
    EMBER_CASE(While, visit.child({"condition"}, own.condition);
                      visit.child({"body"}, own.body))
    EMBER_CASE(Repeat, visit.child({"body"}, own.body);
                       visit.child({"condition"}, own.condition))
    EMBER_CASE(If, visit.children({"clauses"}, own.clauses);
                   visit.child({"else", 0, "else:"}, own.otherwise))
    EMBER_CASE(Clause, visit.child({"condition"}, own.condition);
                       visit.child({"body"}, own.body))
    EMBER_CASE(NumericFor, visit.child({"variable"}, own.variable);
                           visit.child({"start"}, own.start);
                           visit.child({"limit"}, own.limit);
                           visit.child({"step", 0}, own.step);
                           visit.child({"body"}, own.body))
    EMBER_CASE(GenericFor, visit.children({"variables"}, own.variables);
                           visit.children({"values"}, own.values);
                           visit.child({"body"}, own.body))
    EMBER_CASE(Return, visit.children({"values", 0}, own.values))
    EMBER_CASE(Goto, visit.name("label", own.name))
    EMBER_CASE(Label, visit.name("name", own.name))
  }
    // clang-format on
#undef EMBER_CASE
}

// How the text and JSON forms spell each choice. An empty word is left out.
constexpr auto words_of(BinaryOperator) {
#define ARITHMETIC(name, metamethod, symbol) std::string_view(symbol),
#define COMPARISON(name, symbol) std::string_view(symbol),
  return std::array{EMBER_BINARY_ARITHMETIC(ARITHMETIC) EMBER_COMPARISONS(COMPARISON)};
#undef ARITHMETIC
#undef COMPARISON
}
constexpr std::array<std::string_view, 4> words_of(UnaryOperator) { return {"-", "~", "not", "#"}; }
constexpr std::array<std::string_view, 3> words_of(Attribute) { return {"", "const", "close"}; }

template <typename Choice>
constexpr std::string_view word_of(Choice choice) {
  return words_of(choice)[static_cast<std::size_t>(choice)];
}
template <typename Choice>
constexpr std::optional<Choice> choice_named(std::string_view word) {
  constexpr auto words = words_of(Choice());
  for (std::size_t index = 0; index < words.size(); ++index) {
    if (words[index] == word) return static_cast<Choice>(index);
  }
  return std::nullopt;
}

// Whether a node of this kind is a T.
template <typename T>
inline constexpr std::array kinds_of = {
#define X(Type, name) std::is_base_of_v<T, Type>,
    EMBER_NODES(X)
#undef X
};
inline constexpr std::size_t kind_count = kinds_of<Node>.size();
template <typename T>
constexpr bool is_a(Kind kind) {
  return kinds_of<T>[static_cast<std::size_t>(kind)];
}

std::string_view kind_name(Kind kind);
std::optional<Kind> kind_named(std::string_view name);

// "expression", "statement", "suffix", or the name of the one kind.
template <typename T>
std::string_view category_name() {
  if constexpr (std::is_same_v<T, Expression>) {
    return "expression";
  } else if constexpr (std::is_same_v<T, Statement>) {
    return "statement";
  } else if constexpr (std::is_same_v<T, Suffix>) {
    return "suffix";
  } else {
    return kind_name(T::own_kind);
  }
}

Node* make_node(Arena& arena, Kind kind);

// What is wrong with a node that has all its children, by the rules that the description cannot
// state. Empty when nothing is.
std::string_view flaw_of(const Node& node);

// How the text form writes the kind: its own line ("unary -|~|not|#"), and its children.
struct Synopsis {
  std::string line;
  std::string children;
  std::string json_members;
};
Synopsis synopsis_of(Kind kind);

// A visitor that ignores everything, for those that care about only some members.
struct IgnoringVisitor {
  void value(std::string_view, const auto&) {}
  void name(std::string_view, std::string_view) {}
  void choice(std::string_view, auto) {}
  void flag(std::string_view, bool) {}
  void line(std::string_view, std::uint32_t) {}
  void position(std::string_view, Span) {}
  void child(const Role&, const Node*) {}
  void children(const Role&, const NodeList&) {}
};

// Calls `action(role, child)` for each child, in source order.
template <typename Action>
void for_each_child(const Node& node, Action action) {
  struct : IgnoringVisitor {
    void child(const Role& role, const Node* each) {
      if (each != nullptr) (*action)(role, *each);
    }
    void children(const Role& role, const NodeList& list) {
      for (std::size_t index = 0; index < list.count; ++index) child(role, list.nodes[index]);
    }
    Action* action;
  } visitor;
  visitor.action = &action;
  describe(node, visitor);
}

}  // namespace ember::ast
