// The walk over the blocks, and machine code for control flow, calls and exits.
#include "jit/emitter.h"

#include <algorithm>

#include "jit/helpers.h"
#include "support/format.h"

namespace ember::jit {
namespace {

using Xbyak::Label;
using Xbyak::Reg64;
using Xbyak::Xmm;

constexpr std::array argument_registers = {6, 2, 1, 8, 9};  // After the state, in rdi.

bool is_real(Location location) {
  return location.is_register() && location.value >= first_real_register;
}
Reg64 word_in(Location location) { return Reg64(static_cast<int>(location.value)); }
Xmm real_in(Location location) {
  return Xmm(static_cast<int>(location.value) - first_real_register);
}
bool keeps_second_scratch(Operation operation) {
  return operation == Operation::load || operation == Operation::store ||
         operation == Operation::guard || operation == Operation::add ||
         operation == Operation::subtract || operation == Operation::multiply;
}
bool survives_calls(int number) {
  return number == 3 || number == 5 || (number >= 12 && number <= 15);
}

}  // namespace

bool processor_is_supported() {
  return __builtin_cpu_supports("avx") != 0 && __builtin_cpu_supports("fma") != 0 &&
         __builtin_cpu_supports("bmi2") != 0;
}

bool emit(const Graph& graph, CompiledCode& code, std::span<std::uint8_t> buffer, Emitted& result,
          Listing* listing) {
  try {
    return Emitter(graph, code, buffer).run(result, listing);
  } catch (const Xbyak::Error& error) {
    if (error != Xbyak::ERR_CODE_IS_TOO_BIG) throw;
    return false;
  }
}

Emitter::Emitter(const Graph& graph, CompiledCode& code, std::span<std::uint8_t> buffer)
    : CodeGenerator(buffer.size(), buffer.data()),
      graph_(graph),
      code_(code),
      state_(code.jit.state),
      allocator_(graph),
      forwards_to_(graph.blocks.size()) {
  setDefaultJmpNEAR(true);
}

bool Emitter::run(Emitted& result, Listing* listing) {
  walk(result, nullptr);
  if (first_spill_index + allocator_.spill_slot_count() > state_.machine_scratch.size())
    return false;
  final_walk_ = true;
  walk(result, listing);

  const std::size_t main_size = getSize();
  for (; !side_paths_.empty(); side_paths_.pop_front()) {
    L(*side_paths_.front().first);
    side_paths_.front().second();
  }
  L(*exit_path_);
  for (int number = 0; number < register_count; ++number) {
    if (number == 4 || number == scratch_register || number == second_scratch_register) continue;
    const Xbyak::RegExp place = in_state(&state_.machine_scratch[saved_registers_index + number]);
    number < first_real_register ? mov(qword[place], Reg64(number))
                                 : vmovsd(qword[place], Xmm(number - first_real_register));
  }
  mov(rdi, r11);
  mov(rax, reinterpret_cast<std::uint64_t>(exit_handler));
  jmp(rax);
  if (listing != nullptr)
    listing->lines.push_back({"side paths and exits:", {}, main_size, getSize()});

  while (getSize() % 8 != 0) db(0xcc);
  for (const auto& [bits, label] : constants_) {
    L(*label);
    dq(bits);
  }
  result.size = getSize();
  return true;
}

void Emitter::walk(Emitted& result, Listing* listing) {
  side_paths_.clear();
  constants_.clear();
  labels_.clear();
  reset();
  labels_.resize(graph_.blocks.size());
  L(labels_[0]);  // Where the first walk sends every jump to a side path.
  exit_path_ = &new_label();
  result.steps.clear();
  allocator_.begin_walk(*this);
  for (std::size_t position = 0; position < graph_.order.size(); ++position) {
    const Block& block = graph_.blocks[graph_.order[position]];
    if (block.is_loop) nop(-getSize() % 16);
    if (block.step != nullptr) result.steps.emplace_back(block.step, getSize());
    emit_block(position, listing);
  }
}

void Emitter::emit_block(std::size_t position, Listing* listing) {
  const BlockIndex index = graph_.order[position];
  const Block& block = graph_.blocks[index];
  const auto is_written = [&](BlockIndex each) { return !final_walk_ || forwards_to_[each] == 0; };
  const auto next = std::find_if(graph_.order.begin() + static_cast<std::ptrdiff_t>(position) + 1,
                                 graph_.order.end(), is_written);
  next_block_ = next != graph_.order.end() ? *next : 0;

  const std::size_t start = getSize();
  L(labels_[index]);
  allocator_.begin_block(index);
  doubled_ = 0;
  if (listing != nullptr && is_written(index)) {
    std::string label = formatted("b{}:", index);
    for (const Ref phi : block.phis) append_formatted(label, " v{}", phi);
    listing->lines.push_back({label, {}, start, getSize()});
  }
  for (const Ref ref : block.nodes) {
    const Node& node = graph_[ref];
    const std::size_t begin = getSize();
    allocator_.begin_node(ref);
    if (node.operation == Operation::jump) {
      allocator_.pass_to(block.successors[0]);
      const bool follows_branch = block.predecessors.size() == 1 &&
                                  graph_.blocks[block.predecessors[0]].successors.size() == 2;
      if (getSize() == start && follows_branch && !final_walk_) {
        forwards_to_[index] = block.successors[0];
      }
      if (is_written(index)) jump_to(block.successors[0]);
    } else {
      emit_node(ref, node);
      if (!keeps_second_scratch(node.operation)) doubled_ = 0;
      allocator_.end_node();
    }
    if (listing == nullptr || !is_written(index)) continue;
    const auto [function, offset] = graph_.places[node.place];
    const bool has_span = function != nullptr && !function->prototype.spans.empty();
    listing->lines.push_back(
        {node_text(graph_, ref),
         has_span ? ember::Location{function->source, function->prototype.spans[offset]}
                  : ember::Location{},
         begin, getSize()});
  }
}

void Emitter::emit_node(Ref ref, const Node& node) {
  switch (node.operation) {
    case Operation::add:
    case Operation::subtract:
    case Operation::multiply:
    case Operation::bit_and:
    case Operation::bit_or:
    case Operation::bit_xor:
    case Operation::shift_left:
    case Operation::shift_right:
    case Operation::shift_signed:
      return node.type == Type::real ? emit_real_arithmetic(node) : emit_word_arithmetic(node);
    case Operation::divide:
    case Operation::multiply_high:
      return node.type == Type::real ? emit_real_arithmetic(node) : emit_wide_arithmetic(node);
    case Operation::multiply_subtract: return emit_multiply_subtract(node);
    case Operation::select: return emit_select(node);
    case Operation::call_pure: return emit_pure_call(node);
    case Operation::load: return emit_load(node);
    case Operation::metamethods: return emit_metamethods(node);
    case Operation::find_entry: return emit_find_entry(node);
    case Operation::find_name: return emit_find_name(node);
    case Operation::find_key: return emit_find_key(node);
    case Operation::allocate: return emit_allocate(ref, node);
    case Operation::store: return emit_store(node);
    case Operation::barrier: return emit_barrier(node);
    case Operation::call: return emit_call(node);
    case Operation::guard: {
      const Flags flags = compare(node);
      return jump_if(flags, false, exit_label(ref));
    }
    case Operation::spend: return emit_spend(ref, node);
    case Operation::rebase: return add(rdx, static_cast<std::int32_t>(node.immediate));
    case Operation::branch: return emit_branch(node);
    case Operation::exit: return jmp(exit_label(ref));
    case Operation::leave: return emit_leave(node);
    default: return emit_unary(node);
  }
}

BlockIndex Emitter::destination(BlockIndex block) const {
  return final_walk_ && forwards_to_[block] != 0 ? forwards_to_[block] : block;
}

void Emitter::jump_to(BlockIndex block) {
  if (destination(block) != next_block_) jmp(labels_[destination(block)]);
}

void Emitter::emit_branch(const Node& node) {
  const auto& successors = graph_.blocks[node.block].successors;
  const Flags flags = compare(node);
  allocator_.release_inputs();
  for (const BlockIndex successor : successors) allocator_.fork_to(successor);
  const bool taken_if_true = destination(successors[0]) != next_block_;
  jump_if(flags, taken_if_true, labels_[destination(successors[taken_if_true ? 0 : 1])]);
  jump_to(successors[taken_if_true ? 1 : 0]);
}

void Emitter::emit_leave(const Node& node) {
  move_together({{Location::in_register(7), allocator_.locate(node.inputs[0])},
                 {Location::in_register(base_register), allocator_.locate(node.inputs[1])}});
  if (node.immediate == 0) return jmp(qword[rdi]);
  mov(rax, node.immediate);
  jmp(rax);
}

void Emitter::emit_spend(Ref ref, const Node& node) {
  sub(rcx, static_cast<std::int32_t>(node.immediate));
  if (node.exit == 0) return;
  Label& exit = exit_label(ref);
  Label& resume = new_label();
  js(side_path([this, &exit, &resume, live = allocator_.registers()] {
    call_helper(reinterpret_cast<const void*>(helpers::refuel),
                {{Location::Kind::constant, graph_.sunk_objects.empty() ? 0 : 1}}, live);
    test(eax, eax);
    jnz(resume);
    jmp(exit);
  }));
  L(resume);
}

void Emitter::preserve(const RegisterFile& live, bool saving) {
  for (int number = 0; number < register_count; ++number) {
    if (live[number] == 0 || survives_calls(number)) continue;
    const Xbyak::Address place =
        qword[in_state(&state_.machine_scratch[saved_registers_index + number])];
    if (number < first_real_register) {
      saving ? mov(place, Reg64(number)) : mov(Reg64(number), place);
    } else {
      const Xmm xmm(number - first_real_register);
      saving ? vmovsd(place, xmm) : vmovsd(xmm, place);
    }
  }
  // Three pushes also align the stack for the call.
  if (saving) {
    mov(qword[in_state(&state_.meter.fuel)], rcx);
    for (const Reg64& pinned : {rsi, rdx, rdx}) push(pinned);
  } else {
    for (const Reg64& pinned : {rdx, rdx, rsi}) pop(pinned);
    mov(rcx, qword[in_state(&state_.meter.fuel)]);
  }
}

void Emitter::call_helper(const void* function, const List<Location, 5>& arguments,
                          const RegisterFile& live) {
  preserve(live, true);
  Moves moves = {{Location::in_register(7), Location::in_register(state_register)}};
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    moves.push_back({Location::in_register(argument_registers[index]), arguments[index]});
  }
  move_together(std::move(moves));
  mov(rax, reinterpret_cast<std::uint64_t>(function));
  call(rax);
  preserve(live, false);
}

