// Collectable objects that are ordinary C++ objects, with destructors: code, userdata, a fiber.
// There are few of them, so they live outside the pages. Make one with Heap::make_resource.
#pragma once

#include <cstddef>
#include <span>

#include "runtime/value.h"

namespace ember {

class Marker;

class Resource : public Object {
public:
  explicit Resource(ObjectKind kind = ObjectKind::resource) : Object(kind) {}
  Resource(const Resource&) = delete;
  Resource& operator=(const Resource&) = delete;
  // Runs inside the collector: it must not touch other objects, allocate or run script code.
  virtual ~Resource() = default;

  // Marks what this object keeps alive. After changing those, call Heap::remember.
  virtual void trace(Marker& /*marker*/) {}
  // Called after marking if `trace` asked for it, to drop weak pointers to dead objects.
  virtual void forget_dead(const Marker& /*marker*/) {}

  static constexpr std::uint8_t has_weak_pointers = 8;  // It has asked in this cycle.

  std::size_t charged_bytes = 0;  // Change it through Heap::resize_resource.
};

// Libraries and hosts derive from this, and find their own kind with dynamic_cast.
class Userdata : public Resource {
public:
  Userdata() : Resource(ObjectKind::userdata) {}
  void set_metatable(class State& state, Table* new_metatable);

  // After storing an object in one, call Heap::barrier.
  virtual std::span<Value> user_values() { return {}; }

  // It lives in a cell of the heap, and its destructor never runs; see raw_userdata.h.
  static constexpr std::uint8_t in_cell = 4;

  Table* metatable = nullptr;
  // What C code sees of it, if anything.
  void* block = nullptr;
  std::size_t block_size = 0;
};

inline Userdata* Value::as_userdata() const { return static_cast<Userdata*>(as_object()); }

}  // namespace ember
