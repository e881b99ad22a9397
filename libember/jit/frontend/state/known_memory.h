// What the heap is known to hold on one path through the code, so that a second read costs nothing.
//
// Every fact here is true at the path's current point. So whoever adds a store to the graph, or a
// helper that writes, must say so with `write` or `clobber`, which remove each fact that it may
// have changed. Two nodes may well name one object: a fact survives only if it provably cannot.
#pragma once

#include "jit/frontend/state/memory_kinds.h"
#include "jit/frontend/state/tagged.h"

namespace ember::jit {

// Somewhere in the heap.
struct Place {
  friend bool operator==(const Place&, const Place&) = default;
  Memory kind;
  Ref object;
  OptionalRef key{};
};

class WriteListener {
public:
  virtual ~WriteListener() = default;
  // With no object, it may be any.
  virtual void wrote(MemorySet classes, OptionalRef object) = 0;
};

class KnownMemory {
public:
  // Numbers a fact that a loop's header has taken on trust; see carried_facts.h.
  using Assumption = std::uint16_t;
  static constexpr Assumption proved = 0;

  struct Fact {
    Place place;
    Tagged value;
    Tagged unresolved;  // The same, without what only this path's tests have proved of it.
    std::uint8_t class_number;
    Assumption assumption;
  };

  // What all paths of one walk have in common.
  struct Shared {
    Builder& ir;
    FieldClasses& field_classes;
    WriteListener* listener = nullptr;
    // What has been touched, for checking intrinsics against what they declare.
    MemorySet read = 0;
    MemorySet written = 0;
    // By assumption: whether any lookup has relied on it.
    Vector<bool> relied_on{true};
  };

  explicit KnownMemory(Shared& shared) : shared_(&shared) {}

  Shared& shared() const { return *shared_; }
  // Oldest first. Whoever acts on one must look it up too, so that its assumption is on record.
  const Vector<Fact>& facts() const { return facts_; }
  // The assumption that is `excused` does not go on record.
  std::optional<Tagged> value_at(const Place& place, Assumption excused = proved) const;
  OptionalRef word_at(const Place& place) const {
    const auto value = value_at(place);
    return value ? OptionalRef(value->payload) : OptionalRef();
  }
  OptionalRef tag_at(const Place& place) const {
    const auto value = value_at(place);
    return value ? OptionalRef(value->tag) : OptionalRef();
  }

  // The place holds this, as a load has just shown, or as its object was made.
  void note(const Place& place, Tagged value, Assumption assumption = proved);
  void note(const Place& place, Ref word) { note(place, tagged(Tag::integer, word)); }
  // The same for loads that have just been made, which may then be moved past other writes.
  void note_load(const Place& place, Tagged value);
  void note_load(const Place& place, Ref word) { note_load(place, tagged(Tag::integer, word)); }
  // For a new fact that cannot be checked yet.
  Assumption new_assumption();
  // This has just been stored there.
  void write(const Place& place, Tagged value);
  void write(const Place& place, Ref word) { write(place, tagged(Tag::integer, word)); }
  // Something has just been stored there.
  void invalidate(const Place& place);
  // Anything of these classes may just have been written.
  void clobber(MemorySet classes);

  MemorySet class_of(const Place& place) const { return MemorySet{1} << class_number(place); }
  // False only if the two objects are surely different.
  bool may_alias(Ref first, Ref second) const;

  // For where paths meet.
  MemorySet known_classes() const;
  void forget(MemorySet classes);
  void keep_common_with(const KnownMemory& other);
  // Replaces each value by the constant that it is known to equal in the current block.
  void resolve();

private:
  int class_number(const Place& place) const;

  Shared* shared_;
  Vector<Fact> facts_;
};

}  // namespace ember::jit
