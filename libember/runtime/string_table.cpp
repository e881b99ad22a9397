#include "runtime/string_table.h"

#include <algorithm>
#include <bit>

namespace ember {

void StringTable::Set::add(String* string, std::uint32_t hash) {
  if (2 * (count + 1) > hashes.size()) resize(2 * hashes.size());
  const std::size_t mask = hashes.size() - 1;
  std::size_t place = hash & mask;
  while (hashes[place] != 0) place = (place + 1) & mask;
  hashes[place] = hash;
  strings[place] = string;
  ++count;
}

void StringTable::Set::resize(std::size_t capacity) {
  Set resized(capacity);
  for (std::size_t place = 0; place < hashes.size(); ++place) {
    if (hashes[place] != 0) resized.add(strings[place], hashes[place]);
  }
  *this = std::move(resized);
}

void StringTable::sweep(std::uint8_t live_mark, bool full) {
  if (full) {
    for (std::size_t place = 0; place < old_.hashes.size(); ++place) {
      if (old_.hashes[place] == 0 || old_.strings[place]->mark == live_mark) continue;
      old_.hashes[place] = 0;
      --old_.count;
    }
    old_.resize(std::bit_ceil(2 * old_.count + 1));
  }
  if (young_.count == 0) return;

  // Survivors arrive in order of hash, and would pile up in a set that grew while they did.
  std::size_t survivors = 0;
  for (std::size_t place = 0; place < young_.hashes.size(); ++place) {
    if (young_.hashes[place] == 0) continue;
    if (young_.strings[place]->mark == live_mark) {
      young_.strings[survivors++] = young_.strings[place];
    }
  }
  const std::size_t needed = std::bit_ceil(2 * (old_.count + survivors));
  if (needed > old_.hashes.size()) old_.resize(needed);
  for (String* string : std::span(young_.strings.data(), survivors)) old_.add(string, string->hash);

  if (young_.hashes.size() > std::max(least_capacity, 16 * young_.count)) {
    young_ = Set(young_.hashes.size() / 2);
  } else {
    std::fill(young_.hashes.begin(), young_.hashes.end(), 0);
    young_.count = 0;
  }
}

}  // namespace ember
