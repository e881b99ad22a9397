// Making room in a huge dictionary, a few entries at each insertion.
//
// The cell grows where it is, and gets a second array of buckets. Once those have been cleared,
// lookups use them first, and the entries migrate to them in order, closing up over the ones that
// are gone. An old chain goes from newer entries to older ones, so it is good as far as the
// migration has come. New entries join the old chains, and migrate last.
//
// How it goes depends only on the insertions, so the order of the keys is repeatable.
#include <algorithm>
#include <bit>

#include "runtime/state.h"
#include "support/format.h"

namespace ember {
namespace {

// At these rates a rebuild ends before the spare entries do.
constexpr std::uint32_t buckets_cleared_at_once = 1024;
constexpr std::uint32_t entries_migrated_at_once = 16;
constexpr std::size_t sample_size = 256;

// Counting would take as long as the pause that this avoids.
std::size_t estimate_live_entries(Dictionary& dictionary) {
  std::size_t live = 0;
  for (std::size_t index = 0; index < sample_size; ++index) {
    live += dictionary.sample(index, sample_size).value.is_nil() ? 0 : 1;
  }
  return live * dictionary.used / sample_size;
}

std::size_t with_spare_entries(std::size_t count) {
  return count + count / (Dictionary::spare_fraction - 1) + 1;
}

// A table that churns is rebuilt more often than one that grows, to keep it small.
std::size_t limit_for(std::size_t live, std::size_t used) {
  return live > used - used / 8 ? 2 * live : live + live / 2;
}

// The migration reads each string key's hash, and then a bucket: two cache misses.
void prefetch_keys(Dictionary& dictionary, std::uint32_t first) {
  const std::uint32_t middle = first + entries_migrated_at_once;
  const std::uint32_t end = std::min(middle + entries_migrated_at_once, dictionary.used);
  for (std::uint32_t index = first; index < end; ++index) {
    const Entry& entry = dictionary.entries()[index];
    if (entry.value.is_nil()) continue;
    if (index < middle) {
      __builtin_prefetch(&dictionary.bucket(dictionary.hash_of(entry.key())));
    } else if (entry.key().is_string()) {
      __builtin_prefetch(entry.key().as_string());
    }
  }
}

}  // namespace

void Table::begin_rebuild(State& state) {
  const Dictionary& old = *dictionary;
  const std::size_t wanted = limit_for(estimate_live_entries(*dictionary), old.used);
  // Even if no entry goes, those that come during this rebuild must leave room for the next.
  const std::size_t reach = std::min<std::size_t>(with_spare_entries(old.used), old.capacity);
  std::size_t capacity =
      std::max(with_spare_entries(std::max(wanted, reach)), std::size_t{Dictionary::least_huge});
  const auto buckets = static_cast<std::uint32_t>(
      std::bit_ceil(std::max({wanted, reach / 2, std::size_t{Dictionary::least_huge_buckets}})));
  const auto size_with = [&](std::size_t entries) {
    return Dictionary::size_for(entries, buckets) + sizeof(Dictionary::Rebuild);
  };
  // The new buckets go before the old ones if there is room, and otherwise after them.
  const std::size_t old_size = dictionary->cell_size();
  if (size_with(capacity) > Dictionary::size_for(old.capacity, 0))
    capacity = std::max(capacity, old_size / sizeof(Entry) + 1);
  if (capacity > max_items + max_items / 2) raise_error(*state.current, "table overflow");
  const std::size_t size = std::max(old_size, size_with(capacity));
  const std::uint32_t old_capacity = old.capacity;
  dictionary =
      static_cast<Dictionary*>(state.heap.reallocate(dictionary, old_size, size, old_size));
  dictionary->rebuild() = {.cell_size = size,
                           .other_capacity = static_cast<std::uint32_t>(capacity),
                           .other_mask = buckets - 1,
                           .used_before = dictionary->used};
  if (state.traces.tables) {
    state.traces.write(
        formatted("table: hash resized from {} to {} entries, gradually", old_capacity, capacity));
  }
}

void Dictionary::clear_new_buckets() {
  Rebuild& progress = rebuild();
  std::fill_n(other_buckets() + progress.cleared, buckets_cleared_at_once, 0);
  progress.cleared += buckets_cleared_at_once;
  if (progress.cleared <= progress.other_mask) return;
  Rebuild moved = progress;
  std::swap(capacity, moved.other_capacity);
  std::swap(bucket_mask, moved.other_mask);
  rebuild() = moved;
  is_migrating = true;
}

void Table::migrate_entries(State& state) {
  Dictionary& table = *dictionary;
  Dictionary::Rebuild& progress = table.rebuild();
  const std::uint32_t first_written = progress.kept;
  const std::uint32_t end = std::min(progress.migrated + entries_migrated_at_once, table.used);
  const bool moves = progress.kept != progress.migrated;
  prefetch_keys(table, end);
  for (; progress.migrated < end; ++progress.migrated) {
    Entry& entry = table.entries()[progress.migrated];
    if (entry.value.is_nil()) {
      if (entry.key_tag == Tag::integer && entry.key().as_integer() > 0) --table.index_keys;
      entry.key_tag = Tag::nil;
      continue;
    }
    Entry& place = table.entries()[progress.kept];
    if (&place != &entry) {
      place = entry;
      entry.key_tag = entry.value.tag = Tag::nil;
    }
    place.next = std::exchange(table.bucket(table.hash_of(place.key())), ++progress.kept);
  }
  if (progress.kept == first_written || (!moves && progress.kept == progress.migrated)) return;
  table.first_live = std::min(table.first_live, first_written);
  state.heap.remember_entries(this, first_written, progress.kept);
}

void Table::finish_rebuild(State& state) {
  Dictionary::Rebuild& progress = dictionary->rebuild();
  const std::size_t old_size = progress.cell_size;
  const std::size_t most = dictionary->capacity - dictionary->capacity / Dictionary::spare_fraction;
  dictionary->used = progress.kept;
  dictionary->first_live = std::min(dictionary->first_live, progress.kept);
  dictionary->limit = static_cast<std::uint32_t>(
      std::min(limit_for(progress.kept, progress.used_before) + 1, most));
  dictionary->is_migrating = false;
  if (dictionary->index_keys == 0) flags &= ~has_sparse_items;
  progress = {.cell_size = old_size};
  const std::size_t size =
      Dictionary::size_for(dictionary->capacity, dictionary->bucket_mask + 1) + sizeof progress;
  if (size == old_size) return;
  dictionary = static_cast<Dictionary*>(state.heap.reallocate(dictionary, old_size, size, size));
  dictionary->rebuild().cell_size = size;
}

void Table::continue_rebuild(State& state) {
  if (!dictionary->is_rebuilding()) begin_rebuild(state);
  if (!dictionary->is_migrating) return dictionary->clear_new_buckets();
  migrate_entries(state);
  if (dictionary->rebuild().migrated == dictionary->used) finish_rebuild(state);
}

}  // namespace ember
