// One walk from the roots, through weak references too. It lists what each kind of cell points to
// without the marker's help, so a pointer that the marker overlooks shows here as a dangling one.
//
// It holds the collector to two rules. An old object points to a young one only from a place that
// the next minor collection will trace. And a marked object points to an unmarked one only from a
// place that the cycle will trace, or clear.
#include "runtime/heap/verifier.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_map>

#include "runtime/heap/collector.h"
#include "runtime/object_kind_name.h"
#include "runtime/state.h"
#include "support/format.h"

namespace ember {
namespace {

ObjectKind kind_of(Tag tag) {
  static_assert(static_cast<int>(Tag::thread) - static_cast<int>(Tag::string) ==
                static_cast<int>(ObjectKind::thread));
  return static_cast<ObjectKind>(static_cast<int>(tag) - static_cast<int>(Tag::string));
}

}  // namespace

class HeapVerifier {
public:
  struct Fault {
    std::string text;
  };

  explicit HeapVerifier(State& state)
      : state_(state),
        heap_(state.heap),
        collector_(*heap_.collector_),
        marker_(collector_.marker),
        lister_(state, listed_),
        marks_hold_(!collector_.marks_are_lost) {}
  HeapVerifier(const HeapVerifier&) = delete;
  HeapVerifier& operator=(const HeapVerifier&) = delete;
  ~HeapVerifier() {
    for (Object* object : reached_) object->mark &= ~reached_bit;
  }

  void run() {
    if (marks_hold_) list_pending_work();
    lister_.mark_roots();
    reach_listed();
    heap_.finalizers.for_each([this](Object* object) {
      reach(object);
      require((object->flags & Object::finalizable) != 0, "has a finalizer without the flag");
    });
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
    for (std::size_t index = 0; index < reached_.size(); ++index) {
      owner_ = reached_[index];
      if (marks_hold_) check_marks();
      check_object(*owner_);
    }
  }

  std::size_t work() const { return work_; }

private:
  static constexpr std::uint8_t reached_bit = 0x80;
  static_assert(Marker::last_mark < reached_bit);
  using Part = Section::Part;

  // What a collection has yet to look at in one object.
  struct Pending {
    bool has(Part part, std::size_t index) const {
      const std::vector<bool>& bits = places[static_cast<std::size_t>(part)];
      return index < bits.size() && bits[index];
    }
    void add(const Section& whole) {
      const Section section = whole.clipped();
      std::vector<bool>& bits = places[static_cast<std::size_t>(section.part)];
      bits.resize(section.part_length());
      std::fill(bits.begin() + section.first, bits.begin() + section.end, true);
    }

    bool is_listed = false;  // As a whole.
    std::array<std::vector<bool>, static_cast<std::size_t>(Part::frames) + 1> places;
  };
  struct PendingWork {
    Pending young;
    Pending old;
  };
  // Whether the place being checked may point to a young object, and to an unmarked one.
  struct Excuse {
    bool young;
    bool unmarked;
  };

  static std::uint8_t mark_of(const Object* object) { return object->mark & ~reached_bit; }
  bool is_marked(const Object* object) const { return mark_of(object) == marker_.live_mark(); }

  void list_pending_work() {
    const WeakTables& weak = marker_.weak_tables;
    const auto add = [&](Pending PendingWork::* generation, const Marker::Worklist& list,
                         const WeakTables::Candidates& candidates) {
      const auto add_section = [&](const Section& section) {
        ++work_;
        (pending_[section.owner].*generation).add(section);
      };
      list.objects.for_each([&](Object* object) {
        work_ += 4;
        (pending_[object].*generation).is_listed = true;
      });
      for (const auto* sections : {&list.sections, &candidates.values, &candidates.keys})
        sections->for_each(add_section);
      if (generation == &PendingWork::old) marker_.weak_sections_.for_each(add_section);
      candidates.cleared_keys.for_each([&](const auto& cleared) {
        add_section({cleared.table, cleared.index, cleared.index + 1, Part::entries});
      });
    };
    add(&PendingWork::young, marker_.young_, weak.young_);
    add(&PendingWork::old, marker_.old_, weak.old_);
  }

