// The bytecode virtual machine, as the rest of Ember sees it.
#pragma once

#include <memory>

#include "bytecode/prototype.h"
#include "runtime/backend.h"
#include "runtime/function.h"
#include "vm/instruction.h"

namespace ember {

class CodeMonitor;
class Function;
class Probes;

// How the dispatch loop calls its first handler. Machine code may need registers set up for it.
struct Trampoline {
  static VmInstruction* enter_plainly(VmInstruction* pc, Thread* thread, Value* base,
                                      std::int64_t fuel, void* /*context*/) {
    return pc->handler(pc, thread, base, fuel);
  }

  decltype(&enter_plainly) enter = enter_plainly;
  void* context = nullptr;
};

// How a compiler to machine code attaches to the VM. It answers by replacing handlers.
class Optimizer {
public:
  virtual ~Optimizer() = default;
  // `pc` is the function's prologue or one of its back edges, and the running frame is its own.
  virtual void became_hot(Thread& thread, Function& function, VmInstruction* pc) = 0;
  // What the `owner` of a synthetic instruction uses, at most, above the frame that it runs in.
  virtual StackSizes room_of(const Resource& owner) const = 0;

  std::int32_t first_heat = 0;  // Calls or loop passes before it hears of them.
};

class Machine final : public Backend {
public:
  explicit Machine(State& state) : state_(state) { runs_bytecode = true; }

  // Pushes a closure of a verified program's main function, with fresh upvalues. The attachment
  // lives as long as any of the program's code does.
  Closure* instantiate(Thread& thread, std::shared_ptr<const Program> program,
                       std::shared_ptr<const void> attachment = {});
  // The same for a main function that has had a closure before.
  Closure* instantiate(Thread& thread, Function& main);
  static const void* attachment_of(const Code& code);

  void call(Thread& thread, std::size_t slot, int wanted, std::uint16_t frame_flags) override;
  CallEnd try_call(Thread& thread, std::size_t slot, int wanted,
                   std::uint16_t frame_flags) override;
  Transfer resume(Thread& coroutine, int count) override;
  // Goes on with a task whose `resume`, or last `proceed`, seemed to yield because the task paused.
  Transfer proceed(Thread& root, const void* next_instruction);
  int yield(Thread& coroutine, int count) override;
  void debugger_intervened(Thread& thread) override;
  void trace_frames(std::span<const Frame> frames, Marker& marker) override;
  std::optional<StackSizes> sizes_relied_on(const Thread& thread) const override;

  // A number for a table constructor; see State::slot_hints.
  std::uint16_t new_site();

  // Set these before running anything.
  Optimizer* optimizer = nullptr;
  CodeMonitor* monitor = nullptr;
  Probes* probes = nullptr;  // Needed if any program has some.
  Trampoline trampoline;
  // For whatever could tell a copied variable from a shared one: the debug library, the trace of
  // upvalues, and the REPL, whose later entries may assign to it. See captures.h.
  bool shares_every_capture = false;

private:
  State& state_;
  std::size_t site_count_ = 0;
};

}  // namespace ember
