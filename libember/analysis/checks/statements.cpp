// Code that cannot run, and statements and expressions whose very form is a mistake.
#include <algorithm>
#include <map>
#include <optional>
#include <unordered_set>
#include <variant>

#include "analysis/checks/checks.h"
#include "support/format.h"
#include "syntax/ast_description.h"

namespace ember::analysis {
namespace {

using namespace ast;

// The first line of a node. Its own line may be a later one.
Span first_line_of(const Node& node, const Document& document) {
  const std::string_view text = document.text(node.span);
  const Node* first = &node;
  if (node.is<Assign>()) first = &node.as<Assign>().targets.front();
  if (first->is<Suffixed>()) first = first->as<Suffixed>().first;
  const auto size = static_cast<std::uint32_t>(std::min(text.find_first_of("\r\n"), text.size()));
  return {node.span.begin, node.span.begin + size, first->span.line};
}

void check_reachability(Flow& flow, Findings& findings) {
  FlowGraph& graph = flow.graph;
  const auto reach = [&](FlowGraph::Point start) {
    graph.spread(start, FlowGraph::forward, [](FlowGraph::Point) { return true; });
  };
  graph.begin_search();
  for (const FlowGraph::Point entry : flow.entries) reach(entry);
  for (const auto& [point, node] : flow.statements) {
    if (graph.was_reached(point)) continue;
    findings.add(Rule::unreachable_code, 511, "", first_line_of(*node, findings.document),
                 "unreachable code");
    reach(point);  // One finding stands for all that follows from here.
  }
  for (const auto& [start, end_of_body, node] : flow.loops) {
    if (!graph.was_reached(start) || graph.was_reached(end_of_body)) continue;
    findings.add(Rule::unreachable_code, 512, "", first_line_of(*node, findings.document),
                 "this loop never repeats");
  }
}

using Key = std::variant<bool, Integer, double, std::string_view>;

std::optional<Key> constant_key(const Expression& key) {
  if (key.is<String>()) return key.as<String>().value;
  if (key.is<IntegerLiteral>()) return key.as<IntegerLiteral>().value;
  if (key.is<True>() || key.is<False>()) return key.is<True>();
  if (!key.is<FloatLiteral>()) return std::nullopt;
  const double value = key.as<FloatLiteral>().value;
  const std::optional<Integer> whole = exact_integer(value);
  return whole ? Key(*whole) : Key(value);
}

class FormChecker {
public:
  explicit FormChecker(Findings& findings) : findings_(findings) {}

  void visit(const Node& node) {
    switch (node.kind) {
      case Kind::table: table(node.as<Table>()); break;
      case Kind::local:
        balance(node, node.as<ast::Local>().variables.size(), node.as<ast::Local>().values);
        break;
      case Kind::assign:
        balance(node, node.as<Assign>().targets.size(), node.as<Assign>().values);
        break;
      case Kind::numeric_for: numeric_for(node.as<NumericFor>()); break;
      case Kind::binary: comparison(node.as<Binary>()); break;
      case Kind::label: labels_.push_back(&node.as<Label>()); break;
      case Kind::goto_: targets_.insert(node.as<Goto>().target); break;
      default: break;
    }
    for_each_child(node, [this](const Role&, const Node& child) { visit(child); });
  }

  void report_unused_labels() {
    for (const Label* label : labels_) {
      if (targets_.contains(label)) continue;
      findings_.add(Rule::unused_label, 521, label->name, label->span,
                    formatted("unused label '{}'", label->name));
    }
  }

private:
  void table(const Table& node) {
    const auto has_key = [](const Node* item) { return item->as<Item>().key != nullptr; };
    if (node.items.size() < 2 ||
        std::none_of(node.items.nodes, node.items.nodes + node.items.count, has_key))
      return;
    std::map<Key, Span> seen;
    Integer position = 0;
    for (const Item& item : node.items) {
      const std::optional<Key> key =
          item.key != nullptr ? constant_key(*item.key) : Key(++position);
      if (!key) continue;
      const Span span = item.key != nullptr ? item.key->span : item.value->span;
      const auto [earlier, is_new] = seen.try_emplace(*key, span);
      if (is_new) continue;
      const auto* name = std::get_if<std::string_view>(&*key);
      findings_.add(Rule::repeated_key, 314, name != nullptr ? *name : "",
                    std::exchange(earlier->second, span),
                    "this key comes again in the table, so one of its values is lost");
      findings_.add_note(span, "here it is again");
    }
  }

  void balance(const Node& node, std::size_t wanted, const List<Expression>& values) {
    const bool is_short =
        values.size() < wanted && node.is<Assign>() && !has_multiple_values(values.back());
    if (!is_short && values.size() <= wanted) return;
    findings_.add(Rule::unbalanced_assignment, is_short ? 532 : 531, "",
                  first_line_of(node, findings_.document),
                  formatted("{} value{} for {} variable{}", values.size(),
                            values.size() == 1 ? "" : "s", wanted, wanted == 1 ? "" : "s"));
  }

  void numeric_for(const NumericFor& node) {
    const auto* start = node.start->try_as<Unary>();
    const auto* limit = node.limit->try_as<IntegerLiteral>();
    if (start == nullptr || start->op != UnaryOperator::length || limit == nullptr ||
        limit->value > 1 || (node.step != nullptr && !node.step->is<IntegerLiteral>())) {
      return;
    }
    findings_
        .add(Rule::reversed_loop, 571, "", first_line_of(node, findings_.document),
             "this loop counts up, though its limit is below its start")
        .diagnostic.help = "give it the step -1";
  }

  void comparison(const Binary& node) {
    const auto is_negation = [](const Expression& operand) {
      return operand.is<Unary>() && operand.as<Unary>().op == UnaryOperator::logical_not;
    };
    const Operation& first = node.operations.front();
    // `not a == not b` compares two truths, on purpose.
    if (!is_comparison(first.op) || !is_negation(*node.first) || is_negation(*first.operand))
      return;
    findings_
        .add(Rule::negated_operand, 582, "", first.span,
             "`not` applies to the left operand alone, not to the comparison")
        .diagnostic.help = "add parentheses to say which is meant";
  }

  Findings& findings_;
  std::vector<const Label*> labels_;
  std::unordered_set<const Label*> targets_;
};

}  // namespace

void check_statements(Flow& flow, Findings& findings) {
  check_reachability(flow, findings);
  FormChecker checker(findings);
  checker.visit(*findings.document.chunk().main);
  checker.report_unused_labels();
}

}  // namespace ember::analysis
