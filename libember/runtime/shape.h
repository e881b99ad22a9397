// Shapes (hidden classes). Tables that gained the same short-string keys in the same order share a
// shape, which says in which slot each key's value lives. A cache that has seen the shape can then
// skip the search.
#pragma once

#include <cstddef>
#include <vector>

#include "runtime/heap/liveness.h"
#include "runtime/string.h"

namespace ember {

// The keys along one path through the tree of shapes. Each shape on the path owns a prefix.
// The keys follow this header, and after them an open-addressed index of slot numbers plus one.
struct KeyList : Object {
  explicit KeyList(int capacity) : Object(ObjectKind::key_list), capacity(capacity) {}

  static std::size_t allocation_size(std::size_t capacity) {
    return sizeof(KeyList) + capacity * (sizeof(void*) + index_places_per_key);
  }
  String** keys() { return reinterpret_cast<String**>(this + 1); }
  std::uint8_t* index() { return reinterpret_cast<std::uint8_t*>(keys() + capacity); }
  unsigned index_mask() const { return capacity * index_places_per_key - 1; }

  static constexpr unsigned index_places_per_key = 4;
  std::uint16_t capacity;
  std::uint16_t count = 0;
};

struct Shape : Object {
  static constexpr int max_keys = 64;

  Shape() : Object(ObjectKind::shape) {}

  // The key's slot, or -1.
  int find(const String* key) const {
    for (unsigned place = key->hash & index_mask; index[place] != 0;
         place = (place + 1) & index_mask) {
      const int slot = index[place] - 1;
      if (keys->keys()[slot] == key) return slot < count ? slot : -1;
    }
    return -1;
  }
  String* key_at(int slot) const { return keys->keys()[slot]; }
  void set_keys(KeyList* list) {
    static_assert(max_keys * KeyList::index_places_per_key <= 256);
    keys = list;
    index = list->index();
    index_mask = static_cast<std::uint8_t>(list->index_mask());
  }

  std::uint8_t count = 0;
  std::uint8_t computed_children = 0;
  bool from_computed_key = false;
  std::uint8_t index_mask = 0;
  // A bit for each metamethod name among the keys, so that most absent ones cost one test.
  std::uint32_t metamethods = 0;
  std::uint32_t number = 0;  // Names the shape in traces.
  KeyList* keys = nullptr;
  // This and `index_mask` are copied from `keys`, which saves a search one load after another.
  const std::uint8_t* index = nullptr;
  Shape* parent = nullptr;
  const String* last_key = nullptr;
};

// A key written in the source will recur. One computed at run time may be data, and data must not
// grow the tree of shapes without end.
enum class KeySource : std::uint8_t { literal, computed };

// The tree of shapes. It holds them weakly.
class ShapeTree {
public:
  void create_roots(State& state);

  // The shape with one more key, if there is one yet.
  Shape* find(const Shape* shape, const String* key) { return edge(shape, key); }
  // The same, made if need be; or null, when the table had better become a dictionary.
  Shape* with_key(State& state, Shape* shape, String* key, KeySource source);

  // It never throws.
  void sweep(Liveness liveness);
  std::size_t bytes() const { return edges_.size() * sizeof(void*); }

  Shape* empty = nullptr;
  // A dictionary's shape descends from this one and records only its metamethod names.
  Shape* dictionary = nullptr;

private:
  Shape*& edge(const Shape* parent, const String* key) {
    const std::size_t mask = edges_.size() - 1;
    std::size_t place = (key->hash + parent->number * 0x9e37'79b1U) & mask;
    while (edges_[place] != nullptr &&
           (edges_[place]->parent != parent || edges_[place]->last_key != key)) {
      place = (place + 1) & mask;
    }
    return edges_[place];
  }
  void resize(std::size_t capacity);
  void close_gaps(std::size_t empty_place);

  std::vector<Shape*> edges_ = std::vector<Shape*>(64);  // Open addressing, by parent and last key.
  std::size_t edge_count_ = 0;
  std::size_t computed_count_ = 0;
  std::uint32_t created_ = 0;
  bool has_young_ = false;
};

}  // namespace ember
