// The syntax tree: one struct per kind of node. Switch on `node.kind`, then call `node.as<T>()`.
//
// Whatever Lua lets grow without limit (a + b + ..., a.b.c..., elseif) is a flat list, so code that
// walks a tree may recurse: no tree is deeper than `max_tree_depth`. Members after "Resolved" are
// not in the streams; resolver.h fills them in.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "support/arithmetic.h"
#include "support/source.h"
#include "syntax/arena.h"
#include "syntax/node.h"

namespace ember {
class Packer;
}

namespace ember::ast {

// Source nests 200 levels at most, as in Lua, and one level takes fewer than ten nodes.
inline constexpr int max_syntax_levels = 200;
inline constexpr int max_tree_depth = 2000;

// X(name, symbol)
#define EMBER_COMPARISONS(X) \
  X(equal, "==")             \
  X(not_equal, "~=")         \
  X(less, "<")               \
  X(less_equal, "<=")        \
  X(greater, ">")            \
  X(greater_equal, ">=")

enum class BinaryOperator : std::uint8_t {
#define X(name, ...) name,
  EMBER_BINARY_ARITHMETIC(X) EMBER_COMPARISONS(X)
#undef X
};
constexpr bool is_comparison(BinaryOperator op) { return op >= BinaryOperator::equal; }
// Not for comparisons.
constexpr Arithmetic arithmetic_of(BinaryOperator op) { return static_cast<Arithmetic>(op); }

enum class UnaryOperator : std::uint8_t { negate, bit_not, logical_not, length };
enum class Attribute : std::uint8_t { none, constant, close };

struct Block;
struct PackedNodes;  // See packer.h.

// The declaration of a local variable or parameter.
struct Variable : NodeOf<Kind::variable, Node> {
  Attribute attribute = Attribute::none;
  std::string_view name;
  // Resolved:
  // The literal that a compile-time constant stands for. Such a variable has no slot.
  const Expression* constant = nullptr;
  std::uint8_t slot = 0;  // The n-th active variable of a function lives in slot n.
  bool captured = false;  // Some closure has it as an upvalue.
  bool assigned = false;  // Some statement assigns to it after its declaration.
};

// Expressions.

struct Nil : NodeOf<Kind::nil, Expression> {};
struct True : NodeOf<Kind::true_, Expression> {};
struct False : NodeOf<Kind::false_, Expression> {};
struct Varargs : NodeOf<Kind::varargs, Expression> {};
struct IntegerLiteral : NodeOf<Kind::integer, Expression> {
  Integer value = 0;
};
struct FloatLiteral : NodeOf<Kind::floating, Expression> {
  double value = 0;
};
struct String : NodeOf<Kind::string, Expression> {
  std::string_view value;
};

enum class Storage : std::uint8_t { local, upvalue, constant };

struct Name : NodeOf<Kind::name, Expression> {
  // Resolved:
  // A global is a field of _ENV, and then the next three members say where _ENV is.
  bool global = false;
  Storage storage = Storage::local;
  std::uint8_t index = 0;              // The slot, or the index of the upvalue.
  const Variable* variable = nullptr;  // Null only for the main chunk's own _ENV.
  // As written:
  std::string_view name;
};

// Where a closure finds one of its upvalues when it is made.
struct Capture {
  std::string_view name;
  bool from_slot = false;  // Otherwise from an upvalue of the enclosing function.
  std::uint8_t index = 0;
  const Variable* variable = nullptr;  // Null only for the main chunk's own _ENV.
};

// The line is `linedefined`, 0 for a main chunk; `body->end_line` is that of the final return.
struct Function : NodeOf<Kind::function, Expression> {
  bool has_varargs = false;
  List<Variable> parameters;  // A method's `self` is here like any other.
  Block* body = nullptr;
  bool has_syntax_error = false;  // Only in the tree that a failed parse leaves.
  // Resolved:
  std::span<const Capture> captures;  // A main chunk has one: _ENV, from slot 0.
  std::string_view name;              // For listings: "main", "Stack:push", "anonymous".
  std::uint32_t ordinal = 0;          // In source order; the main chunk is 0.
  std::uint32_t slot_count = 0;       // The most slots that are active at once.
  std::uint32_t label_count = 0;
};

// `value`, `[key] = value`, or `name = value`, whose key is a String.
struct Item : NodeOf<Kind::item, Node> {
  std::uint16_t data_size = 0;  // Resolved; see table_data.h.
  Expression* key = nullptr;    // Null for a positional item.
  Expression* value = nullptr;
  const PackedNodes* packed = nullptr;  // If set, this stands for several items, and has no value.
};
struct Table : NodeOf<Kind::table, Expression> {
  List<Item> items;
};

struct Paren : NodeOf<Kind::paren, Expression> {
  Expression* inner = nullptr;
};
struct Unary : NodeOf<Kind::unary, Expression> {
  UnaryOperator op = UnaryOperator::negate;
  Expression* operand = nullptr;
};

// One step of a Binary. The span runs from the start of the chain; the line is the operator's.
struct Operation : NodeOf<Kind::operation, Node> {
  BinaryOperator op = BinaryOperator::add;
  Expression* operand = nullptr;
};
// Applies each operation in turn to the value so far: `a * b + c < d` is one chain of three.
struct Binary : NodeOf<Kind::binary, Expression> {
  Expression* first = nullptr;
  List<Operation> operations;  // At least one.
};

// These three have at least two operands.
struct And : NodeOf<Kind::and_, Expression> {
  List<Expression> operands;
};
struct Or : NodeOf<Kind::or_, Expression> {
  List<Expression> operands;
};
// Joins from the right, at most `max_syntax_levels` operands. The line is the last operator's.
struct Concat : NodeOf<Kind::concat, Expression> {
  List<Expression> operands;
};

// Applies each suffix in turn: `a.b[c](d):e()`. A suffix's span runs from the start of the chain.
// Its line is where the key ends, or where the arguments open.
struct Suffixed : NodeOf<Kind::suffixed, Expression> {
  Expression* first = nullptr;
  List<Suffix> suffixes;  // At least one.
};
struct Field : NodeOf<Kind::field, Suffix> {
  std::string_view name;
};
struct Index : NodeOf<Kind::index, Suffix> {
  Expression* key = nullptr;
};
struct Call : NodeOf<Kind::call, Suffix> {
  List<Expression> arguments;
};
struct MethodCall : NodeOf<Kind::method_call, Suffix> {
  std::string_view name;
  Span name_span;
  List<Expression> arguments;
};

// Statements.

// A scope. It takes in the parameters of its function, the variables of its `for`, and the
// condition of its `repeat`. The line is that of the last token before the closing one.
struct Block : NodeOf<Kind::block, Node> {
  std::uint32_t open_line = 0;  // Of the `then`, `do` or other token that opens it.
  std::uint32_t end_line = 0;   // Of the closing `end`, `else`, `elseif` or `until`.
  List<Statement> statements;
  const PackedNodes* packed = nullptr;  // If set, the statements are there instead.
  // Resolved:
  std::uint8_t level = 0;    // The slots that are active outside it.
  bool needs_close = false;  // One of its own variables is captured or to be closed.
};

// Only the last variable can be a compile-time constant. Its value is then not to be evaluated.
struct Local : NodeOf<Kind::local, Statement> {
  List<Variable> variables;  // At least one.
  List<Expression> values;
};
struct LocalFunction : NodeOf<Kind::local_function, Statement> {
  Variable* variable = nullptr;
  Function* function = nullptr;
};
// `function a.b:c() end`, which assigns. The target is a Name, or a Name with Field suffixes.
struct FunctionStatement : NodeOf<Kind::function_statement, Statement> {
  bool is_method = false;
  Expression* target = nullptr;
  Function* function = nullptr;
};
// A target is a Name, or a Suffixed that ends in a Field or Index. The line is the last one.
struct Assign : NodeOf<Kind::assign, Statement> {
  List<Expression> targets;  // At least one.
  List<Expression> values;   // At least one.
};
struct CallStatement : NodeOf<Kind::call_statement, Statement> {
  Suffixed* call = nullptr;  // Ends in a Call or MethodCall.
};
struct Do : NodeOf<Kind::do_, Statement> {
  Block* body = nullptr;
};
struct While : NodeOf<Kind::while_, Statement> {
  Expression* condition = nullptr;
  Block* body = nullptr;
};
struct Repeat : NodeOf<Kind::repeat, Statement> {
  Block* body = nullptr;
  Expression* condition = nullptr;
};
// An `if` or `elseif` with its block.
struct Clause : NodeOf<Kind::clause, Node> {
  Expression* condition = nullptr;
  Block* body = nullptr;
};
struct If : NodeOf<Kind::if_, Statement> {
  List<Clause> clauses;        // At least one.
  Block* otherwise = nullptr;  // May be null.
};

// Hidden slots come just before a loop's first variable.
inline constexpr std::string_view loop_state_name = "(for state)";
inline constexpr int numeric_for_slots = 3;
inline constexpr int generic_for_slots = 4;

struct NumericFor : NodeOf<Kind::numeric_for, Statement> {
  Variable* variable = nullptr;
  Expression* start = nullptr;
  Expression* limit = nullptr;
  Expression* step = nullptr;  // May be null.
  Block* body = nullptr;
};
// The last hidden slot is to be closed.
struct GenericFor : NodeOf<Kind::generic_for, Statement> {
  List<Variable> variables;  // At least one.
  List<Expression> values;   // At least one.
  Block* body = nullptr;
};

// A tree that was not made from source may have statements after a return.
struct Return : NodeOf<Kind::return_, Statement> {
  List<Expression> values;
  // Resolved:
  bool is_tail_call = false;  // The only value is a call, and no variable waits to be closed.
};

struct Label : NodeOf<Kind::label, Statement> {
  std::string_view name;
  // Resolved:
  const Block* block = nullptr;
  std::uint32_t position = 0;  // Among the block's statements.
  std::uint32_t ordinal = 0;   // Among the function's labels.
  // The slots that are active here. At the very end of a block, its variables no longer count.
  std::uint8_t level = 0;
};
struct Goto : NodeOf<Kind::goto_, Statement> {
  std::string_view name;
  // Resolved:
  const Label* target = nullptr;
  bool backward = false;
  bool needs_close = false;  // A slot from `target->level` up is captured or to be closed.
};
// Leaves the innermost loop.
struct Break : NodeOf<Kind::break_, Statement> {
  // Resolved:
  std::uint8_t level = 0;    // The slots that are active outside the loop.
  bool needs_close = false;  // A slot from `level` up is captured or to be closed.
};

// A whole tree, which owns its nodes and their strings.
struct Chunk {
  SourcePointer source;
  Arena arena;
  Function* main = nullptr;
  Packer* packer = nullptr;  // Null unless parts of the tree may be packed.
  // Resolved:
  std::vector<const Function*> functions;  // By ordinal. Empty with a packer.
};

inline const Expression& without_parentheses(const Expression& expression) {
  const Expression* inner = &expression;
  while (const auto* paren = inner->try_as<Paren>()) inner = paren->inner;
  return *inner;
}

// Null unless the expression is the name of a variable that is stored that way.
inline const Name* as_variable(const Expression& expression, Storage storage) {
  const auto* name = expression.try_as<Name>();
  return name != nullptr && !name->global && name->storage == storage ? name : nullptr;
}

inline bool is_call(const Suffix& suffix) { return suffix.is<Call>() || suffix.is<MethodCall>(); }
inline bool is_call(const Expression& expression) {
  return expression.is<Suffixed>() && is_call(expression.as<Suffixed>().suffixes.back());
}
// Whether it gives all its values when it comes last in a list.
inline bool has_multiple_values(const Expression& expression) {
  return expression.is<Varargs>() || is_call(expression);
}
inline bool is_assignable(const Expression& expression) {
  return expression.is<Name>() || (expression.is<Suffixed>() && !is_call(expression));
}

}  // namespace ember::ast
