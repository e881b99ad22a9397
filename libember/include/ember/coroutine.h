// A script's coroutine, resumed from C++. Unlike a task, it stops only where the script yields.
#pragma once

#include "ember/handle.h"

namespace ember {

// As `coroutine.status` names them.
enum class CoroutineStatus : std::uint8_t { suspended, running, normal, dead };

class EMBER_API Coroutine {
public:
  Coroutine() = default;
  // A new coroutine for a function, or one that a script made.
  explicit Coroutine(const Handle& function_or_coroutine);

  // Gives what it yields or returns, as `Handle::call` would. If it fails, the Error has the
  // coroutine's own traceback.
  template <typename Result = void, typename... Arguments>
  Result resume(Arguments&&... arguments) const {
    return thread_.invoke<Result, &Stack::resume>(std::forward<Arguments>(arguments)...);
  }
  // As `coroutine.close` does. It throws what a `__close` raises.
  void close() const;

  CoroutineStatus status() const;
  bool is_done() const { return status() == CoroutineStatus::dead; }
  const Handle& handle() const { return thread_; }

private:
  Handle thread_;
};

template <>
struct Convert<Coroutine> : detail::Matches<ValueType::thread> {
  static void push(Stack& stack, const Coroutine& coroutine) {
    stack.push_handle(coroutine.handle());
  }
  static Coroutine read(Stack& stack, Stack::Slot slot) {
    stack.expect(slot, ValueType::thread);
    return Coroutine(stack.handle(slot));
  }
};

}  // namespace ember
