// Walks a tree and gives every name its symbol.
#include "analysis/symbols.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "syntax/ast_description.h"

namespace ember::analysis {

using namespace ast;

namespace {

// A suffix's span takes in the chain before it; the name is its last part.
Span name_span(const Node& node, std::string_view name) {
  return {static_cast<std::uint32_t>(node.span.end - name.size()), node.span.end, node.span.line};
}

class SymbolFinder {
public:
  explicit SymbolFinder(Symbols& symbols) : symbols_(symbols) {}

  // `receiver` is what a first parameter named `self` stands for.
  void function(const Function& node, const Symbol* receiver = nullptr) {
    const Function* outer_function = std::exchange(function_, &node);
    const std::int32_t outer_local = innermost_local_;
    for (const Variable& parameter : node.parameters) {
      Symbol& symbol = declare(parameter, SymbolKind::parameter, parameter, nullptr);
      if (receiver != nullptr && parameter.name == "self") receivers_[&symbol] = receiver;
    }
    visit(*node.body);
    innermost_local_ = outer_local;
    function_ = outer_function;
  }

private:
  void visit(const Node& node) {
    const std::int32_t outer_local = innermost_local_;
    switch (node.kind) {
      case Kind::name:
      case Kind::suffixed: read(static_cast<const Expression&>(node)); return;
      case Kind::function:
      case Kind::table: return value(static_cast<const Expression&>(node), nullptr);
      case Kind::local: return local(node.as<Local>());
      case Kind::local_function: {
        const auto& definition = node.as<LocalFunction>();
        declare(*definition.variable, SymbolKind::local, node, definition.function);
        return function(*definition.function);
      }
      case Kind::function_statement: {
        const auto& definition = node.as<FunctionStatement>();
        return value(*definition.function, assign(*definition.target, node, definition.function));
      }
      case Kind::assign: return assignment(node.as<Assign>());
      case Kind::label:
        if (!node.as<Label>().name.empty()) mention(node.span, label(node.as<Label>()));
        return;
      case Kind::goto_:
        if (const auto& jump = node.as<Goto>(); jump.target != nullptr) {
          mention(name_span(jump, jump.name), label(*jump.target));
        }
        return;
      case Kind::repeat:
        visit_children(*node.as<Repeat>().body);
        visit(*node.as<Repeat>().condition);
        break;
      case Kind::numeric_for:
      case Kind::generic_for: loop(node); break;
      default: visit_children(node);
    }
    innermost_local_ = outer_local;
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
        for (const Variable* each : variables) declare(*each, SymbolKind::local, *each, nullptr);
      }
      visit(child);
    });
  }

  void local(const Local& node) {
    for (std::size_t index = 0; index < node.values.size(); ++index) {
      value(node.values[index],
            index < node.variables.size() ? &symbol_of(node.variables[index]) : nullptr);
    }
    for (std::size_t index = 0; index < node.variables.size(); ++index) {
      declare(node.variables[index], SymbolKind::local, node,
              index < node.values.size() ? &node.values[index] : nullptr);
    }
  }

  void assignment(const Assign& node) {
    for (std::size_t index = 0; index < std::max(node.targets.size(), node.values.size());
         ++index) {
      const Expression* given = index < node.values.size() ? &node.values[index] : nullptr;
      Symbol* holder =
          index < node.targets.size() ? assign(node.targets[index], node, given) : nullptr;
      if (given != nullptr) value(*given, holder);
      if (is_global(holder, "_ENV")) environment_replaced_ = true;
    }
  }

  // An expression that is stored in `holder`, which may be null.
  void value(const Expression& node, Symbol* holder) {
    if (node.is<Function>()) {
      return function(node.as<Function>(), holder != nullptr ? holder->owner : nullptr);
    }
    if (!node.is<Table>()) return visit(node);
    for (const Item& item : node.as<Table>().items) {
      Symbol* member = nullptr;
      if (item.key != nullptr && item.key->is<String>()) {
        member = &field(holder, item.key->as<String>().value);
        mention(item.key->span, *member);
        define(*member, item.key->span, item, item.value);
      } else if (item.key != nullptr) {
        visit(*item.key);
      }
      value(*item.value, member);
    }
  }

  Symbol* assign(const Expression& target, const Node& statement, const Expression* given) {
    Symbol* symbol = target.is<Name>() ? &name(target.as<Name>()) : read(target);
    if (symbol == nullptr) return nullptr;
    const bool ends_in_index =
        target.is<Suffixed>() && target.as<Suffixed>().suffixes.back().is<Index>();
    define(*symbol, ends_in_index ? target.span : name_span(target, symbol->name), statement,
           given);
    return symbol;
  }

  // Returns the symbol that the expression names, if any.
  Symbol* read(const Expression& node) {
    if (const auto* plain = node.try_as<Name>()) {
      Symbol& symbol = name(*plain);
      if (plain->global && plain->variable == nullptr && !environment_replaced_) {
        symbols_.global_reads.push_back({plain, &symbol, innermost_local_});
      }
      return &symbol;
    }
    if (!node.is<Suffixed>()) {
      visit(node);
      return nullptr;
    }
    Symbol* symbol = read(*node.as<Suffixed>().first);
    for (const Suffix& suffix : node.as<Suffixed>().suffixes) symbol = step(symbol, suffix);
    return symbol;
  }

  Symbol* step(Symbol* object, const Suffix& suffix) {
    if (const auto* access = suffix.try_as<Field>()) {
      return &mention(name_span(suffix, access->name), field(object, access->name));
    }
    if (const auto* index = suffix.try_as<Index>(); index && index->key->is<String>()) {
      return &mention(index->key->span, field(object, index->key->as<String>().value));
    }
    if (const auto* call = suffix.try_as<MethodCall>()) {
      mention(call->name_span, field(object, call->name));
    } else if (suffix.is<Call>() && is_global(object, "rawset")) {
      note_rawset(suffix.as<Call>());
    }
    visit_children(suffix);
    return nullptr;
  }

  // rawset(_G, "name", value) defines a global.
  void note_rawset(const Call& call) {
    if (call.arguments.size() != 3 || !call.arguments[1].is<String>()) return;
    const auto* table = call.arguments[0].try_as<Name>();
    if (table == nullptr || !is_environment_name(table->name)) return;
    const auto& key = call.arguments[1].as<String>();
    define(global(key.value), key.span, call, &call.arguments[2]);
  }

  static bool is_environment_name(std::string_view name) { return name == "_G" || name == "_ENV"; }
  static bool is_global(const Symbol* symbol, std::string_view name) {
    return symbol != nullptr && symbol->kind == SymbolKind::global && symbol->name == name;
  }

  Symbol& name(const Name& node) {
    const bool is_variable = !node.global && node.variable != nullptr;
    return mention(node.span, is_variable ? symbol_of(*node.variable) : global(node.name));
  }

  Symbol& mention(Span span, Symbol& symbol) {
    if (!symbol.name.empty() && span.begin < span.end) symbols_.mentions.push_back({span, &symbol});
    return symbol;
  }

  void define(Symbol& symbol, Span span, const Node& whole, const Expression* given) {
    if (symbol.name.empty() || std::exchange(symbol.defined, true)) return;
    symbol.span = span;
    symbol.extent = whole.span;
    symbol.value = given;
    symbol.function = function_;
  }

  Symbol& declare(const Variable& variable, SymbolKind kind, const Node& whole,
                  const Expression* given) {
    Symbol& symbol = mention(variable.span, symbol_of(variable));
    symbol.kind = kind;
    define(symbol, variable.span, whole, given);
    symbols_.locals.push_back({variable.name, innermost_local_});
    innermost_local_ = static_cast<std::int32_t>(symbols_.locals.size() - 1);
    return symbol;
  }

  // Fills an empty place in one of the tables with a new symbol.
  Symbol& made(Symbol*& place, const Symbol& symbol) {
    if (place == nullptr) place = &symbols_.all.emplace_back(symbol);
    return *place;
  }
  Symbol& symbol_of(const Variable& variable) {
    return made(by_node_[&variable],
                {.kind = SymbolKind::local, .name = variable.name, .variable = &variable});
  }
  Symbol& global(std::string_view name) {
    return made(symbols_.globals[name], {.kind = SymbolKind::global, .name = name});
  }
  Symbol& label(const Label& node) {
    Symbol& symbol = made(by_node_[&node], {.kind = SymbolKind::label, .name = node.name});
    define(symbol, node.span, node, nullptr);
    return symbol;
  }
  Symbol& field(const Symbol* owner, std::string_view name) {
    if (owner != nullptr && owner->kind != SymbolKind::field && is_environment_name(owner->name)) {
      return global(name);
    }
    if (const auto found = receivers_.find(owner); found != receivers_.end()) owner = found->second;
    Symbol* unrelated = nullptr;
    return made(owner != nullptr ? fields_[{owner, name}] : unrelated,
                {.kind = SymbolKind::field, .name = name, .owner = owner});
  }

  Symbols& symbols_;
  std::unordered_map<const Node*, Symbol*> by_node_;
  std::map<std::pair<const Symbol*, std::string_view>, Symbol*> fields_;
  std::unordered_map<const Symbol*, const Symbol*> receivers_;
  const Function* function_ = nullptr;
  std::int32_t innermost_local_ = -1;
  // After `_ENV = ...` there is no telling which globals exist.
  bool environment_replaced_ = false;
};

}  // namespace

Symbols find_symbols(const Chunk& chunk) {
  Symbols symbols;
  SymbolFinder(symbols).function(*chunk.main);
  std::sort(symbols.mentions.begin(), symbols.mentions.end(),
            [](const Mention& a, const Mention& b) { return a.span.begin < b.span.begin; });
  return symbols;
}

}  // namespace ember::analysis
