// The slow half of allocation: the budget, and stopping the script to collect.
#include "runtime/heap/heap.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "runtime/heap/collector.h"
#include "runtime/heap/growth.h"
#include "runtime/heap/malloc_holes.h"
#include "runtime/heap/pacer.h"
#include "runtime/heap/poison.h"
#include "runtime/heap/verifier.h"
#include "runtime/monitor.h"
#include "runtime/state.h"
#include "support/format.h"

namespace ember {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;
constexpr std::uint64_t stressed_minors_per_full = 16;
// Releasing memory walks the whole process's malloc heap, so it waits until there is this much.
constexpr std::size_t least_released = 8 * mebibyte;

// While marking is catching up with the script, allocation comes back to the heap more often.
constexpr std::size_t hurried_grant = 2048;
constexpr std::size_t stacks_shrunk_at_once = 128;

// Half-empty pages and holes may take a heap beyond its limit, but only so far.
std::size_t max_footprint(std::size_t limit) { return limit + limit / 4 + mebibyte; }

}  // namespace

Heap::Heap(State& state)
    : state_(state),
      collector_(std::make_unique<Collector>(state)),
      pacer_(std::make_unique<Pacer>(state, *collector_)) {}

// Resources go first: their destructors may still give back external memory.
Heap::~Heap() { collector_->resources.clear(); }

std::size_t Heap::outside_bytes() const {
  return external_bytes_ + state_.strings.bytes() + state_.shapes.bytes() +
         collector_->serial_numbers.bytes();
}

// The first figure is the cheaper one, and never the smaller.
void Heap::note_peak() {
  if (held_bytes() > statistics_.peak_bytes)
    statistics_.peak_bytes = std::max(statistics_.peak_bytes, bytes_in_use());
}

bool Heap::fits(std::size_t bytes) const {
  return bytes <= limit_ && held_bytes() + bytes <= limit_ &&
         footprint() + bytes <= max_footprint(limit_);
}

// Whether free memory may be keeping the process too large for `bytes` more. Whatever was freed is
// taken to be still resident, though malloc has usually reused it.
bool Heap::holds_idle_memory(std::size_t bytes) const {
  const std::size_t idle = allocator.pages.idle_bytes() + allocator.large.bytes_freed_to_malloc() +
                           external_bytes_freed_ - bytes_freed_at_release_;
  return idle > least_released && footprint() + idle + bytes > max_footprint(limit_);
}

void Heap::release_idle_memory() {
  Work budget = unlimited_work;
  allocator.pages.release(0, budget);
  release_malloc_holes();
  bytes_freed_at_release_ = allocator.large.bytes_freed_to_malloc() + external_bytes_freed_;
  measure_pinned_bytes();
}

// True if there was enough for it to be worth doing.
bool Heap::trim_malloc() {
  const std::uint64_t freed = allocator.large.bytes_freed_to_malloc() + external_bytes_freed_;
  if (freed - bytes_freed_at_release_ < least_released) return false;
  release_malloc_holes();
  bytes_freed_at_release_ = freed;
  // Nothing else will count the holes that are left. Those of a small heap fit in the budget's
  // slack.
  if (footprint() > limit_ / 16) measure_pinned_bytes();
  return true;
}

void Heap::measure_pinned_bytes() {
  try_allocating([&] {
    std::vector<MallocBlock> blocks;
    blocks.reserve(allocator.large.count() + collector_->resources.size());
    const auto add = [&](const void* block, std::size_t size) {
      blocks.push_back({reinterpret_cast<std::uintptr_t>(block), size});
    };
    allocator.large.for_each(add);
    // What a resource holds was allocated with it, and so mostly lies beside it.
    collector_->resources.for_each(
        [&](const auto& resource) { add(resource.get(), resource->charged_bytes); });
    pinned_bytes_ = bytes_pinned_by(std::move(blocks));
  });
}

void Heap::exhaust() {
  if (state_.speculating) throw Retry{};
  tight_collections_ = 0;
  unpaid_traced_bytes_ = 0;
  if (state_.memory_policy != nullptr) state_.memory_policy->refuse();
  state_.meter.halt(DiagnosticKind::memory_budget);
}

