// Calls: finding out what is called, and so whether to inline it or really call it.
#include <algorithm>

#include "jit/translator.h"

namespace ember::jit {
namespace {

constexpr std::size_t max_dispatched_targets = 6;

// Collects the constants that a node may be, through phis. False if it may be anything else.
bool find_constants(const Graph& graph, Ref ref, std::vector<Ref>& found, int depth = 0) {
  if (graph.is_constant(ref)) {
    if (std::find(found.begin(), found.end(), ref) == found.end()) found.push_back(ref);
    return true;
  }
  const Block& block = graph.blocks[graph[ref].block];
  if (graph[ref].operation != Operation::phi || block.is_loop || depth > 2) return false;
  const auto position = std::find(block.phis.begin(), block.phis.end(), ref) - block.phis.begin();
  return std::all_of(block.predecessors.begin(), block.predecessors.end(), [&](BlockIndex from) {
    return find_constants(graph, graph.blocks[from].arguments[position], found, depth + 1);
  });
}

}  // namespace

// Null unless the code is bytecode that has run.
Function* Translator::linked_function(Code* code) {
  auto* function =
      code != nullptr && code->backend.runs_bytecode ? static_cast<Function*>(code) : nullptr;
  return function != nullptr && function->is_linked() ? function : nullptr;
}

void Translator::need_room(int slots, int frames) {
  frames += graph_.frames[active_->frame].depth;
  if (path_.dead) return;
  code_.stack_slots = std::max(code_.stack_slots, slots);
  code_.frame_count = std::max(code_.frame_count, frames);
}

// How many values the current instruction takes from a register up, or -1.
int Translator::value_count(int first_register) {
  if (instruction().b != all_values) return instruction().b;
  const Instruction& producer = (&instruction())[-1];
  if (path_.top < 0 && producer.opcode == Opcode::call && !doubts(Doubt::result_count)) {
    const int top = active_->base + producer.a + 1;
    guard({Condition::equal, builder_.load({thread_, offsetof(Thread, top)}), slot_pointer(top)},
          Doubt::result_count);
    path_.top = top;
  }
  return path_.top >= 0 ? path_.top - active_->base - first_register : -1;
}

void Translator::translate_call() {
  const auto [opcode, a, b, c] = instruction();
  const bool is_tail = opcode == Opcode::tail_call;
  if (is_tail && active_->returns == nullptr && active_->function.has_varargs)
    return leave_to_interpreter();
  const int count = value_count(a + 1);
  const int wanted = !is_tail                      ? c
                     : active_->returns != nullptr ? active_->returns->wanted
                                                   : all_results;
  call_value({active_->base + a, count, wanted, is_tail, &linked() + 1});
}

void Translator::call_value(const Call& call) {
  Tagged callee = read(call.slot);
  if (call.count < 0 || path_.dead) return call_really(call, nullptr);

  // A polymorphic method is one of a few constants, each of which can be inlined.
  std::vector<Ref> targets;
  if (known_tag(callee) == Tag::closure && find_constants(graph_, callee.payload, targets) &&
      targets.size() > 1 && targets.size() <= max_dispatched_targets) {
    Paths done;
    const Snapshot at_start = snapshot_;
    for (const Ref target : targets) {
      Paths others;
      if (target != targets.back()) divert({Condition::not_equal, callee.payload, target}, others);
      write(call.slot, {callee.tag, target});
      snapshot_ = at_start;
      snapshot_index_.reset();
      call_value(call);
      join(done);
      merge(std::move(others));
    }
    return merge(std::move(done));
  }

  const VmInstruction& pc = linked();
  const bool trusted = !doubts(Doubt::feedback) && !pc.has_seen(seen::metamethod);
  if (trusted && code_made_here(callee) == nullptr && !pc.has_seen(seen::many_targets) &&
      pc.target != nullptr && !graph_.is_constant(callee.payload)) {
    const Tag type = pc.target->kind == ObjectKind::closure ? Tag::closure : Tag::native;
    guard({Condition::equal, expect(callee, type), object(pc.target)});
    callee = read(call.slot);
  }
  auto* native = known_tag(callee) == Tag::native
                     ? known_object<Native>(callee.payload, ObjectKind::native)
                     : nullptr;
  if (native != nullptr && native->intrinsic != Intrinsic::none && !doubts(Doubt::shortcut)) {
    if (const int results = call_intrinsic(call, *native); results >= 0) {
      need_room(call.slot + results, 1);
      if (call.is_tail)
        return close_from(0) ? return_values(call.slot, results) : leave_to_interpreter();
      for (int index = results; index < call.wanted; ++index)
        write(call.slot + index, constant({}));
      path_.top = call.wanted == all_results ? call.slot + results : -1;
      return;
    }
  }

  const Intrinsic intrinsic = native != nullptr ? native->intrinsic : Intrinsic::none;
  if ((intrinsic == Intrinsic::pcall || intrinsic == Intrinsic::xpcall) &&
      inline_protected_call(call, intrinsic == Intrinsic::xpcall)) {
    return;
  }
  if (call_in_place(call, native) || call_table_by_metamethod(call)) return;

  Function* function =
      linked_function(expect_code(callee, trusted && !pc.has_seen(seen::native_target)));
  function != nullptr ? call_closure(call, *function) : call_really(call, nullptr);
}

// Null unless the compiled code has just made this closure itself.
Code* Translator::code_made_here(Tagged callee) {
  const auto code =
      recall(Memory::unchanging, callee.payload, builder_.word(offsetof(Closure, code)));
  return code ? reinterpret_cast<Code*>(builder_.constant_of(code->payload).value_or(0)) : nullptr;
}

// Null unless the callee is known, or can be expected, to be a closure of one function.
Code* Translator::expect_code(Tagged callee, bool trusts_feedback) {
  if (known_tag(callee) == Tag::closure) {
    if (const auto* closure = known_object<Closure>(callee.payload, ObjectKind::closure))
      return closure->code;
    if (Code* code = code_made_here(callee)) return code;
  }
  Code* code = linked().code;
  if (!trusts_feedback || linked().has_seen(seen::many_codes) || code == nullptr) return nullptr;
  const Ref closure = expect(callee, Tag::closure);
  // A closure points at the Code, and `object` at the Object inside that.
  object(code);
  guard({Condition::equal, builder_.load({closure, offsetof(Closure, code)}), builder_.word(code)});
  return code;
}

void Translator::call_closure(const Call& call, Function& function) {
  object(&function);
  should_inline(call, function) ? inline_call(call, function, active_->frame)
                                : call_really(call, &function);
}

}  // namespace ember::jit
