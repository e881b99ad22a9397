// What a walked frame is doing: a node, and which of that node's jobs. It fits in Frame::position.
#pragma once

#include <cstdint>

#include "runtime/thread.h"
#include "syntax/ast.h"

namespace ember {

enum class Phase : std::uint8_t {
  main,    // Whatever the node is for. For a loop, moving on to the next pass.
  enter,   // Starting a function, or checking the values of a `for`.
  leave,   // Reaching the end of a block, a `for` or a function.
  store,   // Assigning to a name, field or index.
  lookup,  // Finding the method of a method call.
};

class Position {
public:
  Position(const ast::Node& node, Phase phase = Phase::main)
      : bits_(reinterpret_cast<std::uintptr_t>(&node) | static_cast<std::uintptr_t>(phase)) {}
  explicit Position(const Frame& frame) : bits_(reinterpret_cast<std::uintptr_t>(frame.position)) {}

  void save_in(Frame& frame) const { frame.position = reinterpret_cast<const void*>(bits_); }
  // A frame has no position while its arguments are being arranged.
  bool is_set() const { return bits_ != 0; }
  const ast::Node& node() const { return *reinterpret_cast<const ast::Node*>(bits_ & ~phase_mask); }
  Phase phase() const { return static_cast<Phase>(bits_ & phase_mask); }

private:
  static constexpr std::uintptr_t phase_mask = 7;  // The arena aligns nodes to eight bytes.

  std::uintptr_t bits_;
};

}  // namespace ember
