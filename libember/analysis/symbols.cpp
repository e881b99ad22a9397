// One walk over the tree. Evaluating an expression gives the symbol that it names, if any.
#include "analysis/symbols.h"

#include <algorithm>
#include <array>
#include <span>

#include "syntax/ast_description.h"

namespace ember::analysis {
namespace {

using namespace ast;

// These add no field to a table that they are given, and keep it nowhere.
constexpr auto only_look = std::to_array<std::string_view>(
    {"ipairs", "next", "pairs", "print", "rawequal", "rawget", "rawlen", "tostring", "type"});
// Their fields differ between versions of Lua.
constexpr auto library_tables = std::to_array<std::string_view>(
    {"coroutine", "debug", "io", "math", "os", "package", "string", "table"});

bool is_among(const auto& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

// The name that a node ends with.
Span name_span(const Node& node, std::string_view name) {
  const auto size = std::min(static_cast<std::uint32_t>(name.size()), node.span.end);
  return {node.span.end - size, node.span.end, node.span.line};
}

std::string_view global_name(const Symbol* symbol) {
  return symbol != nullptr && symbol->kind == SymbolKind::global ? symbol->name : "";
}

// As in `if compat.lua51` or `if is_luajit`, whose values may come from another file.
bool names_a_version(std::string_view name) {
  return name.ends_with("jit") || name.ends_with("JIT") || name.find("ua5") != name.npos;
}

bool is_environment(const Symbol* symbol) {
  return global_name(symbol) == "_G" || (symbol != nullptr && symbol->name == "_ENV");
}

Symbol* seen_through(Symbol* symbol) {
  const bool is_fixed = symbol != nullptr && symbol->variable != nullptr &&
                        symbol->alias != nullptr && !symbol->variable->assigned;
  if (!is_fixed) return symbol;
  if (symbol->kind == SymbolKind::local) return symbol->alias;
  // `self` is often an instance of the table, so the rules for a global's fields are not for it.
  return global_root_of(*symbol->alias) != nullptr ? symbol : symbol->alias;
}

void escape(Symbol* symbol) {
  if (symbol != nullptr) symbol->is_open = true;
}

const String* string_argument(const List<Expression>& arguments, std::size_t index) {
  return index < arguments.size() ? arguments[index].try_as<String>() : nullptr;
}

class SymbolFinder {
public:
  SymbolFinder(Symbols& symbols, const Document& document, const Function& main)
      : symbols_(symbols), document_(document), main_(main) {}

  void function(const Function& node, Symbol* holder) {
    const Context outer = context_;
    const unsigned version_tests = version_tests_;
    context_.function = &node;
    context_.holder = holder;
    for (const Variable& parameter : node.parameters) {
      Symbol& symbol = declare(parameter, SymbolKind::parameter, parameter);
      if (holder != nullptr && parameter.name == "self" && !is_environment(holder->owner)) {
        // Every symbol is this walk's own, to change.
        symbol.alias = const_cast<Symbol*>(holder->owner);
      }
    }
    visit(*node.body);
    context_ = outer;
    version_tests_ = version_tests;
  }

private:
  // What is restored on leaving a scope.
  struct Context {
    const Function* function = nullptr;
    Symbol* holder = nullptr;  // Of that function.
    const Symbol* innermost_local = nullptr;
    bool depends_on_version = false;
  };

  void visit(const Node& node) {
    if (is_a<Expression>(node.kind)) return escape(evaluate(static_cast<const Expression&>(node)));
    const Context outer = context_;
    switch (node.kind) {
      case Kind::local: return local(node.as<Local>());
      case Kind::local_function: {
        const auto& definition = node.as<LocalFunction>();
        return store(&declare(*definition.variable, SymbolKind::local, node), *definition.function);
      }
      case Kind::function_statement: {
        const auto& definition = node.as<FunctionStatement>();
        return store(assign(*definition.target, node), *definition.function);
      }
      case Kind::assign: return assignment(node.as<Assign>());
      case Kind::call_statement: evaluate(*node.as<CallStatement>().call); return;
      case Kind::return_: return return_statement(node.as<Return>());
      case Kind::label: mention(node.span, label(node.as<Label>()), Access::write); return;
      case Kind::goto_:
        if (const auto& jump = node.as<Goto>(); jump.target != nullptr) {
          mention(name_span(jump, jump.name), label(*jump.target), Access::read);
        }
        return;
      case Kind::clause:  // What its test shows holds for the later clauses too.
        test(*node.as<Clause>().condition);
        return visit(*node.as<Clause>().body);
      case Kind::repeat:
        visit_children(*node.as<Repeat>().body);
        visit(*node.as<Repeat>().condition);
        break;
      case Kind::numeric_for:
      case Kind::generic_for: loop(node); break;
      default: visit_children(node);
    }
    context_ = outer;
  }

  void visit_children(const Node& node) {
    for_each_child(node, [this](const Role&, const Node& child) { visit(child); });
  }

  // The variables stand first, but come into view only for the body.
  void loop(const Node& node) {
    std::vector<const Variable*> variables;
    for_each_child(node, [&](const Role&, const Node& child) {
      if (child.is<Variable>()) return variables.push_back(&child.as<Variable>());
      if (child.is<Block>()) {
        for (const Variable* each : variables) declare(*each, SymbolKind::local, *each);
      }
      visit(child);
    });
  }

  void local(const Local& node) {
    for (std::size_t index = 0; index < node.values.size(); ++index) {
      store(index < node.variables.size() ? &symbol_of(node.variables[index]) : nullptr,
            node.values[index]);
    }
    if (node.variables.size() > 1 && node.values.size() == 1) {
      symbol_of(node.variables[1]).alias = optional_module(node.values.front());
    }
    for (const Variable& variable : node.variables) declare(variable, SymbolKind::local, node);
  }

  // Of `pcall(require, "name")`.
  Symbol* optional_module(const Expression& node) {
    const auto is_name = [](const Expression& each, std::string_view name) {
      return each.is<Name>() && each.as<Name>().name == name;
    };
    const auto* chain = node.try_as<Suffixed>();
    if (chain == nullptr || !is_name(*chain->first, "pcall")) return nullptr;
    const auto* call = chain->suffixes.back().try_as<Call>();
    const String* name = call != nullptr ? string_argument(call->arguments, 1) : nullptr;
    return name != nullptr && is_name(call->arguments[0], "require") ? &module(*name) : nullptr;
  }

  void assignment(const Assign& node) {
    for (std::size_t index = 0; index < std::max(node.targets.size(), node.values.size());
         ++index) {
      Symbol* holder = index < node.targets.size() ? assign(node.targets[index], node) : nullptr;
      if (index < node.values.size()) store(holder, node.values[index]);
      if (global_name(holder) == "_ENV") environment_replaced_ = true;
    }
  }

  void return_statement(const Return& node) {
    Symbol* first = node.values.empty() ? nullptr : evaluate(node.values.front());
    if (!node.values.empty() && node.values.front().is<String>()) {
      first = &add({.kind = SymbolKind::literal, .value = &node.values.front()});
    }
    for (std::size_t index = 1; index < node.values.size(); ++index) visit(node.values[index]);
    if (context_.function == &main_) {
      const bool agrees = !std::exchange(has_returned_, true) || symbols_.exported == first;
      symbols_.exported = agrees ? first : nullptr;
      return;
    }
    escape(first);
    if (context_.holder != nullptr && context_.holder->returned == nullptr) {
      context_.holder->returned = first;
    }
  }

  // The holder may be null.
  void store(Symbol* holder, const Expression& node) {
    const bool is_first = holder != nullptr && holder->value == nullptr && !node.is<Nil>();
    const unsigned version_tests = version_tests_;
    if (is_first) holder->value = &node;
    Symbol* named = evaluate(node, Access::read, holder);
    if (is_first) holder->tells_version = version_tests_ != version_tests && !node.is<Table>();
    if (is_environment(holder)) escape(named);  // Each global that is set becomes its field.
    if (named == holder) return;
    if (is_first) holder->alias = named;
    if (!is_first || (holder->variable != nullptr && holder->variable->assigned)) escape(named);
  }

  Symbol* assign(const Expression& target, const Node& statement) {
    Symbol* symbol = target.is<Name>() ? &name(target.as<Name>(), Access::write)
                                       : evaluate(target, Access::write);
    if (symbol == nullptr) return nullptr;
    const auto* index =
        target.is<Suffixed>() ? target.as<Suffixed>().suffixes.back().try_as<Index>() : nullptr;
    define(*symbol, index != nullptr ? index->key->span : name_span(target, symbol->name),
           statement);
    return symbol;
  }

  Symbol* test(const Expression& node) {
    const unsigned version_tests = version_tests_;
    Symbol* symbol = evaluate(node, Access::test);
    const bool is_feature =
        symbol != nullptr && (symbol->kind == SymbolKind::global ||
                              (symbol->kind == SymbolKind::field &&
                               is_among(library_tables, global_name(symbol->owner))));
    if (is_feature) ++version_tests_;
    if (version_tests_ != version_tests) context_.depends_on_version = true;
    return symbol;
  }

  // The fields of a constructor go to `holder`, where there is one.
  Symbol* evaluate(const Expression& node, Access access = Access::read, Symbol* holder = nullptr) {
    switch (node.kind) {
      case Kind::name: return seen_through(&name(node.as<Name>(), access));
      case Kind::suffixed: return chain(node.as<Suffixed>(), access, holder);
      case Kind::paren: return evaluate(*node.as<Paren>().inner, access, holder);
      case Kind::table: return table(node.as<Table>(), holder);
      case Kind::function: function(node.as<Function>(), holder); return nullptr;
      case Kind::and_: return alternatives(node.as<And>().operands, access, holder);
      case Kind::or_: return alternatives(node.as<Or>().operands, access, holder);
      default: break;
    }
    if (const Expression* operand = tested_operand(node)) {
      const Context outer = context_;
      test(*operand);
      context_ = outer;
    } else {
      visit_children(node);
    }
    return nullptr;
  }

  // The `x` of `not x`, `x == nil` and `x ~= nil`.
  static const Expression* tested_operand(const Expression& node) {
    if (const auto* unary = node.try_as<Unary>()) {
      return unary->op == UnaryOperator::logical_not ? unary->operand : nullptr;
    }
    const auto* binary = node.try_as<Binary>();
    if (binary == nullptr || binary->operations.size() != 1) return nullptr;
    const Operation& only = binary->operations.front();
    if (only.op != BinaryOperator::equal && only.op != BinaryOperator::not_equal) return nullptr;
    return only.operand->is<Nil>()    ? binary->first
           : binary->first->is<Nil>() ? only.operand
                                      : nullptr;
  }

  // Which operand is the result is unknown. Only `_ENV or _G` and its like name anything.
  Symbol* alternatives(const List<Expression>& operands, Access access, Symbol* holder) {
    const Context outer = context_;
    Symbol* environment = nullptr;
    for (const Expression& operand : operands) {
      Symbol* symbol =
          &operand == &operands.back() ? evaluate(operand, access, holder) : test(operand);
      if (access != Access::test) escape(symbol);
      if (is_environment(symbol)) environment = symbol;
    }
    context_ = outer;
    return environment;
  }

  Symbol* table(const Table& node, Symbol* holder) {
    if (holder == nullptr) holder = &add({.kind = SymbolKind::literal, .value = &node});
    for (const Item& item : node.items) {
      Symbol* member = nullptr;
      if (item.key != nullptr && item.key->is<String>()) {
        member = &field(holder, item.key->as<String>().value);
        mention(item.key->span, *member, Access::write, true);
        define(*member, item.key->span, item);
      } else if (item.key != nullptr) {
        visit(*item.key);
        escape(holder);
      }
      store(member, *item.value);
    }
    return holder;
  }

  Symbol* chain(const Suffixed& node, Access last_access, Symbol* holder) {
    const bool only_indexes = std::ranges::none_of(
        std::span(node.suffixes.nodes, node.suffixes.count),
        [](const Node* suffix) { return is_call(static_cast<const Suffix&>(*suffix)); });
    const Access on_the_way =
        last_access == Access::write && only_indexes ? Access::mutate : Access::read;
    Symbol* symbol = evaluate(*node.first, on_the_way);
    bool is_explicit = environment_replaced_ || has_own_environment(*node.first);
    for (const Suffix& suffix : node.suffixes) {
      const bool is_last = &suffix == &node.suffixes.back();
      const Access access = is_last ? last_access : on_the_way;
      is_explicit |= is_environment(symbol);
      const auto step = [&](std::string_view name, Span span, Access how) {
        Symbol& member = field(symbol, name);
        member.is_set_through_table |= how == Access::write && is_environment(symbol);
        mention(span, member, how, is_explicit, suffix.is<MethodCall>());
        return &member;
      };
      if (const auto* named = suffix.try_as<Field>()) {
        symbol = step(named->name, name_span(suffix, named->name), access);
      } else if (const auto* method = suffix.try_as<MethodCall>()) {
        symbol = result_of(step(method->name, method->name_span, Access::read));
        visit_children(suffix);
      } else if (suffix.is<Call>()) {
        symbol = call(symbol, suffix.as<Call>(), is_last ? holder : nullptr);
      } else if (const auto* key = suffix.as<Index>().key->try_as<String>()) {
        symbol = step(key->value, key->span, access);
      } else {
        if (access == Access::write) escape(symbol);
        visit_children(suffix);
        symbol = nullptr;
      }
    }
    return symbol;
  }

  static bool has_own_environment(const Expression& node) {
    return node.is<Name>() && node.as<Name>().global && node.as<Name>().variable != nullptr;
  }

  // Some of the standard functions say what a value is.
  Symbol* call(Symbol* callee, const Call& node, Symbol* holder) {
    const std::string_view known = global_name(callee);
    const List<Expression>& arguments = node.arguments;
    if (const String* name = string_argument(arguments, 0);
        name != nullptr && known == "require" && arguments.size() == 1) {
      return &module(*name);
    }
    if (known == "setmetatable" && arguments.size() == 2) {
      Symbol* object = evaluate(arguments[0], Access::read, holder);
      const Symbol* metatable = evaluate(arguments[1]);
      escape(object);
      if (object != nullptr && object->metatable == nullptr) object->metatable = metatable;
      return object;
    }
    if (const String* key = string_argument(arguments, 1);
        key != nullptr && known == "rawset" && arguments.size() == 3) {
      Symbol& member = field(evaluate(arguments[0]), key->value);
      member.is_set_through_table = true;
      mention(key->span, member, Access::write, true);
      define(member, key->span, node);
      store(&member, arguments[2]);
      return nullptr;
    }
    Symbol* result = known == "assert" ? nullptr : result_of(callee);
    for (const Expression& argument : arguments) {
      Symbol* given = evaluate(argument, known == "type" ? Access::test : Access::read);
      if (!is_among(only_look, known)) escape(given);
      if (known == "assert" && &argument == &arguments.front()) result = given;
    }
    return result;
  }

  Symbol& name(const Name& node, Access access) {
    const bool is_variable = !node.global && node.variable != nullptr;
    Symbol& symbol = is_variable ? symbol_of(*node.variable) : global(node.name);
    mention(node.span, symbol, access, environment_replaced_ || has_own_environment(node));
    return symbol;
  }

  void mention(Span span, const Symbol& symbol, Access access, bool is_explicit = false,
               bool is_method_call = false) {
    if (symbol.tells_version || global_name(&symbol) == "_VERSION" ||
        (access == Access::test && names_a_version(symbol.name))) {
      ++version_tests_;
    }
    if (symbol.name.empty() || span.begin >= span.end) return;
    symbols_.mentions.push_back({span, &symbol, context_.innermost_local, access, is_explicit,
                                 context_.depends_on_version, context_.function == &main_,
                                 is_method_call});
  }

  void define(Symbol& symbol, Span span, const Node& whole) const {
    if (symbol.name.empty() || std::exchange(symbol.defined, true)) return;
    symbol.span = span;
    symbol.extent = whole.span;
    symbol.function = context_.function;
  }

  Symbol& declare(const Variable& variable, SymbolKind kind, const Node& whole) {
    Symbol& symbol = symbol_of(variable);
    symbol.kind = kind;
    define(symbol, variable.span, whole);
    symbol.outer_local = std::exchange(context_.innermost_local, &symbol);
    mention(variable.span, symbol, Access::write);
    return symbol;
  }

  Symbol& add(const Symbol& symbol) {
    Symbol& added = symbols_.all.emplace_back(symbol);
    added.document = &document_;
    return added;
  }
  // Fills an empty place in one of the tables with a new symbol.
  Symbol& made(Symbol*& place, SymbolKind kind, std::string_view name) {
    if (place == nullptr) place = &add({.kind = kind, .name = name});
    return *place;
  }
  Symbol& symbol_of(const Variable& variable) {
    Symbol& symbol = made(by_node_[&variable], SymbolKind::local, variable.name);
    symbol.variable = &variable;
    return symbol;
  }
  Symbol& global(std::string_view name) {
    return made(symbols_.globals[name], SymbolKind::global, name);
  }
  Symbol& module(const String& name) {
    Symbol& symbol = made(symbols_.modules[name.value], SymbolKind::module, name.value);
    mention(name.span, symbol, Access::read);
    return symbol;
  }
  Symbol& label(const Label& node) {
    Symbol& symbol = made(by_node_[&node], SymbolKind::label, node.name);
    define(symbol, node.span, node);
    return symbol;
  }
  Symbol* result_of(Symbol* callee) {
    if (callee == nullptr) return nullptr;
    Symbol& symbol = made(callee->result, SymbolKind::result, "");
    symbol.owner = callee;
    return &symbol;
  }
  Symbol& field(Symbol* owner, std::string_view name) {
    if (is_environment(owner)) return global(name);
    if (owner == nullptr) return add({.kind = SymbolKind::field, .name = name});
    Symbol& symbol = made(symbols_.fields[{owner, name}], SymbolKind::field, name);
    if (std::exchange(symbol.owner, owner) == nullptr) {
      symbol.next_field = std::exchange(owner->first_field, &symbol);
    }
    return symbol;
  }

  Symbols& symbols_;
  const Document& document_;
  const Function& main_;
  std::pmr::monotonic_buffer_resource scratch_;
  std::pmr::unordered_map<const Node*, Symbol*> by_node_{&scratch_};
  Context context_;
  // It grows whenever an expression reads something that tells which Lua this is.
  unsigned version_tests_ = 0;
  bool has_returned_ = false;
  // After `_ENV = ...` there is no telling which globals exist.
  bool environment_replaced_ = false;
};

}  // namespace

const Symbol* global_root_of(const Symbol& symbol) {
  constexpr int most_fields = 8;
  const Symbol* root = &symbol;
  for (int count = 0; count < most_fields && root != nullptr && root->kind == SymbolKind::field;
       ++count) {
    root = root->owner;
  }
  return root != nullptr && root->kind == SymbolKind::global ? root : nullptr;
}

Symbols find_symbols(const Chunk& chunk, const Document& document) {
  Symbols symbols;
  SymbolFinder(symbols, document, *chunk.main).function(*chunk.main, nullptr);
  std::ranges::sort(symbols.mentions, {}, [](const Mention& each) { return each.span.begin; });
  return symbols;
}

}  // namespace ember::analysis
