#include "profiler/report.h"

#include <algorithm>
#include <tuple>
#include <vector>

#include "support/format.h"
#include "support/label.h"
#include "support/source.h"

namespace ember::profiler {
namespace {

constexpr std::size_t most_rows = 15;
constexpr double least_row_percent = 0.5;
constexpr double least_explained_percent = 2;
// With about 250 samples a second, a share of a shorter run may be out by more than 10 points.
constexpr std::uint64_t least_reliable_milliseconds = 400;

constexpr std::array<std::string_view, activity_count> activity_names = {
    "compiled", "interpreted", "native", "collecting", "compiling"};

std::uint64_t amount_of(const Weights& weights, Quantity quantity) {
  return quantity == Quantity::time ? weights.time() : weights[Measure::allocated];
}

double percent(std::uint64_t part, std::uint64_t whole) {
  return 100 * static_cast<double>(part) / static_cast<double>(whole);
}

std::string routine_text(const Routine& routine) {
  const std::string name = plain_label(routine.name);
  switch (routine.kind) {
    case Routine::Kind::script:
      return formatted("{} ({})", name, place_text(routine, routine.first_line));
    case Routine::Kind::native: return name + " (native)";
    case Routine::Kind::placeholder: break;
  }
  return std::string(routine.name);
}

struct Row {
  const Routine* routine = nullptr;
  std::string label{};
  Weights own{};
  std::uint64_t with_callees = 0;
};

// The samples of one quantity, summed by function and by line. The largest come first.
class Totals {
public:
  Totals(const CallTree& tree, Quantity quantity) : quantity_(quantity) {
    tree.visit([&](const CallTree::Node& node) {
      if (amount_of(node.weights, quantity) > 0) add(tree, node);
    });
    for (const auto& [routine, row] : by_function_) {
      functions.push_back({routine, routine_text(*routine), row.own, row.with_callees});
    }
    for (const auto& [place, row] : by_line_) lines.push_back(row);
    for (std::vector<Row>* rows : {&functions, &lines}) {
      std::ranges::sort(*rows, [&](const Row& first, const Row& second) {
        return std::tuple(amount_of(second.own, quantity), second.with_callees, first.label) <
               std::tuple(amount_of(first.own, quantity), first.with_callees, second.label);
      });
    }
  }

  std::uint64_t amount() const { return amount_of(all, quantity_); }

  Weights all;
  std::vector<Row> functions;
  std::vector<Row> lines;

private:
  void add(const CallTree& tree, const CallTree::Node& node) {
    all += node.weights;
    by_function_[node.step.routine].own += node.weights;
    std::set<const Routine*> counted;  // Recursion counts once.
    for (const CallTree::Node* each = &node; each != nullptr; each = each->caller) {
      const auto& [routine, line] = each->step;
      if (counted.insert(routine).second)
        by_function_[routine].with_callees += amount_of(node.weights, quantity_);
      if (line == 0) continue;
      Row& row = by_line_[{routine->chunk_name, line}];
      row.own += node.weights;
      if (row.label.empty())
        row.label = place_text(*routine, line) + "  " + plain_label(tree.line_text(each->step));
    }
  }

