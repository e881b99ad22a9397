// Prints a tree as Lua. A tree that came from source parses back to itself. Any other gives source
// that does the same, with parentheses, new names and `do return end` where the grammar needs them.
#include <cmath>
#include <utility>

#include "support/text.h"
#include "syntax/ast_description.h"
#include "syntax/formats/ast_stream.h"
#include "syntax/formats/lua_names.h"
#include "syntax/lexer.h"
#include "syntax/priorities.h"

namespace ember {

using namespace ast;

namespace {

constexpr int highest_priority = 100;
constexpr std::size_t line_width = 80;

// There is no numeral for these, so they are written with an operator.
int priority_of_float(double value) {
  if (std::signbit(value) != std::isnan(value)) return unary_priority;
  return std::isnan(value) ? priority_of(BinaryOperator::divide) : highest_priority;
}

// Of the loosest operator that stands outside any parentheses.
int loosest_priority(const Expression& expression) {
  switch (expression.kind) {
    case Kind::or_: return or_priority;
    case Kind::and_: return and_priority;
    case Kind::concat: return concat_priority;
    case Kind::unary: return unary_priority;
    case Kind::binary: return priority_of(expression.as<Binary>().operations.back().op);
    case Kind::floating: return priority_of_float(expression.as<FloatLiteral>().value);
    default: return highest_priority;
  }
}

// The left operand of an operator needs a priority above this.
int left_limit(BinaryOperator op) {
  return op == BinaryOperator::power ? priority_of(op) : priority_of(op) - 1;
}

bool can_take_suffix(const Expression& expression) {
  return expression.is<Name>() || expression.is<Paren>() || expression.is<Suffixed>();
}

// Whether it has at most `room` nodes, and no function.
bool is_small(const Node& node, int& room) {
  if (node.is<Function>() || --room < 0) return false;
  bool small = true;
  for_each_child(node,
                 [&](const Role&, const Node& child) { small = small && is_small(child, room); });
  return small;
}

bool defines_function(const Statement& statement) {
  return statement.is<LocalFunction>() || statement.is<FunctionStatement>();
}

class LuaPrinter {
public:
  explicit LuaPrinter(const Block& body) : names_(body) {}

  std::string print(const Block& body) {
    statements(body);
    return text_.empty() ? "" : text_.substr(1) + '\n';
  }

private:
  void put(std::string_view text) { text_ += text; }
  void new_line() {
    text_ += '\n';
    line_start_ = text_.size();
    text_.append(2 * depth_, ' ');
  }

  template <typename T>
  void list(const List<T>& items, std::size_t first = 0) {
    for (std::size_t index = first; index < items.size(); ++index) {
      if (index > first) put(", ");
      if constexpr (std::is_same_v<T, Variable>) {
        variable(items[index]);
      } else {
        expression(items[index]);
      }
    }
  }

  void variable(const Variable& node) {
    put(names_.of(node.name));
    if (node.attribute != Attribute::none)
      append_formatted(text_, " <{}>", word_of(node.attribute));
  }

  // Statements.

  void statements(const Block& block) {
    const Statement* previous = nullptr;
    for (const Statement& each : block.statements) {
      if (previous != nullptr && (defines_function(*previous) || defines_function(each))) put("\n");
      new_line();
      const std::size_t start = text_.size();
      const bool returns_early = each.is<Return>() && &each != &block.statements.back();
      if (returns_early) put("do ");
      statement(each);
      if (returns_early) put(" end");
      // It would otherwise continue the statement before.
      if (previous != nullptr && text_[start] == '(') text_.insert(start, ";");
      previous = &each;
    }
  }

  void block(const Block& body, std::string_view closer) {
    ++depth_;
    statements(body);
    --depth_;
    body.statements.empty() ? put(" ") : new_line();
    put(closer);
  }

  void values_after(std::string_view separator, const List<Expression>& values) {
    if (!values.empty()) put(separator);
    list(values);
  }

  void loop_body(const Block& body) {
    put(" do");
    block(body, "end");
  }