  void check_marks() {
    static const PendingWork none;
    const auto found = pending_.find(owner_);
    owner_work_ = found != pending_.end() ? &found->second : &none;
    const bool is_listed = owner_work_->young.is_listed || owner_work_->old.is_listed;
    // A cycle without minor collections begins by forgetting what was remembered.
    const bool is_traced = collector_.allows_minor() ? mark_of(owner_) != 0 : is_marked(owner_);
    require(owner_->needs_barrier ? mark_of(owner_) != 0 : !is_traced || is_listed,
            "disagrees with the remembered set about its barrier");
    require((owner_->flags & Object::awaited) == 0 || !is_marked(owner_) || is_listed,
            "is still awaited by an ephemeron");
    const bool is_open = !is_traced || owner_work_->young.is_listed;
    owner_excuse_ = {.young = is_open,
                     .unmarked = is_open || !is_marked(owner_) || owner_work_->old.is_listed};
    excuse_ = owner_excuse_;
  }

  // Checks one place of a table or a stack.
  template <typename Check>
  void at_place(Part part, std::size_t index, Check check) {
    if (marks_hold_ && owner_work_->young.has(part, index)) excuse_ = {true, true};
    if (marks_hold_ && owner_work_->old.has(part, index)) excuse_.unmarked = true;
    check();
    excuse_ = owner_excuse_;
  }

  void check_barrier(const Object* object) const {
    if (is_marked(object)) return;
    const bool is_young = mark_of(object) == 0 && collector_.allows_minor();
    require(is_young || collector_.is_marking(), "points to an object with a stale mark");
    if (is_young ? excuse_.young : excuse_.unmarked) return;
    fail(formatted("points to {} {}: a write barrier is missing",
                   is_young ? "a young" : "an unmarked", object_kind_name(object->kind)));
  }

  [[noreturn]] void fail(std::string_view what) const {
    throw Fault{
        formatted("a {} {}", owner_ != nullptr ? object_kind_name(owner_->kind) : "root", what)};
  }
  void require(bool holds, const char* what) const {
    if (!holds) fail(what);
  }

  // Follows one pointer out of `owner_`. Takes null too.
  void reach(Object* object) {
    if (object == nullptr) return;
    ++work_;
    require(static_cast<int>(object->kind) < object_kind_count, "points to a freed cell");
    if (marks_hold_) check_barrier(object);
    if ((object->mark & reached_bit) != 0) return;
    reached_.push_back(object);
    object->mark |= reached_bit;
  }
  void reach(Object* object, ObjectKind kind) {
    reach(object);
    require(object == nullptr || object->kind == kind, "points to an object of the wrong kind");
  }
  void reach(const Value& value) {
    ++work_;
    require(static_cast<int>(value.tag) < tag_count, "holds a value with no valid tag");
    if (!value.is_object()) return;
    require(value.as_object() != nullptr, "holds a null object");
    reach(value.as_object(), kind_of(value.tag));
  }
  void reach_all(std::span<const Value> values) {
    for (const Value& value : values) reach(value);
  }
  void reach_listed() {
    for (Object* object : listed_) reach(object);
    listed_.clear();
  }

  // For the owner's own cell, and for its private storage.
  void check_cell(const void* cell, std::size_t size) const {
    if (size == 0) return;
    require(Allocator::has_size(cell, size), "has a cell of the wrong size");
    if (!marks_hold_) return;
    require(excuse_.young || !collector_.allows_minor() || Allocator::is_taken(cell, size),
            "has a young cell: a write barrier is missing");
    require(excuse_.unmarked || !collector_.is_marking() || Allocator::is_live(cell, size),
            "has a cell that the cycle would free");
  }