bool Heap::is_due(std::size_t bytes) const {
  return is_forced() || (automatic && pacer_->is_due(bytes)) || !fits(bytes) ||
         holds_idle_memory(bytes);
}

void Heap::count_avoided(std::size_t bytes) { pacer_->pretend_allocated(bytes); }

// Verifying takes time in proportion to the whole heap, and a slice does not. So each pause earns
// credit, and a small heap is verified every time and a large one now and then.
void Heap::verify_if_affordable() {
  verification_credit_ += stress_ || forces_slices_ ? 128 : 4096;
  if (verification_credit_ < 0) return;
  try_allocating([&] {
    const HeapVerdict verdict = verify_heap(state_);
    verification_credit_ -= static_cast<std::int64_t>(verdict.work);
    if (verdict.fault.empty()) return;
    std::fprintf(stderr, "heap verifier: %s\n", verdict.fault.c_str());
    std::abort();
  });
}

// All of the collector's work is done inside this.
template <typename Collect>
void Heap::pause(Collect collect) {
  if (state_.speculating) throw Retry{};
  const MonitoredPhase collecting(Monitor::Phase::collecting);
  if (checks_heap && verifies) verify_if_affordable();
  const auto start = std::chrono::steady_clock::now();
  const std::size_t bytes_before = bytes_in_use();
  const std::uint64_t minors_before = collector_->minor_count;
  const std::uint64_t cycles_before = collector_->cycle_count;
  collector_->note_changes();
  const bool finished =
      try_allocating([&] { collector_->marks_are_lost ? void(pacer_->run_cycle()) : collect(); });
  collector_->marker.census = nullptr;
  if (!finished) {
    collector_->marks_are_lost = true;
    exhaust();
  }
  // Measuring sorts every large cell, so a figure that is too small to matter may go stale.
  if (collector_->cycle_count != cycles_before && pinned_bytes_ > limit_ / 64)
    measure_pinned_bytes();
  // Stacks have no barrier: a thread that may run stays remembered.
  for (Thread* thread = state_.current; thread != nullptr; thread = thread->resumer) {
    remember(thread);
  }
  // A finalizer must not find weak values that the cycle has yet to clear.
  if (collector_->phase() != Collector::Phase::reviving) finalizers.release_some();
  has_idle_stacks_ = !collector_->marker.idle_threads.empty();
  if (needs_poll()) state_.meter.request_poll();
  if (collection_interval_ != 0) next_forced_collection_ = allocations() + collection_interval_;

  const std::chrono::duration<double> pause = std::chrono::steady_clock::now() - start;
  statistics_.peak_bytes = std::max(statistics_.peak_bytes, bytes_before);
  statistics_.pauses.add(pause.count());
  if (state_.traces.gc) trace_pause(minors_before, cycles_before, bytes_before, pause.count());
}

void Heap::trace_pause(std::uint64_t minors_before, std::uint64_t cycles_before,
                       std::size_t bytes_before, double seconds) {
  static constexpr auto phase_names = std::to_array<std::string_view>(
      {"tidying", "marking", "finding finalizers", "marking for finalizers", "sweeping"});
  const Collector& collector = *collector_;
  const bool ended_cycle = collector.cycle_count != cycles_before;
  if (!ended_cycle && collector.minor_count == minors_before) {
    const bool is_minor = collector.is_catching_up() && collector.allows_minor();
    return state_.traces.write(
        formatted("gc: slice, {}: pause {:.3f} ms",
                  is_minor ? "minor" : phase_names[static_cast<std::size_t>(collector.phase())],
                  seconds * 1e3));
  }
  state_.traces.write(formatted(
      "gc: #{} {}: {} -> {} bytes, pause {:.3f} ms", collector.minor_count + collector.cycle_count,
      ended_cycle ? "full" : "minor", ended_cycle ? pacer_->bytes_before_cycle() : bytes_before,
      bytes_in_use(), seconds * 1e3));
}

std::size_t Heap::collect(Scope scope, Census* census) {
  Work work = 0;
  pause([&] {
    const bool is_minor = scope == Scope::minor && collector_->allows_minor();
    work = is_minor ? pacer_->run_minor() : pacer_->run_cycle(census);
  });
  if (collector_->phase() != Collector::Phase::reviving) finalizers.release_all();
  if (checks_heap) verification_credit_ += work / 32;
  return static_cast<std::size_t>(work);
}

