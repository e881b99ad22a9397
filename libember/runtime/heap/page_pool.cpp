// Chunks of pages, and the sets of those that are free.
#include "runtime/heap/page_pool.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <memory>

#include "runtime/heap/growth.h"
#include "runtime/heap/poison.h"

namespace ember {
namespace {

constexpr std::size_t first_chunk_size = std::size_t{256} << 10;
constexpr std::size_t ordinary_chunks = 5;  // Each is twice the size of the one before.
constexpr std::size_t huge_page_size = std::size_t{2} << 20;
constexpr Work work_to_release_page = 4096;

}  // namespace

void PagePool::PageSet::add(std::uint32_t number) {
  words[number / 64] |= std::uint64_t{1} << number % 64;
  first_word = std::min<std::size_t>(first_word, number / 64);
  last_word = std::max<std::size_t>(last_word, number / 64);
  ++count;
}

std::uint32_t PagePool::PageSet::take_lowest() {
  while (words[first_word] == 0) ++first_word;
  const int bit = std::countr_zero(words[first_word]);
  words[first_word] ^= std::uint64_t{1} << bit;
  --count;
  return static_cast<std::uint32_t>(first_word * 64 + bit);
}

std::uint32_t PagePool::PageSet::take_highest() {
  while (words[last_word] == 0) --last_word;
  const int bit = 63 - std::countl_zero(words[last_word]);
  words[last_word] ^= std::uint64_t{1} << bit;
  --count;
  return static_cast<std::uint32_t>(last_word * 64 + bit);
}

PagePool::~PagePool() {
  for (void* chunk : chunks_) std::free(chunk);
}

PagePool::Page PagePool::take() {
  if (resident_.count > 0) {
    const std::uint32_t number = resident_.take_lowest();
    return {addresses_[number], number};
  }
  if (untouched_.count == 0 && !add_chunk()) return {nullptr, 0};
  const std::uint32_t number = untouched_.take_lowest();
  poison(addresses_[number], page_size);
  return {addresses_[number], number};
}

bool PagePool::add_chunk() {
  // A heap of up to 8 MB stays on ordinary pages, which cost only what is touched. A larger one
  // saves most of its page faults and TLB misses with huge ones.
  const bool huge = chunks_.size() >= ordinary_chunks;
  const std::size_t size = huge ? 4 * huge_page_size : first_chunk_size << chunks_.size();
  const std::size_t page_count = addresses_.size() + size / page_size;
  const bool has_lists = try_allocating([&] {
    reserve_at_least(chunks_, chunks_.size() + 1);
    reserve_at_least(addresses_, page_count);
    for (PageSet* set : {&resident_, &untouched_}) set->words.resize(page_count / 64 + 1);
  });
  if (!has_lists) return false;
  // Plain malloc hands a small chunk on from one short-lived state to the next, where
  // aligned_alloc would map and fault in a new one each time.
  std::size_t room = size + page_size;
  void* memory = huge ? std::aligned_alloc(huge_page_size, size) : std::malloc(room);
  if (memory == nullptr) return false;
  if (huge) madvise(memory, size, MADV_HUGEPAGE);
  chunks_.push_back(memory);
  auto* page = static_cast<char*>(std::align(page_size, size, memory, room));
  for (; addresses_.size() < page_count; page += page_size) {
    untouched_.add(static_cast<std::uint32_t>(addresses_.size()));
    addresses_.push_back(page);
  }
  return true;
}

bool PagePool::release(std::size_t kept_bytes, Work& budget) {
  // Neighbours go in one call.
  char* run = nullptr;
  std::size_t run_size = 0;
  const auto release_run = [&] {
    if (run_size > 0) madvise(run, std::exchange(run_size, 0), MADV_DONTNEED);
  };
  for (; idle_bytes() > kept_bytes && budget > 0; budget -= work_to_release_page) {
    const std::uint32_t number = resident_.take_highest();
    untouched_.add(number);
    if (addresses_[number] + page_size != run) release_run();
    run = addresses_[number];
    run_size += page_size;
  }
  release_run();
  return idle_bytes() <= kept_bytes;
}

}  // namespace ember
