// What one pass of a loop leaves in memory for the next, such as a counter in a field, the item
// before the current one, or the fields of the object that a variable now holds.
//
// The header assumes what the peeled first pass ended by knowing, with a phi for each value, and
// every back edge must know it again. Most such facts are never looked up, and their phis are dead.
#pragma once

#include <span>

#include "jit/frontend/state/known_memory.h"

namespace ember::jit {

struct CarriedFact {
  // What a place is in terms of: a fixed node, or one of the header's phis plus an offset.
  struct Term {
    OptionalRef fixed{};
    std::optional<std::size_t> phi{};
    std::int64_t offset = 0;
  };

  Memory kind;
  MemorySet memory;
  Term object;
  Term key;
  Tagged value;  // Its payload is a phi or a constant.
  KnownMemory::Assumption assumption;
};

class CarriedFacts {
public:
  // At the end of the preheader, once the variables have their phis and `arguments`. It adds more
  // of both, for facts of the classes that are `allowed`.
  void choose(Builder& ir, KnownMemory& memory, BlockIndex header, List<Ref>& arguments,
              MemorySet allowed, MemorySet written);
  // In the header.
  void assume(Builder& ir, KnownMemory& memory, BlockIndex header) const;
  // At a back edge, once `arguments` has those of the variables. Gives the facts that it lacks.
  List<const CarriedFact*> pass_on(Builder& ir, const KnownMemory& memory,
                                   List<Ref>& arguments) const;

private:
  Vector<CarriedFact> facts_;
};

}  // namespace ember::jit
