// Modules make these by the million, and they need no destructor. So unlike other userdata each is
// one cell of the heap: the header, the user values, then the block.
#include "runtime/raw_userdata.h"

#include <algorithm>
#include <cassert>

#include "runtime/heap/marker.h"
#include "runtime/state.h"

namespace ember {
namespace {

class RawUserdata final : public Userdata {
public:
  std::span<Value> user_values() override {
    return {reinterpret_cast<Value*>(this + 1), static_cast<Value*>(block)};
  }
  void trace(Marker& marker) override {
    for (const Value& value : user_values()) marker.mark(value);
    marker.mark_storage(this, charged_bytes);
  }
};
static_assert(sizeof(RawUserdata) % alignof(std::max_align_t) == 0);

}  // namespace

Userdata* new_raw_userdata(State& state, std::size_t size, int user_value_count) {
  assert(user_value_count >= 0);
  const std::size_t header_size = sizeof(RawUserdata) + user_value_count * sizeof(Value);
  // No heap has room for the largest size, and the sum must not wrap round.
  const std::size_t cell_size = header_size + std::min(size, Heap::unlimited);
  auto* cell = static_cast<char*>(state.heap.allocate(cell_size));
  auto* userdata = new (cell) RawUserdata;
  userdata->flags = Userdata::in_cell;
  userdata->charged_bytes = cell_size;
  userdata->block = cell + header_size;
  userdata->block_size = size;
  std::ranges::fill(userdata->user_values(), Value());
  return userdata;
}

}  // namespace ember
