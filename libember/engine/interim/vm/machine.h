// Stands in for the VM until libember/vm is in the build. Delete this folder then.
#pragma once

#include "runtime/state.h"

namespace ember {

struct Program;

class Machine : public Backend {
public:
  explicit Machine(State&) {}
  Closure* instantiate(Thread&, const std::shared_ptr<const Program>&,
                       const std::shared_ptr<const void>& = {}) {
    refuse();
  }
  static const void* attachment_of(const Code&) { return nullptr; }
  void call(Thread&, std::size_t, int) override { refuse(); }
  Transfer resume(Thread&, int) override { refuse(); }
  int yield(Thread&, int) override { refuse(); }

private:
  [[noreturn]] static void refuse() {
    throw DiagnosticError({DiagnosticKind::internal, "this build has no VM: use --interp"});
  }
};

}  // namespace ember