  void statement(const Statement& node) {
    switch (node.kind) {
      case Kind::local:
        put("local ");
        list(node.as<Local>().variables);
        return values_after(" = ", node.as<Local>().values);
      case Kind::local_function:
        put("local function ");
        variable(*node.as<LocalFunction>().variable);
        return function_body(*node.as<LocalFunction>().function);
      case Kind::function_statement: return function_statement(node.as<FunctionStatement>());
      case Kind::assign:
        list(node.as<Assign>().targets);
        return values_after(" = ", node.as<Assign>().values);
      case Kind::call_statement: return expression(*node.as<CallStatement>().call);
      case Kind::do_: put("do"); return block(*node.as<Do>().body, "end");
      case Kind::while_:
        put("while ");
        expression(*node.as<While>().condition);
        return loop_body(*node.as<While>().body);
      case Kind::repeat:
        put("repeat");
        block(*node.as<Repeat>().body, "until ");
        return expression(*node.as<Repeat>().condition);
      case Kind::if_: return if_statement(node.as<If>());
      case Kind::numeric_for: return numeric_for(node.as<NumericFor>());
      case Kind::generic_for:
        put("for ");
        list(node.as<GenericFor>().variables);
        values_after(" in ", node.as<GenericFor>().values);
        return loop_body(*node.as<GenericFor>().body);
      case Kind::return_: put("return"); return values_after(" ", node.as<Return>().values);
      case Kind::break_: return put("break");
      case Kind::goto_: return append_formatted(text_, "goto {}", names_.of(node.as<Goto>().name));
      default: return append_formatted(text_, "::{}::", names_.of(node.as<Label>().name));
    }
  }

  void if_statement(const If& node) {
    put("if ");
    for (const Clause& clause : node.clauses) {
      expression(*clause.condition);
      put(" then");
      const bool is_last = &clause == &node.clauses.back();
      block(*clause.body, !is_last ? "elseif " : node.otherwise != nullptr ? "else" : "end");
    }
    if (node.otherwise != nullptr) block(*node.otherwise, "end");
  }

  void numeric_for(const NumericFor& node) {
    put("for ");
    variable(*node.variable);
    const char* separator = " = ";
    for (const Expression* control : {node.start, node.limit, node.step}) {
      if (control == nullptr) continue;
      put(std::exchange(separator, ", "));
      expression(*control);
    }
    loop_body(*node.body);
  }

  void function_statement(const FunctionStatement& node) {
    const std::size_t start = text_.size();
    expression(*node.target);
    if (text_.find('[', start) != std::string::npos) {
      put(" = ");
      return expression(*node.function);
    }
    const List<Variable>& parameters = node.function->parameters;
    const bool has_colon = node.is_method && node.target->is<Suffixed>() && !parameters.empty() &&
                           parameters.front().name == "self";
    if (has_colon) text_[text_.rfind('.')] = ':';
    text_.insert(start, "function ");
    function_body(*node.function, has_colon ? 1 : 0);
  }

  void function_body(const Function& node, std::size_t hidden_parameters = 0) {
    put("(");
    list(node.parameters, hidden_parameters);
    if (node.has_varargs) put(node.parameters.size() > hidden_parameters ? ", ..." : "...");
    put(")");
    block(*node.body, "end");
  }

  // Expressions.

  void parenthesized(const Expression& node) {
    put("(");
    expression(node);
    put(")");
  }

  void operand(const Expression& node, int limit) {
    loosest_priority(node) > limit ? expression(node) : parenthesized(node);
  }

  // A unary operator may begin any right operand, as in `2 ^ -1`.
  void right_operand(const Expression& node, int limit) {
    loosest_priority(node) == unary_priority ? expression(node) : operand(node, limit);
  }

  void operands(const List<Expression>& nodes, std::string_view separator, int priority) {
    for (const Expression& node : nodes) {
      if (&node != &nodes.front()) put(separator);
      operand(node, priority);
    }
  }

  void expression(const Expression& node) {
    switch (node.kind) {
      case Kind::varargs: return put("...");
      case Kind::integer: return integer(node.as<IntegerLiteral>().value);
      case Kind::floating: return floating(node.as<FloatLiteral>().value);
      case Kind::string: return append_quoted(text_, node.as<String>().value);
      case Kind::name: return name(node.as<Name>());
      case Kind::function: put("function"); return function_body(node.as<Function>());
      case Kind::table: return table(node.as<Table>());
      case Kind::paren: return parenthesized(*node.as<Paren>().inner);
      case Kind::unary: return unary(node.as<Unary>());
      case Kind::binary: return binary(node.as<Binary>());
      case Kind::and_: return operands(node.as<And>().operands, " and ", and_priority);
      case Kind::or_: return operands(node.as<Or>().operands, " or ", or_priority);
      case Kind::concat: return operands(node.as<Concat>().operands, " .. ", concat_priority);
      case Kind::suffixed: return suffixed(node.as<Suffixed>());
      default: return put(kind_name(node.kind));
    }
  }

