// Growing and sweeping the set of interned strings.
#include "runtime/string_table.h"

#include <algorithm>

namespace ember {

void StringTable::Set::rebuild(std::size_t group_count) {
  if (group_count == groups.size()) {
    std::fill(groups.begin(), groups.end(), 0);
  } else {
    if (group_count < groups.size()) members.shrink_to_fit();
    groups = std::vector<std::uint64_t>(group_count);
    places = std::vector<String*>();  // Freed first, so that the two never stand side by side.
    places.resize(group_count * group_size);
    mask = group_count - 1;
  }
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

  for (String* string : young_.members) {
    if (!is_dead(string)) old_.add(string);
  }
  young_.members.clear();
  const std::size_t group_count = young_.groups.size();
  young_.rebuild(group_count > std::max(least_young_groups, 2 * young_count) ? group_count / 2
                                                                             : group_count);
}

}  // namespace ember
