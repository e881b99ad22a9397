// The worklists, and tracing each kind of object.
#include "runtime/heap/marker.h"

#include <algorithm>
#include <cassert>

#include "runtime/state.h"

namespace ember {
namespace {

using Part = Section::Part;

constexpr Work cache_line = 64;
constexpr Work work_per_place = sizeof(Value);
constexpr std::uint8_t no_mark = 0xFF;

}  // namespace

Marker::Marker(State& state, std::vector<Object*>& listed) : Marker(state) {
  live_mark_ = no_mark;
  listed_ = &listed;
}

[[gnu::always_inline]] inline void Marker::shade(Object* object) {
  if (object->mark == live_mark_) return;
  (is_young(object) ? young_ : old_).objects.push(object);
  object->mark = live_mark_;
}

void Marker::mark_slowly(Object* object) {
  listed_ != nullptr ? listed_->push_back(object) : shade(object);
}

[[gnu::always_inline]] inline void Marker::mark_soon(const Value& value) {
  if (!value.is_object()) return;
  __builtin_prefetch(value.as_object());
  __builtin_prefetch(reinterpret_cast<const char*>(value.as_object()) + cache_line);
  Object*& place = fetching_[fetches_begun_ % fetching_.size()];
  if (fetches_begun_++ - fetches_ended_ == fetching_.size()) {
    ++fetches_ended_;
    shade(place);
  }
  place = value.as_object();
}

// For an object's own cell, or its private storage. Gives the size.
[[gnu::always_inline]] inline std::size_t Marker::mark_cell(const void* cell,
                                                            std::size_t size) const {
  if (size > 0) Allocator::mark(cell, size, in_cycle_);
  return size;
}

[[gnu::always_inline]] inline void Marker::count(const Object& object, std::size_t bytes) const {
  if (census == nullptr) [[likely]]
    return;
  KindCensus& kind = (*census)[static_cast<std::size_t>(object.kind)];
  ++kind.objects;
  kind.bytes += bytes;
}

void Marker::holds_weak_pointers(Resource& resource) {
  if (listed_ != nullptr) return;
  if (young_mark_ == 0) young_weak_resources_.push_back(&resource);
  if (!in_cycle_ || (resource.flags & Resource::has_weak_pointers) != 0) return;
  old_weak_resources_.push_back(&resource);
  resource.flags |= Resource::has_weak_pointers;
}

void Marker::clear_weak_pointers(Liveness liveness) {
  liveness_ = liveness;
  for (Resource* resource : liveness.is_full ? old_weak_resources_ : young_weak_resources_) {
    resource->forget_dead(*this);
  }
  young_weak_resources_.clear();
}

// An owner that was written to has been alive in this cycle, so it is marked as well.
void Marker::remember(Object* owner) {
  assert(owner->mark != 0);
  shade(owner);
  young_.objects.push(owner);
}

void Marker::remember(const Section& written) {
  shade(written.owner);
  Section* last = young_.sections.newest();
  if (last != nullptr && last->owner == written.owner && last->part == written.part &&
      written.first <= last->end && last->first <= written.end) {
    last->first = std::min(last->first, written.first);
    last->end = std::max(last->end, written.end);
  } else {
    young_.sections.push(written);
  }
}

void Marker::begin_cycle(std::uint8_t live_mark, bool with_minors) {
  assert(!with_minors || !has_young_work());
  end_cycle();
  for (Worklist* list : {&young_, &old_}) {
    if (!list->objects.empty()) list->objects.clear();
    if (!list->sections.empty()) list->sections.clear();
  }
  weak_sections_.clear();
  idle_threads.clear();
  weak_tables.forget_all();
  young_weak_resources_.clear();
  fetches_ended_ = fetches_begun_;
  live_mark_ = live_mark;
  young_mark_ = with_minors ? 0 : no_mark;
  in_cycle_ = true;
}

void Marker::end_cycle() {
  for (Resource* resource : old_weak_resources_) resource->flags &= ~Resource::has_weak_pointers;
  old_weak_resources_.clear();
  young_mark_ = 0;
  in_cycle_ = false;
}

void Marker::mark_roots() {
  for (const Pin* pin = state_.heap.pins_; pin != nullptr; pin = pin->previous_) {
    mark_object(pin->object_);
  }
  mark_object(state_.main_thread);
  mark_object(state_.current);
  mark_object(state_.globals);
  mark_object(state_.registry);
  mark_object(state_.environment);
  mark_object(state_.c_functions);
  mark_object(state_.c_api);
  mark_object(state_.shapes.empty);
  mark_object(state_.shapes.dictionary);
  mark(state_.error.value);
  for (Table* metatable : state_.type_metatables) mark_object(metatable);
  for (String* name : state_.event_names) mark_object(name);
  for (String* name : state_.type_names) mark_object(name);
  for (String* character : state_.characters) mark_object(character);
}

[[gnu::always_inline]] inline Work Marker::trace_table(Table& table, Worklist& list) {
  std::size_t bytes = mark_cell(&table, Table::allocation_size(table.inline_count));
  if (table.owns_item_cell())
    bytes += mark_cell(table.items, Table::item_bytes(table.item_capacity));
  if (table.is_dictionary()) {
    bytes += mark_cell(table.dictionary, table.dictionary->cell_size());
  } else if (!table.is_inline(table.slots)) {
    bytes += mark_cell(table.slots, table.slot_capacity * sizeof(Value));
  }
  count(table, bytes);
  shade(table.shape);
  if (table.metatable != nullptr) shade(table.metatable);

  const std::size_t length = traced_length(table);
  const bool is_weak = weakness_of(state_, table).any();
  if (is_weak || length > large_length) [[unlikely]] {
    WorkStack<Section>& sections = is_weak && &list == &old_ ? weak_sections_ : list.sections;
    for (const Part part : {Part::entries, Part::slots, Part::items}) {
      if (const Section whole = Section::whole(&table, part); whole.end > 0) sections.push(whole);
    }
    return cache_line;
  }
  const std::size_t item_count = table.traced_item_count();
  for (std::size_t index = 0; index < item_count; ++index) mark_soon(table.item(index));
  if (table.is_dictionary()) {
    trace_entries(Section::whole(&table, Part::entries));
    return 2 * (cache_line + static_cast<Work>(length) * work_per_place);
  }
  const std::span slots(table.slots, table.shape->count);
  for (const Value& value : slots) mark_soon(value);
  return cache_line + static_cast<Work>(length + slots.size()) * work_per_place;
}

[[gnu::always_inline]] inline Work Marker::trace(Object& object, Worklist& list) {
  const auto finish = [&](std::size_t size, std::size_t pointers) {
    count(object, mark_cell(&object, size));
    return cache_line + static_cast<Work>(pointers) * work_per_place;
  };
  switch (object.kind) {
    case ObjectKind::table: return trace_table(static_cast<Table&>(object), list);
    case ObjectKind::thread: return trace_thread(static_cast<Thread&>(object), list);
    case ObjectKind::string: {
      auto& string = static_cast<String&>(object);
      if ((string.flags & String::shares_bytes) != 0) {
        mark_object(string.owner());
        mark_object(string.terminated_copy());
      }
      return finish(string.allocation_size(), 0);
    }
    case ObjectKind::closure: {
      auto& closure = static_cast<Closure&>(object);
      mark_object(closure.code);
      for (Upvalue* upvalue : std::span(closure.upvalues(), closure.upvalue_count)) {
        if (upvalue != nullptr) shade(upvalue);
      }
      return finish(Closure::allocation_size(closure.upvalue_count), closure.upvalue_count);
    }
    case ObjectKind::native: {
      auto& native = static_cast<Native&>(object);
      for (const Value& value : std::span(native.values(), native.value_count)) mark_soon(value);
      return finish(sizeof(Native) + native.value_count * sizeof(Value), native.value_count);
    }
    case ObjectKind::upvalue: {
      auto& upvalue = static_cast<Upvalue&>(object);
      mark_soon(*upvalue.location);
      if (upvalue.is_open()) {
        mark_object(upvalue.open.thread);
        mark_object(upvalue.open.next);
      }
      return finish(sizeof(Upvalue), 0);
    }
    case ObjectKind::shape: {
      auto& shape = static_cast<Shape&>(object);
      mark_object(shape.keys);
      mark_object(shape.parent);
      return finish(sizeof(Shape), 2);
    }
    case ObjectKind::key_list: {
      auto& keys = static_cast<KeyList&>(object);
      for (String* key : std::span(keys.keys(), keys.count)) mark_object(key);
      return finish(KeyList::allocation_size(keys.capacity), keys.count);
    }
    case ObjectKind::userdata: mark_object(static_cast<Userdata&>(object).metatable); break;
    case ObjectKind::code:
    case ObjectKind::resource: break;
  }
  auto& resource = static_cast<Resource&>(object);
  resource.trace(*this);
  count(resource, resource.charged_bytes);
  // Most of a resource is never looked at. Code is, with a cache miss for each inline cache.
  const std::size_t share = resource.kind == ObjectKind::code ? 1 : 16;
  return 2 * cache_line + static_cast<Work>(resource.charged_bytes / share);
}

// Objects come before sections, so that what one piece leads to is still in the cache when its turn
// comes, and the list stays short.
bool Marker::drain(Worklist& list, Work& budget) {
  const bool is_old = &list == &old_;
  Work left = budget;
  while (left > 0) {
    if (!list.objects.empty()) {
      Object& object = *list.objects.pop();
      object.needs_barrier = true;
      if ((object.flags & Object::awaited) != 0) [[unlikely]]
        weak_tables.wake(object);
      left -= trace(object, list);
    } else if (!list.sections.empty()) {
      left -= trace_piece(list.sections);
    } else if (fetches_ended_ != fetches_begun_) {
      shade(fetching_[fetches_ended_++ % fetching_.size()]);
    } else if (is_old && !weak_sections_.empty()) {
      left -= trace_piece(weak_sections_);
    } else {
      break;
    }
  }
  while (fetches_ended_ != fetches_begun_) shade(fetching_[fetches_ended_++ % fetching_.size()]);
  budget = left;
  return is_old ? !has_old_work() : !has_young_work();
}

Work Marker::trace_piece(WorkStack<Section>& sections) {
  Section piece = sections.pop().clipped();
  if (piece.end - piece.first > piece_length) {
    sections.push({piece.owner, piece.first + piece_length, piece.end, piece.part});
    piece.end = piece.first + piece_length;
  }
  const Weakness weakness =
      piece.owner->kind == ObjectKind::table ? weakness_of(state_, piece.table()) : Weakness{};
  weakness.any() ? weak_tables.trace(piece, weakness) : trace_section(piece);
  const Work pointers_each = (piece.part == Part::entries ? 2 : 1) * (weakness.any() ? 2 : 1);
  return cache_line / 2 + (piece.end - piece.first) * pointers_each * work_per_place;
}

void Marker::trace_section(const Section& section) {
  const auto [owner, first, end, part] = section;
  switch (part) {
    case Part::items:
      for (std::size_t index = first; index < end; ++index) mark_soon(section.table().item(index));
      return;
    case Part::slots:
      for (std::size_t index = first; index < end; ++index) mark_soon(section.table().slots[index]);
      return;
    case Part::entries: return trace_entries(section);
    case Part::stack:
      for (std::size_t index = first; index < end; ++index) mark_soon(section.thread().at(index));
      return;
    case Part::frames:
      if (Backend* backend = section.thread().backend)
        backend->trace_frames({section.thread().frames + first, end - first}, *this);
      return;
  }
}

void Marker::trace_entries(const Section& section) {
  for (std::uint32_t index = section.first; index < section.end; ++index) {
    const Entry& entry = section.entry_at(index);
    if (entry.value.is_nil()) [[unlikely]] {
      weak_tables.trace_cleared_entry(section.table(), index);
    } else {
      mark_soon(entry.key());
      mark_soon(entry.value);
    }
  }
}

Work Marker::trace_thread(Thread& thread, Worklist& list) {
  count(thread, mark_cell(&thread, sizeof(Thread)) +
                    mark_cell(thread.stack, thread.stack_capacity * sizeof(Value)) +
                    mark_cell(thread.frames, thread.frame_capacity * sizeof(Frame)) +
                    mark_cell(thread.to_close, thread.to_close_capacity * sizeof(std::uint32_t)));
  mark_object(thread.open_upvalues);  // Each marks the next.
  mark_object(thread.resumer);
  mark_object(thread.backend_data);
  mark_object(thread.continuations);
  mark(thread.error);
  mark(thread.hook.function);
  if (thread.stack == nullptr) return cache_line;

  // A new frame may expose slots above the top, so they must not keep pointing at dead objects.
  // Lowering the limit keeps this cheap after a deep recursion.
  if (thread.stack_limit - thread.top > Thread::kept_slots) {
    thread.stack_limit = thread.top + Thread::kept_slots;
  }
  Value* const end = std::max(thread.top, thread.stack_limit + Thread::spare_slots);
  std::fill(thread.top, end, Value());
  const Work work = 8 * cache_line + (end - thread.top) * work_per_place / 4;
  if (thread.frames == nullptr) return work;
  if (&list == &young_) return work + trace_changed_frames(thread);

  if (thread.is_idle_and_outsize()) idle_threads.push(&thread);
  for (const Part part : {Part::frames, Part::stack})
    old_.sections.push(Section::whole(&thread, part));
  return work;
}

Work Marker::trace_changed_frames(Thread& thread) {
  const auto unchanged = static_cast<std::uint32_t>(thread.unchanged_frame_count());
  thread.flag_traced_frames();
  const auto flagged = static_cast<std::uint32_t>(thread.unchanged_frame_count());
  const auto slot_of = [&](std::uint32_t frame) {
    return frame == 0 ? 0 : static_cast<std::uint32_t>(thread.frames[frame].base - thread.stack);
  };
  for (Upvalue* open = thread.open_upvalues;
       open != nullptr && open->location >= thread.stack + slot_of(unchanged);
       open = open->open.next) {
    mark_object(open->open.next);
  }
  if (flagged > unchanged) {
    young_.sections.push({&thread, unchanged, flagged, Part::frames});
    young_.sections.push({&thread, slot_of(unchanged), slot_of(flagged), Part::stack});
  }
  // The rest may change before the next slice. It is traced at once, and for a limited charge, or a
  // frame with a million arguments would keep the collection from ever ending.
  const auto size = static_cast<std::uint32_t>(thread.size());
  const std::uint32_t first = std::min(slot_of(flagged), size);
  trace_section({&thread, flagged, static_cast<std::uint32_t>(thread.depth() + 1), Part::frames});
  trace_section({&thread, first, size, Part::stack});
  return std::min<Work>(size - first, Thread::kept_slots) * work_per_place;
}

}  // namespace ember
