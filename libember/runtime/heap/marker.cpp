// Tracing each kind of object, then finalizers and weak tables.
#include "runtime/heap/marker.h"

#include <algorithm>
#include <cassert>

#include "runtime/state.h"
#include "runtime/watch.h"

namespace ember {
namespace {

constexpr std::size_t piece_length = 64;
constexpr std::size_t cache_line = 64;

// Marks a cell of storage that belongs to one object, and gives its size.
std::size_t mark_cell(const void* cell, std::size_t size) {
  if (size > 0) Allocator::mark(cell, size);
  return size;
}

std::span<Entry> entries_of(Table& table) {
  if (!table.is_dictionary()) return {};
  return {table.dictionary->entries(), table.dictionary->used};
}

std::span<Value> slots_of(Table& table) {
  if (table.is_dictionary()) return {};
  return {table.slots, table.shape->count};
}

}  // namespace

Marker::Marker(State& state, bool full, Census* census)
    : state_(state),
      heap_(state.heap),
      live_mark_(heap_.live_mark_),
      full_(full),
      census_(census),
      gray_(heap_.gray_) {}

Marker::Marker(State& state, std::vector<Object*>& listed)
    : state_(state),
      heap_(state.heap),
      live_mark_(Heap::last_mark + 1),
      full_(true),
      only_lists_(true),
      census_(nullptr),
      gray_(listed) {}

std::size_t Marker::run() {
  assert(gray_.empty() && !only_lists_);
  gray_.swap(heap_.remembered_);
  mark_roots();
  drain();
  // Weak values go before finalizers bring objects back; weak keys go after.
  clear_weak_values();
  queue_finalizers();
  drain();
  clear_weak_values();
  drain();
  clear_dead_keys();
  for (Resource* resource : weak_resources_) resource->forget_dead(*this);
  return traced_bytes_;
}

void Marker::mark_roots() {
  for (const Pin* pin = heap_.pins_; pin != nullptr; pin = pin->previous_) {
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
  // They are all old by now, so only a full collection could lose them.
  if (full_) {
    for (Object* object : heap_.to_finalize_) mark_object(object);
  }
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

void Marker::drain() {
  for (trace_gray(); !unfinished_.empty(); trace_gray()) {
    if (trace_piece(unfinished_.back())) unfinished_.pop_back();
  }
}

void Marker::trace_gray() {
  while (!gray_.empty() || fetches_ended_ != fetches_begun_) {
    if (gray_.empty()) {
      shade(fetching_[fetches_ended_++ % fetching_.size()]);
      continue;
    }
    Object& object = *gray_.back();
    gray_.pop_back();
    object.needs_barrier = true;
    if ((object.flags & Object::awaited) != 0) [[unlikely]]
      wake_ephemerons(object);
    const std::size_t bytes = trace(object);
    // Most of a string or a resource is never looked at.
    const bool is_opaque = object.kind == ObjectKind::string || object.kind >= ObjectKind::code;
    traced_bytes_ += is_opaque ? cache_line + bytes / 16 : bytes;
    if (census_ != nullptr) [[unlikely]] {
      KindCensus& kind = (*census_)[static_cast<std::size_t>(object.kind)];
      ++kind.objects;
      kind.bytes += bytes;
    }
  }
}

[[gnu::always_inline]] inline std::size_t Marker::trace(Object& object) {
  switch (object.kind) {
    case ObjectKind::table: return trace_table(static_cast<Table&>(object));
    case ObjectKind::thread: return trace_thread(static_cast<Thread&>(object));
    case ObjectKind::string: {
      auto& string = static_cast<String&>(object);
      if ((string.flags & String::shares_bytes) != 0) {
        mark_object(string.owner());
        mark_object(string.terminated_copy());
      }
      return mark_cell(&string, string.allocation_size());
    }
    case ObjectKind::closure: {
      auto& closure = static_cast<Closure&>(object);
      mark_object(closure.code);
      for (Upvalue* upvalue : std::span(closure.upvalues(), closure.upvalue_count)) {
        mark_object(upvalue);
      }
      return mark_cell(&closure, Closure::allocation_size(closure.upvalue_count));
    }
    case ObjectKind::native: {
      auto& native = static_cast<Native&>(object);
      for (const Value& value : std::span(native.values(), native.value_count)) mark(value);
      return mark_cell(&native, sizeof(Native) + native.value_count * sizeof(Value));
    }
    case ObjectKind::upvalue: {
      auto& upvalue = static_cast<Upvalue&>(object);
      mark(*upvalue.location);
      if (upvalue.is_open()) mark_object(upvalue.open.thread);
      return mark_cell(&upvalue, sizeof(Upvalue));
    }
    case ObjectKind::shape: {
      auto& shape = static_cast<Shape&>(object);
      mark_object(shape.keys);
      mark_object(shape.parent);
      return mark_cell(&shape, sizeof(Shape));
    }
    case ObjectKind::key_list: {
      auto& list = static_cast<KeyList&>(object);
      for (String* key : std::span(list.keys(), list.count)) mark_object(key);
      return mark_cell(&list, KeyList::allocation_size(list.capacity));
    }
    case ObjectKind::userdata: mark_object(static_cast<Userdata&>(object).metatable); break;
    case ObjectKind::code:
    case ObjectKind::resource: break;
  }
  auto& resource = static_cast<Resource&>(object);
  resource.trace(*this);
  return resource.charged_bytes;
}

[[gnu::always_inline]] inline std::size_t Marker::trace_table(Table& table) {
  std::size_t bytes = mark_cell(&table, Table::allocation_size(table.inline_count));
  if (table.owns_item_cell())
    bytes += mark_cell(table.items, Table::item_bytes(table.item_capacity));
  if (table.is_dictionary()) {
    bytes += mark_cell(table.dictionary, Dictionary::allocation_size(table.dictionary->capacity));
  } else if (!table.is_inline(table.slots)) {
    bytes += mark_cell(table.slots, table.slot_capacity * sizeof(Value));
  }
  shade(table.shape);
  mark_object(table.metatable);

  if (const Value mode = state_.metamethod_in(table.metatable, Metamethod::mode);
      mode.is_string() && mode.as_string()->is_short()) [[unlikely]] {
    const std::string_view letters = mode.as_string()->view();
    trace_weak_table(table, letters.find('k') != std::string_view::npos,
                     letters.find('v') != std::string_view::npos);
    return bytes;
  }

  for (const Value& value : slots_of(table)) mark_soon(value);
  if (const std::size_t count = table.traced_item_count();
      count <= piece_length && !table.is_dictionary()) {
    for (std::size_t index = 0; index < count; ++index) mark_soon(table.item(index));
  } else if (Unfinished work{&table, 0, false}; !trace_piece(work)) {
    unfinished_.push_back(work);
  }
  return bytes;
}

// True once the table is finished.
bool Marker::trace_piece(Unfinished& work) {
  Table& table = *work.table;
  const std::span<Entry> entries = entries_of(table);
  const std::size_t length = table.traced_item_count();
  std::size_t index = work.next;
  // Items that are not objects, or are marked already, add no work and do not count.
  const std::size_t full_stack = gray_.size() + piece_length;
  for (; index < length && gray_.size() < full_stack; ++index) mark_soon(table.item(index));
  for (; index < length + entries.size() && gray_.size() < full_stack; ++index) {
    const Entry& entry = entries[index - length];
    if (entry.value.is_nil() && !keeps_its_place(entry)) {
      work.has_cleared_keys = true;
    } else {
      mark_soon(entry.key());
      mark_soon(entry.value);
    }
  }
  work.next = index;
  if (index < length + entries.size()) return false;
  if (work.has_cleared_keys) tables_with_unmarked_keys_.push_back(&table);
  return true;
}

void Marker::mark_if_string(const Value& value) {
  if (value.is_string()) mark(value);  // Strings are values, not objects, to a weak table.
}

void Marker::trace_weak_table(Table& table, bool weak_keys, bool weak_values) {
  const auto mark_value = [&](const Value& value) {
    weak_values ? mark_if_string(value) : mark(value);
  };
  for (std::size_t index = 0; index < table.traced_item_count(); ++index)
    mark_value(table.item(index));
  for (const Value& value : slots_of(table)) mark_value(value);
  for (const Entry& entry : entries_of(table)) {
    const Value key = entry.key();
    if (entry.value.is_nil() && !keeps_its_place(entry)) continue;
    // Where both are weak, a string key stays only if its value does: see clear_weak_values.
    if (!weak_keys || (!weak_values && key.is_string())) mark(key);
    if (!is_dead(key) || weak_values) {
      mark_value(entry.value);
    } else if (is_dead(entry.value)) {
      key.as_object()->flags |= Object::awaited;
      ephemerons_.add(key.as_object(), entry.value.as_object());
    }
  }
  if (weak_values) weak_value_tables_.push_back(&table);
  tables_with_unmarked_keys_.push_back(&table);
}

void Marker::wake_ephemerons(Object& key) {
  key.flags &= ~Object::awaited;
  ephemerons_.for_each(&key, [this](Object* value) { mark_object(value); });
}

std::size_t Marker::trace_thread(Thread& thread) {
  for (const Value& value : std::span(thread.stack, thread.top)) mark(value);
  // A new frame may expose slots above the top, so they must not keep pointing at dead objects.
  // Lowering the limit keeps this cheap after a deep recursion.
  if (thread.stack != nullptr) {
    if (thread.stack_limit - thread.top > Thread::kept_slots) {
      thread.stack_limit = thread.top + Thread::kept_slots;
    }
    std::fill(thread.top, thread.stack_limit + Thread::spare_slots, Value());
  }
  for (Upvalue* open = thread.open_upvalues; open != nullptr; open = open->open.next) {
    mark_object(open);
  }
  mark_object(thread.resumer);
  mark_object(thread.backend_data);
  mark_object(thread.continuations);
  mark(thread.error);
  mark(thread.hook.function);
  if (thread.backend != nullptr) thread.backend->trace_frames(thread, *this);
  return mark_cell(&thread, sizeof(Thread)) +
         mark_cell(thread.stack, thread.stack_capacity * sizeof(Value)) +
         mark_cell(thread.frames, thread.frame_capacity * sizeof(Frame)) +
         mark_cell(thread.to_close, thread.to_close_capacity * sizeof(std::uint32_t));
}

void Marker::queue_finalizers() {
  std::vector<Object*>& objects = heap_.finalizable_;
  const auto young = objects.begin() + static_cast<std::ptrdiff_t>(heap_.old_finalizable_count_);
  const std::size_t first_queued = heap_.to_finalize_.size();
  const auto is_unreachable = [this](const Object* object) { return is_dead(object); };
  // The queue grows first, so that a failure leaves each object in just one list.
  heap_.to_finalize_.resize(first_queued + std::count_if(young, objects.end(), is_unreachable));
  // Finalizers run in the reverse of the order in which the objects were marked for them.
  std::copy_if(young, objects.end(), heap_.to_finalize_.rbegin(), is_unreachable);
  objects.erase(std::remove_if(young, objects.end(), is_unreachable), objects.end());
  heap_.old_finalizable_count_ = objects.size();
  for (std::size_t index = first_queued; index < heap_.to_finalize_.size(); ++index) {
    mark_object(heap_.to_finalize_[index]);
  }
}

void Marker::clear_weak_values() {
  const auto clear = [this](Value& value) {
    if (is_dead(value)) value = Value();
  };
  for (Table* table : weak_value_tables_) {
    for (std::size_t index = 0; index < table->traced_item_count(); ++index) {
      if (is_dead(table->item(index))) table->clear_item(index);
    }
    for (Value& value : slots_of(*table)) clear(value);
    for (Entry& entry : entries_of(*table)) {
      if (is_watched(entry.watch) && is_dead(entry.value)) {
        announce_change(state_, table, entry.key().as_string());
      }
      clear(entry.value);
      if (!entry.value.is_nil() || keeps_its_place(entry)) mark_if_string(entry.key());
    }
    table->trim_items();
  }
  weak_value_tables_.clear();
}

void Marker::clear_dead_keys() {
  for (Table* table : tables_with_unmarked_keys_) {
    for (Entry& entry : entries_of(*table)) {
      if (!is_dead(entry.key())) continue;
      entry.key_tag = Tag::nil;
      entry.value = Value();
    }
  }
}

}  // namespace ember
