// Walks the tree in source order, and tells Scopes what comes into view and what is used.
#include "syntax/resolver.h"

#include <string>

#include "support/format.h"
#include "syntax/constants.h"
#include "syntax/lexer.h"
#include "syntax/packer.h"
#include "syntax/scopes.h"
#include "syntax/table_data.h"

namespace ember {

using namespace ast;

namespace {

class Resolver {
public:
  Resolver(Chunk& chunk, std::vector<Diagnostic>& errors)
      : chunk_(chunk), errors_(errors), scopes_(chunk, errors) {}

  void function(Function& node) {
    if (node.name.empty()) node.name = "anonymous";
    node.ordinal = function_count_++;
    if (chunk_.packer == nullptr) chunk_.functions.push_back(&node);
    node.body->packed != nullptr ? packed_function(node) : body_of(node);
  }

private:
  void body_of(Function& node) {
    scopes_.open_function(node);
    block(*node.body, node.parameters);
    scopes_.close_function();
  }

  void packed_function(Function& node) {
    Packer& packer = *chunk_.packer;
    const Arena::Mark start = chunk_.arena.mark();
    node.body->statements = packer.unpack_statements(*node.body->packed, chunk_);
    body_of(node);
    if (packer.on_resolved && errors_.empty() && !chunk_.main->has_syntax_error)
      packer.on_resolved(chunk_, node, scopes_.function_depth() + 1);
    node.body->statements = {};
    node.captures = {};
    chunk_.arena.rewind(start);
  }

  void block(Block& node, const List<Variable>& variables = {}, Expression* until = nullptr) {
    scopes_.open_block(node);
    for (Variable& variable : variables) scopes_.declare(variable);

    // Labels with nothing after them are outside the scope of the block's variables.
    std::size_t scope_end = node.statements.size();
    while (until == nullptr && scope_end > 0 && node.statements[scope_end - 1].is<Label>()) {
      --scope_end;
    }
    for (std::size_t position = 0; position < node.statements.size();) {
      const std::size_t first = position;
      while (position < node.statements.size() && node.statements[position].is<Label>()) ++position;
      if (position == first) {
        statement(node.statements[position++]);
        continue;
      }
      // Lua takes a run of labels from the last to the first, which shows in its errors.
      for (std::size_t place = position; place-- > first;) {
        auto& label = node.statements[place].as<Label>();
        label.position = static_cast<std::uint32_t>(place);
        scopes_.add_label(label, place >= scope_end);
      }
    }
    if (until != nullptr) expression(*until);
    scopes_.close_block();
  }

  void loop(Block& body, int hidden_slots, const List<Variable>& variables = {},
            Expression* until = nullptr) {
    const Span header = variables.empty() ? body.span : variables.front().span;
    scopes_.open_loop(header, hidden_slots, hidden_slots == generic_for_slots);
    block(body, variables, until);
    scopes_.close_loop();
  }

  void statement(Statement& node) {
    switch (node.kind) {
      case Kind::local: return local(node.as<Local>());
      case Kind::local_function: {
        auto& definition = node.as<LocalFunction>();
        scopes_.declare(*definition.variable);
        definition.function->name = definition.variable->name;
        return function(*definition.function);
      }
      case Kind::function_statement: {
        auto& definition = node.as<FunctionStatement>();
        target(*definition.target, Lookahead{node.span.end});
        name_function(*definition.function, *definition.target, definition.is_method);
        return function(*definition.function);
      }
      case Kind::assign: {
        auto& assign = node.as<Assign>();
        for (Expression& each : assign.targets) target(each, Lookahead{each.span.end});
        name_function(assign.values.front(), assign.targets.front(), false);
        return expressions(assign.values);
      }
      case Kind::call_statement: return expression(*node.as<CallStatement>().call);
      case Kind::do_: return block(*node.as<Do>().body);
      case Kind::while_:
        expression(*node.as<While>().condition);
        return loop(*node.as<While>().body, 0);
      case Kind::repeat: return loop(*node.as<Repeat>().body, 0, {}, node.as<Repeat>().condition);
      case Kind::if_:
        for (Clause& clause : node.as<If>().clauses) {
          expression(*clause.condition);
          block(*clause.body);
        }
        if (node.as<If>().otherwise != nullptr) block(*node.as<If>().otherwise);
        return;
      case Kind::numeric_for: return numeric_for(node.as<NumericFor>());
      case Kind::generic_for: {
        auto& each = node.as<GenericFor>();
        expressions(each.values);
        return loop(*each.body, generic_for_slots, each.variables);
      }
      case Kind::return_: {
        auto& result = node.as<Return>();
        result.is_tail_call = result.values.size() == 1 && is_call(result.values.front()) &&
                              !scopes_.has_variable_to_close();
        return expressions(result.values);
      }
      case Kind::break_: return scopes_.add_break(node.as<Break>());
      case Kind::goto_: return scopes_.add_goto(node.as<Goto>());
      default: return;
    }
  }

