// Boost.Context's two primitives. Its `fiber` class would unwind a stack when it is destroyed.
#include "runtime/stack_switch.h"

#include <boost/context/detail/fcontext.hpp>
#include <utility>

#include "runtime/heap/poison.h"

namespace ember {

namespace context = boost::context::detail;

StackSwitch::StackSwitch(std::span<char> stack, void (*function)(void*), void* argument)
    : inside_{context::make_fcontext(stack.data() + stack.size(), stack.size(), start),
              stack.data(), stack.size()},
      function_(function),
      argument_(argument) {}

std::exception_ptr StackSwitch::resume() {
  jump(inside_, false);
  return exception_ ? std::exchange(exception_, nullptr) : nullptr;
}

// This and `jump` never return from the last switch. They are not instrumented, or their variables
// would stay poisoned, or be on the shadow stack which that switch destroys.
[[gnu::no_sanitize_address]] void StackSwitch::start(context::transfer_t from) {
  StackSwitch& self = *static_cast<StackSwitch*>(from.data);
  self.outside_.registers = from.fctx;
#ifdef EMBER_ADDRESS_SANITIZER
  __sanitizer_finish_switch_fiber(nullptr, &self.outside_.bottom, &self.outside_.size);
#endif
  try {
    self.function_(self.argument_);
  } catch (...) {
    self.exception_ = std::current_exception();
  }
  self.jump(self.outside_, true);
}

[[gnu::no_sanitize_address]] void StackSwitch::jump(Context& target,
                                                    [[maybe_unused]] bool for_good) {
#ifdef EMBER_ADDRESS_SANITIZER
  void* sanitizer_state = nullptr;
  __sanitizer_start_switch_fiber(for_good ? nullptr : &sanitizer_state, target.bottom, target.size);
#endif
  // Whoever jumps back is the one that was jumped to, stopped at a new place.
  target.registers = context::jump_fcontext(target.registers, this).fctx;
#ifdef EMBER_ADDRESS_SANITIZER
  __sanitizer_finish_switch_fiber(sanitizer_state, &target.bottom, &target.size);
#endif
}

}  // namespace ember
