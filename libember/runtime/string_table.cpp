// Growing and sweeping the set of interned strings.
#include "runtime/string_table.h"

#include <algorithm>
#include <cassert>

#include "runtime/heap/growth.h"

namespace ember {

void StringTable::Set::resize(std::size_t group_count) {
  assert(std::has_single_bit(group_count) && members.size() <= group_count * strings_per_group);
  // The new arrays are not touched until the old ones are freed, so the two are never both
  // resident. NOLINTBEGIN(modernize-avoid-c-arrays)
  auto new_groups = std::make_unique_for_overwrite<std::uint64_t[]>(group_count);
  places = std::make_unique_for_overwrite<String*[]>(group_count * group_size);
  // NOLINTEND(modernize-avoid-c-arrays)
  groups = std::move(new_groups);
  mask = group_count - 1;
  rebuild(group_count);
}

// It keeps its size if the system has no memory for the new one.
void StringTable::Set::rebuild(std::size_t group_count) noexcept {
  if (group_count <= mask) try_allocating([&] { members.shrink_to_fit(); });
  if (group_count != mask + 1 && try_allocating([&] { resize(group_count); })) return;
  std::fill_n(groups.get(), mask + 1, 0);
  for (String* string : members) place(string);
}

void StringTable::sweep(std::uint8_t live_mark, bool full) {
  const auto is_dead = [live_mark](const String* string) { return string->mark != live_mark; };
  for (Recent& recent : recent_) {
    if (recent.string != nullptr && is_dead(recent.string)) recent = {};
  }
  if (full && std::erase_if(old_.members, is_dead) > 0) {
    old_.rebuild(std::bit_ceil(old_.members.size() / Set::strings_per_group + 1));
  }
  const std::size_t young_count = young_.members.size();
  if (young_count == 0) return;

  // A survivor for which the old set cannot grow stays in the young one.
  bool has_memory = true;
  std::erase_if(young_.members, [&](String* string) {
    return is_dead(string) ||
           (has_memory = has_memory && try_allocating([&] { old_.add(string); }));
  });
  const std::size_t group_count = young_.mask + 1;
  young_.rebuild(group_count > std::max(least_young_groups, 2 * young_count) ? group_count / 2
                                                                             : group_count);
}

}  // namespace ember
