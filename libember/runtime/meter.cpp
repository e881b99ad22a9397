// Slices of fuel, and the end of the budget.
#include "runtime/meter.h"

#include <algorithm>

#include "runtime/error.h"

namespace ember {
namespace {

// A few milliseconds of work: rare enough to cost nothing, and often enough for Ctrl-C.
constexpr std::int64_t slice = 1 << 20;

}  // namespace

void Meter::reset(std::int64_t limit) {
  used_before_ += used();
  limit_ = std::min(limit, unlimited);
  fuel = std::min(limit_, slice);
  reserve_ = limit_ - fuel;
  halted_.reset();
  interrupt_.store(false, std::memory_order_relaxed);
  wants_error_.store(false, std::memory_order_relaxed);
}

void Meter::take_slice() {
  const std::int64_t left = remaining();
  fuel = std::min(left, slice);
  reserve_ = left - fuel;
}

bool Meter::try_refill() noexcept {
  if (must_halt() || has_request()) return false;
  take_slice();
  return true;
}

// Handlers keep the fuel in a register, and then this has no effect until the slice ends. But a
// blocked library call, which no slice would end, keeps it here.
void Meter::request_interrupt_error() {
  wants_error_.store(true);
  std::atomic_ref(reserve_).fetch_add(std::atomic_ref(fuel).exchange(-1) + 1);
}

void Meter::refill() {
  if (!must_halt()) return take_slice();
  halt(halted_.value_or(remaining() < 0 ? DiagnosticKind::instruction_budget
                                        : DiagnosticKind::interrupted));
}

void Meter::halt(DiagnosticKind kind) {
  halted_ = kind;
  request_poll();
  throw Halt{kind};
}

void Meter::request_poll() {
  reserve_ += fuel + 1;
  fuel = -1;
}

}  // namespace ember
