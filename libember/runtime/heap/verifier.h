// Checks the heap between collections: that every pointer leads to a live object of the right kind,
// that no write barrier was missed, and that tables, shapes, strings and stacks keep their rules.
// Builds with assertions run it before collections; see Heap::verify_if_affordable.
#pragma once

#include <cstddef>
#include <string>

namespace ember {

class State;

struct HeapVerdict {
  std::string fault;     // The first rule found broken; empty if the heap is sound.
  std::size_t work = 0;  // How many objects and values were looked at.
};

// It may be called wherever a collection may happen, and changes nothing.
HeapVerdict verify_heap(State& state);

}  // namespace ember