bool Heap::step(std::size_t bytes) {
  if (state_.speculating) throw Retry{};
  if (pacer_->absorbs_step(bytes)) return false;
  bool ended = false;
  pause([&] { ended = pacer_->run_step(bytes); });
  if (ended) finalizers.release_all();
  return ended;
}

bool Heap::collect_for(std::chrono::nanoseconds duration) {
  const auto start = std::chrono::steady_clock::now();
  while (std::chrono::steady_clock::now() - start < duration) {
    if (has_idle_stacks_) {
      shrink_idle_stacks();
    } else if (step(0)) {
      return true;
    }
  }
  return false;
}

std::size_t Heap::work_of_step(std::size_t bytes) const {
  return std::min(bytes_in_use(), pacer_->work_of_step(bytes));
}

void Heap::shrink_idle_stacks(bool all) {
  WorkStack<Thread*>& threads = collector_->marker.idle_threads;
  // The smaller stacks have to be allocated first, and that must not exhaust the budget.
  for (std::size_t count = 0; !threads.empty() && (all || count < stacks_shrunk_at_once); ++count) {
    Thread* thread = threads.pop();
    const std::size_t most_needed =
        thread->stack_capacity * sizeof(Value) + 4 * Allocator::page_size;
    if (thread->is_idle_and_outsize() && fits(most_needed)) thread->shrink_to_fit();
  }
  has_idle_stacks_ = !threads.empty();
}

void Heap::collect_for_test() {
  if (forces_slices_ && !stress_) {
    // A script that has stopped the collector may be waiting for the heap to grow.
    if (automatic) pause([&] { pacer_->run_tiny_slice(); });
    next_forced_collection_ = allocations() + collection_interval_;
    return;
  }
  const std::uint64_t count = collector_->minor_count + collector_->cycle_count;
  collect(!generational || count % stressed_minors_per_full == 0 ? Scope::full : Scope::minor);
  const std::uint64_t countdown = allocations_until_failure;
  if (countdown != 0) --allocations_until_failure;
  if (countdown == 1) exhaust();
}

// Collections are not charged, so the time of those that the limit forces has to be bounded some
// other way. Instructions pay for them, and under an instruction budget the heap counts as
// exhausted once several go unpaid.
bool Heap::is_thrashing_after(Scope scope) {
  constexpr std::uint64_t bytes_per_instruction = 32;
  constexpr std::size_t max_unpaid_collections = 8;
  const std::uint64_t now = state_.meter.used_ever();
  const std::uint64_t elapsed = now - std::min(now, std::exchange(paid_until_, now));
  unpaid_traced_bytes_ -= std::min(unpaid_traced_bytes_, elapsed * bytes_per_instruction);
  const std::size_t traced_bytes = collect(scope);
  unpaid_traced_bytes_ += traced_bytes;
  return state_.meter.limit() != Meter::unlimited &&
         unpaid_traced_bytes_ >
             max_unpaid_collections * std::max(traced_bytes, std::min(limit_, 32 * mebibyte));
}

void Heap::make_room(std::size_t bytes) { make_room(bytes, bytes); }

void Heap::make_room(std::size_t bytes, std::size_t new_object_bytes) {
  if (bytes > limit_) exhaust();
  if (is_forced()) collect_for_test();
  if (automatic && pacer_->is_due(bytes)) pause([&] { pacer_->run_due(bytes, new_object_bytes); });
  if (holds_idle_memory(bytes)) release_idle_memory();
  if (MemoryPolicy* policy = state_.memory_policy; policy != nullptr && !policy->admits(bytes)) {
    collect(Scope::full);
    if (!policy->admits(bytes)) exhaust();
  }
  if (fits(bytes)) return;

  // A minor collection is enough if it frees a good share; only a full one can prove exhaustion.
  const std::size_t comfortable = bytes + limit_ / 16;
  bool thrashes = is_thrashing_after(Scope::minor);
  if (!fits(comfortable)) {
    thrashes = is_thrashing_after(Scope::full);
    tight_collections_ = fits(comfortable) ? 0 : tight_collections_ + 1;
  }
  if (holds_idle_memory(bytes)) release_idle_memory();
  if (!fits(bytes) || tight_collections_ > 2 || thrashes) exhaust();
}

