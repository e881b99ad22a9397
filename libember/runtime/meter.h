// The instruction budget. Fuel is handed out in slices: running code only counts down and tests the
// sign, and everything rare (the end of the budget, an interrupt, finalizers) waits for a refill.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

#include "support/diagnostic.h"

namespace ember {

class Meter {
public:
  static constexpr std::int64_t unlimited = std::int64_t{1} << 62;

  // Starts a new budget and a new count, and forgets any halt or interrupt.
  void reset(std::int64_t limit);
  std::int64_t limit() const { return limit_; }
  std::int64_t remaining() const { return reserve_ + fuel; }
  std::int64_t used() const { return limit_ - remaining(); }

  std::uint64_t used_ever() const { return used_before_ + used(); }

  // Throws Halt if the budget is overdrawn or the run was interrupted or halted.
  void refill();
  // The same, but it gives false instead, for code that no exception may pass through. It also
  // gives false while a request below waits for State::poll.
  bool try_refill() noexcept;
  // Throws Halt, now and at every refill until the next reset.
  [[noreturn]] void halt(DiagnosticKind kind);
  // Empties the slice without changing the count, so that the next check comes here.
  void request_poll();

  // Safe from another thread and from a signal handler.
  void interrupt() { interrupt_.store(true); }

  // These two are for a signal handler on the script's own thread. The first raises the catchable
  // error "interrupted!" in the script, and may put the count out by a slice. The second only makes
  // compiled code go back to the interpreter when its slice ends.
  void request_interrupt_error();
  void request_interpreter() { wants_interpreter_.store(true); }
  bool has_request() const { return wants_error_.load() || wants_interpreter_.load(); }
  bool take_error_request() { return wants_error_.load() && wants_error_.exchange(false); }
  void forget_interpreter_request() { wants_interpreter_.store(false, std::memory_order_relaxed); }

  std::int64_t fuel = 0;

private:
  bool must_halt() const { return halted_ || remaining() < 0 || interrupt_.load(); }
  void take_slice();

  std::int64_t limit_ = unlimited;
  std::int64_t reserve_ = unlimited;
  std::uint64_t used_before_ = 0;
  std::optional<DiagnosticKind> halted_;
  std::atomic<bool> interrupt_ = false;
  std::atomic<bool> wants_error_ = false;
  std::atomic<bool> wants_interpreter_ = false;
};

}  // namespace ember
