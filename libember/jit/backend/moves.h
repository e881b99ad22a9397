// Moving values between registers and spill slots, on any processor.
#pragma once

#include "jit/ir/budget.h"
#include "jit/workspace.h"

namespace ember::jit {

struct Move {
  ValueLocation to;
  ValueLocation from;
};
using Moves = List<Move, 16>;

class Mover {
public:
  // The register is given to no value, and `move` leaves it alone unless it is asked to.
  explicit Mover(int spare_register) : spare_register_(spare_register) {}
  virtual ~Mover() = default;

  // It must leave the outcome of a comparison alone.
  virtual void move(ValueLocation to, ValueLocation from) = 0;
  // As if all at once. No two may have one destination.
  void move_together(Moves moves);

private:
  int spare_register_;
};

}  // namespace ember::jit
