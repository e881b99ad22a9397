// A range of places in a table or a thread. A large object is traced a section at a time, and a
// store into a large table is remembered as the section that it wrote.
#pragma once

#include <algorithm>
#include <span>

#include "runtime/table.h"
#include "runtime/thread.h"

namespace ember {

// The object may have shrunk since, so the range can reach past its end. Whatever moves a table's
// values to other places remembers those, so a section need not follow them.
struct Section {
  enum class Part : std::uint8_t { items, slots, entries, stack, frames };

  Table& table() const { return *static_cast<Table*>(owner); }
  Thread& thread() const { return *static_cast<Thread*>(owner); }
  // How many places the part has now.
  std::size_t part_length() const {
    switch (part) {
      case Part::items: return table().traced_item_count();
      case Part::slots: return table().is_dictionary() ? 0 : table().shape->count;
      case Part::entries: return table().is_dictionary() ? table().dictionary->used : 0;
      case Part::stack: return thread().size();
      case Part::frames: return thread().depth() + 1;
    }
    return 0;
  }
  static Section whole(Object* owner, Part part) {
    Section section{owner, 0, 0, part};
    section.end = static_cast<std::uint32_t>(section.part_length());
    return section;
  }
  // Without the places that are gone.
  Section clipped() const {
    const auto length = static_cast<std::uint32_t>(part_length());
    return {owner, std::min(first, length), std::min(end, length), part};
  }
  // For a section of a table.
  Value value_at(std::size_t index) const {
    if (part == Part::items) return table().item(index);
    return part == Part::slots ? table().slots[index] : entry_at(index).value;
  }
  Entry& entry_at(std::size_t index) const { return table().dictionary->entries()[index]; }

  Object* owner;
  std::uint32_t first;
  std::uint32_t end;
  Part part;
};

// What the collector has to look through in a table, apart from its few slots.
inline std::size_t traced_length(const Table& table) {
  return table.traced_item_count() + (table.is_dictionary() ? table.dictionary->used : 0);
}

}  // namespace ember
