// Which chunks are worth sharing, and for how long.
#include "engine/chunk_cache.h"

#include <algorithm>
#include <utility>

#include "runtime/heap/marker.h"
#include "vm/function.h"

namespace ember {
namespace {

// A function of its own learns only of its own values, and so runs faster. That is given up only
// for a chunk that is loaded so many times, with no more than so many instructions in between.
constexpr std::uint32_t unshared_loads = 8;
constexpr std::uint64_t longest_interval = 10'000'000;

}  // namespace

ChunkCache::History& ChunkCache::history_of(const Key& key) {
  // The seed is fixed, so that the same chunks are shared on every run.
  const auto hash_of = [](std::string_view text) {
    return hash_bytes(0x243f'6a88'85a3'08d3, text);
  };
  // A chunk is often its own name.
  const std::size_t name_hash = key.name.data() == key.chunk.data() ? 0 : hash_of(key.name);
  const auto hash = static_cast<std::uint32_t>(hash_of(key.chunk) + name_hash);
  std::size_t place = hash % place_count;
  while (places_[place].loads != 0 && places_[place].hash != hash)
    place = (place + 1) % place_count;
  if (places_[place].loads != 0) return places_[place];

  if (count_ == place_count * 3 / 4) {
    for (History& history : places_) drop(history);
    std::ranges::generate(places_, [] { return History(); });
    count_ = 0;
    place = hash % place_count;
  }
  ++count_;
  return places_[place] = {hash, 1, state_.meter.used_ever(), nullptr};
}

ChunkCache::Lookup ChunkCache::look_up(const Key& key) {
  History& history = history_of(key);
  const std::uint64_t now = state_.meter.used_ever();
  if (now - std::exchange(history.last_load, now) > longest_interval) {
    drop(history);
    history.loads = 1;
  }
  if (history.loads <= unshared_loads) {
    ++history.loads;
    return {};
  }
  const Kept* kept = history.kept.get();
  const bool is_same = kept != nullptr && kept->chunk == key.chunk && kept->name == key.name &&
                       kept->from_file == key.from_file;
  return is_same ? Lookup{kept->main, kept->cost} : Lookup{.is_worth_keeping = true};
}

void ChunkCache::keep(const Key& key, Function& main, Integer cost) {
  const std::size_t bytes = sizeof(Kept) + key.chunk.size() + key.name.size();
  // A cache must never be what exhausts the budget.
  if (state_.heap.bytes_in_use() + 2 * bytes > state_.heap.limit() / 2) return;
  auto kept = std::make_unique<Kept>(
      Kept{&main, cost, std::string(key.chunk), std::string(key.name), key.from_file});
  state_.heap.add_external(kept->bytes());
  History& history = history_of(key);
  drop(history);
  history.kept = std::move(kept);
  state_.heap.remember(this);
}

void ChunkCache::drop(History& history) {
  if (history.kept) state_.heap.remove_external(history.kept->bytes());
  history.kept.reset();
}

void ChunkCache::trace(Marker& marker) { marker.holds_weak_pointers(*this); }

void ChunkCache::forget_dead(const Marker& marker) {
  for (History& history : places_) {
    if (history.kept && marker.is_dead(history.kept->main)) drop(history);
  }
}

}  // namespace ember
