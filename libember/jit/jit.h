// When to compile, and when to throw compiled code away.
#pragma once

#include "jit/compiler.h"
#include "jit/dependents.h"
#include "jit/profile.h"

namespace ember::jit {

class Jit final : public Optimizer, public WatchListener {
public:
  Jit(State& state, Options options);

  void became_hot(Thread& thread, Function& function, VmInstruction* pc) override;
  StackSizes room_of(const Resource& owner) const override;
  void watched_value_changed(const Table* table, const String* key) override;
  void watched_object_changed(const Object* object) override;

  // It never collects, so it is safe in the middle of a compilation.
  Profile& profile_of(Function& function);
  void note_failed_guard(Exit& exit, int cost);
  // Whether the function's code should have every call inlined that is worth it in the long run.
  bool deserves_full_inlining(const Profile& profile) const;
  // The code has used up its allowance of calls.
  void compile_again_with_inlining(CompiledCode& code);
  // Within `fuel_margin` of a pause or a count hook, code would exit as soon as it was entered. So
  // its entry goes back to counting for about so many instructions, until `became_hot`.
  void set_aside(const CompiledCode& code, std::int64_t instructions);
  // Gives the entry back to the interpreter. It cannot fail, since stale code must never run.
  void discard(CompiledCode& code, std::string_view reason,
               const String* changed_key = nullptr) noexcept;
  // The code is being destroyed.
  void forget(CompiledCode& code) noexcept;

  State& state;
  const Options options;
  const Optimizations optimizations;
  Workspace workspace;
  CodeMonitor* monitor = nullptr;

private:
  void renew_exit_allowance(CompiledCode& code) const;
  bool has_room() const;
  bool has_time() const;
  // False if the code should stay interpreted.
  bool try_to_compile(Function& function, VmInstruction* entry, const Value* base);
  MachineCode compile_within_budget(CompiledCode& code, const Value* base, Listing* listing);
  void install(std::unique_ptr<CompiledCode> code, const MachineCode& machine_code);

  const std::int32_t threshold_;
  Dependents dependents_;
  std::size_t code_bytes_ = 0;
  std::size_t compilations_ = 0;
  std::int64_t work_ = 0;  // Of all compilations: a measure of time that is the same in every run.
  bool can_run_code_;
  // Both are kept for their memory, which is dear to touch for the first time.
  std::unique_ptr<std::uint8_t[]> buffer_;
  std::optional<Graph> graph_;
};

}  // namespace ember::jit
