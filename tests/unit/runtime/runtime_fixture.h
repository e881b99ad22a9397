// A bare runtime, with no backend and no library, for the tests of tables and of the heap.
#pragma once

#include <random>
#include <string>

#include "runtime/state.h"

namespace ember::testing {

struct BareRuntime {
  BareRuntime() { state.meter.reset(Meter::unlimited); }

  // The result lives until the test ends.
  template <typename Type>
  Type* rooted(Type* object) {
    state.main_thread->push(object);
    return object;
  }
  Table* rooted_table() { return rooted(new_table(state)); }
  std::size_t below(std::size_t limit) { return random() % limit; }
  void collect_sometimes(std::size_t one_in) {
    if (below(one_in) != 0) return;
    state.heap.collect(below(4) == 0 ? Heap::Scope::full : Heap::Scope::minor);
  }

  State state;
  std::mt19937_64 random{20'260'101};  // NOLINT(cert-msc32-c,cert-msc51-cpp)
};

}  // namespace ember::testing
