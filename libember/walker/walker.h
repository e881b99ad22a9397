// The tree walker: the plain backend, which the VM is checked against. It shares the runtime and
// the library with the VM, and nothing else. To see how it runs a function, read activation.h.
#pragma once

#include <functional>
#include <memory>

#include "runtime/state.h"
#include "walker/native_stack.h"

namespace ember {

namespace ast {
struct Chunk;
}
class TreeCode;

// It must outlive its state.
class Walker final : public Backend {
public:
  explicit Walker(State& state) : stack(state.heap), state_(state) {}

  // Pushes a closure, with fresh nil upvalues, of the main function or the dumped one.
  Closure* instantiate(Thread& thread, std::shared_ptr<const ast::Chunk> chunk);

  void call(Thread& thread, std::size_t slot, int wanted, std::uint16_t frame_flags) override;
  void call_native(Thread& thread, std::size_t slot, int wanted,
                   std::uint16_t frame_flags) override;
  CallEnd try_call(Thread& thread, std::size_t slot, int wanted,
                   std::uint16_t frame_flags) override;
  Outcome continue_native(Thread& thread) override;
  Transfer resume(Thread& coroutine, int count) override;
  int yield(Thread& coroutine, int count) override;

  // The tree code of the closure in `slot`; null if only another backend can run it.
  TreeCode* code_to_walk(Thread& thread, std::size_t slot);

  // If this is set, another backend's function is walked whenever it gives that function's tree.
  std::function<std::shared_ptr<const ast::Chunk>(const Code&)> find_tree;
  NativeStack stack;

private:
  int carry_out(Thread& thread, Outcome outcome);
  TreeCode* adopt(Thread& thread, std::size_t slot);

  State& state_;
};

}  // namespace ember
