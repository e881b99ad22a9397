// Walks the tree in the order of evaluation. `and` and `or` need no branches, since only a
// statement can write a variable.
#include "analysis/checks/flow.h"

#include <optional>
#include <unordered_map>
#include <utility>

#include "syntax/ast_description.h"

namespace ember::analysis {
namespace {

using ast::Expression;
using ast::Kind;
using Point = FlowGraph::Point;

// Nothing unless the condition is a literal.
std::optional<bool> truth_of(const Expression& condition) {
  const Expression& inner = ast::without_parentheses(condition);
  if (inner.is<ast::Nil>() || inner.is<ast::False>()) return false;
  if (inner.is<ast::True>() || inner.is<ast::IntegerLiteral>()) return true;
  return std::nullopt;
}

// The expression that gives the value at this place of a list. Null if there is none.
const Expression* value_at(const ast::List<Expression>& values, std::size_t index) {
  if (index < values.size()) return &values[index];
  return !values.empty() && ast::has_multiple_values(values.back()) ? &values.back() : nullptr;
}

class FlowFinder {
public:
  explicit FlowFinder(Flow& flow) : flow_(flow), here_(flow.graph.add_point()) {}

  // `holder` is the local that the function is stored in, if any.
  void function(const ast::Function& node, Local* holder) {
    const Point creation = step();
    Local* outer_holder = functions_.empty() ? nullptr : functions_.back().holder;
    functions_.push_back({&node, creation, holder != nullptr ? holder : outer_holder});
    flow_.entries.push_back(here_ = fresh());
    const Scope outer = open_scope();
    for (const ast::Variable& parameter : node.parameters)
      declare(parameter, LocalKind::argument, true);
    statements(*node.body);
    close_scope(outer);
    if (node.has_varargs && !functions_.back().uses_varargs && functions_.size() > 1) {
      flow_.unused_varargs.push_back(&node);
    }
    functions_.pop_back();
    here_ = creation;
  }

private:
  struct OpenFunction {
    const ast::Function* node;
    Point creation;
    Local* holder;
    bool uses_varargs = false;
  };
  struct Scope {
    std::uint32_t number;
    std::size_t visible_count;
  };

  // A point that nothing leads to yet.
  Point fresh() { return flow_.graph.add_point(); }
  Point step() { return go_to(fresh()); }
  Point go_to(Point target) {
    flow_.graph.connect(here_, target);
    return here_ = target;
  }
  void jump(Point target) {
    go_to(target);
    here_ = fresh();
  }
  // Goes on where the condition is true, and returns the point where it is false.
  Point branch(const Expression& condition) {
    visit(condition);
    const std::optional<bool> truth = truth_of(condition);
    const Point otherwise = fresh();
    if (truth != true) flow_.graph.connect(here_, otherwise);
    if (truth == false) here_ = fresh();
    return otherwise;
  }
  // A `goto` may make it early, but Lua lets no variable's scope begin between the two.
  Point point_of(const ast::Label& label) {
    const auto [place, is_new] = labels_.try_emplace(&label);
    return is_new ? place->second = fresh() : place->second;
  }

  Scope open_scope() { return {std::exchange(scope_, ++scope_count_), visible_.size()}; }
  void close_scope(Scope outer) {
    for (; visible_.size() > outer.visible_count; visible_.pop_back()) {
      Local& local = *visible_.back();
      local.end = flow_.graph.size();
      by_name_[local.variable->name] = local.hides;
    }
    scope_ = outer.number;
  }

  Local& declare(const ast::Variable& variable, LocalKind kind, bool has_value,
                 const Expression* value = nullptr) {
    Local& local = flow_.locals.emplace_back(Local{
        &variable, kind, functions_.back().node, static_cast<std::uint32_t>(functions_.size()),
        scope_, step(), 0, nullptr, std::pmr::vector<LocalUse>(flow_.memory.get()),
        std::pmr::vector<Local*>(flow_.memory.get())});
    local.hides = std::exchange(by_name_[variable.name], &local);
    visible_.push_back(by_variable_[&variable] = &local);
    if (has_value) local.uses.push_back({LocalUse::write, false, here_, variable.span, value});
    return local;
  }

  // Null for a global.
  Local* local_named(const Expression& node) {
    const auto* name = node.try_as<ast::Name>();
    return name != nullptr && !name->global && name->variable != nullptr
               ? by_variable_.at(name->variable)
               : nullptr;
  }

  void use(Local& local, LocalUse::Kind kind, Span span, const Expression* value = nullptr) {
    const bool is_in_closure = local.function_depth < functions_.size();
    // The order of events matters only for a variable that changes.
    const Point point = is_in_closure              ? functions_[local.function_depth].creation
                        : local.variable->assigned ? step()
                                                   : here_;
    local.uses.push_back({kind, is_in_closure, point, span, value});
    if (kind == LocalUse::write) return;
    if (Local* holder = functions_.back().holder) {
      holder->reads_of_its_function.push_back(&local);
    } else {
      local.is_read_elsewhere = true;
    }
  }

  void statements(const ast::Block& block) {
    for (const ast::Statement& statement : block.statements) {
      if (!statement.is<ast::Label>()) flow_.statements.push_back({step(), &statement});
      visit(statement);
    }
  }

