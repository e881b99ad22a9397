// A loop runs serially, with no lock, for as long as every thread is busy.
#include "policy/workers.h"

#include <algorithm>
#include <utility>

namespace ember::policy {
namespace {

thread_local int current_depth = 0;

}  // namespace

Workers::~Workers() {
  {
    const Lock lock(mutex_);
    is_stopping_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Workers::for_each(std::size_t count, const Body& body) {
  for (std::size_t index = 0; index < count; ++index) {
    if (index + 1 < count && idle_.load(std::memory_order_relaxed) > 0) {
      Loop loop{body, index, count, current_depth};
      return share(loop);
    }
    body(index);
  }
}

void Workers::share(Loop& loop) {
  Lock lock(mutex_);
  for (std::size_t index = loop.next + 1; index < loop.end && unstarted_ > 0; ++index) {
    threads_.emplace_back([this] {
      Lock own_lock(mutex_);
      --idle_;
      while (!is_stopping_) help_or_wait(0, own_lock);
    });
    --unstarted_;
  }
  open_loops_.push_back(&loop);
  changed_.notify_all();
  while (loop.next < loop.end) run_next(loop, lock);
  // Helping only with deeper loops bounds the stack, and the documents that one thread holds.
  while (loop.running > 0) help_or_wait(loop.depth + 1, lock);
  if (loop.failure) std::rethrow_exception(loop.failure);
}

void Workers::run_next(Loop& loop, Lock& lock) {
  const std::size_t index = loop.next++;
  if (loop.next == loop.end) std::erase(open_loops_, &loop);
  ++loop.running;
  lock.unlock();
  const int depth = std::exchange(current_depth, loop.depth + 1);
  std::exception_ptr failure;
  try {
    loop.body(index);
  } catch (...) {
    failure = std::current_exception();
  }
  current_depth = depth;
  lock.lock();
  if (failure) loop.failure = failure;
  if (--loop.running == 0 && loop.next == loop.end) changed_.notify_all();
}

void Workers::help_or_wait(int least_depth, Lock& lock) {
  const auto found = std::ranges::find_if(
      open_loops_, [&](const Loop* loop) { return loop->depth >= least_depth; });
  if (found != open_loops_.end()) return run_next(**found, lock);
  ++idle_;
  changed_.wait(lock);
  --idle_;
}

}  // namespace ember::policy