  const Quantity quantity_;
  std::map<const Routine*, Row> by_function_;
  std::map<std::pair<std::string_view, std::uint32_t>, Row> by_line_;
};

// `details` gives the columns between a row's shares and its label.
void append_tables(std::string& text, const Totals& totals, Quantity quantity,
                   std::string_view heading, std::string (*details)(const Weights&)) {
  for (const bool by_function : {true, false}) {
    append_formatted(text, "\n  self {:>6}  {}  {}\n", by_function ? "total" : "", heading,
                     by_function ? "function" : "line");
    std::size_t count = 0;
    for (const Row& row : by_function ? totals.functions : totals.lines) {
      const double own = percent(amount_of(row.own, quantity), totals.amount());
      const double total = percent(row.with_callees, totals.amount());
      if (std::max(own, total) < least_row_percent) continue;
      if (++count > most_rows) break;
      append_formatted(text, "{:5.1f}% {:>6}  {:>{}}  {}\n", own,
                       by_function ? formatted("{:.1f}%", total) : "", details(row.own),
                       heading.size(), row.label);
    }
  }
}

std::string activity_columns(const Weights& weights) {
  std::string text;
  for (std::size_t activity = 0; activity < activity_count; ++activity) {
    const std::uint64_t part = weights.amounts[activity];
    append_formatted(text, "{}{:>{}}", activity == 0 ? "" : " ",
                     part == 0 ? "-" : formatted("{:.0f}%", percent(part, weights.time())),
                     activity_names[activity].size());
  }
  return text;
}

std::string size_text(const Weights& weights) {
  const auto bytes = static_cast<double>(weights[Measure::allocated]);
  return bytes < 1e6 ? formatted("{:.1f} kB", bytes / 1e3) : formatted("{:.1f} MB", bytes / 1e6);
}

std::string explanations(const Totals& totals, const Setbacks& setbacks) {
  std::string text;
  std::uint64_t cold_time = 0;
  const auto slow_time = [](const Row& row) {
    return row.own[Measure::interpreted] + row.own[Measure::compiling];
  };
  std::vector<Row> rows = totals.functions;
  std::ranges::sort(rows, std::greater<>(), slow_time);
  for (const Row& row : rows) {
    if (row.routine->kind != Routine::Kind::script) continue;
    const std::vector<std::string> sentences = setbacks.explain(row.routine);
    if (sentences.empty()) cold_time += row.own[Measure::interpreted];
    const double share = percent(slow_time(row), totals.amount());
    if (sentences.empty() || share < least_explained_percent) continue;
    append_formatted(text, "{:5.1f}%  {}\n", share, row.label);
    for (const std::string& sentence : sentences)
      append_formatted(text, "          {}\n", sentence);
  }
  if (const double share = percent(cold_time, totals.amount()); share >= least_explained_percent) {
    append_formatted(
        text,
        "{:5.1f}%  functions that were not called, and did not loop, often enough to be compiled\n",
        share);
  }
  return text.empty() ? text : "\nwhy time went to interpreting and compiling:\n" + text;
}

}  // namespace

std::string place_text(const Routine& routine, std::uint32_t line) {
  const std::string_view chunk = routine.chunk_name;
  const std::string file =
      plain_label(chunk.starts_with('@') ? std::string(chunk.substr(1)) : short_source_name(chunk));
  return line == 0 ? file : formatted("{}:{}", file, line);
}

std::string time_report(const CallTree& tree, const Setbacks* setbacks) {
  const Totals totals(tree, Quantity::time);
  if (totals.amount() == 0) return "profile: the run was too short for a sample\n";
  std::string text =
      formatted("profile: {} ms of processor time:", grouped_digits(totals.amount()));
  std::string heading;
  for (std::size_t activity = 0; activity < activity_count; ++activity) {
    append_formatted(text, "{} {:.0f}% {}", activity == 0 ? "" : ",",
                     percent(totals.all.amounts[activity], totals.amount()),
                     activity_names[activity]);
    append_formatted(heading, "{}{}", activity == 0 ? "" : " ", activity_names[activity]);
  }
  text += '\n';
  if (totals.amount() < least_reliable_milliseconds)
    text += "(so short a run gives only rough shares)\n";
  append_tables(text, totals, Quantity::time, heading, activity_columns);
  return text + (setbacks != nullptr ? explanations(totals, *setbacks)
                                     : "\nnothing was compiled: the JIT is off\n");
}

std::string memory_report(const CallTree& tree) {
  const Totals totals(tree, Quantity::memory);
  if (totals.amount() == 0) return "allocations: too few for a sample\n";
  std::string text = formatted("allocations: about {}\n", size_text(totals.all));
  append_tables(text, totals, Quantity::memory, " allocated", size_text);
  return text;
}

std::string folded_stacks(const CallTree& tree, Quantity quantity) {
  std::map<const Routine*, std::string> labels;
  std::map<std::string, std::uint64_t> stacks;
  tree.visit([&](const CallTree::Node& node) {
    if (amount_of(node.weights, quantity) == 0) return;
    std::string stack;
    for (const CallTree::Node* each = &node; each != nullptr; each = each->caller) {
      std::string& label = labels[each->step.routine];
      if (label.empty()) label = plain_label(routine_text(*each->step.routine), ";");
      stack.insert(0, each == &node ? label : label + ";");
    }
    const Weights& weights = node.weights;
    if (quantity == Quantity::memory) {
      stacks[stack] += weights[Measure::allocated];
      return;
    }
    stacks[stack] += weights.time() - weights[Measure::collecting] - weights[Measure::compiling];
    stacks[stack + ";(collecting)"] += weights[Measure::collecting];
    stacks[stack + ";(compiling)"] += weights[Measure::compiling];
  });
  std::string text;
  for (const auto& [stack, amount] : stacks) {
    if (amount > 0) append_formatted(text, "{} {}\n", stack, amount);
  }
  return text;
}

}  // namespace ember::profiler
