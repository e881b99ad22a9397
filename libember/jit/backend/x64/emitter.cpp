// Turns a graph into x86-64: the walk over the blocks, control flow, calls and exits.
//
// The blocks that are not cold come first, then the cold ones, then the side paths: the stubs of
// exits, and the slow ways of refuelling and of allocating.
#include <algorithm>

#include "jit/backend/exit_records.h"
#include "jit/backend/x64/value_emitter.h"
#include "jit/compiler.h"
#include "jit/helpers.h"
#include "jit/ir/printer.h"
#include "jit/jit.h"
#include "jit/monitoring.h"

namespace ember::jit {
namespace x64 {
namespace {

using Target = Assembler::Target;
using Xbyak::Reg64;
using Xbyak::util::eax;
using Xbyak::util::r11;
using Xbyak::util::rax;

class Emitter {
public:
  Emitter(const Graph& graph, CompiledCode& code, std::span<std::uint8_t> buffer, Listing* listing)
      : graph_(graph),
        code_(code),
        as_(buffer, code.jit.workspace),
        allocator_(graph, register_model, as_),
        values_(graph, as_, allocator_),
        listing_(listing) {}

  MachineCode run() {
    for (BlockIndex block = 0; block < graph_.block_count(); ++block) as_.new_target();
    for (const BlockIndex block : allocator_.order()) emit_block(block);
    const std::size_t main_size = as_.getSize();
    emit_side_paths();
    list("side paths and exits:", {}, main_size);
    MachineCode result{.bytes = as_.finish()};
    for (const BlockIndex index : graph_.order) {
      if (VmInstruction* continuation = graph_.block(index).continuation)
        result.entries.push_back({continuation, as_.offset_of(target_of(index))});
    }
    return result;
  }

private:
  // Calls a helper, and then tries again or exits.
  struct SlowPath {
    Ref node;
    Target start;
    Target resume;
    Target exit;
    const void* helper;
    std::int64_t argument;
    RegisterMask live;
  };
  struct ExitStub {
    Target start;
    const Exit* record;
  };

  static Target target_of(BlockIndex block) { return static_cast<Target>(block); }

  void list(std::string text, const NodeOrigin& origin, std::size_t code_begin) {
    if (listing_ == nullptr) return;
    // The assembler may have taken back the last jump.
    code_begin = std::min(code_begin, as_.getSize());
    for (auto line = listing_->lines.rbegin();
         line != listing_->lines.rend() && line->code_end > code_begin; ++line) {
      line->code_begin = std::min(line->code_begin, code_begin);
      line->code_end = code_begin;
    }
    const Function* function = origin.function;
    const bool has_span = function != nullptr && !function->prototype.spans.empty();
    listing_->lines.push_back(
        {std::move(text),
         has_span ? Location{function->source, function->prototype.spans[origin.offset]}
                  : Location{},
         code_begin, as_.getSize(), function, origin.offset});
  }

  void emit_block(BlockIndex index) {
    const Block& block = graph_.block(index);
    const std::size_t start = as_.bind(
        target_of(index), block.kind == Block::Kind::loop_header && !block.is_cold ? 16 : 1);
    allocator_.begin_block(index);
    values_.forget_scratch();
    if (listing_ != nullptr) list(label_text(graph_, index), {}, start);
    for (const Ref ref : block.nodes) {
      const Node& node = graph_[ref];
      const std::size_t begin = as_.getSize();
      mapper_.add(ref, begin);
      allocator_.begin_node(ref);
      emit_node(ref, node);
      allocator_.end_node();
      if (listing_ != nullptr) list(node_text(graph_, ref), graph_.origins[node.origin], begin);
    }
  }