  // Only a hexadecimal numeral, which wraps around, can be negative.
  void integer(Integer value) {
    if (value >= 0) return put(exact_numeral(value));
    append_formatted(text_, "{:#x}", static_cast<Unsigned>(value));
  }

  void floating(double value) {
    if (std::isnan(value)) return put(std::signbit(value) ? "0 / 0" : "-(0 / 0)");
    if (std::isinf(value)) return put(value < 0 ? "-1e999" : "1e999");
    put(exact_numeral(value));
  }

  void name(const Name& node) {
    if (!node.global || is_name(node.name)) return put(names_.of(node.name));
    put("_ENV");
    field(node.name);
  }

  void field(std::string_view key) {
    is_name(key) ? append_formatted(text_, ".{}", key)
                 : append_formatted(text_, "[{}]", quoted_string(key));
  }

  void unary(const Unary& node) {
    put(word_of(node.op));
    // Two minus signs together would begin a comment.
    if (node.op == UnaryOperator::logical_not ||
        loosest_priority(*node.operand) == unary_priority) {
      put(" ");
    }
    right_operand(*node.operand, unary_priority);
  }

  void binary(const Binary& chain) {
    const List<Operation>& steps = chain.operations;
    const auto closes_before = [&](std::size_t step) {
      return step > 0 && priority_of(steps[step - 1].op) <= left_limit(steps[step].op);
    };
    for (std::size_t step = 0; step < steps.size(); ++step) put(closes_before(step) ? "(" : "");
    operand(*chain.first, left_limit(steps.front().op));
    for (std::size_t step = 0; step < steps.size(); ++step) {
      append_formatted(text_, "{} {} ", closes_before(step) ? ")" : "", word_of(steps[step].op));
      right_operand(*steps[step].operand, right_priority_of(steps[step].op));
    }
  }

  void suffixed(const Suffixed& chain) {
    // `:` takes only a name, so a function binds any other method to its object.
    const auto needs_binding = [](const Suffix& suffix) {
      return suffix.is<MethodCall>() && !is_name(suffix.as<MethodCall>().name);
    };
    for (const Suffix& suffix : chain.suffixes) {
      if (!needs_binding(suffix)) continue;
      put("(function(self, key) local method = self[key] "
          "return function(...) return method(self, ...) end end)(");
    }
    can_take_suffix(*chain.first) ? expression(*chain.first) : parenthesized(*chain.first);
    for (const Suffix& suffix : chain.suffixes) {
      if (const auto* member = suffix.try_as<Field>()) {
        field(member->name);
      } else if (const auto* index = suffix.try_as<Index>()) {
        subscript(*index->key);
      } else if (const auto* method = suffix.try_as<MethodCall>()) {
        put(needs_binding(suffix) ? formatted(", {})", quoted_string(method->name))
                                  : formatted(":{}", method->name));
        arguments(method->arguments);
      } else {
        arguments(suffix.as<Call>().arguments);
      }
    }
  }

  void subscript(const Expression& key) {
    put("[");
    expression(key);
    put("]");
  }

  void arguments(const List<Expression>& values) {
    put("(");
    list(values);
    put(")");
  }

  void table(const Table& node) {
    int room = 20;
    const bool is_one_line = is_small(node, room);
    put("{");
    depth_ += is_one_line ? 0 : 1;
    bool follows_leaf = false;
    for (const Item& each : node.items) {
      const bool is_leaf = each.key == nullptr && each.value->kind <= Kind::name;
      const bool shares_line = is_leaf && follows_leaf && text_.size() - line_start_ < line_width;
      if (&each != &node.items.front()) put(is_one_line || shares_line ? ", " : ",");
      if (!is_one_line && !shares_line) new_line();
      item(each);
      follows_leaf = is_leaf;
    }
    if (!is_one_line) {
      --depth_;
      put(",");
      new_line();
    }
    put("}");
  }

  void item(const Item& node) {
    if (node.key != nullptr) {
      const auto* key = node.key->try_as<String>();
      key != nullptr&& is_name(key->value) ? put(key->value) : subscript(*node.key);
      put(" = ");
    }
    expression(*node.value);
  }

  LuaNames names_;
  std::string text_;
  std::size_t line_start_ = 0;
  std::size_t depth_ = 0;
};

}  // namespace

std::string ast_as_lua(const Chunk& chunk) {
  return LuaPrinter(*chunk.main->body).print(*chunk.main->body);
}

}  // namespace ember
