// The host's functions, as scripts see them.
#pragma once

#include <string>

#include "ember/stack.h"
#include "runtime/native.h"

namespace ember {

// Value 0 of the native that stands for a host function.
class HostClosure final : public Userdata {
public:
  HostClosure(EngineCore& core, std::unique_ptr<HostFunction> function)
      : core(core), function(std::move(function)) {}

  // Null unless the value is such a native.
  static HostClosure* from(const Value& value);
  static HostClosure& of(Native& native) {
    return static_cast<HostClosure&>(*native.values()[0].as_userdata());
  }

  // Calls the function for the running native, with the arguments from `first` to the top.
  Outcome invoke(Thread& thread, std::size_t first);

  EngineCore& core;
  std::unique_ptr<HostFunction> function;
  std::string property;  // If it is a getter or setter: "Entity.health", for messages.

private:
  [[noreturn]] void report(Thread& thread, std::size_t first, int argument,
                           const std::string& reason) const;
};

// Call it while handling an exception from the host's code. It sets State::error from that, unless
// the exception is one that no script may catch, which it throws on.
void turn_exception_into_error(EngineCore& core, Thread& thread);

}  // namespace ember
