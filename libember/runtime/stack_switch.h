// Runs a function on another C++ stack, from which it can come back part way.
//
// Destroying one that has stopped runs no destructors, and so is safe inside the collector.
#pragma once

#include <cstddef>
#include <exception>
#include <span>

namespace boost::context::detail {
struct transfer_t;
}

namespace ember {

class StackSwitch {
public:
  StackSwitch(std::span<char> stack, void (*function)(void*), void* argument);
  StackSwitch(const StackSwitch&) = delete;
  StackSwitch& operator=(const StackSwitch&) = delete;

  // Runs until the function calls `suspend` or ends. Gives what it threw, if anything.
  std::exception_ptr resume();
  void suspend() { jump(outside_, false); }
  // While it is suspended: the lowest address that it has in use.
  char* stack_pointer() const { return static_cast<char*>(inside_.registers); }

private:
  // A stopped flow of control. AddressSanitizer has to be told the bounds of its stack.
  struct Context {
    void* registers = nullptr;  // They are saved on that stack.
    const void* bottom = nullptr;
    std::size_t size = 0;
  };

  static void start(boost::context::detail::transfer_t from);
  void jump(Context& target, bool for_good);

  Context inside_;
  Context outside_;
  void (*function_)(void*);
  void* argument_;
  std::exception_ptr exception_;
};

}  // namespace ember
