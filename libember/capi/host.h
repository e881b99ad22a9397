// A state that the C API made: its session, and what its allocator means.
//
// Ember keeps objects in pages of its own, so it cannot put them in the allocator's blocks. It
// reserves from the allocator as many bytes as the heap has in use instead, and leaves them
// untouched. An allocator that counts memory or limits it then works as it does with Lua.
#pragma once

#include <vector>

#include "capi/stack.h"
#include "engine/session.h"

namespace ember {

class Host final : public MemoryPolicy {
public:
  Host(const SessionOptions& options, BackendKind backend);
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;
  ~Host() override;

  State& state() { return session_.state(); }

  bool admits(std::size_t bytes) override;
  [[noreturn]] void refuse() override;
  void set_memory_error();

  // Closes the main thread's variables, and runs every finalizer.
  void close();
  [[noreturn]] void exit(const ExitRequest& request);

private:
  struct Reservation {
    void* block;
    std::size_t size;
  };

  void release_down_to(std::size_t bytes);

  Session session_;
  CApi& api_;
  std::vector<Reservation> reservations_;
  std::size_t reserved_bytes_ = 0;
};

}  // namespace ember
