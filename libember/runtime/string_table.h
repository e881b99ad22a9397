// The set of interned strings. It holds them weakly, and keeps the young ones apart, so that a
// minor collection forgets the dead ones with one sweep over a small array.
#pragma once

#include <cstring>
#include <string_view>
#include <vector>

#include "runtime/string.h"

namespace ember {

class StringTable {
public:
  // A hash is never zero, which marks an empty place.
  String* find(std::string_view text, std::uint32_t hash) const {
    String* found = old_.find(text, hash);
    return found != nullptr ? found : young_.find(text, hash);
  }
  void add(String* string) { young_.add(string, string->hash); }

  // Drops the strings whose mark is not `live_mark`; the rest become old.
  void sweep(std::uint8_t live_mark, bool full);
  std::size_t bytes() const { return young_.bytes() + old_.bytes(); }

private:
  // Open addressing. Hashes have their own array so that a miss touches no string.
  struct Set {
    explicit Set(std::size_t capacity) : hashes(capacity), strings(capacity) {}

    String* find(std::string_view text, std::uint32_t hash) const {
      const std::size_t mask = hashes.size() - 1;
      for (std::size_t place = hash & mask; hashes[place] != 0; place = (place + 1) & mask) {
        if (hashes[place] == hash && strings[place]->view() == text) return strings[place];
      }
      return nullptr;
    }
    void add(String* string, std::uint32_t hash);
    void resize(std::size_t capacity);
    std::size_t bytes() const { return hashes.size() * (sizeof(std::uint32_t) + sizeof(void*)); }

    std::vector<std::uint32_t> hashes;
    std::vector<String*> strings;
    std::size_t count = 0;
  };

  static constexpr std::size_t least_capacity = 512;
  Set young_{least_capacity};
  Set old_{1};
};

}  // namespace ember
