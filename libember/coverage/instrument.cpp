// An edge needs a probe if a line hook would be called on it, if it is one way of a branch, or if
// it enters a function. A probe runs only when its edge is really taken, so the counts stay exact
// whatever cuts a function short.
#include "coverage/instrument.h"

#include <algorithm>
#include <map>
#include <utility>

#include "bytecode/flow.h"
#include "support/format.h"
#include "support/label.h"

namespace ember::coverage {
namespace {

struct Edge {
  enum class Kind : std::uint8_t { falling, forward, backward };

  Kind kind;
  std::uint32_t from;
  Meaning meaning;
};

// The `return` that ends every function is often unreachable, and must not count as a missed line.
std::vector<bool> find_reachable(const Prototype& function) {
  std::vector<bool> reachable(function.code.size());
  std::vector<std::uint32_t> pending = {0};
  while (!pending.empty()) {
    const std::uint32_t offset = pending.back();
    pending.pop_back();
    if (reachable[offset]) continue;
    reachable[offset] = true;
    if (const auto target = jump_target(function.code[offset])) pending.push_back(*target);
    if (falls_through(function.code[offset].opcode)) pending.push_back(offset + 1);
  }
  return reachable;
}

// For each instruction with two ways out, the key of its falling through. That of its jump differs
// in the lowest bit. A numeric `for` is one branch, whose two ends both choose between a pass and
// what comes after the loop.
std::map<std::uint32_t, BranchKey> number_branches(const Prototype& function,
                                                   const std::vector<bool>& reachable) {
  std::map<std::uint32_t, BranchKey> keys;
  std::map<std::uint32_t, std::uint32_t> count_on_line;
  for (std::uint32_t offset = 0; offset < function.code.size(); ++offset) {
    const Instruction& instruction = function.code[offset];
    const auto target = jump_target(instruction);
    const std::uint32_t line = function.spans[offset].line;
    if (!reachable[offset] || !target || !falls_through(instruction.opcode) || line == 0) continue;
    const bool ends_numeric_for = instruction.opcode == Opcode::for_loop && *target > 0 &&
                                  function.code[*target - 1].opcode == Opcode::for_prepare;
    const auto start = ends_numeric_for ? keys.find(*target - 1) : keys.end();
    BranchKey key = start != keys.end()
                        ? start->second
                        : BranchKey{line, function.ordinal, 2 * count_on_line[line]++};
    if (*target <= offset) key.way ^= 1;
    keys.emplace(offset, key);
  }
  return keys;
}

// The edges into each instruction, in the order of their probes. Falling through must come first.
// Back edges come last, the outermost first, so that loops nest and are entered at their headers.
std::vector<std::vector<Edge>> find_edges(const Prototype& function) {
  const std::vector<bool> reachable = find_reachable(function);
  const std::map<std::uint32_t, BranchKey> branches = number_branches(function, reachable);
  std::vector<std::vector<Edge>> edges(function.code.size());
  const auto add = [&](Edge::Kind kind, std::uint32_t from, std::uint32_t to) {
    Meaning meaning;
    const std::uint32_t line = function.spans[to].line;
    if (kind == Edge::Kind::backward || line != function.spans[from].line) meaning.line = line;
    if (const auto branch = branches.find(from); branch != branches.end()) {
      meaning.branch = branch->second;
      if (kind != Edge::Kind::falling) meaning.branch->way ^= 1;
    }
    edges[to].insert(kind == Edge::Kind::falling ? edges[to].begin() : edges[to].end(),
                     {kind, from, meaning});
  };
  edges[0].push_back({Edge::Kind::falling, 0, {function.spans[0].line}});
  const auto length = static_cast<std::uint32_t>(function.code.size());
  for (std::uint32_t offset = 0; offset < length; ++offset) {
    if (!reachable[offset]) continue;
    const auto target = jump_target(function.code[offset]);
    if (target && *target > offset) add(Edge::Kind::forward, offset, *target);
    if (falls_through(function.code[offset].opcode)) add(Edge::Kind::falling, offset, offset + 1);
  }
  for (std::uint32_t offset = length; offset-- > 0;) {
    const auto target = jump_target(function.code[offset]);
    if (reachable[offset] && target && *target <= offset)
      add(Edge::Kind::backward, offset, *target);
  }
  return edges;
}

bool needs_probes(const Prototype& function, std::size_t offset, const std::vector<Edge>& edges) {
  // The VM runs an each_loop as the second half of its each_call.
  if (function.code[offset].opcode == Opcode::each_loop) return false;
  return offset == 0 ||
         std::ranges::any_of(edges, [](const Edge& edge) { return edge.meaning != Meaning{}; });
}

class Instrumenter {
public:
  Instrumenter(InstrumentedProgram& result, Probes& counters)
      : result_(result), counters_(counters) {}

