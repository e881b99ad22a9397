// When to compile, and when to throw compiled code away.
#pragma once

#include <unordered_set>

#include "jit/compiled_code.h"
#include "jit/optimizer.h"
#include "jit/profile.h"

namespace ember::jit {

class Jit : public Optimizer, public WatchListener {
public:
  Jit(State& state, Options options);

  void became_hot(Thread& thread, Function& function, VmInstruction* pc) override;
  void watched_value_changed(const Table* table, const String* key) override;
  void watched_object_changed(const Object* object) override;

  // Never collects, so it is safe in the middle of a compilation.
  Profile& profile_of(Function& function);
  void note_exit(Exit& exit);
  void note_discarded(CompiledCode& code, std::string_view reason);
  void forget(CompiledCode& code);

  State& state;
  const Options options;
  // What the exit that is being taken costs, counting a plain one as 1. A helper makes it 0 where
  // it only needs a collection or fuel, and more where it has wasted work.
  int exit_cost = 1;
  Value found;           // For a helper that gives the address of its result.
  std::size_t work = 0;  // Nodes built so far, as a measure of time that is the same in every run.

private:
  bool has_room() const;
  bool has_time() const;
  bool compile(CompiledCode& code, const Value* base);
  void discard_dependents(const Object* object, const String* key, bool any_key);
  void count_again(Function& function, VmInstruction* pc, std::int64_t heat);
  void stop_counting(Function& function, VmInstruction* pc);

  std::int32_t threshold_;
  std::unordered_set<CompiledCode*> installed_;
  std::size_t code_bytes_ = 0;
  std::size_t compilations_ = 0;
  bool refused_ = false;  // The system gives no executable memory.
  // Both are kept for their memory, which is dear to touch for the first time.
  std::vector<std::uint8_t> buffer_;
  Graph graph_;
};

// The three stages. `translate` and `emit` give false for code that is too large.
bool translate(Jit& jit, CompiledCode& code, const Value* base, Graph& graph);
bool processor_is_supported();
struct Emitted {
  std::size_t size = 0;
  std::vector<std::pair<VmInstruction*, std::size_t>>
      steps;  // And the offset at which each goes on.
};
bool emit(const Graph& graph, CompiledCode& code, std::span<std::uint8_t> buffer, Emitted& result,
          Listing* listing);

}  // namespace ember::jit
