// A function of a loaded program, as the VM holds it. Nothing is prepared until the first call.
#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "bytecode/prototype.h"
#include "runtime/function.h"
#include "runtime/state.h"
#include "vm/captures.h"
#include "vm/field_cache.h"
#include "vm/instruction.h"

namespace ember {

class Machine;
struct Variants;

// What the functions of one chunk share.
class Module : public Resource {
public:
  Module(std::shared_ptr<const Program> program, std::shared_ptr<const void> attachment);
  String* string(State& state, StringIndex index);
  void trace(Marker& marker) override;

  const std::shared_ptr<const Program> program;
  const std::shared_ptr<const void> attachment;
  const RegisterSet assigned_upvalues;  // Of the main function.

private:
  std::vector<String*> strings_;
};

// A sample of the functions that a call has met, if there were several.
struct Callees {
  static constexpr std::size_t max_count = 4;
  static constexpr int max_changes = 48;

  // Looking at a change of callee is slow, so after some the call stops looking.
  bool is_sampling() const { return changes < max_changes && codes.size() <= max_count; }

  std::vector<Code*> codes;  // Weak.
  int changes = 0;
};

class Function : public Code {
public:
  Function(Machine& machine, Module* module, const Prototype& prototype);
  ~Function() override;

  // These may collect.
  void link(State& state);
  Function* child(State& state, std::size_t index) {
    return children[index] != nullptr ? children[index] : make_child(state, index);
  }
  // A second copy of the code, which a thread runs while it is traced or hooked.
  VmInstruction* observed_code(State& state);
  FieldCache* new_cache(State& state, String* key);
  SlotsByShape* slots_of(State& state, FieldCache& cache);

  bool is_linked() const { return !code.empty(); }
  bool is_observed(const VmInstruction* pc) const {
    return pc >= observed_.data() && pc < observed_.data() + observed_.size();
  }
  std::size_t offset_of(const VmInstruction* pc) const {
    return pc - (is_observed(pc) ? observed_.data() : code.data());
  }
  const Instruction& instruction_at(const VmInstruction* pc) const {
    return prototype.code[offset_of(pc)];
  }
  const Value& constant(std::int32_t operand) const { return constants_[constant_index(operand)]; }
  const Value& operand(std::int32_t operand, const Value* base) const {
    return is_constant(operand) ? constant(operand) : base[operand];
  }
  const Captures& captures() const { return captures_; }
  // Whether an upvalue is always a copy, and so closed and constant.
  bool has_copy_in(int upvalue_index) const;

  void note_closure(State& state, Closure* closure) {
    if (closure_count == 2) return;
    if (++closure_count == 2) return;
    first_closure = closure;
    state.heap.remember(this);
  }
  // The metatable whose metamethod an operator first called.
  void note_metatable(State& state, const VmInstruction* pc, Table* metatable);
  Table* metatable_met_at(const VmInstruction* pc) const;
  // For a call that last met `pc->code`, which may have died since.
  void note_change_of_callee(const VmInstruction* pc, Code* code);
  const Callees* callees_met_at(const VmInstruction* pc) const;

  void trace(Marker& marker) override;
  void forget_dead(const Marker& marker) override;

  std::string_view name() const override { return prototype.name; }
  Span current_span(const Frame& frame) const override;
  Origin operand_origin(const Frame& frame, int operand) const override;
  Origin callee_origin(const Frame& frame) const override;
  std::string_view local_name(const Frame* frame, int slot) const override;
  std::string_view upvalue_name(int index) const override;
  std::vector<std::uint32_t> active_lines() const override;
  std::size_t extent() const override { return extent_; }
  std::string dump(bool strip) const override;

  VmInstruction* entry = nullptr;  // The first instruction, or the prologue.
  std::uint32_t frame_bytes;
  std::uint32_t closure_charge = 0;  // What making a closure of it costs besides the instruction.
  bool opens_registers = false;      // A return may have something to close.
  // Counts calls until the function is hot, and then leads to its compiled code.
  VmInstruction prologue{};
  Machine& machine;
  Module* const module;
  const Prototype& prototype;
  std::vector<VmInstruction> code;
  std::vector<const Variants*> variants;  // What each instruction has installed; see fusion.h.
  std::vector<Function*> children;        // Null until first needed.

  // For the optimizer.
  Function* parent = nullptr;
  Closure* first_closure = nullptr;  // Weak.
  std::uint8_t closure_count = 0;    // It stops at two.
  Resource* optimizer_data = nullptr;

private:
  std::size_t current_offset(const Frame& frame) const;
  Function* make_child(State& state, std::size_t index);
  std::uint32_t charge_for_closure(const Prototype& inner) const;
  void decode(std::vector<VmInstruction>& linked, Handler handler) const;

  std::vector<Value> constants_;
  std::vector<VmInstruction> observed_;
  std::vector<std::unique_ptr<FieldCache>> caches_;
  std::vector<VmInstruction*> call_sites_;
  std::unordered_map<const VmInstruction*, Table*> metatables_met_;  // Weak.
  std::unordered_map<const VmInstruction*, Callees> callees_met_;
  Captures captures_;
  std::size_t extent_;
};

inline Function& function_of(const Value* base) {
  assert(base[-1].is_closure() && base[-1].as_closure()->code->backend.runs_bytecode);
  return *static_cast<Function*>(base[-1].as_closure()->code);
}

}  // namespace ember