  void check_object(Object& object) {
    switch (object.kind) {
      case ObjectKind::string: return check_string(static_cast<String&>(object));
      case ObjectKind::table: return check_table(static_cast<Table&>(object));
      case ObjectKind::closure: return check_closure(static_cast<Closure&>(object));
      case ObjectKind::native: return check_native(static_cast<Native&>(object));
      case ObjectKind::thread: return check_thread(static_cast<Thread&>(object));
      case ObjectKind::upvalue: return check_upvalue(static_cast<Upvalue&>(object));
      case ObjectKind::shape: return check_shape(static_cast<Shape&>(object));
      case ObjectKind::key_list: return check_key_list(static_cast<KeyList&>(object));
      case ObjectKind::userdata:
        reach(static_cast<Userdata&>(object).metatable, ObjectKind::table);
        break;
      case ObjectKind::code:
      case ObjectKind::resource: break;
    }
    static_cast<Resource&>(object).trace(lister_);
    reach_listed();
  }

  void check_string(String& string) {
    check_cell(&string, string.allocation_size());
    if ((string.flags & String::shares_bytes) != 0) {
      reach(string.owner(), ObjectKind::string);
      reach(string.terminated_copy(), ObjectKind::string);
      const std::string_view whole = string.owner()->view();
      require(string.bytes >= whole.data() &&
                  string.bytes + string.length <= whole.data() + whole.size(),
              "is not a part of its owner");
      return;
    }
    require(string.bytes[string.length] == '\0', "does not end in a NUL");
    if (string.is_short()) {
      const std::string_view text = string.view();
      string.mark &= ~reached_bit;  // Or a sweep that is under way would take it for dead.
      const String* found = state_.strings.find(text, ends_of(text), string.hash);
      string.mark |= reached_bit;
      require(found == &string, "is not interned");
    }
  }

  void check_closure(Closure& closure) {
    check_cell(&closure, Closure::allocation_size(closure.upvalue_count));
    reach(closure.code, ObjectKind::code);
    require(closure.upvalue_count == closure.code->upvalue_count, "does not fit its code");
    for (Upvalue* upvalue : std::span(closure.upvalues(), closure.upvalue_count)) {
      reach(upvalue, ObjectKind::upvalue);
    }
  }

  void check_native(Native& native) {
    check_cell(&native, sizeof(Native) + native.value_count * sizeof(Value));
    reach_all({native.values(), native.value_count});
  }

  void check_upvalue(Upvalue& upvalue) {
    check_cell(&upvalue, sizeof(Upvalue));
    if (!upvalue.is_open()) return reach(upvalue.closed);
    Thread* thread = upvalue.open.thread;
    reach(thread, ObjectKind::thread);
    require(upvalue.location >= thread->stack &&
                upvalue.location < thread->stack + thread->stack_capacity,
            "is open outside its thread's stack");
    // Otherwise the variable is the thread's to keep alive.
    if (!upvalue.needs_barrier) reach(*upvalue.location);
  }

  void check_thread(Thread& thread) {
    check_cell(&thread, sizeof(Thread));
    check_cell(thread.stack, thread.stack_capacity * sizeof(Value));
    check_cell(thread.frames, thread.frame_capacity * sizeof(Frame));
    check_cell(thread.to_close, thread.to_close_capacity * sizeof(std::uint32_t));
    if (thread.frames == nullptr) return;  // It is still being made.
    require(thread.size() <= thread.stack_capacity &&
                thread.stack_limit + Thread::spare_slots <= thread.stack + thread.stack_capacity,
            "has overrun its stack");
    require(thread.depth() < thread.frame_capacity, "has overrun its frames");
    // The rest of the list is marked from one to the next.
    reach(thread.open_upvalues);
    excuse_.unmarked = true;
    for (Upvalue* open = thread.open_upvalues; open != nullptr; open = open->open.next) {
      reach(open, ObjectKind::upvalue);
      require(open->is_open() && open->open.thread == &thread, "lists a foreign upvalue as open");
      require(open->open.next == nullptr || open->open.next->location < open->location,
              "has its open upvalues out of order");
    }
    excuse_ = owner_excuse_;
    reach(thread.resumer, ObjectKind::thread);
    reach(thread.backend_data);
    reach(thread.continuations);
    reach(thread.error);
    reach(thread.hook.function);
    reach_stacks(thread);
  }