  void emit_node(Ref ref, const Node& node) {
    if (node.is_vector()) {
      has_vectors_ = true;
      return values_.emit_vector(node);
    }
    switch (node.operation) {
      case Operation::add:
      case Operation::subtract:
      case Operation::multiply:
      case Operation::divide:
      case Operation::minimum:
      case Operation::maximum:
      case Operation::multiply_high:
      case Operation::bit_and:
      case Operation::bit_or:
      case Operation::bit_xor:
      case Operation::shift_left:
      case Operation::shift_right:
      case Operation::shift_signed: return values_.emit_binary(node);
      case Operation::square_root:
      case Operation::floor:
      case Operation::ceiling:
      case Operation::to_float:
      case Operation::truncate:
      case Operation::reinterpret: return values_.emit_unary(node);
      case Operation::multiply_subtract: return values_.emit_multiply_subtract(node);
      case Operation::convert_if: return values_.emit_convert_if(node);
      case Operation::select: return values_.emit_select(node);
      case Operation::load: return values_.emit_load(node);
      case Operation::store: return values_.emit_store(node);
      case Operation::call:
      case Operation::call_pure: return emit_call(node);
      case Operation::allocate: return emit_allocate(ref, node);
      case Operation::guard: {
        const Comparison comparison = values_.compare(node);
        return jump_if(!comparison, exit_of(ref));
      }
      case Operation::charge_fuel: return emit_charge_fuel(ref, node);
      case Operation::end_vectors: return as_.vzeroupper();
      case Operation::move_base:
        return as_.add(Reg64(allocator_.use(frame_base)),
                       static_cast<std::int32_t>(node.immediate));
      case Operation::jump: return emit_jump(graph_.block(node.block).successors[0]);
      case Operation::branch: return emit_branch(node);
      case Operation::exit: return as_.jump(exit_of(ref));
      case Operation::leave: return emit_leave(node);
      // None of these is in a block's list by now.
      case Operation::removed:
      case Operation::constant:
      case Operation::base:
      case Operation::thread:
      case Operation::phi:
      case Operation::broadcast:
      case Operation::sunk:
      case Operation::reserved_guard:
      case Operation::find_entry:
      case Operation::find_name:
      case Operation::find_key:
      case Operation::barrier: break;
    }
    throw DiagnosticError(
        {DiagnosticKind::internal, "the JIT cannot emit " + node_text(graph_, ref)});
  }

  void jump_if(Comparison comparison, Target target) {
    if (!comparison.minds_nan) return as_.jump_if(comparison.flags, target);
    const Target onward = as_.new_target();
    as_.jump_if(Flags::unordered, comparison.flags == Flags::equal ? onward : target);
    as_.jump_if(comparison.flags, target);
    as_.bind(onward);
  }

  void emit_jump(BlockIndex target) {
    allocator_.pass_to(target);
    as_.jump(target_of(target));
  }

  void emit_branch(const Node& node) {
    const auto& successors = graph_.block(node.block).successors;
    const Comparison comparison = values_.compare(node);
    allocator_.release_inputs();
    for (const BlockIndex successor : successors) allocator_.fork_to(successor);
    const bool jumps_if_true = !graph_.block(successors[1]).is_cold;
    jump_if(jumps_if_true ? comparison : !comparison, target_of(successors[jumps_if_true ? 0 : 1]));
    as_.jump(target_of(successors[jumps_if_true ? 1 : 0]));
  }

  void emit_leave(const Node& node) {
    as_.move_together(
        {{ValueLocation::in_register(pc_register), allocator_.locate(node.inputs[0])},
         {ValueLocation::in_register(base_register), allocator_.locate(node.inputs[1])},
         {ValueLocation::in_register(thread_register), allocator_.locate(node.inputs[2])}});
    if (node.immediate == 0)
      return as_.jmp(as_.qword[Reg64(pc_register) + offsetof(VmInstruction, handler)]);
    as_.mov(rax, node.immediate);
    as_.jmp(rax);
  }

  void emit_call(const Node& node) {
    List<ValueLocation, 5> arguments;
    for (const Ref input : node.inputs) {
      if (input != no_input) arguments.push_back(allocator_.locate(input));
    }
    allocator_.release_inputs();
    allocator_.evict(overwritten_by_calls);
    values_.forget_scratch();
    const auto* function = reinterpret_cast<const void*>(node.immediate);
    if (node.operation == Operation::call_pure) {
      as_.call_pure(function, {arguments.data(), arguments.size()});
      return as_.vmovaps(values_.float_result(), Xbyak::util::xmm15);
    }
    as_.call_helper(function, {arguments.data(), arguments.size()});
    if (node.type != Type::none) as_.mov(values_.word_result(), rax);
  }

