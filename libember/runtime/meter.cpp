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

void Meter::refill() {
  if (halted_) halt(*halted_);
  const std::int64_t left = remaining();
  if (left < 0) halt(DiagnosticKind::instruction_budget);
  if (interrupt_.load()) halt(DiagnosticKind::interrupted);
  fuel = std::min(left, slice);
  reserve_ = left - fuel;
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
