// Builds a program's table of strings and a function's table of constants, avoiding repeats.
// The compiler and the listing reader both use these.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "bytecode/prototype.h"

namespace ember {

// A hash index over entries that live in someone else's vector. It makes no allocation per entry,
// which a standard map would: looking up names is most of a compiler's work.
class PoolIndex {
public:
  // The number of the entry with this hash for which `matches` holds, or else the next number.
  template <typename Matches>
  std::uint32_t find_or_add(std::uint64_t hash, Matches matches);
  // Leaves room for the expected number of entries.
  void clear(std::size_t expected);

private:
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t entry_after = 0;  // One more than the entry's number; 0 in an empty slot.
  };

  void grow();

  std::vector<Slot> slots_;
  std::uint32_t count_ = 0;
};

class StringPool {
public:
  StringIndex add(std::string_view text);
  // For text that stays where it is while the pool lives. A long string is then read only once,
  // however often it is added, as the value of a <const> variable can be.
  StringIndex add_in_place(std::string_view text) {
    return text.size() < long_string ? add(text) : add_long(text);
  }
  // For when such text is gone.
  void forget_addresses() { by_address_.clear(); }
  std::vector<std::string> take() { return std::move(strings_); }

private:
  static constexpr std::size_t long_string = 256;

  StringIndex add_long(std::string_view text);

  std::vector<std::string> strings_;
  std::map<std::pair<std::uintptr_t, std::size_t>, StringIndex> by_address_;
  PoolIndex index_;
};

class ConstantPool {
public:
  // Gives the operand that names the constant. Floats are told apart by their bits.
  std::int32_t add(const Constant& constant);
  // Leaves the pool empty and ready for another function.
  std::vector<Constant> take();

private:
  std::vector<Constant> constants_;
  std::size_t first_indexed_ = 0;
  PoolIndex index_;
};

}  // namespace ember
