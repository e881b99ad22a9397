// The slow half of allocation: the budget, and pacing and running collections.
#include "runtime/heap/heap.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "runtime/heap/growth.h"
#include "runtime/heap/malloc_holes.h"
#include "runtime/heap/marker.h"
#include "runtime/heap/poison.h"
#include "runtime/heap/verifier.h"
#include "runtime/state.h"
#include "support/format.h"

namespace ember {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;
// About the size of a level-two cache, so short-lived objects never leave it.
constexpr std::size_t least_nursery = mebibyte;
constexpr std::size_t bytes_per_serial_number = 48;
constexpr std::uint64_t stressed_minors_per_full = 16;
// Releasing memory walks the whole process's malloc heap, so it waits until there is this much.
constexpr std::size_t least_released = 8 * mebibyte;

// Half-empty pages and holes may take a heap beyond its limit, but only so far.
std::size_t max_footprint(std::size_t limit) { return limit + limit / 4 + mebibyte; }

}  // namespace

// Resources go first: their destructors may still give back external memory.
Heap::~Heap() { resources_.clear(); }

std::size_t Heap::outside_bytes() const {
  return external_bytes_ + state_.strings.bytes() + state_.shapes.bytes() +
         serial_numbers_.size() * bytes_per_serial_number;
}

bool Heap::fits(std::size_t bytes) const {
  return bytes <= limit_ && held_bytes() + bytes <= limit_ &&
         footprint() + bytes <= max_footprint(limit_);
}

// Whether free memory may be keeping the process too large for `bytes` more. Whatever was freed is
// taken to be still resident, though malloc has usually reused it.
bool Heap::holds_idle_memory(std::size_t bytes) const {
  const std::size_t idle = allocator.free_page_bytes() + allocator.large.bytes_freed() +
                           external_bytes_freed_ - bytes_freed_at_release_;
  return idle > least_released && footprint() + idle + bytes > max_footprint(limit_);
}

void Heap::release_idle_memory() {
  allocator.release_free_pages(0);
  release_malloc_holes();
  bytes_freed_at_release_ = allocator.large.bytes_freed() + external_bytes_freed_;
  measure_pinned_bytes();
}

