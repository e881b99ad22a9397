// Tells each open loop what its body does.
#include <utility>

#include "jit/frontend/state/open_loops.h"

namespace ember::jit {

const OpenLoop* OpenLoops::headed_by(const Activation& activation, int offset) const {
  for (const OpenLoop* loop : loops_) {
    if (loop->header != nullptr && &loop->activation == &activation &&
        loop->header_offset == offset)
      return loop;
  }
  return nullptr;
}

void OpenLoops::wrote(MemorySet classes, OptionalRef object) {
  const bool is_new = object && graph_[*object].operation == Operation::allocate;
  for (const OpenLoop* loop : loops_) {
    // The header knows nothing of an object that the loop made.
    if (is_new && *object >= loop->first_node) continue;
    loop->findings.written |= classes;
    if (loop->header != nullptr && (loop->header->known_memory & classes) != 0)
      findings_.invalidate_walk();
  }
}

void OpenLoops::made_call(float share) {
  constexpr float max_occasional_share = 0.25F;
  for (const OpenLoop* loop : loops_)
    loop->findings.mostly_calls |= share > max_occasional_share || loop != loops_.back();
}

void OpenLoops::note_broken(const OpenLoop& loop, const CarriedFact& fact) {
  broken_.push_back({fact.assumption, fact.memory, &loop.findings});
}

void OpenLoops::check_assumptions(const KnownMemory::Shared& memory) {
  for (const BrokenAssumption& each : broken_) {
    if (!memory.relied_on[each.assumption]) continue;
    each.findings->not_carried |= each.memory;
    findings_.invalidate_walk();
  }
}

}  // namespace ember::jit