  void numeric_for(NumericFor& node) {
    expression(*node.start);
    expression(*node.limit);
    if (node.step != nullptr) expression(*node.step);
    Node* variable = node.variable;
    loop(*node.body, numeric_for_slots, {{&variable, 1}});
  }

  void local(Local& node) {
    if (!node.values.empty() && node.values.front().is<Function>()) {
      node.values.front().as<Function>().name = node.variables.front().name;
    }
    expressions(node.values);

    Variable& last = node.variables.back();
    if (last.attribute == Attribute::constant && node.values.size() == node.variables.size()) {
      if (const std::optional<Literal> value = constant_value(node.values.back())) {
        last.constant = make_literal(chunk_.arena, *value, node.values.back().span);
      }
    }
    int to_close = 0;
    for (Variable& variable : node.variables) {
      if (variable.attribute == Attribute::close && ++to_close == 2) {
        const Lookahead after_attribute{.offset = variable.span.end, .tokens_later = 3};
        scopes_
            .report(variable.span, "multiple to-be-closed variables in local list", after_attribute)
            .help = "give each one a `local` statement of its own";
      }
      scopes_.declare(variable);
    }
  }

  void target(Expression& node, Lookahead lookahead) {
    if (!node.is<Name>()) return expression(node);
    Variable* variable = scopes_.bind(node.as<Name>());
    if (variable == nullptr) return;
    variable->assigned = true;
    if (variable->attribute != Attribute::none) {
      scopes_
          .report(node.span, formatted("attempt to assign to const variable '{}'", variable->name),
                  lookahead)
          .notes.push_back({"it is declared here", {chunk_.source, variable->span}});
    }
  }

  // A function is listed under the name, or the dotted path, that it is first assigned to.
  void name_function(Expression& value, const Expression& target, bool is_method) {
    if (!value.is<Function>()) return;
    if (const auto* name = target.try_as<Name>()) {
      value.as<Function>().name = name->name;
      return;
    }
    const auto& path = target.as<Suffixed>();
    if (!path.first->is<Name>()) return;
    std::string text(path.first->as<Name>().name);
    for (const Suffix& suffix : path.suffixes) {
      if (!suffix.is<Field>()) return;
      text += is_method && &suffix == &path.suffixes.back() ? ':' : '.';
      text += suffix.as<Field>().name;
    }
    value.as<Function>().name = chunk_.arena.copy(text);
  }

  void expressions(const List<Expression>& list) {
    for (Expression& node : list) expression(node);
  }

  void expression(Expression& node) {
    switch (node.kind) {
      case Kind::name: scopes_.bind(node.as<Name>()); return;
      case Kind::varargs:
        if (scopes_.function().has_varargs) return;
        scopes_.report(node.span, "cannot use '...' outside a vararg function near '...'").help =
            "add `...` to the parameters of the innermost function";
        return;
      case Kind::function: return function(node.as<Function>());
      case Kind::table: return table(node.as<Table>());
      case Kind::paren: return expression(*node.as<Paren>().inner);
      case Kind::unary: return expression(*node.as<Unary>().operand);
      case Kind::binary:
        expression(*node.as<Binary>().first);
        for (Operation& operation : node.as<Binary>().operations) expression(*operation.operand);
        return;
      case Kind::and_: return expressions(node.as<And>().operands);
      case Kind::or_: return expressions(node.as<Or>().operands);
      case Kind::concat: return expressions(node.as<Concat>().operands);
      case Kind::suffixed:
        expression(*node.as<Suffixed>().first);
        for (Suffix& suffix : node.as<Suffixed>().suffixes) {
          if (suffix.is<Index>()) expression(*suffix.as<Index>().key);
          if (suffix.is<Call>()) expressions(suffix.as<Call>().arguments);
          if (suffix.is<MethodCall>()) expressions(suffix.as<MethodCall>().arguments);
        }
        return;
      default: return;
    }
  }

  void table(Table& node) {
    for (Item& item : node.items) {
      if (item.packed != nullptr) continue;  // Data has no names.
      if (item.key != nullptr) {
        expression(*item.key);
        const auto* key = item.key->try_as<String>();
        if (key != nullptr && item.value->is<Function>() && is_name(key->value)) {
          item.value->as<Function>().name = key->value;
        }
      }
      expression(*item.value);
      measure_data(item);
    }
  }

  Chunk& chunk_;
  const std::vector<Diagnostic>& errors_;
  Scopes scopes_;
  std::uint32_t function_count_ = 0;
};

}  // namespace

std::vector<Diagnostic> resolve(Chunk& chunk) {
  std::vector<Diagnostic> errors;
  chunk.functions.clear();
  chunk.main->name = "main";
  Resolver(chunk, errors).function(*chunk.main);
  return errors;
}

}  // namespace ember
