// The budgets of instructions and time. Fuel is handed out in slices: running code only counts down
// and tests the sign, and everything rare (the end of a budget, an interrupt, a pause, finalizers)
// waits for a refill.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>

#include "support/diagnostic.h"

namespace ember {

class Meter {
public:
  using Clock = std::chrono::steady_clock;
  static constexpr std::int64_t unlimited = std::int64_t{1} << 62;
  static constexpr Clock::time_point never = Clock::time_point::max();

  // What one call from the host, or one task, may spend and has spent.
  struct Account {
    std::int64_t limit = unlimited;
    std::int64_t reserve = unlimited;  // What is left of the limit, apart from the meter's fuel.
    Clock::time_point deadline = never;
    // A task pauses once its count passes the first, or the clock reaches the second.
    std::int64_t pause_count = unlimited;
    Clock::time_point pause_time = never;
    std::optional<DiagnosticKind> halted{};
  };

  // `never` if there is no duration, or if it is too long to matter.
  static Clock::time_point from_now(std::optional<Clock::duration> duration);

  // Starts a new budget and a new count, and forgets any halt or interrupt.
  void reset(std::int64_t limit, Clock::time_point deadline = never);
  // Goes on with another account, and leaves the present one in its place.
  void exchange(Account& other);
  std::int64_t limit() const { return account_.limit; }
  std::int64_t remaining() const { return account_.reserve + fuel; }
  std::int64_t used() const { return limit() - remaining(); }
  // On all accounts together.
  std::uint64_t used_ever() const { return used_before_ + used(); }

  // An alarm ends the slice once that many more instructions have run, on whatever account.
  void set_alarm(std::int64_t instructions);
  void clear_alarm() { alarm_.reset(); }
  bool has_alarm() const { return alarm_.has_value(); }
  // Negative once it has passed, and then the fuel stays negative.
  std::int64_t until_alarm() const {
    return alarm_ ? static_cast<std::int64_t>(*alarm_ - used_ever()) : unlimited;
  }
  // The same for the nearest count at which the interpreter must act: the end of the budget, a
  // pause or the alarm.
  std::int64_t until_stop() const {
    return std::min({remaining(), account_.pause_count - used(), until_alarm()});
  }
  // Whether the running task should pause at the next place where script code could run.
  bool wants_pause() const { return used() > account_.pause_count; }

  // Throws Halt if the budget is overdrawn or the run was interrupted or halted.
  void refill();
  // The same for compiled code, which no exception may pass through, and which keeps `margin` more
  // fuel than the meter shows. It gives false if the interpreter must take over.
  bool try_refill(std::int64_t margin) noexcept;
  // Throws Halt, now and at every refill until the next reset.
  [[noreturn]] void halt(DiagnosticKind kind);
  // Empties the slice without changing the count, so that the next check comes here.
  void request_poll();
  // After work whose time no charge reflects, such as a wait or a host's function: empties the
  // slice if the deadline or the time to pause has come.
  void check_clock() {
    if (is_timed() && read_clock()) [[unlikely]]
      request_poll();
  }

  // Safe from another thread and from a signal handler.
  void interrupt() { interrupt_.store(true); }
  void forget_interrupt() { interrupt_.store(false, std::memory_order_relaxed); }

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
  bool must_halt() const { return account_.halted || remaining() < 0 || interrupt_.load(); }
  bool is_timed() const { return std::min(account_.deadline, account_.pause_time) != never; }
  // Gives whether it has found the deadline or the time to pause.
  bool read_clock();
  void start_account();
  void set_fuel(std::int64_t amount);
  void take_slice();

  Account account_;
  std::uint64_t used_before_ = 0;
  std::int64_t next_reading_ = unlimited;  // The count past which a refill reads the clock.
  std::optional<std::uint64_t> alarm_;     // A value of `used_ever`.
  std::atomic<bool> interrupt_ = false;
  std::atomic<bool> wants_error_ = false;
  std::atomic<bool> wants_interpreter_ = false;
};

}  // namespace ember