  void emit_charge_fuel(Ref ref, const Node& node) {
    if (node.inputs[0] != no_input)
      as_.sub(Reg64(fuel_register), Reg64(allocator_.use(node.inputs[0])));
    if (node.immediate == 0 && node.exit == Node::no_exit) return;
    as_.sub(Reg64(fuel_register), static_cast<std::int32_t>(node.immediate));
    if (node.exit == Node::no_exit) return;
    const Target resume = as_.new_target();
    as_.jump_if(Flags::less,
                slow_path(ref, resume, helpers::refuel, graph_.sunk_objects.empty() ? 0 : 1));
    as_.bind(resume);
  }

  // As Allocator::try_allocate does.
  void emit_allocate(Ref ref, const Node& node) {
    const std::size_t size_class = Allocator::size_class(node.immediate);
    const Target again = as_.new_target();
    const Target refill = slow_path(ref, again, helpers::refill, node.immediate);
    const Xbyak::Address cursor = as_.qword[r11 + offsetof(Allocator::Run, cursor)];
    as_.bind(again);
    as_.mov(r11, reinterpret_cast<std::uint64_t>(&code_.jit.state.heap.allocator.runs[size_class]));
    as_.mov(rax, cursor);
    as_.cmp(rax, as_.qword[r11 + offsetof(Allocator::Run, limit)]);
    as_.jump_if(Flags::equal, refill);
    as_.mov(values_.word_result(), rax);
    as_.add(rax, Allocator::cell_sizes[size_class]);
    as_.mov(cursor, rax);
  }

  // Both are called with the registers as they will be at the jump.
  Target exit_of(Ref ref) {
    const Exit& record = code_.exits.emplace_back(record_exit(graph_, ref, allocator_, code_));
    return exit_stubs_.emplace_back(as_.new_target(), &record).start;
  }
  Target slow_path(Ref ref, Target resume,
                   helpers::Word (*helper)(Workspace&, helpers::Word) noexcept,
                   std::int64_t argument) {
    values_.forget_scratch();
    const Target exit = exit_of(ref);
    slow_paths_.push_back({ref, as_.new_target(), resume, exit,
                           reinterpret_cast<const void*>(helper), argument, allocator_.occupied()});
    return slow_paths_.back().start;
  }

  void emit_side_paths() {
    for (const SlowPath& path : slow_paths_) {
      as_.bind(path.start);
      mapper_.add_side_path(path.node, as_.getSize());
      // While the upper lanes are in use, the older instructions in C++ code are slow.
      if (has_vectors_) as_.vzeroupper();
      as_.call_helper(path.helper, std::array{ValueLocation::constant(path.argument)}, path.live);
      as_.test(eax, eax);
      as_.jump_if(Flags::not_equal, path.resume);
      as_.jump(path.exit);
    }
    mapper_.add_side_path(frame_base, as_.getSize());  // Exits count toward the entry.
    const Target take_exit = as_.new_target();
    for (const ExitStub& stub : exit_stubs_) {
      as_.bind(stub.start);
      as_.mov(r11, reinterpret_cast<std::uint64_t>(stub.record));
      as_.jump(take_exit);
    }
    as_.bind(take_exit);
    as_.save_all_registers();
    as_.mov(Reg64(pc_register), r11);
    as_.mov(rax, reinterpret_cast<std::uint64_t>(&code_.jit.state.current));
    as_.mov(Reg64(thread_register), as_.qword[rax]);
    as_.mov(rax, reinterpret_cast<std::uint64_t>(exit_handler));
    as_.jmp(rax);
  }

  const Graph& graph_;
  CompiledCode& code_;
  Assembler as_;
  RegisterAllocator allocator_;
  CodeMapper mapper_{graph_, code_};
  ValueEmitter values_;
  Listing* const listing_;
  Vector<SlowPath> slow_paths_;
  Vector<ExitStub> exit_stubs_;
  bool has_vectors_ = false;
};

}  // namespace
}  // namespace x64

MachineCode emit(const Graph& graph, CompiledCode& code, std::span<std::uint8_t> buffer,
                 Listing* listing) {
  try {
    return x64::Emitter(graph, code, buffer, listing).run();
  } catch (const Xbyak::Error& error) {
    if (error != Xbyak::ERR_CODE_IS_TOO_BIG) throw;
    throw OverBudget{};
  }
}

}  // namespace ember::jit
