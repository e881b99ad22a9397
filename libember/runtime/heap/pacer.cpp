// The sizes of the nursery and of slices, and the start of cycles.
#include "runtime/heap/pacer.h"

#include <algorithm>
#include <cmath>

#include "runtime/heap/malloc_holes.h"
#include "runtime/state.h"

namespace ember {
namespace {

using Phase = Collector::Phase;

constexpr std::int64_t kibibyte = 1 << 10;
constexpr std::int64_t mebibyte = 1 << 20;
constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max() / 4;

// About a tenth of a millisecond.
constexpr Work usual_slice = 256 * kibibyte;
// At this rate the heap grows by a quarter while it is being traced.
constexpr Work usual_work_per_byte = 4;
// A minor collection gets more, since it keeps whatever is alive at any of its slices.
constexpr Work minor_slice_work = 3 * usual_slice;
constexpr std::int64_t minor_slice_distance = 128 * kibibyte;

}  // namespace

Pacer::Bytes Pacer::held() const { return static_cast<Bytes>(state_.heap.held_bytes()); }

void Pacer::pretend_allocated(std::size_t bytes) {
  clock_offset_ += static_cast<Bytes>(bytes);
  if (!state_.heap.generational) pretended_bytes_ += static_cast<Bytes>(bytes);
}

// A minor collection has more to do for such an object than its size says.
void Pacer::count_finalizer() { next_minor_ -= 128; }

// How far the heap may grow beyond what was alive before a cycle begins. With minor collections a
// large heap waits for less, since it also has a nursery, and grows more while the cycle runs.
Pacer::Bytes Pacer::allowed_growth() const {
  const Heap& heap = state_.heap;
  const Bytes percent = std::max(heap.tuning.pause - 100, 0);
  const Bytes usual =
      heap.generational
          ? std::max(live_bytes_ * 3 / 5, std::clamp(live_bytes_, 2 * mebibyte, 16 * mebibyte))
          : std::max(live_bytes_, mebibyte / 2);
  const Bytes wanted = usual * percent / 100;
  // A cycle should be over before the budget forces one that stops the script.
  const Bytes room = static_cast<Bytes>(heap.limit()) - live_bytes_;
  return std::max(std::min(wanted, room / 3), live_bytes_ / 8);
}

Pacer::Bytes Pacer::until_minor() const {
  if (!collector_.allows_minor()) return never;
  if (collector_.is_catching_up()) return next_minor_ - clock();
  if (!state_.heap.generational) return never;
  return state_.strings.young_count() >= StringTable::max_young_count / 2 ? 0
                                                                          : next_minor_ - clock();
}

Pacer::Bytes Pacer::until_slice() const {
  const bool has_work = collector_.phase() != Phase::idle || kept_free_bytes_ ||
                        state_.heap.finalizers.are_held_back() ||
                        !collector_.marker.idle_threads.empty();
  return has_work ? next_slice_ - clock() : never;
}

// Whatever the settings, cycles are paid for by allocation, or a budget would not bound time.
Pacer::Bytes Pacer::until_cycle_without_minors() const {
  if (state_.heap.generational || collector_.phase() != Phase::idle) return never;
  const Bytes until_paid = cycle_start_clock_ + live_bytes_ / usual_work_per_byte - clock();
  return std::max(until_paid, live_bytes_ + allowed_growth() - held() - pretended_bytes_);
}

Pacer::Bytes Pacer::until_due() const {
  return std::min({until_minor(), until_slice(), until_cycle_without_minors()});
}

// Old objects must die some day even if the old generation never grows, as after a peak.
bool Pacer::has_outlasted_cycle() const {
  return clock() - cycle_start_clock_ >
         std::min(most_turnovers * old_bytes_ + 8 * mebibyte,
                  turnovers_per_cycle_ * old_bytes_ + 256 * mebibyte);
}

bool Pacer::wants_cycle_after_minor() const {
  return collector_.phase() == Phase::idle && state_.heap.generational &&
         (old_bytes_ + pretended_bytes_ >= live_bytes_ + allowed_growth() || has_outlasted_cycle());
}

// With minor collections the heap grows only by what survives them. Without, a cycle has to trace
// what is made meanwhile too.
double Pacer::work_per_byte() const {
  const Heap& heap = state_.heap;
  const double growth = !heap.generational ? 2 : is_stepped_ ? 1 : 0.125 + survival_;
  const bool is_near_limit = 3 * static_cast<std::size_t>(live_bytes_) > 2 * heap.limit();
  const double multiplier = std::max<int>(heap.tuning.step_multiplier, 10) / 100.0;
  return usual_work_per_byte * growth * multiplier * (is_near_limit ? 2 : 1);
}

Work Pacer::slice_work() const {
  const int size = state_.heap.tuning.step_size;
  if (size == 0) return usual_slice;
  return static_cast<Work>(std::ldexp(work_per_byte(), std::clamp(size, 10, 50)));
}

// A script that has stopped the collector sets the pace itself.
Work Pacer::hurried(Work work, Bytes excess, Bytes excess_per_doubling) const {
  if (excess <= 0 || !state_.heap.automatic) return work;
  const auto doublings = static_cast<int>(std::min<Bytes>(excess / excess_per_doubling, 40));
  return std::min(work, unlimited_work >> doublings) << doublings;
}

// One large allocation is no reason to hurry, but a series of them leaves few chances to work.
Work Pacer::cycle_slice_work(std::size_t new_object_bytes) {
  const Bytes scale = std::max(cycle_start_bytes_, 4 * mebibyte);
  const Bytes bytes = state_.heap.generational ? old_bytes_ : held();
  growth_in_cycle_ += std::clamp<Bytes>(bytes - bytes_at_last_slice_, 0, scale / 8);
  const Bytes in_series =
      std::min(std::exchange(last_object_bytes_, static_cast<Bytes>(new_object_bytes)),
               static_cast<Bytes>(new_object_bytes));
  const Bytes expected = scale * 50 / std::clamp<int>(state_.heap.tuning.step_multiplier, 10, 100);
  return std::max(hurried(slice_work(), growth_in_cycle_ - expected, scale / 32),
                  usual_work_per_byte * std::min(in_series, scale));
}

bool Pacer::minor_slice(Work& budget) {
  const Bytes held_before = held();
  if (!collector_.collect_young(budget)) {
    next_minor_ = clock() + minor_slice_distance;
    return false;
  }
  plan_next_minor(held_before);
  return true;
}

// The more a minor collection has to look at, the rarer it should be. The nursery changes only by
// steps, since one collection says little about the next.
void Pacer::plan_next_minor(Bytes held_before) {
  const Bytes bytes = held();
  clock_offset_ += held_before - bytes;
  if (const Bytes allocated = held_before - old_bytes_; allocated > least_nursery / 4) {
    survival_ = std::clamp(static_cast<double>(bytes - old_bytes_) / static_cast<double>(allocated),
                           0.0, 1.0);
    const Work work = collector_.young_work - young_work_seen_;
    nursery_ = std::max(std::min(24 * work, 2 * nursery_), nursery_ - nursery_ / 8);
  }
  young_work_seen_ = collector_.young_work;
  old_bytes_ = bytes;
  const Bytes room = static_cast<Bytes>(state_.heap.limit()) - bytes;
  const Bytes most = std::min(std::clamp(bytes, 2 * mebibyte, 16 * mebibyte), room / 4);
  nursery_ = std::max(std::min(nursery_, most), least_nursery);
  next_minor_ = clock() + nursery_;
}

void Pacer::begin_cycle(bool with_minors) {
  collector_.begin_cycle(with_minors);
  // Such cycles become rarer for as long as nothing else calls for one.
  turnovers_per_cycle_ =
      has_outlasted_cycle() ? std::min(4 * turnovers_per_cycle_, most_turnovers) : least_turnovers;
  next_slice_ = cycle_start_clock_ = clock();
  bytes_at_last_slice_ = cycle_start_bytes_ = held();
  peak_since_trim_ = std::max(peak_since_trim_, cycle_start_bytes_);
  growth_in_cycle_ = last_object_bytes_ = 0;
  kept_free_bytes_.reset();
}

void Pacer::cycle_slice(Work& budget) {
  if (collector_.is_marking()) {
    const Bytes held_before = held();
    const std::uint64_t minor_count = collector_.minor_count;
    const bool with_minors = collector_.allows_minor();
    const bool is_over = collector_.continue_marking(budget);
    if (collector_.minor_count != minor_count) plan_next_minor(held_before);
    if (collector_.is_catching_up())
      next_minor_ = std::min(next_minor_, clock() + minor_slice_distance);
    // What became old during the cycle was never put to the test.
    if (is_over) live_bytes_ = cycle_start_bytes_;
    if (is_over && !with_minors) old_bytes_ = held();
  }
  if (collector_.phase() == Phase::sweeping) {
    const Bytes held_before = held();
    const bool is_over = collector_.continue_sweep(budget);
    const Bytes freed = held_before - held();
    clock_offset_ += freed;
    old_bytes_ -= freed;
    live_bytes_ = std::max<Bytes>(live_bytes_ - freed, 0);
    if (is_over) plan_next_cycle();
  }
  if (kept_free_bytes_) give_back_memory(budget);
  bytes_at_last_slice_ = state_.heap.generational ? old_bytes_ : held();
  const auto work = static_cast<double>(std::min(slice_work(), 64 * usual_slice));
  next_slice_ = clock() + static_cast<Bytes>(work / work_per_byte());
}

void Pacer::plan_next_cycle() {
  // A heap that lost next to nothing is being built, and its newest part is alive too.
  if (live_bytes_ > cycle_start_bytes_ - cycle_start_bytes_ / 16)
    live_bytes_ = std::max(live_bytes_, old_bytes_);
  pretended_bytes_ = 0;
  is_stepped_ = false;
  // Pages that are likely to be wanted before the next cycle ends stay. If the heap has shrunk for
  // good, that one releases them.
  const Bytes lost = std::clamp<Bytes>(cycle_start_bytes_ - live_bytes_, 0, 32 * mebibyte);
  const Bytes room = std::max<Bytes>(static_cast<Bytes>(state_.heap.limit()) - held(), 0);
  kept_free_bytes_ = std::min(allowed_growth() * 3 / 2 + 2 * nursery_ + lost, room / 2);
}

// Trimming walks all of malloc's free blocks, so it is for when the heap has shrunk by far.
void Pacer::give_back_memory(Work& budget) {
  if (!state_.heap.allocator.pages.release(*kept_free_bytes_, budget)) return;
  kept_free_bytes_.reset();
  if (3 * held() < peak_since_trim_ && state_.heap.trim_malloc()) peak_since_trim_ = 0;
}

void Pacer::run_due(std::size_t bytes, std::size_t new_object_bytes) {
  const auto needed = static_cast<Bytes>(bytes);
  if (until_minor() <= needed) {
    Work budget = hurried(minor_slice_work, held() - old_bytes_ - nursery_,
                          std::max({nursery_ / 2, old_bytes_ / 32, mebibyte}));
    if (minor_slice(budget)) {
      if (wants_cycle_after_minor()) begin_cycle(true);
      // This is the moment at which marking can end.
      if (collector_.is_marking() && !collector_.marker.has_old_work()) next_slice_ = clock();
    }
  }
  if (until_cycle_without_minors() <= needed) begin_cycle(false);
  if (until_slice() <= needed) {
    Work budget = cycle_slice_work(new_object_bytes);
    cycle_slice(budget);
  }
}

Work Pacer::run_minor() {
  Work budget = unlimited_work;
  minor_slice(budget);
  return unlimited_work - budget;
}

Work Pacer::run_cycle(Census* census) {
  Work budget = unlimited_work;
  const bool can_restart = collector_.phase() == Phase::marking ||
                           (collector_.is_marking() && collector_.marks_are_lost);
  if (collector_.phase() != Phase::idle && !can_restart) cycle_slice(budget);
  begin_cycle(false);
  collector_.marker.census = census;
  cycle_slice(budget);
  const Work work = unlimited_work - budget;

  // Whoever asks for this wants the memory back.
  kept_free_bytes_ = live_bytes_ + 4 * mebibyte;
  give_back_memory(budget);
  if (4 * held() < 3 * peak_since_trim_ && state_.heap.trim_malloc()) peak_since_trim_ = 0;
  young_work_seen_ = collector_.young_work;
  next_minor_ = clock() + nursery_;
  reported_cycle_.reset();
  return work;
}

void Pacer::count_step(std::size_t bytes) {
  if (!reported_cycle_)
    reported_cycle_ = collector_.cycle_count + (collector_.phase() == Phase::idle ? 1 : 2);
  is_stepped_ |= bytes != 0;
  clock_offset_ += static_cast<Bytes>(bytes);
  pretended_bytes_ += static_cast<Bytes>(bytes);
}

bool Pacer::absorbs_step(std::size_t bytes) {
  if (bytes == 0 || is_due(bytes) || collector_.marks_are_lost) return false;
  count_step(bytes);
  return true;
}

std::size_t Pacer::work_of_step(std::size_t bytes) const {
  if (bytes != 0) return usual_work_per_byte * bytes;
  return static_cast<std::size_t>(usual_slice + slice_work());
}

// The minor collection may take longer than a slice, in proportion to what the script allocated: a
// script that has stopped the collector has only its steps to keep up with.
void Pacer::run_basic_step() {
  const Bytes old_before = old_bytes_;
  if (state_.heap.generational && collector_.allows_minor()) {
    Work budget = std::clamp(2 * (held() - old_bytes_), usual_slice, 8 * usual_slice);
    if (!minor_slice(budget)) return;
  }
  if (collector_.phase() == Phase::idle) begin_cycle(state_.heap.generational);
  Work budget = slice_work() + std::clamp<Bytes>(2 * (old_bytes_ - old_before), 0, 4 * usual_slice);
  cycle_slice(budget);
}

bool Pacer::run_step(std::size_t bytes) {
  count_step(0);
  const std::uint64_t wanted = std::max(*reported_cycle_, collector_.cycle_count + 1);
  if (bytes == 0) run_basic_step();
  for (auto left = static_cast<Bytes>(bytes); left > 0 && collector_.cycle_count < wanted;) {
    const Bytes part = std::min(left, std::max(until_due(), kibibyte));
    left -= part;
    count_step(static_cast<std::size_t>(part));
    run_due(0, 0);
  }
  if (collector_.cycle_count < wanted) return false;
  reported_cycle_.reset();
  return true;
}

// Most slices trace one object or piece. A few are larger, so that cycles end even in short tests.
void Pacer::run_tiny_slice() {
  tiny_slice_state_ = tiny_slice_state_ * 1'664'525 + 1'013'904'223;
  const std::uint32_t choice = tiny_slice_state_ >> 24;
  Work budget = choice < 160   ? 1
                : choice < 224 ? kibibyte
                : choice < 252 ? 8 * kibibyte
                               : usual_slice;
  const bool generational = state_.heap.generational;
  if (collector_.phase() == Phase::idle && (!generational || collector_.cycle_count % 3 == 2)) {
    begin_cycle(false);
  } else if (collector_.phase() == Phase::idle) {
    if (minor_slice(budget)) begin_cycle(true);
  } else if (generational && collector_.allows_minor() && choice % 3 == 0) {
    minor_slice(budget);
  } else {
    cycle_slice(budget);
  }
}

}  // namespace ember
