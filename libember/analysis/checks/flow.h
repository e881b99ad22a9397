// Where control can go in a file, and what happens to each local variable on the way. Functions
// share one graph, in which none is connected to another.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <memory_resource>
#include <vector>

#include "analysis/checks/flow_graph.h"
#include "syntax/ast.h"

namespace ember::analysis {

// The numbers are the last digit of luacheck's codes.
enum class LocalKind : std::uint8_t { variable = 1, argument = 2, loop_variable = 3 };

struct LocalUse {
  enum Kind : std::uint8_t { read, mutate, write };

  Kind kind;
  // It is inside a closure. Then the point is where that closure is made.
  bool is_in_closure;
  FlowGraph::Point point;
  Span span;
  // Of a write: the expression that gives the value. Null for an argument or a loop's value.
  const ast::Expression* value = nullptr;
};

struct Local {
  const ast::Variable* variable;
  LocalKind kind;
  const ast::Function* function;
  std::uint32_t function_depth;
  std::uint32_t scope;              // Variables of one scope have the same number.
  FlowGraph::Point declaration;     // The variable exists from this point...
  FlowGraph::Point end;             // ...up to this one.
  const Local* hides;               // The visible variable of the same name, if any.
  std::pmr::vector<LocalUse> uses;  // In the order of the walk. The first may be its initial value.
  // Reads in a function that is stored in a local count only if that local is itself used.
  std::pmr::vector<Local*> reads_of_its_function;
  bool is_read_elsewhere = false;
  bool is_live = false;  // For the checks to work out from those two.
};

struct Flow {
  struct Statement {
    FlowGraph::Point point;
    const ast::Node* node;
  };
  struct Loop {
    FlowGraph::Point start, end_of_body;
    const ast::Node* node;
  };

  FlowGraph graph;
  std::unique_ptr<std::pmr::memory_resource> memory =
      std::make_unique<std::pmr::monotonic_buffer_resource>();
  std::pmr::deque<Local> locals{memory.get()};
  std::vector<FlowGraph::Point> entries;  // Of the functions.
  std::vector<Statement> statements;      // In source order.
  std::vector<Loop> loops;
  std::vector<const ast::Function*> unused_varargs;
};

// The tree must have no errors.
Flow find_flow(const ast::Chunk& chunk);

}  // namespace ember::analysis
