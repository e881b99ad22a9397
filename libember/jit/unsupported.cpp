// On other processors the interpreter runs everything.
#include "jit/optimizer.h"

namespace ember::jit {

std::unique_ptr<Optimizer> attach_optimizer(State& /*state*/, Machine& /*machine*/,
                                            const Options& /*options*/) {
  return nullptr;
}

}  // namespace ember::jit