void Emitter::emit_call(const Node& node) {
  List<Location, 5> arguments;
  for (const Ref input : node.inputs) {
    if (input != 0) arguments.push_back(allocator_.locate(input));
  }
  allocator_.release_inputs();
  call_helper(reinterpret_cast<const void*>(node.immediate), arguments, allocator_.registers());
  mov(word_result(), rax);
}

void Emitter::emit_pure_call(const Node& node) {
  Moves moves;
  for (int index = 0; index < 2 && node.inputs[index] != 0; ++index) {
    moves.push_back({Location::in_register(first_real_register + index),
                     allocator_.locate(node.inputs[index])});
  }
  allocator_.release_inputs();
  const RegisterFile live = allocator_.registers();
  preserve(live, true);
  move_together(std::move(moves));
  mov(rax, node.immediate);
  call(rax);
  vmovaps(xmm15, xmm0);
  preserve(live, false);
  vmovaps(real_result(), xmm15);
}

Exit Emitter::describe_exit(Ref ref) {
  const ExitPoint& point = graph_.exits[graph_[ref].exit];
  const Snapshot& snapshot = graph_.snapshots[point.snapshot];
  const Blame& blame = point.blame;
  Exit exit{&code_,         {},          {},
            snapshot.frame, snapshot.pc, snapshot.unspent_fuel,
            snapshot.top,   blame,       feedback_of(*blame.function, blame.offset)};
  exit.slots.reserve(snapshot.slots.size());
  List<Ref> objects;
  const auto number_of = [&](Ref object) {
    if (graph_.sunk_object(object) == nullptr) return -1;
    const auto number = std::find(objects.begin(), objects.end(), object) - objects.begin();
    if (number == std::ssize(objects)) objects.push_back(object);
    return static_cast<int>(number);
  };
  const auto offset_or_value = [&](Ref value) {
    return graph_.sunk_object(value) != nullptr ? Location{Location::Kind::constant, 0}
                                                : allocator_.locate(value);
  };
  for (const auto& [index, tag, payload] : snapshot.slots) {
    exit.slots.push_back(
        {index, allocator_.locate(tag), offset_or_value(payload), number_of(payload)});
  }
  // The list grows as objects turn out to hold others.
  while (exit.objects.size() < objects.size()) {
    const Ref object = objects[exit.objects.size()];
    Exit::Sunk& sunk = exit.objects.emplace_back();
    sunk.size = graph_[object].immediate;
    for (const Ref store : graph_.sunk_object(object)->stores) {
      if (!graph_.runs_before(store, ref)) continue;
      const Ref value = graph_[store].inputs[2];
      const bool is_own = graph_.points_into(value, object);
      sunk.fields.push_back({static_cast<int>(graph_[store].immediate), graph_[store].width,
                             offset_or_value(is_own ? graph_[value].inputs[1] : value),
                             number_of(is_own ? object : value)});
    }
  }
  return exit;
}

