// Sends Ctrl-C to an object for a while.
#pragma once

#include <atomic>
#include <csignal>

namespace ember::tools {

// While it lives, SIGINT calls `interrupt` on the target, and a blocked read gives up.
template <typename Target, void (Target::*interrupt)()>
class InterruptRoute {
public:
  // `flags` are those of `sigaction`.
  explicit InterruptRoute(Target& target, int flags = 0) {
    target_ = &target;
    struct sigaction action{};
    action.sa_handler = [](int) { (target_.load()->*interrupt)(); };
    action.sa_flags = flags;
    sigaction(SIGINT, &action, &previous_);
  }
  InterruptRoute(const InterruptRoute&) = delete;
  InterruptRoute& operator=(const InterruptRoute&) = delete;
  ~InterruptRoute() { sigaction(SIGINT, &previous_, nullptr); }

private:
  static inline std::atomic<Target*> target_;  // A signal handler can reach nothing but a global.
  struct sigaction previous_{};
};

}  // namespace ember::tools