  void visit(const ast::Node& node) {
    switch (node.kind) {
      case Kind::name:
        // A global is a read of `_ENV`.
        if (const ast::Variable* variable = node.as<ast::Name>().variable) {
          use(*by_variable_.at(variable), LocalUse::read, node.span);
        }
        return;
      case Kind::varargs: functions_.back().uses_varargs = true; return;
      case Kind::function: return function(node.as<ast::Function>(), nullptr);
      case Kind::block: {
        const Scope outer = open_scope();
        statements(node.as<ast::Block>());
        return close_scope(outer);
      }
      case Kind::local: return local(node.as<ast::Local>());
      case Kind::local_function: {
        const auto& definition = node.as<ast::LocalFunction>();
        return function(*definition.function, &declare(*definition.variable, LocalKind::variable,
                                                       true, definition.function));
      }
      case Kind::function_statement: {
        const auto& definition = node.as<ast::FunctionStatement>();
        prepare(*definition.target);
        function(*definition.function, local_named(*definition.target));
        return store(*definition.target, definition.function);
      }
      case Kind::assign: return assignment(node.as<ast::Assign>());
      case Kind::if_: return conditional(node.as<ast::If>());
      case Kind::while_:
      case Kind::repeat:
      case Kind::numeric_for:
      case Kind::generic_for: return loop(node);
      case Kind::label: go_to(point_of(node.as<ast::Label>())); return;
      case Kind::goto_: return jump(point_of(*node.as<ast::Goto>().target));
      case Kind::break_: return jump(loop_exit_);
      default: break;
    }
    ast::for_each_child(node, [this](const ast::Role&, const ast::Node& child) { visit(child); });
    if (node.is<ast::Return>()) here_ = fresh();
  }

  void local(const ast::Local& node) {
    for (const Expression& value : node.values) visit(value);
    for (std::size_t index = 0; index < node.variables.size(); ++index) {
      const Expression* value = value_at(node.values, index);
      declare(node.variables[index], LocalKind::variable, value != nullptr, value);
    }
  }

  void assignment(const ast::Assign& node) {
    for (const Expression& target : node.targets) prepare(target);
    for (const Expression& value : node.values) visit(value);
    for (std::size_t index = 0; index < node.targets.size(); ++index) {
      store(node.targets[index], value_at(node.values, index));
    }
  }

  // What a target reads before the values are computed.
  void prepare(const Expression& target) {
    if (local_named(target) != nullptr) return;
    const auto* chain = target.try_as<ast::Suffixed>();
    Local* table =
        chain != nullptr && chain->suffixes.size() == 1 ? local_named(*chain->first) : nullptr;
    if (table == nullptr) return visit(target);
    use(*table, LocalUse::mutate, chain->first->span);
    visit(chain->suffixes.front());
  }

  void store(const Expression& target, const Expression* value) {
    if (Local* local = local_named(target)) use(*local, LocalUse::write, target.span, value);
  }

  void conditional(const ast::If& node) {
    const Point end = fresh();
    for (const ast::Clause& clause : node.clauses) {
      const Point otherwise = branch(*clause.condition);
      visit(*clause.body);
      go_to(end);
      here_ = otherwise;
    }
    if (node.otherwise != nullptr) visit(*node.otherwise);
    go_to(end);
  }

  void loop(const ast::Node& node) {
    const Point exit = fresh();
    std::vector<const ast::Variable*> variables;
    const ast::Block* body = nullptr;
    const bool is_for = node.is<ast::NumericFor>() || node.is<ast::GenericFor>();
    ast::for_each_child(node, [&](const ast::Role&, const ast::Node& child) {
      if (child.is<ast::Variable>()) {
        variables.push_back(&child.as<ast::Variable>());
      } else if (child.is<ast::Block>()) {
        body = &child.as<ast::Block>();
      } else if (is_for) {
        visit(child);
      }
    });
    const Point top = step();
    if (is_for) flow_.graph.connect(top, exit);
    if (node.is<ast::While>()) flow_.graph.connect(branch(*node.as<ast::While>().condition), exit);

    const Point start = step();
    const Point outer_exit = std::exchange(loop_exit_, exit);
    const Scope outer = open_scope();
    for (const ast::Variable* variable : variables)
      declare(*variable, LocalKind::loop_variable, true);
    statements(*body);
    if (const auto* repeat = node.try_as<ast::Repeat>()) {
      // `repeat ... until true` is meant to run once.
      if (truth_of(*repeat->condition) != true)
        flow_.statements.push_back({step(), repeat->condition});
      const Point again = branch(*repeat->condition);
      go_to(exit);
      here_ = again;
    } else {
      flow_.loops.push_back({start, step(), &node});
    }
    close_scope(outer);
    go_to(top);
    loop_exit_ = outer_exit;
    here_ = exit;
  }

  Flow& flow_;
  Point here_;
  Point loop_exit_ = 0;
  std::vector<OpenFunction> functions_;
  std::vector<Local*> visible_;
  std::pmr::unordered_map<std::string_view, const Local*> by_name_{flow_.memory.get()};
  std::pmr::unordered_map<const ast::Variable*, Local*> by_variable_{flow_.memory.get()};
  std::unordered_map<const ast::Label*, Point> labels_;
  std::uint32_t scope_ = 0;
  std::uint32_t scope_count_ = 0;
};

}  // namespace

Flow find_flow(const ast::Chunk& chunk) {
  Flow flow;
  FlowFinder(flow).function(*chunk.main, nullptr);
  return flow;
}

}  // namespace ember::analysis