Label& Emitter::exit_label(Ref ref) {
  if (!final_walk_) {
    allocator_.locate_needed();
    return labels_[0];
  }
  const Exit* exit = &code_.exits.emplace_back(describe_exit(ref));
  return side_path([this, exit] {
    mov(r11, reinterpret_cast<std::uint64_t>(exit));
    jmp(*exit_path_);
  });
}

Xbyak::Address Emitter::memory_of(Location location) {
  if (location.kind == Location::Kind::spill_slot) {
    return qword[in_state(&state_.machine_scratch[first_spill_index]) + location.value * 8];
  }
  Label*& label = constants_[location.value];
  if (label == nullptr) label = &new_label();
  return qword[rip + *label];
}

void Emitter::move(Location to, Location from) {
  if (is_real(to)) {
    if (is_real(from)) return vmovaps(real_in(to), real_in(from));
    return from.is_register() ? vmovq(real_in(to), word_in(from))
                              : vmovsd(real_in(to), memory_of(from));
  }
  if (to.is_register()) {
    if (from.kind == Location::Kind::constant) return mov(word_in(to), from.value);
    if (is_real(from)) return vmovq(word_in(to), real_in(from));
    return from.is_register() ? mov(word_in(to), word_in(from)) : mov(word_in(to), memory_of(from));
  }
  if (is_real(from)) return vmovsd(memory_of(to), real_in(from));
  if (from.is_register()) return mov(memory_of(to), word_in(from));
  move(Location::in_register(scratch_register), from);
  mov(memory_of(to), rax);
}

}  // namespace ember::jit
