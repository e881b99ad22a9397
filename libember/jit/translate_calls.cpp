// Calls and returns: inlined where the callee is known and small, and otherwise real.
#include <algorithm>
#include <bit>

#include "jit/helpers.h"
#include "jit/translator.h"
#include "vm/control.h"

namespace ember::jit {
namespace {

constexpr int max_inlined_length = 120;
constexpr int always_inlined_length = 24;
constexpr int max_inlining_depth = 8;
constexpr int max_recursive_inlining = 2;
constexpr std::size_t max_dispatched_targets = 6;

// Only what has run will be compiled.
int executed_length(const Function& function) {
  return static_cast<int>(
      std::count_if(function.code.begin(), function.code.end(),
                    [](const Linked& each) { return each.has_seen(seen::executed); }));
}

Function* function_of(Code* code) {
  auto* function =
      code != nullptr && code->backend.runs_bytecode ? static_cast<Function*>(code) : nullptr;
  return function != nullptr && function->is_linked() ? function : nullptr;
}

// The last word of a frame: `wanted`, `flags` and `vararg_count`.
std::int64_t frame_counts(int wanted, std::uint16_t flags, std::int32_t vararg_count) {
  const Frame frame{nullptr, nullptr,     nullptr, static_cast<std::int16_t>(wanted),
                    flags,   vararg_count};
  return std::bit_cast<std::array<std::int64_t, 4>>(frame)[3];
}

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

