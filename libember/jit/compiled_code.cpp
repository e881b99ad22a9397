// A piece of code's continuations, and its part in a collection.
#include "jit/compiled_code.h"

#include <algorithm>

#include "jit/jit.h"
#include "runtime/heap/marker.h"
#include "vm/control.h"

namespace ember::jit {
namespace {

EMBER_HANDLER(resume_in_interpreter) {
  pc = pc->fallback;
  EMBER_DISPATCH();
}

}  // namespace

CompiledCode::~CompiledCode() { jit.forget(*this); }

VmInstruction* CompiledCode::add_continuation(const VmInstruction* fallback) {
  VmInstruction& continuation =
      continuations.emplace_back(continuations::make(resume_in_interpreter));
  continuation.fallback = const_cast<VmInstruction*>(fallback);
  continuation.owner = this;
  return &continuation;
}

void CompiledCode::mark_discarded() {
  is_discarded_ = true;
  for (VmInstruction& continuation : continuations) continuation.handler = resume_in_interpreter;
}

std::size_t CompiledCode::memory_size() const {
  std::size_t bytes = pages.bytes().size() + 2 * CodePages::page_size +
                      continuations.size() * sizeof(VmInstruction) +
                      frames.size() * sizeof(InlinedFrame) +
                      assumptions.dependencies.size() * sizeof(Dependency);
  for (const Exit& exit : exits) bytes += exit.memory_size();
  return bytes;
}

void CompiledCode::trace(Marker& marker) {
  marker.mark_object(&function);
  for (Object* object : assumptions.kept) marker.mark_object(object);
  if (!is_discarded_) marker.holds_weak_pointers(*this);
}

void CompiledCode::forget_dead(const Marker& marker) {
  const auto is_dead = [&](Object* object) { return marker.is_dead(object); };
  if (std::any_of(assumptions.weak.begin(), assumptions.weak.end(), is_dead))
    jit.discard(*this, "an object that it relied on was collected");
}

}  // namespace ember::jit
