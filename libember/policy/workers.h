// Parallel loops that nest. There may be many files, or one file of many documents, or one large
// document and several policies; whichever loop has work to spare gets the idle threads.
#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace ember::policy {

class Workers {
public:
  using Body = std::function<void(std::size_t index)>;

  // The caller is one of the threads. The others start when there is work for them.
  explicit Workers(std::size_t thread_count) : unstarted_(thread_count - 1), idle_(unstarted_) {}
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers();

  // Returns when the body has run for each index below `count`. It passes on an exception.
  void for_each(std::size_t count, const Body& body);

private:
  using Lock = std::unique_lock<std::mutex>;

  struct Loop {
    const Body& body;
    std::size_t next;
    std::size_t end;
    int depth;  // How many shared loops it is inside.
    std::size_t running = 0;
    std::exception_ptr failure{};
  };

  void share(Loop& loop);
  void run_next(Loop& loop, Lock& lock);
  void help_or_wait(int least_depth, Lock& lock);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Loop*> open_loops_;  // Those with indices left, oldest first.
  std::vector<std::thread> threads_;
  std::size_t unstarted_;
  std::atomic<std::size_t> idle_;  // Waiting or unstarted.
  bool is_stopping_ = false;
};

}  // namespace ember::policy
