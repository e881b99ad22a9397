// From one phase of a collection to the next.
#include "runtime/heap/collector.h"

#include <new>

#include "runtime/state.h"

namespace ember {
namespace {

constexpr Work work_to_sweep_resource = 512;
constexpr Work short_marking = 256 << 10;
constexpr Work work_to_promote_string = 512;
// More than a script can make between two slices.
constexpr std::size_t least_strings_promoted = 1536;

}  // namespace

bool Collector::drop_if_dead(std::unique_ptr<Resource>& resource, Liveness liveness) {
  if (!liveness.is_dead(resource.get())) return false;
  state_.heap.remove_external(resource->charged_bytes);
  resource.reset();
  return true;
}

bool Collector::collect_young(Work& budget) {
  assert(allows_minor() && !marks_are_lost);
  marker.mark_roots();
  const Work before = budget;
  const bool is_traced = marker.trace_young(budget);
  young_work += before - budget;
  // After a short marking, few strings can have survived.
  const bool may_have_many_strings = is_catching_up_ || before - budget > short_marking;
  const std::size_t most_strings = least_strings_promoted + before / work_to_promote_string;
  is_catching_up_ =
      !is_traced || (may_have_many_strings && !state_.strings.promote_marked(most_strings));
  if (is_catching_up_) return false;
  finish_minor();
  is_up_to_date_ = true;
  ++minor_count;
  return true;
}

// It takes time in proportion to the nursery, whatever the size of the heap.
void Collector::finish_minor() {
  Heap& heap = state_.heap;
  const Liveness young = liveness(false);
  Work budget = unlimited_work;
  marker.weak_tables.clear_values(young);
  heap.finalizers.revive_young(marker, young);
  marker.trace_young(budget);
  marker.weak_tables.clear_values(young);
  marker.trace_young(budget);
  marker.weak_tables.clear_keys(young);
  marker.weak_tables.drop_cleared_keys(young, budget);
  marker.clear_weak_pointers(young);
  young_work += unlimited_work - budget;

  state_.strings.sweep_young(young);
  state_.shapes.sweep(young);
  serial_numbers.sweep_young(young);
  resources.sweep_young([&](auto& resource) { return drop_if_dead(resource, young); });
  heap.allocator.sweep_young();
}

void Collector::begin_cycle(bool with_minors) {
  assert(phase_ == Phase::idle || is_marking());
  assert(!with_minors || (is_up_to_date_ && phase_ == Phase::idle));
  // Each marking that was given up has left its number on some objects.
  const auto next_mark = static_cast<std::uint8_t>(marker.live_mark() % Marker::last_mark + 1);
  if (next_mark == swept_mark_) throw std::bad_alloc();
  if (is_marking()) state_.heap.allocator.forget_cycle();
  marker.begin_cycle(next_mark, with_minors);
  phase_ = Phase::marking;
  with_minors_ = with_minors;
  marks_are_lost = is_catching_up_ = false;
  marker.mark_roots();
  state_.heap.finalizers.mark_queue(marker);
  is_up_to_date_ = true;
}

// True once all that the script can reach is marked and traced.
bool Collector::finish_tracing(Work& budget) {
  if (!marker.trace_old(budget)) return false;
  if (with_minors_) return (is_up_to_date_ || collect_young(budget)) && marker.trace_old(budget);
  is_catching_up_ = true;
  if (!std::exchange(is_up_to_date_, true)) marker.mark_roots();
  do {
    if (!marker.trace_young(budget) || !marker.trace_old(budget)) return false;
  } while (marker.has_young_work());
  is_catching_up_ = false;
  return true;
}

bool Collector::continue_marking(Work& budget) {
  assert(is_marking() && !marks_are_lost);
  Finalizers& finalizers = state_.heap.finalizers;
  if (phase_ == Phase::marking) {
    if (!finish_tracing(budget)) return false;
    marker.weak_tables.clear_values(liveness(true));
    finalizers.begin_separating();
    phase_ = Phase::separating;
  }
  if (phase_ == Phase::separating) {
    if (!finalizers.separate(liveness(true), budget)) return false;
    phase_ = Phase::reviving;
  }
  if (!finalizers.revive(marker, budget) || !finish_tracing(budget)) return false;
  finish_marking();
  return true;
}

void Collector::finish_marking() {
  const Liveness full = liveness(true);
  Work budget = unlimited_work;
  marker.weak_tables.clear_values(full);
  marker.trace_old(budget);
  marker.weak_tables.clear_keys(full);
  marker.clear_weak_pointers(full);
  assert(!marker.has_old_work());

  marker.end_cycle();
  swept_mark_ = marker.live_mark();
  phase_ = Phase::sweeping;
  state_.shapes.sweep(full);
  state_.strings.sweep_young(full);
  state_.strings.begin_sweep(full);
  serial_numbers.begin_sweep();
  resources.begin_sweep();
  state_.heap.allocator.begin_sweep();
}

// Whatever points to dead objects goes before their memory does.
bool Collector::continue_sweep(Work& budget) {
  assert(phase_ == Phase::sweeping);
  const Liveness full = liveness(true);
  const auto drop = [&](auto& resource) { return drop_if_dead(resource, full); };
  if (!marker.weak_tables.drop_cleared_keys(full, budget) || !serial_numbers.sweep(full, budget) ||
      !state_.strings.sweep(budget) || !resources.sweep(budget, work_to_sweep_resource, drop) ||
      !state_.heap.allocator.sweep(budget)) {
    return false;
  }
  phase_ = Phase::idle;
  ++cycle_count;
  return true;
}

}  // namespace ember