  const Linked& pc = linked();
  const bool trusted = !doubts(Doubt::feedback) && !pc.has_seen(seen::metamethod);
  const auto made_here =
      recall(Memory::unchanging, callee.payload, builder_.word(offsetof(Closure, code)));
  if (trusted && !made_here && !pc.has_seen(seen::many_targets) && pc.target != nullptr &&
      !graph_.is_constant(callee.payload)) {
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

  Code* code = nullptr;
  if (known_tag(callee) == Tag::closure) {
    if (const auto* closure = known_object<Closure>(callee.payload, ObjectKind::closure))
      code = closure->code;
    if (made_here)
      code = reinterpret_cast<Code*>(builder_.constant_of(made_here->payload).value_or(0));
  }
  if (code == nullptr && trusted && !pc.has_seen(seen::many_codes | seen::native_target) &&
      pc.code != nullptr) {
    code = pc.code;
    const Ref closure = expect(callee, Tag::closure);
    // A closure points at the Code, and `object` at the Object inside that.
    object(code);
    guard(
        {Condition::equal, builder_.load({closure, offsetof(Closure, code)}), builder_.word(code)});
  }
  Function* function = function_of(code);
  function != nullptr ? call_closure(call, *function) : call_really(call, nullptr);
}

void Translator::call_closure(const Call& call, Function& function) {
  object(&function);
  should_inline(call, function) ? inline_call(call, function) : call_really(call, &function);
}

bool Translator::should_inline(const Call& call, Function& function) {
  if (path_.dead || lessons_.inlining_budget == 0 ||
      function.code.size() > 4UL * max_inlined_length ||
      lessons_.not_inlined.contains(site(active_->offset) + function.ordinal) ||
      (call.is_tail && active_->returns == nullptr && function.has_varargs) ||
      call.slot + call.count + 2 * function.prototype.register_count + 16 > Thread::kept_slots) {
    return false;
  }
  int depth = 0;
  int recursions = 0;
  for (const Activation* each = active_; each != nullptr; each = each->walker) {
    ++depth;
    recursions += &each->function == &function ? 1 : 0;
  }
  const int length = executed_length(function);
  const bool has_loops = jit_.profile_of(function).has_loops;
  if (length == 0 || length > max_inlined_length || depth > max_inlining_depth ||
      (recursions > 0 && (recursions > max_recursive_inlining || has_loops ||
                          recursions * length > 2 * always_inlined_length))) {
    return false;
  }
  // The last of the budget is kept for the smallest functions, and for calls inside loops.
  const int share = length <= always_inlined_length && recursions == 0 ? 4
                    : open_loops_.empty()                              ? 1
                                                                       : 2;
  return inlined_instructions_ + length <= lessons_.inlining_budget * share / 2;
}

void Translator::inline_call(const Call& call, Function& function) {
  Activation& caller = *active_;
  inlined_instructions_ += executed_length(function);
  Returns own_returns{call.slot, call.wanted, {}};
  Returns* returns = call.is_tail ? caller.returns : &own_returns;
  InlinedFrame frame = graph_.frames[caller.frame];
  int callee = call.slot;
  if (call.is_tail) {
    close_from(0);
    callee = returns != nullptr ? returns->slot : -1;
    std::vector<Tagged> moved;
    for (int index = 0; index <= call.count; ++index) moved.push_back(read(call.slot + index));
    for (int index = 0; index <= call.count; ++index) write(callee + index, moved[index]);
    frame.flags |= Frame::tail_called;
    if (returns == nullptr) mark_tail_called();
  } else {
    frame = {caller.frame,
             frame.depth + 1,
             0,
             nullptr,
             &linked(),
             call.return_to,
             static_cast<std::int16_t>(call.wanted)};
  }

  // As Thread::arrange_arguments does.
  const int parameters = function.parameter_count;
  for (int index = call.count; index < parameters; ++index) write(callee + 1 + index, constant({}));
  frame.function = &function;
  frame.base = callee + 1;
  frame.vararg_count = 0;
  if (function.has_varargs) {
    frame.vararg_count = std::max(call.count - parameters, 0);
    frame.base += parameters + frame.vararg_count + 1;
    for (int index = 0; index <= parameters; ++index) {
      write(frame.base - 1 + index, read(callee + index));
      if (index > 0) write(callee + index, constant({}));
    }
  }
  graph_.frames.push_back(frame);

  Activation activation{function,
                        jit_.profile_of(function),
                        call.is_tail ? caller.caller : &caller,
                        &caller,
                        site(caller.offset) + function.ordinal,
                        static_cast<int>(graph_.frames.size() - 1),
                        frame.base,
                        returns};
  active_ = &activation;
  need_room(frame.base + function.prototype.register_count, 0);
  path_.top = -1;
  walk_range(0, static_cast<int>(function.code.size()) - 1, false);
  active_ = &caller;
  merge(std::move(own_returns.paths));
}

// Gives the frame of the function that is being walked.
Ref Translator::push_inlined_frames() {
  const Ref real_frame = builder_.load({thread_, offsetof(Thread, frame)});
  const auto frame_at = [&](int depth) {
    return Address{real_frame, depth * static_cast<std::int64_t>(sizeof(Frame))};
  };
  const InlinedFrame* inlined = &graph_.frames[active_->frame];
  const Address innermost = frame_at(inlined->depth);
  builder_.store(innermost + offsetof(Frame, position), builder_.word(&linked()));
  for (; inlined->depth > 0; inlined = &graph_.frames[inlined->caller]) {
    const Address frame = frame_at(inlined->depth);
    builder_.store(frame + offsetof(Frame, base), slot_pointer(inlined->base));
    builder_.store(frame + offsetof(Frame, return_to), builder_.word(inlined->return_to));
    builder_.store(
        frame + offsetof(Frame, wanted),
        builder_.word(frame_counts(inlined->wanted, inlined->flags, inlined->vararg_count)));
    builder_.store(frame_at(inlined->depth - 1) + offsetof(Frame, position),
                   builder_.word(inlined->call));
  }
  return builder_.add(real_frame, innermost.offset);
}

Linked* Translator::new_step(const Linked* fallback) {
  Linked& step = code_.steps.emplace_back(steps::make(nullptr));
  step.fallback = const_cast<Linked*>(fallback);
  step.owner = &code_;
  return &step;
}

// Gives where an unknown closure begins, if its frame needs nothing arranged. The rest go to
// `others`.
Ref Translator::quick_entry(const Call& call, int base, Paths& others) {
  const Tagged callee = read(call.slot);
  if (call.count < 0 || !linked().has_seen(seen::closure_target)) join(others);
  divert(!is(callee, Tag::closure), others);
  const Ref code = builder_.load({word_of(callee), offsetof(Closure, code)});
  divert({Condition::not_at_most, builder_.load({code, offsetof(Function, quick_arity)}, 4),
          builder_.word(call.count)},
         others);
  const Ref end = builder_.binary(Operation::add, slot_pointer(base),
                                  builder_.load({code, offsetof(Function, frame_bytes)}, 4));
  divert({Condition::below, builder_.load({thread_, offsetof(Thread, stack_limit)}), end}, others);
  return builder_.load({code, offsetof(Function, entry)});
}

void Translator::mark_tail_called() {
  const Address flags{builder_.load({thread_, offsetof(Thread, frame)}), offsetof(Frame, flags)};
  builder_.store(flags,
                 builder_.binary(Operation::bit_or, builder_.load(flags, 2),
                                 builder_.word(Frame::tail_called)),
                 2);
}

void Translator::tail_call_really(const Call& call) {
  if (active_->returns != nullptr) return leave_to_interpreter();
  Paths others;
  const Ref entry = quick_entry(call, 0, others);
  close_from(0);
  std::vector<Tagged> moved;
  for (int index = 0; index <= call.count; ++index) moved.push_back(read(call.slot + index));
  for (int index = 0; index <= call.count; ++index)
    store_value(slot_address(index - 1), moved[index]);
  mark_tail_called();
  leave(entry, base_, nullptr);
  kill_path();
  merge(std::move(others));
  leave_to_interpreter();
}

void Translator::call_really(const Call& call, Function* function) {
  if (path_.dead) return;
  if (call.is_tail) return tail_call_really(call);
  const bool is_direct = function != nullptr && !function->has_varargs &&
                         call.slot + function->prototype.register_count + 16 < Thread::kept_slots;
  if (is_direct) {
    for (int index = call.count; index < function->parameter_count; ++index)
      write(call.slot + 1 + index, constant({}));
  }
  need_room(is_direct ? call.slot + 1 + function->prototype.register_count : 0, 1);
  flush_all();
  Linked* step = new_step(call.return_to);
  step->a = static_cast<std::int16_t>((call.slot - active_->base) * sizeof(Value));
  step->c = static_cast<std::int16_t>(call.wanted);
  const Ref frame = push_inlined_frames();
  Path before = path_;

  Paths others;
  const Ref entry =
      is_direct ? builder_.word(function->entry) : quick_entry(call, call.slot + 1, others);
  const Address pushed{frame, sizeof(Frame)};
  const Ref base = slot_pointer(call.slot + 1);
  builder_.store(pushed + offsetof(Frame, base), base);
  builder_.store(pushed + offsetof(Frame, position), builder_.zero());
  builder_.store(pushed + offsetof(Frame, return_to), builder_.word(step));
  builder_.store(pushed + offsetof(Frame, wanted), builder_.word(frame_counts(call.wanted, 0, 0)));
  builder_.store({thread_, offsetof(Thread, frame)}, builder_.add(frame, sizeof(Frame)));
  leave(entry, base, nullptr);
  kill_path();

  merge(std::move(others));
  if (graph_.frames[active_->frame].depth > 0)
    builder_.store({thread_, offsetof(Thread, frame)}, frame);
  if (call.count >= 0)
    builder_.store({thread_, offsetof(Thread, top)}, slot_pointer(call.slot + 1 + call.count));
  leave(builder_.word(step), slot_pointer(active_->base), helpers::call_handler);
  path_ = std::move(before);
  builder_.switch_to(path_.block);
  continue_after(step, call.slot);
}

// The call comes back through `step` to a block of its own, where only constants are still known.
void Translator::continue_after(Linked* step, int first_discarded) {
  for (const OpenLoop* loop : open_loops_)
    lessons_.learnt |= !std::exchange(loop->lesson->has_call, true);
  forget_shared_slots();
  Path after = take_path();
  after.slots.resize(std::min<std::size_t>(after.slots.size(), first_discarded + 1));
  for (Slot& each : after.slots) {
    const Ref known = graph_.is_constant(each.value.tag) ? each.value.tag : 0;
    each = {{known, known != 0 && graph_.is_constant(each.value.payload) ? each.value.payload : 0},
            known};
  }
  after.memory.clear();
  after.top = -1;
  after.unspent_fuel = after.unchecked_fuel = fuel_margin;
  after.block = builder_.new_block(0);
  graph_.blocks[after.block].step = step;
  resume(std::move(after));

  if (const int depth = graph_.frames[active_->frame].depth; depth > 0) {
    builder_.append(
        {.operation = Operation::rebase, .immediate = -slot_address(active_->base).offset});
    const Address current{thread_, offsetof(Thread, frame)};
    builder_.store(current, builder_.add(builder_.load(current),
                                         -depth * static_cast<std::int64_t>(sizeof(Frame))));
  }
}

void Translator::operate() {
  if (path_.dead) return;
  const int result = active_->base + active_->function.prototype.register_count;
  flush_all();
  Linked* step = new_step(&steps::finish_operation);
  const Ref frame = push_inlined_frames();
  if (graph_.frames[active_->frame].depth > 0)
    builder_.store({thread_, offsetof(Thread, frame)}, frame);
  leave(builder_.word(step), slot_pointer(active_->base), helpers::operation_handler);
  continue_after(step, result);
  deliver_operation(result);
}

void Translator::deliver_operation(int result_slot) {
  const Opcode opcode = instruction().opcode;
  if (opcode == Opcode::set || opcode == Opcode::set_global || path_.dead) return;
  jump_target(instruction()) ? branch_on(is_truthy(read(result_slot)))
                             : assign(instruction().a, read(result_slot));
}

// Calls a metamethod as an ordinary function, if the instruction has only met one metatable.
bool Translator::inline_metamethod(Metamethod event, std::initializer_list<Tagged> arguments) {
  Table* metatable = active_->function.metatable_met_at(&linked());
  const Tagged left = arguments.begin()[0];
  const unsigned left_kinds = kinds_of(left, linked().first_kinds());
  if (metatable == nullptr || doubts(Doubt::inlining) ||
      (left_kinds != seen::table && (left_kinds & ~seen::number) != 0)) {
    return false;
  }
  const auto handler = watch(metatable, state_.name_of(event), false);
  Function* function =
      handler && handler->is_closure() ? function_of(handler->as_closure()->code) : nullptr;
  if (function == nullptr) return false;
  if (left_kinds != seen::table) {
    as_real(left, left_kinds, Doubt::inlining);
    const auto& of_numbers = state_.type_metatables[static_cast<std::size_t>(Tag::integer)];
    guard(is_zero(load_member(Memory::unchanging, builder_.word(&of_numbers), 0)), Doubt::inlining);
  }
  const Ref owner =
      expect(arguments.begin()[left_kinds == seen::table ? 0 : 1], Tag::table, Doubt::inlining);
  guard({Condition::equal, metatable_of(owner), object(metatable)}, Doubt::inlining);

  const int first = active_->base + active_->function.prototype.register_count;
  int next = first;
  write(next++, constant(*handler));
  for (const Tagged& argument : arguments) write(next++, argument);
  need_room(next, 0);
  call_closure({first, next - first - 1, 1, false, &steps::finish_operation}, *function);
  deliver_operation(first);
  return true;
}

void Translator::translate_varargs() {
  const auto [opcode, a, wanted, c] = instruction();
  const int first = active_->base + a;
  int available = graph_.frames[active_->frame].vararg_count;
  if (active_->returns == nullptr) {
    available = state_.current->frame->vararg_count;
    if (doubts(Doubt::result_count) ||
        available >= static_cast<int>(State::values_per_instruction)) {
      if (wanted != all_values || doubts(Doubt::feedback)) return copy_some_varargs();
      path_.slots.resize(std::min<std::size_t>(path_.slots.size(), first + 1));
      call_helper(helpers::copy_varargs, {slot_pointer(first)});
      return;
    }
    const Ref frame = builder_.load({thread_, offsetof(Thread, frame)});
    guard({Condition::equal, builder_.load({frame, offsetof(Frame, vararg_count)}, 4),
           builder_.word(available)},
          Doubt::result_count);
  }
  if (wanted == all_values && available >= static_cast<int>(State::values_per_instruction)) {
    return leave_to_interpreter();
  }
  const int count = wanted == all_values ? available : wanted;
  for (int index = 0; index < count; ++index) {
    const int source = active_->base - 1 - available + index;
    Tagged value = constant({});
    if (index < available && active_->returns != nullptr) value = read(source);
    if (index < available && active_->returns == nullptr) {
      value = {builder_.load(slot_address(source) + offsetof(Value, tag), 1),
               builder_.load(slot_address(source))};
    }
    wanted == all_values ? write(first + index, value) : assign(a + index, value);
  }
  if (wanted != all_values) return;
  path_.top = first + count;
  need_room(path_.top, 0);
}

// A fixed number of the real frame's varargs, however many it has.
void Translator::copy_some_varargs() {
  const auto [opcode, a, wanted, c] = instruction();
  if (wanted == all_values) return leave_to_interpreter();
  const Ref frame = builder_.load({thread_, offsetof(Thread, frame)});
  const Ref available = builder_.load({frame, offsetof(Frame, vararg_count)}, 4);
  const Ref varargs = builder_.binary(
      Operation::subtract, slot_pointer(-1),
      builder_.binary(Operation::multiply, available, builder_.word(sizeof(Value))));
  for (int index = 0; index < wanted; ++index) {
    const Address source{varargs, slot_address(index).offset};
    const Test exists{Condition::less, builder_.word(index), available};
    assign(a + index,
           {builder_.select(exists, builder_.load(source + offsetof(Value, tag), 1), tag(Tag::nil)),
            builder_.load(source)});
  }
}

void Translator::translate_return() {
  if (active_->returns == nullptr && active_->function.has_varargs) return leave_to_interpreter();
  const int count = value_count(instruction().a);
  const bool is_charged =
      instruction().b == all_values && count >= static_cast<int>(State::values_per_instruction);
  if (count < 0 || is_charged || !close_from(0)) return leave_to_interpreter();
  return_values(active_->base + instruction().a, count);
}

void Translator::return_values(int first_slot, int count) {
  if (path_.dead) return;
  Returns* returns = active_->returns;
  const int kept = returns == nullptr || returns->wanted == all_results ? count : returns->wanted;
  std::vector<Tagged> values;
  for (int index = 0; index < kept; ++index)
    values.push_back(index < count ? read(first_slot + index) : constant({}));
  if (returns != nullptr) {
    for (int index = 0; index < kept; ++index) write(returns->slot + index, values[index]);
    path_.slots.resize(returns->slot + kept + 1);
    path_.top = returns->wanted == all_results ? returns->slot + count : -1;
    return join(returns->paths);
  }

  for (int index = 0; index < count; ++index) store_value(slot_address(index - 1), values[index]);
  const Ref frame = builder_.load({thread_, offsetof(Thread, frame)});
  const Ref wanted = builder_.load({frame, offsetof(Frame, wanted)}, 2);
  Ref top = slot_pointer(count - 1);
  if (count > 1) {
    const Ref bytes = builder_.binary(Operation::multiply, wanted, builder_.word(sizeof(Value)));
    top = builder_.select({Condition::below, wanted, builder_.word(count)},
                          builder_.binary(Operation::add, slot_pointer(-1), bytes), top);
  }
  builder_.store({thread_, offsetof(Thread, top)}, top);
  Paths wants_more;
  divert({Condition::not_at_most, wanted, builder_.word(count)}, wants_more);
  const Ref caller = builder_.add(frame, -static_cast<std::int64_t>(sizeof(Frame)));
  builder_.store({thread_, offsetof(Thread, frame)}, caller);
  leave(builder_.load({frame, offsetof(Frame, return_to)}),
        builder_.load({caller, offsetof(Frame, base)}), nullptr);
  kill_path();
  merge(std::move(wants_more));
  leave(builder_.zero(), base_, helpers::return_handler);
  kill_path();
}

}  // namespace ember::jit