  // A remembered thread is traced again only from its changed frames up.
  void reach_stacks(Thread& thread) {
    const Excuse changed = owner_excuse_;
    Excuse unchanged = changed;
    if (marks_hold_ && owner_work_->young.is_listed)
      unchanged = {.young = false, .unmarked = owner_work_->old.is_listed};
    const std::size_t first_frame = thread.unchanged_frame_count();
    for (std::size_t index = 0; index <= thread.depth() && thread.backend != nullptr; ++index) {
      excuse_ = index < first_frame ? unchanged : changed;
      thread.backend->trace_frames({thread.frames + index, 1}, lister_);
      at_place(Part::frames, index, [&] { reach_listed(); });
    }
    const Value* first_slot = first_frame == 0 ? thread.stack : thread.frames[first_frame].base;
    const Upvalue* open = thread.open_upvalues;
    for (const Value* slot = thread.top; slot-- != thread.stack;) {
      excuse_ = slot < first_slot ? unchanged : changed;
      while (open != nullptr && open->location > slot) open = open->open.next;
      // A store through an open upvalue has that upvalue's barrier.
      if (open != nullptr && open->location == slot) {
        if (!open->needs_barrier || pending_.contains(open)) excuse_ = {true, true};
        excuse_.unmarked |= !is_marked(open);
      }
      at_place(Part::stack, slot - thread.stack, [&] { reach(*slot); });
    }
  }

  void check_key_list(KeyList& list) {
    check_cell(&list, KeyList::allocation_size(list.capacity));
    require(list.count <= list.capacity, "has overrun its capacity");
    for (String* key : std::span(list.keys(), list.count)) reach(key, ObjectKind::string);
  }

  std::uint32_t metamethod_bit_of(const String* key) const {
    if ((key->flags & String::metamethod_name) == 0) return 0;
    const auto& names = state_.event_names;
    return 1U << (std::ranges::find(names, key) - names.begin());
  }

  void check_shape(Shape& shape) {
    check_cell(&shape, sizeof(Shape));
    reach(shape.keys, ObjectKind::key_list);
    reach(shape.parent, ObjectKind::shape);
    if (shape.parent == nullptr) return require(shape.count == 0, "has keys but no parent");
    const Shape& parent = *shape.parent;
    require(
        shape.count == parent.count + 1 && shape.count <= shape.keys->count &&
            std::equal(parent.keys->keys(), parent.keys->keys() + parent.count, shape.keys->keys()),
        "does not extend its parent by one key");
    require(shape.find(shape.last_key) == parent.count, "cannot find its last key");
    require(state_.shapes.find(&parent, shape.last_key) == &shape, "is missing from the tree");
    require(shape.metamethods == (parent.metamethods | metamethod_bit_of(shape.last_key)),
            "has the wrong metamethod bits");
  }

  void check_table(Table& table) {
    check_cell(&table, Table::allocation_size(table.inline_count));
    reach(table.shape, ObjectKind::shape);
    reach(table.metatable, ObjectKind::table);
    check_items(table);

    const Shape* root = table.shape;
    while (root->parent != nullptr) root = root->parent;
    require(root == (table.is_dictionary() ? state_.shapes.dictionary : state_.shapes.empty),
            "has a shape for the other way of keeping fields");
    if (table.is_dictionary()) return check_dictionary(table, *table.dictionary);
    require((table.flags & (Table::watched | Table::has_sparse_items)) == 0,
            "has flags that only a dictionary may have");
    check_storage(table, table.slots, table.slot_capacity * sizeof(Value));
    require(table.shape->count <= table.slot_capacity, "has fewer slots than its shape has keys");
    for (std::size_t index = 0; index < table.shape->count; ++index)
      at_place(Part::slots, index, [&] { reach(table.slots[index]); });
  }

