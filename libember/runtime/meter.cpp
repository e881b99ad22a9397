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
}

bool Meter::try_refill() noexcept {
  const std::int64_t left = remaining();
  if (halted_ || left < 0 || interrupt_.load()) return false;
  fuel = std::min(left, slice);
  reserve_ = left - fuel;
  return true;
}

void Meter::refill() {
  if (try_refill()) return;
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
