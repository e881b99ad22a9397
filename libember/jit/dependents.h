// Which pieces of compiled code rely on each watched object.
#pragma once

#include <algorithm>

#include "jit/compiled_code.h"

namespace ember::jit {

class Dependents {
public:
  void add(CompiledCode& code) {
    for (const Dependency& dependency : code.assumptions.dependencies) {
      Vector<CompiledCode*>& pieces = by_object_[dependency.object];
      if (pieces.empty() || pieces.back() != &code) pieces.push_back(&code);
    }
  }

  // The code need not have been added, or only in part.
  void remove(CompiledCode& code) noexcept {
    for (const Dependency& dependency : code.assumptions.dependencies) {
      const auto found = by_object_.find(dependency.object);
      if (found == by_object_.end()) continue;
      std::erase(found->second, &code);
      if (found->second.empty()) by_object_.erase(found);
    }
  }

  // Oldest first, so that traces do not depend on addresses.
  std::span<CompiledCode* const> of(const Object* object) const noexcept {
    const auto found = by_object_.find(object);
    return found != by_object_.end() ? std::span(found->second) : std::span<CompiledCode* const>();
  }

private:
  Map<const Object*, Vector<CompiledCode*>> by_object_;
};

}  // namespace ember::jit