void Heap::measure_pinned_bytes() {
  try_allocating([&] {
    std::vector<MallocBlock> blocks;
    blocks.reserve(allocator.large.count() + resources_.size());
    const auto add = [&](const void* block, std::size_t size) {
      blocks.push_back({reinterpret_cast<std::uintptr_t>(block), size});
    };
    allocator.large.for_each(add);
    // What a resource holds was allocated with it, and so mostly lies beside it.
    for (const auto& resource : resources_) add(resource.get(), resource->charged_bytes);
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
  return is_forced() || (automatic && held_bytes() + bytes >= next_collection_) || !fits(bytes) ||
         holds_idle_memory(bytes);
}

void Heap::count_avoided(std::size_t bytes) {
  next_collection_ -= std::min(next_collection_, bytes);
  allocated_since_full_ += bytes;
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

void Heap::make_room(std::size_t bytes) {
  if (bytes > limit_) exhaust();
  if (is_forced()) {
    const bool full = !generational || statistics_.collections % stressed_minors_per_full == 0;
    collect(full ? Scope::full : Scope::minor);
    const std::uint64_t countdown = allocations_until_failure;
    if (countdown != 0) --allocations_until_failure;
    if (countdown == 1) exhaust();
  } else if (automatic && held_bytes() + bytes >= next_collection_) {
    // Old objects must die some day even if the old generation never grows.
    const bool full = !generational || old_bytes_ + bytes >= next_full_collection_ ||
                      allocated_since_full_ > 32 * old_bytes_ + 8 * mebibyte;
    collect(full ? Scope::full : Scope::minor);
  }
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
    void* cell = allocator.large.allocate(size);
    if (cell == nullptr) exhaust();
    return cell;
  }
  // Near the limit, grants get small, so that one size cannot take the room that another needs.
  const std::size_t room = (limit_ - held_bytes()) / 16;
  const std::size_t max_cells =
      room >= Allocator::page_size ? Allocator::page_size : room / size + 1;
  if (!allocator.grant(Allocator::size_class(size), max_cells)) exhaust();
  return allocator.try_allocate(size);
}

void* Heap::reallocate(void* storage, std::size_t old_size, std::size_t new_size,
                       std::size_t kept) {
  if (std::min(old_size, new_size) > Allocator::max_small_size) {
    if (new_size > old_size) make_room(new_size - old_size);
    if (holds_idle_memory(new_size)) release_idle_memory();  // A move needs both at once.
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
  statistics_.peak_bytes = std::max(statistics_.peak_bytes, bytes_in_use());
  allocator.large.free(storage);
}

void Heap::adopt(std::unique_ptr<Resource> resource, std::size_t bytes) {
  resource->charged_bytes = bytes;
  resources_.push_back(std::move(resource));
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
  statistics_.peak_bytes = std::max(statistics_.peak_bytes, bytes_in_use());
}

void Heap::remember_slowly(Object* owner) noexcept {
  assert(owner->mark != 0);
  owner->needs_barrier = false;
  if (!try_allocating([&] { remembered_.push_back(owner); })) needs_full_collection_ = true;
}

// Verifying takes time in proportion to the whole heap, and a minor collection does not. So each
// collection earns credit, and a small heap is verified every time and a large one now and then.
void Heap::verify_if_affordable() {
  if (verification_credit_ < 0) return;
  try_allocating([&] {
    const HeapVerdict verdict = verify_heap(state_);
    verification_credit_ -= static_cast<std::int64_t>(verdict.work);
    if (verdict.fault.empty()) return;
    std::fprintf(stderr, "heap verifier: %s\n", verdict.fault.c_str());
    std::abort();
  });
}

// Gives roughly how many bytes it looked through.
std::size_t Heap::mark(bool full, Census* census) {
  if (full) {
    // Each collection that was given up has left its number on some objects.
    const auto next_mark = static_cast<std::uint8_t>(live_mark_ % last_mark + 1);
    if (next_mark == swept_mark_) exhaust();
    live_mark_ = next_mark;
    allocator.clear_marks();
    remembered_.clear();
    old_resource_count_ = old_finalizable_count_ = 0;
  }
  std::size_t traced_bytes = 0;
  needs_full_collection_ = false;
  if (!try_allocating([&] { traced_bytes = Marker(state_, full, census).run(); })) {
    needs_full_collection_ = true;
    gray_.clear();
    exhaust();
  }
  swept_mark_ = live_mark_;
  return traced_bytes;
}

std::size_t Heap::collect(Scope scope, Census* census) {
  if (state_.speculating) throw Retry{};
  if (checks_heap && verifies) verify_if_affordable();
  const auto start = std::chrono::steady_clock::now();
  const bool full = scope == Scope::full || needs_full_collection_;
  const std::size_t bytes_before = bytes_in_use();
  const std::size_t traced_bytes = mark(full, census);
  sweep(full);
  if (full && pinned_bytes_ > 0) measure_pinned_bytes();
  plan_next_collection(full, bytes_before, traced_bytes);
  // Stacks have no barrier: a thread that may run stays remembered.
  for (Thread* thread = state_.current; thread != nullptr; thread = thread->resumer) {
    remember(thread);
  }
  if (has_pending_finalizers()) state_.meter.request_poll();

  const double pause =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  ++statistics_.collections;
  statistics_.peak_bytes = std::max(statistics_.peak_bytes, bytes_before);
  statistics_.total_pause_seconds += pause;
  statistics_.longest_pause_seconds = std::max(statistics_.longest_pause_seconds, pause);
  if (state_.traces.gc) {
    state_.traces.write(formatted("gc: #{} {}: {} -> {} bytes, pause {:.3f} ms",
                                  statistics_.collections, full ? "full" : "minor", bytes_before,
                                  old_bytes_, pause * 1e3));
  }
  return traced_bytes;
}

void Heap::sweep(bool full) {
  const auto is_dead = [this](const Object* object) { return object->mark != live_mark_; };
  state_.strings.sweep(live_mark_, full);
  state_.shapes.sweep(live_mark_, full);
  if (full) {
    std::erase_if(serial_numbers_, [&](const auto& entry) { return is_dead(entry.first); });
  } else {
    for (const Object* object : young_serials_) {
      if (is_dead(object)) serial_numbers_.erase(object);
    }
  }
  young_serials_.clear();

  std::size_t kept = old_resource_count_;
  for (std::size_t index = kept; index < resources_.size(); ++index) {
    if (is_dead(resources_[index].get())) {
      remove_external(resources_[index]->charged_bytes);
      resources_[index].reset();
    } else {
      std::swap(resources_[kept++], resources_[index]);
    }
  }
  resources_.resize(kept);
  old_resource_count_ = kept;
  allocator.sweep();
}

void Heap::plan_next_collection(bool full, std::size_t bytes_before, std::size_t traced_bytes) {
  allocated_since_full_ += bytes_before - std::min(bytes_before, old_bytes_);
  old_bytes_ = held_bytes();
  if (full) {
    allocated_since_full_ = 0;
    next_full_collection_ = old_bytes_ + std::max(old_bytes_ * 3 / 4, 4 * mebibyte);
    const std::size_t room = limit_ - std::min(limit_, old_bytes_);
    allocator.release_free_pages(std::min(old_bytes_ + 32 * mebibyte, room / 2));
  }
  // The more a minor collection has to look at, the rarer it should be. The nursery changes only
  // by steps, since one collection says little about the next.
  const std::size_t wanted =
      full ? nursery_bytes_
           : std::min(8 * traced_bytes, 2 * std::max(nursery_bytes_, least_nursery));
  nursery_bytes_ = std::clamp(std::max(wanted, nursery_bytes_ - nursery_bytes_ / 8), least_nursery,
                              std::max(old_bytes_ / 4, 8 * mebibyte));
  next_collection_ =
      old_bytes_ + (generational ? nursery_bytes_ : std::max(old_bytes_, least_nursery));
  if (collection_interval_ != 0) next_forced_collection_ = allocations() + collection_interval_;
  if (checks_heap) {
    verification_credit_ += static_cast<std::int64_t>(traced_bytes / 32) + (stress_ ? 128 : 4096);
  }
}

void Heap::mark_for_finalization(Object* object) {
  if ((object->flags & Object::finalizable) != 0 || state_.closing) return;
  finalizable_.push_back(object);
  object->flags |= Object::finalizable;
}

Object* Heap::take_object_to_finalize() {
  Object* object = to_finalize_.front();
  to_finalize_.pop_front();
  object->flags &= ~Object::finalizable;
  return object;
}

void Heap::queue_all_finalizers() {
  to_finalize_.insert(to_finalize_.end(), finalizable_.rbegin(), finalizable_.rend());
  finalizable_.clear();
  old_finalizable_count_ = 0;
}

std::uint64_t Heap::serial_number(const Object* object) {
  reserve_at_least(young_serials_, young_serials_.size() + 1);
  const auto [entry, added] = serial_numbers_.try_emplace(object, last_serial_ + 1);
  if (added) {
    ++last_serial_;
    young_serials_.push_back(object);
  }
  return entry->second;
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

HeapStatistics Heap::statistics() const {
  HeapStatistics result = statistics_;
  result.allocations += allocator.cells_allocated();
  result.live = allocator.cells_in_use() + resources_.size();
  result.peak_bytes = std::max(result.peak_bytes, bytes_in_use());
  return result;
}

}  // namespace ember