  void check_items(Table& table) {
    if (table.item_capacity != 0)
      check_storage(table, table.items, Table::item_bytes(table.item_capacity));
    require(table.length <= table.item_capacity, "has overrun its array");
    require(table.length == 0 || !table.item(table.length).is_nil(), "ends in a nil item");
    require(table.has_item_zero() != table.item(0).is_nil(), "is wrong about having item 0");
    for (std::size_t index = table.has_item_zero() ? 0 : 1; index <= table.length; ++index) {
      require((table.item_types & item_type::of(table.item(index).tag)) != 0,
              "has an item that is not among its types");
      at_place(Part::items, index, [&] { reach(table.item(index)); });
    }
    if ((table.flags & Table::skips_holes) == 0) return;
    const Tag* tags = table.item_tags();
    require(
        table.length > 1 && table.items[1] > 1 && table.items[1] <= table.length + 1 &&
            std::all_of(tags + 1, tags + table.items[1], [](Tag tag) { return tag == Tag::nil; }),
        "would skip an item in a traversal");
  }

  void check_storage(Table& table, const void* storage, std::size_t bytes) const {
    if (!table.is_inline(storage)) return check_cell(storage, bytes);
    require(static_cast<const char*>(storage) + bytes <=
                reinterpret_cast<const char*>(table.inline_values() + table.inline_count),
            "has inline storage that reaches past its cell");
  }

  void check_dictionary(Table& table, Dictionary& dictionary) {
    require(
        dictionary.used <= dictionary.capacity &&
            (!dictionary.is_rebuilding() || dictionary.used <= dictionary.rebuild().other_capacity),
        "has overrun its dictionary");
    check_cell(&dictionary, dictionary.cell_size());
    std::uint32_t index_keys = 0;
    for (std::uint32_t index = 0; index < dictionary.used; ++index) {
      const Entry& entry = dictionary.entries()[index];
      const Value key = entry.key();
      at_place(Part::entries, index, [&] {
        // The key of a cleared entry may be dead, and wait for the sweep.
        if (!entry.value.is_nil() || !excuse_.unmarked) reach(key);
        reach(entry.value);
      });
      if (key.is_integer() && key.as_integer() > 0) ++index_keys;
      if (entry.value.is_nil()) continue;
      require(index >= dictionary.first_live, "has a live entry before its first live one");
      check_live_key(table, entry);
    }
    require(index_keys == dictionary.index_keys &&
                (index_keys == 0 || (table.flags & Table::has_sparse_items) != 0),
            "has miscounted its integer keys");
  }

  void check_live_key(Table& table, const Entry& entry) const {
    const Value key = entry.key();
    Dictionary& dictionary = *table.dictionary;
    require(!key.is_nil(), "has a value with no key");
    require(!key.is_float() || !(std::isnan(key.as_float()) || exact_integer(key.as_float())),
            "has a float key that is not in normal form");
    require(!key.is_integer() || key.payload > table.length + 1U,
            "has an entry for a key that belongs in its array");
    const std::uint32_t hash = dictionary.hash_of(key);
    require(dictionary.find(key.tag, key.payload, hash) == &entry, "cannot find one of its keys");
    require(
        !key.is_string() || (metamethod_bit_of(key.as_string()) & ~table.shape->metamethods) == 0,
        "has a metamethod that its shape does not record");
    require(!is_watched(entry.watch) || (table.flags & Table::watched) != 0,
            "has a watched entry, but is not watched");
  }

  State& state_;
  Heap& heap_;
  const Collector& collector_;
  const Marker& marker_;
  std::vector<Object*> listed_;
  Marker lister_;  // Puts what roots and resources point to in `listed_`.
  // False while marks and the remembered set mean nothing, and a full collection is to rebuild
  // them.
  bool marks_hold_;
  std::unordered_map<const Object*, PendingWork> pending_;
  const PendingWork* owner_work_ = nullptr;
  Excuse owner_excuse_{true, true};
  Excuse excuse_{true, true};
  std::vector<Object*> reached_;  // Each has `reached_bit` in its mark.
  Object* owner_ = nullptr;       // The object being checked; null for the roots.
  std::size_t work_ = 0;
};

HeapVerdict verify_heap(State& state) {
  HeapVerifier verifier(state);
  try {
    verifier.run();
  } catch (HeapVerifier::Fault& fault) {
    return {std::move(fault.text), verifier.work()};
  }
  return {{}, verifier.work()};
}

}  // namespace ember
