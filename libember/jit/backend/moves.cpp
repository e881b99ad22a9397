// Puts parallel moves in an order.
#include "jit/backend/moves.h"

#include <algorithm>
#include <boost/range/algorithm_ext/erase.hpp>

namespace ember::jit {

void Mover::move_together(Moves moves) {
  boost::remove_erase_if(moves, [](const Move& each) { return each.to == each.from; });
  const auto is_ready = [&](const Move& candidate) {
    Budget::spend(moves.size());
    return std::none_of(moves.begin(), moves.end(),
                        [&](const Move& other) { return other.from == candidate.to; });
  };
  while (!moves.empty()) {
    if (const auto ready = std::find_if(moves.begin(), moves.end(), is_ready);
        ready != moves.end()) {
      move(ready->to, ready->from);
      moves.erase(ready);
      continue;
    }
    // Only cycles are left. Setting one value aside opens one.
    const ValueLocation blocked = moves.front().to;
    const ValueLocation aside = ValueLocation::in_register(spare_register_);
    move(aside, blocked);
    for (Move& each : moves) {
      if (each.from == blocked) each.from = aside;
    }
  }
}

}  // namespace ember::jit