void* Heap::allocate_slowly(std::size_t size) {
  if (size <= Allocator::max_small_size && allocator.next_run(Allocator::size_class(size)))
    return allocator.try_allocate(size);
  make_room(size);
  if (size > Allocator::max_small_size) {
    if (Monitor::active != nullptr) Monitor::active->before_large_allocation(size);
    void* cell = allocator.large.allocate(size);
    if (cell == nullptr) exhaust();
    return cell;
  }
  // Near the limit, grants get small, so that one size cannot take the room that another needs.
  const std::size_t room =
      std::min((limit_ - held_bytes()) / 16,
               collector_->is_catching_up() ? hurried_grant : Allocator::page_size);
  const std::size_t max_cells =
      room >= Allocator::page_size ? Allocator::page_size : room / size + 1;
  if (!allocator.grant(Allocator::size_class(size), max_cells)) exhaust();
  return allocator.try_allocate(size);
}

void* Heap::reallocate(void* storage, std::size_t old_size, std::size_t new_size,
                       std::size_t kept) {
  if (std::min(old_size, new_size) > Allocator::max_small_size) {
    if (new_size > old_size) make_room(new_size - old_size, 0);
    if (holds_idle_memory(new_size)) release_idle_memory();  // A move needs both at once.
    if (Monitor::active != nullptr && new_size > old_size)
      Monitor::active->before_large_allocation(new_size - old_size);
    void* cell = allocator.large.resize(storage, new_size);
    if (cell == nullptr) exhaust();
    return cell;
  }
  void* cell = allocate(new_size);
  if (kept > 0) std::memcpy(cell, storage, kept);
  discard(storage, old_size);
  return cell;
}

void Heap::discard(void* storage, std::size_t size) {
  if (size <= Allocator::max_small_size) return;
  note_peak();
  allocator.large.free(storage);
}

void Heap::adopt(std::unique_ptr<Resource> resource, std::size_t bytes) {
  resource->charged_bytes = bytes;
  collector_->resources.push(std::move(resource));
  external_bytes_ += bytes;
  ++statistics_.allocations;
}

void Heap::resize_resource(Resource& resource, std::size_t bytes) {
  if (bytes > resource.charged_bytes) {
    const Pin pin(*this, &resource);
    make_room(bytes - resource.charged_bytes);
  }
  external_bytes_ += bytes - resource.charged_bytes;
  resource.charged_bytes = bytes;
}

void Heap::add_external(std::size_t bytes) {
  make_room(bytes);
  count_external(bytes);
}

void Heap::count_external(std::size_t bytes) {
  external_bytes_ += bytes;
  note_peak();
}

void Heap::mark_for_finalization(Object* object) {
  if ((object->flags & Object::finalizable) != 0 || state_.closing) return;
  finalizers.add(object);
  pacer_->count_finalizer();
  // It is too late for this cycle to find it dead.
  if (collector_->is_marking() && collector_->phase() != Collector::Phase::marking)
    keep_alive(object);
}

std::uint64_t Heap::serial_number(const Object* object) {
  return collector_->serial_numbers.of(object);
}

void Heap::set_limit(std::size_t bytes) {
  limit_ = std::min(bytes, unlimited);
  tight_collections_ = 0;
}

void Heap::set_stress(bool stress) {
  stress_ = stress;
  allocator.grant_singly(stress_ || collection_interval_ != 0);
}

void Heap::set_collection_interval(std::uint32_t interval) {
  collection_interval_ = interval;
  allocator.grant_singly(stress_ || interval != 0);
  next_forced_collection_ =
      interval != 0 ? allocations() + interval : std::numeric_limits<std::uint64_t>::max();
}

void Heap::use_smallest_slices() {
  forces_slices_ = true;
  collector_->marker.large_length = 3;
  collector_->marker.piece_length = 2;
}

HeapStatistics Heap::statistics() const {
  HeapStatistics result = statistics_;
  result.allocations += allocator.cells_allocated();
  result.live = allocator.cells_in_use() + collector_->resources.size();
  result.collections = collector_->minor_count + collector_->cycle_count;
  result.peak_bytes = std::max(result.peak_bytes, bytes_in_use());
  return result;
}

}  // namespace ember
