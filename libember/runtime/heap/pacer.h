// When the collector works, and for how long.
//
// Time is told by allocation. A minor collection is due when the nursery is full, and a cycle when
// the heap has grown by a share of what was alive. Both go on in slices of one size, which come
// often enough to end the cycle before the heap has grown much more. Only if that fails do the
// slices grow. Nothing depends on a real clock.
#pragma once

#include <optional>

#include "runtime/heap/collector.h"

namespace ember {

class Pacer {
public:
  Pacer(State& state, Collector& collector) : state_(state), collector_(collector) {}

  // Whether there is work to do before `bytes` more are allocated.
  bool is_due(std::size_t bytes) const { return until_due() <= static_cast<Bytes>(bytes); }
  // These three bring that nearer.
  void pretend_allocated(std::size_t bytes);
  void count_finalizer();
  // Marking has to outrun the barrier, as it does allocation.
  void count_remembered(std::size_t bytes) {
    if (collector_.is_catching_up()) clock_offset_ += static_cast<Bytes>(bytes);
  }
  // For Heap::step. The first gives true if it has counted the bytes, and no work is due.
  bool absorbs_step(std::size_t bytes);
  std::size_t work_of_step(std::size_t bytes) const;
  std::size_t bytes_before_cycle() const { return static_cast<std::size_t>(cycle_start_bytes_); }

  // The rest run inside a pause, and throw what the Collector does.
  //
  // `new_object_bytes` is the part of `bytes` that is not for growing an object that exists.
  void run_due(std::size_t bytes, std::size_t new_object_bytes);
  bool run_step(std::size_t bytes);
  void run_tiny_slice();
  // These two go on to the end, and give the work done.
  Work run_minor();
  Work run_cycle(Census* census = nullptr);

private:
  using Bytes = std::int64_t;

  static constexpr Bytes least_nursery = 512 << 10;
  static constexpr Bytes least_turnovers = 2;
  static constexpr Bytes most_turnovers = 32;

  Bytes held() const;
  // Grows with allocation, and stands still while the collector frees.
  Bytes clock() const { return held() + clock_offset_; }
  Bytes allowed_growth() const;
  Bytes until_minor() const;
  Bytes until_slice() const;
  Bytes until_cycle_without_minors() const;
  Bytes until_due() const;
  bool has_outlasted_cycle() const;
  bool wants_cycle_after_minor() const;
  double work_per_byte() const;
  Work slice_work() const;
  Work hurried(Work work, Bytes excess, Bytes excess_per_doubling) const;
  Work cycle_slice_work(std::size_t new_object_bytes);

  bool minor_slice(Work& budget);
  void plan_next_minor(Bytes held_before);
  void begin_cycle(bool with_minors);
  void cycle_slice(Work& budget);
  void plan_next_cycle();
  void give_back_memory(Work& budget);
  void count_step(std::size_t bytes);
  void run_basic_step();

  State& state_;
  Collector& collector_;
  Bytes clock_offset_ = 0;

  // Minor collections.
  Bytes nursery_ = least_nursery;
  Bytes next_minor_ = least_nursery;  // By the clock.
  Bytes old_bytes_ = 0;
  Work young_work_seen_ = 0;
  double survival_ = 0;  // The share of the last nursery that became old.

  // Cycles.
  Bytes next_slice_ = 0;  // By the clock.
  Bytes live_bytes_ = 0;  // As the last cycle found; while one is sweeping, a bound that falls.
  Bytes cycle_start_clock_ = 0;
  Bytes cycle_start_bytes_ = 0;
  // A large heap that does not grow gets a cycle after allocating so many times its size.
  Bytes turnovers_per_cycle_ = least_turnovers;
  Bytes growth_in_cycle_ = 0;
  Bytes bytes_at_last_slice_ = 0;
  Bytes last_object_bytes_ = 0;
  Bytes pretended_bytes_ = 0;  // Since the last cycle ended. They count as growth.
  bool is_stepped_ = false;    // The script has asked for steps of a size since then.
  // The count of cycles from which on one that ends makes a step give true.
  std::optional<std::uint64_t> reported_cycle_;

  // Giving memory back.
  std::optional<std::size_t> kept_free_bytes_;  // Set while there are more free pages than that.
  Bytes peak_since_trim_ = 0;

  std::uint32_t tiny_slice_state_ = 1;
};

}  // namespace ember
