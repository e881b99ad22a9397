// What every node of the syntax tree has in common: a kind, a span, and lists of children.
#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>

#include "support/source.h"

namespace ember::ast {

// X(struct, kind). Binary streams hold the kinds' numbers, so a new kind goes last.
// clang-format off
#define EMBER_NODES(X) \
  X(Nil, nil) X(True, true_) X(False, false_) X(IntegerLiteral, integer) X(FloatLiteral, floating) \
  X(String, string) X(Varargs, varargs) X(Name, name) X(Function, function) X(Table, table) \
  X(Paren, paren) X(Unary, unary) X(Binary, binary) X(And, and_) X(Or, or_) X(Concat, concat) \
  X(Suffixed, suffixed) \
  X(Field, field) X(Index, index) X(Call, call) X(MethodCall, method_call) \
  X(Local, local) X(LocalFunction, local_function) X(FunctionStatement, function_statement) \
  X(Assign, assign) X(CallStatement, call_statement) X(Do, do_) X(While, while_) \
  X(Repeat, repeat) X(If, if_) X(NumericFor, numeric_for) X(GenericFor, generic_for) \
  X(Return, return_) X(Break, break_) X(Goto, goto_) X(Label, label) \
  X(Block, block) X(Variable, variable) X(Item, item) X(Operation, operation) X(Clause, clause)
// clang-format on

enum class Kind : std::uint8_t {
#define X(Type, name) name,
  EMBER_NODES(X)
#undef X
};

struct Node {
  explicit Node(Kind kind) : kind(kind) {}

  template <typename T>
  bool is() const {
    return kind == T::own_kind;
  }
  template <typename T>
  const T& as() const {
    assert(is<T>());
    return static_cast<const T&>(*this);
  }
  template <typename T>
  T& as() {
    assert(is<T>());
    return static_cast<T&>(*this);
  }
  // Null when the node is of another kind.
  template <typename T>
  const T* try_as() const {
    return is<T>() ? static_cast<const T*>(this) : nullptr;
  }

  // All of the node's text. The line is the one that Lua reports for it: its first, unless the
  // node's comment says otherwise. All zero in a tree written without positions.
  Span span;
  Kind kind;
};

struct Expression : Node {
  using Node::Node;
};
struct Suffix : Node {
  using Node::Node;
};
struct Statement : Node {
  using Node::Node;
};

template <Kind own, typename Base>
struct NodeOf : Base {
  static constexpr Kind own_kind = own;
  NodeOf() : Base(own) {}
};

struct NodeList {
  Node** nodes = nullptr;
  std::size_t count = 0;
};

// Children of one type. Indexing and iterating give references.
template <typename T>
struct List : NodeList {
  struct Iterator {
    T& operator*() const { return static_cast<T&>(**place); }
    void operator++() { ++place; }
    bool operator==(const Iterator&) const = default;

    Node** place;
  };

  Iterator begin() const { return {nodes}; }
  Iterator end() const { return {nodes + count}; }
  std::size_t size() const { return count; }
  bool empty() const { return count == 0; }
  T& operator[](std::size_t index) const { return static_cast<T&>(*nodes[index]); }
  T& front() const { return (*this)[0]; }
  T& back() const { return (*this)[count - 1]; }
};

}  // namespace ember::ast
