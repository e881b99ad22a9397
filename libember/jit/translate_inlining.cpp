// Which calls to inline, and walking a callee in the place of its call.
#include <algorithm>

#include "jit/translator.h"
#include "vm/control.h"

namespace ember::jit {
namespace {

constexpr int max_inlined_length = 80;
constexpr int always_inlined_length = 24;
constexpr int max_inlining_depth = 8;
constexpr int max_recursive_inlining = 2;

// Only what has run will be compiled.
int executed_length(const Function& function) {
  return static_cast<int>(
      std::count_if(function.code.begin(), function.code.end(),
                    [](const VmInstruction& each) { return each.has_seen(seen::executed); }));
}

}  // namespace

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

// The caller's frame is the current one, or that of a `pcall` above it.
void Translator::inline_call(const Call& call, Function& function, int caller_frame) {
  Activation& caller = *active_;
  inlined_instructions_ += executed_length(function);
  const bool is_protected = caller_frame != caller.frame;
  Returns own_returns{call.slot, call.wanted, {}, is_protected};
  Returns* returns = call.is_tail ? caller.returns : &own_returns;
  InlinedFrame frame = graph_.frames[caller_frame];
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
    frame = {caller_frame,
             frame.depth + 1,
             0,
             nullptr,
             is_protected ? call.return_to : &linked(),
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

// An error is raised only once the frames are real, and then finds that of `pcall` among them.
bool Translator::inline_protected_call(const Call& call, bool has_handler) {
  const int skipped = has_handler ? 2 : 1;
  if (call.is_tail || call.count < skipped || doubts(Doubt::inlining) ||
      instruction().opcode != Opcode::call)
    return false;
  Function* function = linked_function(expect_code(read(call.slot + 1), !doubts(Doubt::feedback)));
  const Call inner{call.slot + skipped, call.count - skipped, all_results, false,
                   has_handler ? &continuations::finish_xpcall : &continuations::finish_pcall};
  if (function == nullptr || !should_inline(inner, *function)) return false;

  // The frame records these, for an error to restore.
  const auto expect_member = [&](std::size_t offset, int width, int value) {
    guard({Condition::equal, load_member(Memory::unchanging, thread_, offset, width),
           builder_.word(value)},
          Doubt::inlining);
  };
  expect_member(offsetof(Thread, handling_error), 1, 0);
  expect_member(offsetof(Thread, hook.running), 1, 0);
  if (has_handler) {
    const Tagged handler = read(call.slot + 2);
    guard({Condition::below, builder_.add(handler.tag, -static_cast<int>(Tag::closure)),
           builder_.word(2)},
          Doubt::inlining);
    write(inner.slot, read(call.slot + 1));
    write(call.slot + 1, handler);
  }
  graph_.frames.push_back({active_->frame, graph_.frames[active_->frame].depth + 1, call.slot + 1,
                           nullptr, &linked(), call.return_to,
                           static_cast<std::int16_t>(call.wanted), 0, 0});
  const Lessons::Site call_site = site(active_->offset) + function->ordinal;
  object(function);
  inline_call(inner, *function, static_cast<int>(graph_.frames.size() - 1));
  if (path_.dead) return true;

  // Passing on many results is charged for, so their number must be known, and small.
  const int count = path_.top - inner.slot + 1;
  if (path_.top < 0 || count > static_cast<int>(State::values_per_instruction)) {
    lessons_.not_inlined.insert(call_site);
    lessons_.learnt = true;
    return true;
  }
  write(call.slot, constant(Value::boolean(true)));
  for (int index = 1; index < std::max(count, call.wanted); ++index)
    write(call.slot + index, index < count ? read(inner.slot + index - 1) : constant({}));
  path_.top = call.wanted == all_results ? call.slot + count : -1;
  return true;
}

}  // namespace ember::jit