  void instrument(Prototype& function) {
    if (!function.spans.empty()) {
      const std::size_t first_probe = result_.probes.size();
      insert_probes(function);
      if (function.first_line != 0) add_function(function, result_.probes[first_probe].number);
    }
    for (Prototype& child : function.children) instrument(child);
  }

private:
  void add_function(const Prototype& function, std::size_t entry_probe) {
    std::string name = formatted("{}:{}", plain_label(function.name, ","), function.first_line);
    if (const int uses = ++name_uses_[name]; uses > 1) append_formatted(name, "#{}", uses);
    result_.functions.push_back({std::move(name), function.first_line, entry_probe});
  }

  void insert_probes(Prototype& function) {
    const std::vector<std::vector<Edge>> edges = find_edges(function);
    const std::size_t length = function.code.size();
    std::vector<Instruction> code;
    std::vector<Span> spans;
    // By old offset: where the instruction's row of probes begins, where it is itself, and where
    // its jump lands if that is on a probe.
    std::vector<std::uint32_t> rows(length + 1);
    std::vector<std::uint32_t> places(length);
    std::vector<std::optional<std::uint32_t>> landings(length);
    for (std::size_t offset = 0; offset < length; ++offset) {
      rows[offset] = static_cast<std::uint32_t>(code.size());
      if (needs_probes(function, offset, edges[offset])) {
        const Edge* previous = nullptr;
        for (const Edge& edge : edges[offset]) {
          if (previous == nullptr || !may_share_probe(*previous, edge)) {
            result_.probes.push_back({counters_.add(), previous == nullptr, edge.meaning});
            code.push_back(probe_instruction(result_.probes.back().number));
          }
          if (edge.kind != Edge::Kind::falling) landings[edge.from] = code.size() - 1;
          previous = &edge;
        }
      }
      places[offset] = static_cast<std::uint32_t>(code.size());
      code.push_back(function.code[offset]);
      spans.resize(code.size(), function.spans[offset]);
    }
    rows[length] = static_cast<std::uint32_t>(code.size());

    for (std::size_t offset = 0; offset < length; ++offset) {
      if (const auto target = jump_target(function.code[offset])) {
        code[places[offset]].c =
            static_cast<std::int32_t>(landings[offset].value_or(places[*target]));
      }
    }
    for (LocalVariable& local : function.locals) {
      local.first_offset = rows[local.first_offset];
      local.end_offset = rows[local.end_offset];
    }
    for (OperandOrigin& origin : function.origins) origin.offset = places[origin.offset];
    function.code = std::move(code);
    function.spans = std::move(spans);
  }

  // Not the probe at a function's entry, which also counts its calls.
  static bool may_share_probe(const Edge& previous, const Edge& edge) {
    const bool is_entry = previous.kind == Edge::Kind::falling && previous.from == 0;
    return previous.meaning == edge.meaning && !is_entry;
  }

  InstrumentedProgram& result_;
  Probes& counters_;
  std::map<std::string, int> name_uses_;
};

}  // namespace

InstrumentedProgram instrument(Program program, Probes& counters) {
  InstrumentedProgram result{std::move(program)};
  Instrumenter(result, counters).instrument(result.program.main);
  return result;
}

FileRecord InstrumentedProgram::read(const Probes& counters) const {
  FileRecord record;
  for (const auto& [number, is_first_in_row, meaning] : probes) {
    const std::uint64_t count = counters.count(number, is_first_in_row);
    if (meaning.line != 0) record.lines[meaning.line] += count;
    if (meaning.branch) record.branches[*meaning.branch] += count;
  }
  for (const Function& function : functions)
    record.functions[function.name] = {function.line, counters.count(function.entry_probe, true)};
  return record;
}

}  // namespace ember::coverage
