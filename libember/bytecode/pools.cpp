// Open addressing with linear probing, kept at most half full.
#include "bytecode/pools.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <functional>
#include <utility>

namespace ember {
namespace {

constexpr std::size_t first_capacity = 64;
constexpr std::size_t first_entries = 8;

std::uint64_t bits_of(const Constant& constant) {
  if (const auto* string = std::get_if<StringIndex>(&constant)) {
    return static_cast<std::uint64_t>(*string);
  }
  if (const auto* integer = std::get_if<Integer>(&constant)) return *integer;
  if (const auto* number = std::get_if<double>(&constant)) {
    return std::bit_cast<std::uint64_t>(*number);
  }
  return constant == Constant(true) ? 1 : 0;
}

}  // namespace

template <typename Matches>
std::uint32_t PoolIndex::find_or_add(std::uint64_t hash, Matches matches) {
  if (count_ >= slots_.size() / 2) grow();
  assert(std::has_single_bit(slots_.size()) && count_ < slots_.size() / 2);
  // The address differs from run to run, so a script cannot pick numbers that share a slot.
  hash = (hash ^ reinterpret_cast<std::uintptr_t>(this)) * 0x9e3779b97f4a7c15;
  const auto mixed = static_cast<std::uint32_t>((hash ^ hash >> 32) * 0x9e3779b97f4a7c15 >> 32);
  for (std::size_t place = mixed;; ++place) {
    Slot& slot = slots_[place & (slots_.size() - 1)];
    if (slot.entry_after == 0) {
      slot = {mixed, ++count_};
      return count_ - 1;
    }
    if (slot.hash == mixed && matches(slot.entry_after - 1)) return slot.entry_after - 1;
  }
}

void PoolIndex::grow() {
  const std::size_t capacity = std::max(first_capacity, slots_.size() * 2);
  for (const Slot slot : std::exchange(slots_, std::vector<Slot>(capacity))) {
    if (slot.entry_after == 0) continue;
    std::size_t place = slot.hash;
    while (slots_[place & (capacity - 1)].entry_after != 0) ++place;
    slots_[place & (capacity - 1)] = slot;
  }
}

void PoolIndex::clear(std::size_t expected) {
  if (count_ != 0) slots_.assign(std::max(first_capacity, std::bit_ceil(4 * expected)), {});
  count_ = 0;
}

StringIndex StringPool::add(std::string_view text) {
  const std::uint32_t entry =
      index_.find_or_add(std::hash<std::string_view>()(text),
                         [&](std::uint32_t old) { return strings_[old] == text; });
  if (strings_.empty()) strings_.reserve(first_entries);
  if (entry == strings_.size()) strings_.emplace_back(text);
  return StringIndex{entry};
}

StringIndex StringPool::add_long(std::string_view text) {
  const auto [entry, is_new] =
      by_address_.try_emplace({reinterpret_cast<std::uintptr_t>(text.data()), text.size()});
  if (is_new) entry->second = add(text);
  return entry->second;
}

// A repeated constant is harmless, so a large data file is searched only for its latest constants,
// and the index stays in the processor's cache.
std::int32_t ConstantPool::add(const Constant& constant) {
  constexpr std::size_t most_indexed = 1 << 13;
  if (constants_.size() - first_indexed_ == most_indexed) {
    index_.clear(most_indexed);
    first_indexed_ = constants_.size();
  }
  const std::uint64_t bits = bits_of(constant);
  const std::size_t entry = first_indexed_ + index_.find_or_add(bits, [&](std::uint32_t number) {
    const Constant& old = constants_[first_indexed_ + number];
    return old.index() == constant.index() && bits_of(old) == bits;
  });
  if (constants_.empty()) constants_.reserve(first_entries);
  if (entry == constants_.size()) constants_.push_back(constant);
  return constant_operand(entry);
}

std::vector<Constant> ConstantPool::take() {
  std::vector<Constant> taken = constants_;
  constants_.clear();
  index_.clear(0);
  first_indexed_ = 0;
  return taken;
}

}  // namespace ember
