// Slices of fuel, readings of the clock, and the end of a budget.
#include "runtime/meter.h"

#include <cstring>
#include <utility>

#include "runtime/error.h"

namespace ember {
namespace {

// A few milliseconds of work: rare enough to cost nothing, and often enough for Ctrl-C.
constexpr std::int64_t slice = 1 << 20;

// The clock is read again when the time that is left would be gone if every instruction were as
// slow as this. So readings are rare while the end is far off, and close together near it.
constexpr std::chrono::nanoseconds slow_instruction{50};
constexpr std::int64_t shortest_timed_slice = 256;
constexpr std::int64_t longest_timed_slice = 1 << 16;

}  // namespace

Meter::Clock::time_point Meter::from_now(std::optional<Clock::duration> duration) {
  if (!duration) return never;
  const Clock::time_point now = Clock::now();
  return *duration < never - now ? now + std::max(*duration, Clock::duration::zero()) : never;
}

void Meter::reset(std::int64_t limit, Clock::time_point deadline) {
  used_before_ += used();
  // Member by member: copying a new Account would stall, and double the cost of a host's call.
  account_.limit = account_.reserve = std::min(limit, unlimited);
  account_.deadline = deadline;
  account_.pause_count = unlimited;
  account_.pause_time = never;
  account_.halted.reset();
  fuel = 0;
  start_account();
  forget_interrupt();
  wants_error_.store(false, std::memory_order_relaxed);
}

void Meter::exchange(Account& other) {
  const std::uint64_t total = used_ever();
  // With the padding, or the copies would overlap and stall: a tenth of the cost of a pause.
  const Account mine = account_;
  std::memcpy(&account_, &other, sizeof other);
  std::memcpy(&other, &mine, sizeof other);
  other.reserve += std::exchange(fuel, 0);
  used_before_ = total - used();
  start_account();
  if (must_halt()) request_poll();
}

void Meter::start_account() {
  next_reading_ = is_timed() ? used() + shortest_timed_slice : unlimited;
  take_slice();
}

void Meter::set_fuel(std::int64_t amount) {
  account_.reserve += fuel - amount;
  fuel = amount;
}

void Meter::take_slice() {
  set_fuel(std::clamp<std::int64_t>(std::min(until_stop(), next_reading_ - used()), -1, slice));
}

void Meter::set_alarm(std::int64_t instructions) {
  alarm_ = used_ever() + instructions;
  if (fuel >= 0) take_slice();
}

bool Meter::read_clock() {
  const Clock::time_point now = Clock::now();
  if (now >= account_.deadline && !account_.halted) account_.halted = DiagnosticKind::timeout;
  if (now >= account_.pause_time) {
    account_.pause_count = -1;
    account_.pause_time = never;
  }
  const Clock::duration left = std::min(account_.deadline, account_.pause_time) - now;
  next_reading_ =
      used() + std::clamp(left / slow_instruction, shortest_timed_slice, longest_timed_slice);
  return account_.halted || account_.pause_count < 0;
}

bool Meter::try_refill(std::int64_t margin) noexcept {
  if (used() > next_reading_ && read_clock()) {
    set_fuel(-1 - margin);
    return false;
  }
  if (must_halt() || has_request() || until_stop() < 0) return false;
  take_slice();
  return true;
}

// Handlers keep the fuel in a register, and then this has no effect until the slice ends. But a
// blocked library call, which no slice would end, keeps it here.
void Meter::request_interrupt_error() {
  wants_error_.store(true);
  std::atomic_ref(account_.reserve).fetch_add(std::atomic_ref(fuel).exchange(-1) + 1);
}

void Meter::refill() {
  if (used() > next_reading_) read_clock();
  if (!must_halt()) return take_slice();
  halt(account_.halted.value_or(remaining() < 0 ? DiagnosticKind::instruction_budget
                                                : DiagnosticKind::interrupted));
}

void Meter::halt(DiagnosticKind kind) {
  account_.halted = kind;
  request_poll();
  throw Halt{kind};
}

void Meter::request_poll() { set_fuel(-1); }

}  // namespace ember
