// The slow half of the write barrier: what to remember of a store.
#include "runtime/heap/collector.h"
#include "runtime/heap/growth.h"
#include "runtime/heap/heap.h"
#include "runtime/heap/pacer.h"

namespace ember {
namespace {

using Part = Section::Part;

// Once this share of a table has been written, tracing all of it costs less than noting each store.
constexpr std::size_t whole_fraction = 4;
// The noted places take at most a twentieth of the heap, and so many more.
constexpr std::size_t heap_bytes_per_section = 20 * sizeof(Section);
constexpr std::size_t spare_sections = 1024;

std::uint32_t narrow(std::size_t index) { return static_cast<std::uint32_t>(index); }

}  // namespace

bool Heap::is_large(const Table& table) const {
  return traced_length(table) > collector_->marker.large_length;
}

void Heap::remember_slowly(Object* owner) noexcept {
  owner->needs_barrier = false;
  pacer_->count_remembered(owner->kind == ObjectKind::thread ? 512 : 64);
  if (!try_allocating([&] { collector_->marker.remember(owner); }))
    collector_->marks_are_lost = true;
}

void Heap::keep_alive(Object* object) noexcept {
  if (!try_allocating([&] { collector_->marker.mark_object(object); }))
    collector_->marks_are_lost = true;
}

void Heap::remember_value(Object* owner, Object* value) noexcept {
  const bool is_worth_it =
      owner->kind == ObjectKind::table && is_large(*static_cast<Table*>(owner));
  is_worth_it ? keep_alive(value) : remember_slowly(owner);
}

void Heap::remember_section(const Section& written) noexcept {
  Collector& collector = *collector_;
  const std::size_t length = traced_length(written.table());
  // With no minor collection to come, only a cycle that is marking has any use for it.
  if (length <= collector.marker.large_length || (!generational && !collector.is_marking()))
    return remember_slowly(written.owner);

  const std::uintptr_t cell = reinterpret_cast<std::uintptr_t>(written.owner) / Allocator::granule;
  WriteCount& writes = write_counts_[(cell * 0x9e37'79b9 >> 16) % write_counts_.size()];
  const auto minor = static_cast<std::uint32_t>(collector.minor_count + collector.cycle_count);
  if (writes.table != written.owner || writes.minor != minor) writes = {written.owner, minor, 0};
  writes.count += written.end - written.first;
  const bool is_mostly_written = writes.count > length / whole_fraction && !forces_slices_;
  if (is_mostly_written || collector.marker.remembered_section_count() >
                               allocator.cell_bytes() / heap_bytes_per_section + spare_sections) {
    writes.count = 0;
    return remember_slowly(written.owner);
  }
  pacer_->count_remembered((written.end - written.first) * sizeof(Value));
  if (!try_allocating([&] { collector.marker.remember(written); })) collector.marks_are_lost = true;
}

void Heap::remember_items_slowly(Object* table, std::size_t first, std::size_t end) noexcept {
  remember_section({table, narrow(first), narrow(end), Part::items});
}

void Heap::remember_entries(Table* table, std::size_t first, std::size_t end) noexcept {
  if (table->needs_barrier) remember_section({table, narrow(first), narrow(end), Part::entries});
}

void Heap::remember_place(Object* owner, const void* place) noexcept {
  if (owner->kind != ObjectKind::table || !is_large(*static_cast<Table*>(owner)))
    return remember_slowly(owner);
  auto* table = static_cast<Table*>(owner);
  const auto index_in = [place](const auto* array) {
    return (reinterpret_cast<std::uintptr_t>(place) - reinterpret_cast<std::uintptr_t>(array)) /
           sizeof *array;
  };
  const bool is_entry = table->is_dictionary();
  const std::uint32_t index =
      narrow(is_entry ? index_in(table->dictionary->entries()) : index_in(table->slots));
  remember_section({table, index, index + 1, is_entry ? Part::entries : Part::slots});
}

}  // namespace ember
