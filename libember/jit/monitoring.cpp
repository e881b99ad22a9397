// The map of machine code, and the JIT's reasons in the words of someone who writes Lua.
#include "jit/monitoring.h"

#include "bytecode/flow.h"
#include "jit/jit.h"
#include "jit/traces.h"
#include "runtime/operations.h"

namespace ember::jit {
namespace {

// By how many frames a node moves Thread::frame from where its block found it, if it sets that.
std::optional<int> frames_moved_by(const Graph& graph, const Node& node) {
  if (node.operation != Operation::store || node.inputs[0] != current_thread ||
      node.immediate != offsetof(Thread, frame)) {
    return std::nullopt;
  }
  std::int64_t bytes = 0;
  for (Ref ref = node.inputs[2]; graph.is_offset_from(ref, graph[ref].inputs[0]);
       ref = graph[ref].inputs[0]) {
    bytes += graph[graph[ref].inputs[1]].immediate;
  }
  return static_cast<int>(bytes / std::int64_t{sizeof(Frame)});
}

// A call that was made from an inlined frame returns with that frame still pushed.
int frames_above_at_start(const Graph& graph, const Block& block) {
  if (block.continuation == nullptr) return 0;
  const auto moves_base = [&](Ref ref) { return graph[ref].operation == Operation::move_base; };
  for (auto each = std::ranges::find_if(block.nodes, moves_base); each != block.nodes.end();
       ++each) {
    if (const auto moved = frames_moved_by(graph, graph[*each])) return -*moved;
  }
  return 0;
}

std::string_view wording(Refusal refusal) {
  switch (refusal) {
    case Refusal::no_machine_code: return "this processor or system cannot run compiled code";
    case Refusal::too_long:
      return "the function is too long; move its hot part into one of its own";
    case Refusal::too_large: return "it is too complex; split it into smaller functions";
    case Refusal::traced: return "calls to the host are being traced";
    case Refusal::no_room: return "the memory budget has no room for more compiled code";
    case Refusal::no_time: return "it had to wait, as compiling may take only a share of the time";
    case Refusal::unstable: return "its compiled code was discarded too often";
  }
  return "";
}

std::string_view changed_feedback(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  if (opcode == Opcode::call || opcode == Opcode::tail_call || opcode == Opcode::each_call)
    return "a different function is called here, or with other types";
  if (opcode == Opcode::get_global || opcode == Opcode::set_global)
    return "a global variable was added, removed or changed";
  if (opcode == Opcode::get || opcode == Opcode::set || opcode == Opcode::method)
    return "the table has other fields or another metatable than before, or the key is new";
  return "a value has another type than before, such as a float for an integer";
}

std::string_view wording(const ExitCause& cause, bool had_run) {
  switch (cause.speculation) {
    case Speculation::feedback:
      return had_run ? changed_feedback(cause.function->prototype.code[cause.offset])
                     : "this code had never run before it was compiled";
    case Speculation::fast_path: return "the operation met an unusual case, such as a missing item";
    case Speculation::rare_call: return "a call that used to be rare is made more often";
    case Speculation::hoisting: return "a check that was moved out of its loop failed";
    case Speculation::predicted_type:
    case Speculation::loaded_type: return "a value that is read here has another type than before";
    case Speculation::entry_state:
      return "a variable has another type, or the closure is a new one";
    case Speculation::value_count: return "the number of results or arguments varies";
    case Speculation::same_upvalue: return "closures of this function capture different variables";
    case Speculation::no_metatable: return "the table that is written has a metatable now";
    case Speculation::item_types: return "the array holds other types than before";
    case Speculation::plain_entry: return "a new key is added to the table";
    case Speculation::own_field: return "the field is found through a metatable";
    case Speculation::slot_room: return "the table has to grow for a new field";
    case Speculation::usual_range: return "a position or a number is outside its usual range";
    case Speculation::raw_equality: return "the comparison may call __eq";
    case Speculation::same_metamethod: return "the operand has another metatable than before";
    case Speculation::inlined_pcall: return "pcall is used inside an error handler or a hook";
    case Speculation::sampled_callee: return "the call meets more functions than before";
    case Speculation::closure_callee:
      return "the tail call is to something other than a Lua function";
    case Speculation::in_place_call:
      return "the library function calls back into Lua, or raises an error";
    case Speculation::traversal: return "the loop is over something other than a plain table";
    case Speculation::nothing_to_close: return "a <close> variable has to be closed";
    case Speculation::none:
    case Speculation::not_hot:
    case Speculation::stack_room: break;
  }
  return "the code met something that it was not compiled for";
}

std::string_view handover_wording(const Function& function, const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  if (opcode == Opcode::mark_close || opcode == Opcode::close)
    return "<close> variables are left to the interpreter";
  if (opcode == Opcode::return_values || opcode == Opcode::tail_call) {
    return function.has_varargs ? "the interpreter returns from a function that takes `...`"
                                : "the interpreter does this kind of return";
  }
  if (opcode == Opcode::varargs) return "the number of values in `...` varies";
  return "this operation has met too many kinds of values, or has no compiled form";
}

}  // namespace

CodeMapper::CodeMapper(const Graph& graph, CompiledCode& code)
    : graph_(graph), code_(code), is_wanted_(code.jit.monitor != nullptr) {
  if (!is_wanted_) return;
  for (const InlinedFrame& frame : graph.frames)
    code.map.frames.push_back({frame.caller, frame.depth > 0 ? frame.call : nullptr});
}

void CodeMapper::add_node(Ref ref, std::size_t offset) {
  const Node& node = graph_[ref];
  if (std::exchange(block_, node.block) != node.block)
    frames_above_ = frames_above_at_start(graph_, graph_.block(block_));
  add_stretch(ref, offset, frames_above_);
  if (const auto moved = frames_moved_by(graph_, node)) frames_above_ += *moved;
}

void CodeMapper::add_stretch(Ref ref, std::size_t offset, int frames_above) {
  auto& stretches = code_.map.stretches;
  // A node may have had no code, or the assembler may have taken some back.
  while (!stretches.empty() && stretches.back().offset >= offset) stretches.pop_back();
  const NodeOrigin& origin = graph_.origins[graph_[ref].origin];
  const VmInstruction* position = origin.function != nullptr ? &origin.function->code[origin.offset]
                                  : code_.is_loop()          ? code_.entry
                                                             : code_.function.code.data();
  if (!stretches.empty() && stretches.back().position == position &&
      stretches.back().frame == origin.frame && stretches.back().frames_above == frames_above) {
    return;
  }
  stretches.push_back({stretches.empty() ? 0 : static_cast<std::uint32_t>(offset),
                       static_cast<std::int16_t>(origin.frame),
                       static_cast<std::int16_t>(frames_above), position});
}

void report_compiled(CompiledCode& code) {
  if (CodeMonitor* monitor = code.jit.monitor)
    monitor->compiled(code.function, title_of(code), code.pages.bytes(), std::move(code.map));
}

void report_refusal(const Function& function, const VmInstruction* entry, Refusal refusal) {
  if (CodeMonitor* monitor = function.machine.monitor)
    monitor->note(Setback::refused, function, entry, wording(refusal));
}

void report_exit(const Exit& exit) {
  if (CodeMonitor* monitor = exit.owner->jit.monitor) {
    monitor->note(Setback::exited, exit.owner->function,
                  &exit.cause.function->code[exit.cause.offset], wording(exit.cause, exit.had_run));
  }
}

void report_discard(const CompiledCode& code, std::string_view reason,
                    const String* changed_key) noexcept {
  CodeMonitor* monitor = code.jit.monitor;
  // Code that has used up its calls makes way for better, which is no setback.
  if (monitor == nullptr || code.call_allowance < 0) return;
  if (code.exit_allowance < 0) reason = "the interpreter had to take over too often";
  try {
    const std::string subject =
        changed_key != nullptr
            ? "the global or field " + brief_text(const_cast<String*>(changed_key)) + " "
            : "";
    monitor->note(Setback::discarded, code.function, code.entry, subject + std::string(reason));
  } catch (const std::bad_alloc&) {
    return;  // The report then has one reason fewer.
  }
}

void report_handover(const CompiledCode& code, const Function& function, std::size_t offset) {
  if (CodeMonitor* monitor = code.jit.monitor) {
    monitor->note(Setback::handed_over, code.function, &function.code[offset],
                  handover_wording(function, function.prototype.code[offset]));
  }
}

}  // namespace ember::jit
