// The order of the collector's work: minor collections, and the phases of a full cycle. Each is
// done in slices of a given size. When, and how large, is for the Pacer to say.
#pragma once

#include <memory>

#include "runtime/heap/marker.h"
#include "runtime/heap/serial_numbers.h"
#include "runtime/heap/swept_list.h"

namespace ember {

class Collector {
public:
  // The barrier guards the marks from `marking` to `reviving`. After that, what is unmarked and old
  // is out of the script's reach.
  enum class Phase : std::uint8_t {
    idle,
    marking,
    separating,  // Sets aside the dead objects that have finalizers,
    reviving,    // and marks them, with all that they point to.
    sweeping,
  };

  explicit Collector(State& state) : marker(state), state_(state) {}

  Phase phase() const { return phase_; }
  bool is_marking() const { return phase_ >= Phase::marking && phase_ <= Phase::reviving; }
  bool allows_minor() const { return !is_marking() || with_minors_; }
  // Whether marking is nearly over, and has only to catch up with what the script is changing.
  bool is_catching_up() const { return is_catching_up_; }
  // Call it whenever the script may have run.
  void note_changes() { is_up_to_date_ = false; }

  // These three throw std::bad_alloc if the system refuses memory, having freed nothing that lives.
  // The marks are then lost, and only a cycle without minors can mend them.
  //
  // A slice of a minor collection. True if it ended.
  bool collect_young(Work& budget);
  // Gives up a cycle that is marking. For `with_minors`, see Marker::begin_cycle.
  void begin_cycle(bool with_minors);
  // A slice of the cycle's marking. True if that ended.
  bool continue_marking(Work& budget);

  // A slice of its sweep, which needs no memory. True if the cycle ended.
  bool continue_sweep(Work& budget);

  Marker marker;
  SweptList<std::unique_ptr<Resource>> resources;
  SerialNumbers serial_numbers;
  bool marks_are_lost = false;
  // Totals over all time.
  std::uint64_t minor_count = 0;
  std::uint64_t cycle_count = 0;
  Work young_work = 0;

private:
  Liveness liveness(bool is_full) const { return {marker.live_mark(), is_full}; }
  bool drop_if_dead(std::unique_ptr<Resource>& resource, Liveness liveness);
  void finish_minor();
  bool finish_tracing(Work& budget);
  void finish_marking();

  State& state_;
  Phase phase_ = Phase::idle;
  bool with_minors_ = false;
  bool is_catching_up_ = false;
  bool is_up_to_date_ = false;   // The roots have been marked since the script last ran.
  std::uint8_t swept_mark_ = 1;  // The live mark of the last cycle that finished marking.
};

}  // namespace ember
