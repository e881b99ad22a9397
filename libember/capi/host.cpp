#include "capi/host.h"

#include <cstdlib>

#include "capi/state.h"

namespace ember {

Host::Host(const SessionOptions& options, BackendKind backend)
    : session_(options, backend), api_(c_api_of(state())) {
  api_.host = this;
  api_.memory_message = new_string(state(), "not enough memory");
  state().heap.remember(&api_);
  state().escapes_by_exception = errors_are_exceptions;
  state().memory_policy = this;
}

Host::~Host() { release_down_to(0); }

void Host::release_down_to(std::size_t bytes) {
  for (; reserved_bytes_ > bytes; reservations_.pop_back()) {
    const Reservation& last = reservations_.back();
    api_.allocator(api_.allocator_data, last.block, last.size, 0);
    reserved_bytes_ -= last.size;
  }
}

bool Host::admits(std::size_t bytes) {
  if (api_.allocator == nullptr) return true;
  const std::size_t needed = state().heap.bytes_in_use() + bytes;
  // The slack keeps the blocks few, and the calls rare.
  const std::size_t slack = 1024 + needed / 64;
  release_down_to(needed + 2 * slack);
  if (reserved_bytes_ >= needed) return true;
  Reservation& added =
      reservations_.emplace_back(Reservation{nullptr, needed + slack - reserved_bytes_});
  added.block = api_.allocator(api_.allocator_data, nullptr, 0, added.size);
  if (added.block == nullptr) {
    reservations_.pop_back();
    return false;
  }
  reserved_bytes_ += added.size;
  return true;
}

void Host::set_memory_error() {
  set_error_value(*state().current, api_.memory_message);
  state().error.kind = DiagnosticKind::memory_budget;
}

void Host::refuse() {
  set_memory_error();
  throw ScriptError{};
}

void Host::close() {
  state().current = state().main_thread;
  state().heap.remember(state().main_thread);
  const Completion end = session_.close();
  session_.flush();
  if (end.exit) std::exit(end.exit->status);
}

// The state is not destroyed, since this may be running on one of its stacks.
void Host::exit(const ExitRequest& request) {
  if (request.close_state) close();
  std::exit(request.status);
}

}  // namespace ember
