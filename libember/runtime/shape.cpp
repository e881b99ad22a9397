// Growing and sweeping the tree of shapes.
#include "runtime/shape.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <utility>

#include "runtime/heap/growth.h"
#include "runtime/state.h"

namespace ember {
namespace {

// Records built from data (decoded JSON, copied tables) deserve shapes; word counts do not.
constexpr int max_computed_children = 16;
constexpr int max_computed_keys = 24;
constexpr std::size_t max_computed_shapes = 2048;

void append_key(KeyList& list, String* key) {
  assert(list.count < list.capacity && key->is_short());
  unsigned place = key->hash & list.index_mask();
  while (list.index()[place] != 0) place = (place + 1) & list.index_mask();
  list.keys()[list.count++] = key;
  list.index()[place] = static_cast<std::uint8_t>(list.count);
}

KeyList* copy_keys(State& state, const Shape& shape) {
  const unsigned capacity = std::bit_ceil(std::max(4U, shape.count + 1U));
  auto* list = new (state.heap.allocate(KeyList::allocation_size(capacity)))
      KeyList(static_cast<int>(capacity));
  std::fill_n(list->index(), list->index_mask() + 1, 0);
  for (int slot = 0; slot < shape.count; ++slot) append_key(*list, shape.key_at(slot));
  return list;
}

std::uint32_t metamethod_bit_of(const State& state, const String* key) {
  if ((key->flags & String::metamethod_name) == 0) return 0;
  const auto& names = state.event_names;
  return 1U << (std::find(names.begin(), names.end(), key) - names.begin());
}

}  // namespace

void ShapeTree::create_roots(State& state) {
  for (Shape** root : {&empty, &dictionary}) {
    *root = new (state.heap.allocate(sizeof(Shape))) Shape;
    (*root)->set_keys(copy_keys(state, **root));
  }
}

Shape* ShapeTree::with_key(State& state, Shape* shape, String* key, KeySource source) {
  assert(shape->find(key) < 0);
  if (Shape* known = edge(shape, key)) return known;
  const bool computed = source == KeySource::computed;
  if (shape->count == Shape::max_keys) return nullptr;
  if (computed && (shape->computed_children >= max_computed_children ||
                   shape->count >= max_computed_keys || computed_count_ >= max_computed_shapes)) {
    return nullptr;
  }

  const Pin pinned_shape(state.heap, shape);
  KeyList* keys = shape->keys;
  if (shape->count == 0 || keys->count != shape->count || keys->count == keys->capacity) {
    keys = copy_keys(state, *shape);
  }
  const Pin pinned_keys(state.heap, keys);
  auto* child = new (state.heap.allocate(sizeof(Shape))) Shape;
  // This is the last thing that can fail, and comes after any collection, which may shrink the set.
  if (4 * (edge_count_ + 1) > edges_.size()) resize(2 * edges_.size());
  append_key(*keys, key);
  state.heap.remember(keys);
  child->count = shape->count + 1;
  child->from_computed_key = computed;
  child->metamethods = shape->metamethods | metamethod_bit_of(state, key);
  child->number = ++created_;
  child->set_keys(keys);
  child->parent = shape;
  child->last_key = key;

  if (computed) {
    ++shape->computed_children;
    ++computed_count_;
  }
  ++edge_count_;
  edge(shape, key) = child;
  has_young_ = true;
  return child;
}

void ShapeTree::resize(std::size_t capacity) {
  const std::vector<Shape*> shapes = std::exchange(edges_, std::vector<Shape*>(capacity));
  for (Shape* shape : shapes) {
    if (shape != nullptr) edge(shape->parent, shape->last_key) = shape;
  }
}

// Moves each edge back over the places that a sweep has emptied, without allocating. No search
// passed over `empty_place` before the sweep.
void ShapeTree::close_gaps(std::size_t empty_place) {
  for (std::size_t step = 1; step < edges_.size(); ++step) {
    Shape* shape = std::exchange(edges_[(empty_place + step) & (edges_.size() - 1)], nullptr);
    if (shape != nullptr) edge(shape->parent, shape->last_key) = shape;
  }
}

void ShapeTree::sweep(Liveness liveness) {
  if (!liveness.is_full && !has_young_) return;
  has_young_ = false;
  const std::size_t count_before = edge_count_;
  const std::size_t empty_place = std::ranges::find(edges_, nullptr) - edges_.begin();
  for (Shape*& shape : edges_) {
    if (!liveness.is_dead(shape)) continue;
    if (shape->from_computed_key) {
      --shape->parent->computed_children;
      --computed_count_;
    }
    shape = nullptr;
    --edge_count_;
  }
  if (edge_count_ == count_before) return;
  const std::size_t capacity = std::bit_ceil(4 * edge_count_ + 64);
  if (capacity >= edges_.size() || !try_allocating([&] { resize(capacity); }))
    close_gaps(empty_place);
}

}  // namespace ember
