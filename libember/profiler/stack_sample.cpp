#include "profiler/stack_sample.h"

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "vm/function.h"

namespace ember::profiler {
namespace {

// Of a deep stack, this many of the outermost frames are kept, and the rest are the innermost.
constexpr std::ptrdiff_t outermost_kept = 24;

// Null unless the frame points into its stack.
const Value* function_slot(const Thread& thread, const Frame& frame) {
  const std::uintptr_t offset = address_of(frame.base) - address_of(thread.stack) - sizeof(Value);
  return offset < thread.stack_capacity * sizeof(Value) ? frame.base - 1 : nullptr;
}

bool is_native(const Thread& thread, const Frame& frame) {
  const Value* function = function_slot(thread, frame);
  return function != nullptr && function->is_native();
}

// A return may have replaced the closure's payload and not yet its tag. The kernel reports a bad
// address, where a plain load would crash.
const void* code_if_readable(const Value& closure) {
  const void* code = nullptr;
  const iovec to{static_cast<void*>(&code), sizeof code};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it may be no pointer at all.
  const iovec from{reinterpret_cast<void*>(closure.payload + offsetof(Closure, code)), sizeof code};
  return process_vm_readv(getpid(), &to, 1, &from, 1, 0) == sizeof code ? code : nullptr;
}

// Quick handlers keep their instruction only in a register: mostly that of their first argument.
// The function's first instruction in another one is likelier to be there for an `offset_of`.
const VmInstruction* position_in_registers(const CodeIndex::Entry& entry,
                                           const Interruption& where) {
  const auto is_position = [&](const std::uintptr_t& value) {
    return entry.holds(value) &&
           (&value == where.registers.data() || value != address_of(entry.code.data()));
  };
  const auto* found = std::ranges::find_if(where.registers, is_position);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the index has vouched for it.
  return found != where.registers.end() ? reinterpret_cast<const VmInstruction*>(*found) : nullptr;
}

Frame frame_at(const VmInstruction* position) { return {nullptr, position, nullptr, 0, 0, 0}; }

}  // namespace

StackSample::StackSample(const State& state, CodeIndex& index, const Interruption& where,
                         std::uintptr_t helper_caller) noexcept
    : index_(index) {
  const Thread& thread = *state.current;
  CodeIndex::MachinePlace place = index.find_machine_code(where.address);
  const bool is_in_helper = place.map == nullptr;
  if (is_in_helper) place = index.find_machine_code(helper_caller);
  read_waiting_frames(thread, place.map != nullptr ? read_compiled(thread, place, is_in_helper)
                                                   : read_running_frame(thread, where));
  // The native frames beneath all scripts are the host's way in.
  while (count_ > 0 && calls_[count_ - 1].entry == nullptr) --count_;
  if (count_ == 0) activity_ = Measure::native;
}

void StackSample::add(Call call) {
  if (count_ < calls_.size()) calls_[count_++] = call;
}

// The position of an inlined `pcall` is in no function, and so stands for a native one.
void StackSample::add_position(const void* position) {
  CodeIndex::Entry* entry = index_.find_position(position);
  add({entry, entry != nullptr ? static_cast<const VmInstruction*>(position) : nullptr});
}

std::ptrdiff_t StackSample::read_compiled(const Thread& thread, CodeIndex::MachinePlace place,
                                          bool is_in_helper) {
  const bool calls_in_place = is_in_helper && is_native(thread, *thread.frame);
  activity_ = calls_in_place ? Measure::native : Measure::compiled;
  if (calls_in_place) add({});
  add_position(place.stretch->position);
  const auto& frames = place.map->frames;
  for (const auto* frame = &frames[place.stretch->frame]; frame->call != nullptr;
       frame = &frames[frame->caller]) {
    add_position(frame->call);
  }
  const std::ptrdiff_t depth = thread.frame - thread.frames;
  return std::min(depth, depth - 1 - place.stretch->frames_above - (calls_in_place ? 1 : 0));
}

std::ptrdiff_t StackSample::read_running_frame(const Thread& thread, const Interruption& where) {
  const Frame& frame = *thread.frame;
  const Value* function = thread.depth() > 0 ? function_slot(thread, frame) : nullptr;
  if (function != nullptr && function->is_native()) {
    activity_ = Measure::native;
    add({});
  } else if (function != nullptr) {
    CodeIndex::Entry* entry =
        function->is_closure() ? index_.find_code(code_if_readable(*function)) : nullptr;
    if (entry == nullptr) entry = index_.find_position(frame.position);
    if (entry != nullptr) {
      const VmInstruction* position = position_in_registers(*entry, where);
      if (position == nullptr && entry->holds(address_of(frame.position)))
        position = static_cast<const VmInstruction*>(frame.position);
      add({entry, position});
    }
  }
  return thread.frame - thread.frames - 1;
}

// A coroutine's frames go on in those of its resumer.
void StackSample::read_waiting_frames(const Thread& current, std::ptrdiff_t depth) {
  std::ptrdiff_t beneath = 0;  // The frames of the threads after the one that is being read.
  for (const Thread* thread = current.resumer; thread != nullptr; thread = thread->resumer)
    beneath += thread->frame - thread->frames;
  for (const Thread* thread = &current; thread != nullptr; thread = thread->resumer) {
    if (thread != &current) beneath -= depth = thread->frame - thread->frames;
    for (; depth > 0; --depth) {
      if (count_ + outermost_kept >= calls_.size() && depth + beneath > outermost_kept) {
        gap_ = count_;
        depth = outermost_kept - beneath;
        if (depth <= 0) break;
      }
      const Frame& frame = thread->frames[depth];
      if (is_native(*thread, frame)) {
        add({});
      } else if (CodeIndex::Entry* entry = index_.find_position(frame.position)) {
        add({entry, static_cast<const VmInstruction*>(frame.position)});
      }
    }
  }
}

void StackSample::add_to(CallTree& tree, Measure measure, std::uint64_t amount) const noexcept {
  std::array<Step, CallTree::max_depth + 1> steps;
  std::size_t first = steps.size();
  bool has_line = false;
  for (std::size_t level = 0; level < count_; ++level) {
    if (level == gap_ && gap_ != 0) steps[--first].routine = &CallTree::omitted;
    Step& step = steps[--first];
    const auto [entry, position] = calls_[level];
    if (entry == nullptr) {
      // As in a traceback, a native function has the name by which it was called.
      const Call& caller = calls_[level + 1];
      const bool is_named = caller.position != nullptr && level + 1 != gap_;
      const std::string_view name =
          is_named ? caller.entry->function->callee_origin(frame_at(caller.position)).name : "";
      step.routine = tree.intern({Routine::Kind::native, 0, 0, name.empty() ? "?" : name});
      continue;
    }
    step.routine = index_.routine_of(*entry);
    if (std::exchange(has_line, true)) continue;
    const Function& function = *entry->function;
    step.line = function.current_span(frame_at(position)).line;
    if (function.source && function.source->text) tree.keep_line(step, *function.source->text);
  }
  if (count_ == 0) steps[--first].routine = &CallTree::outside;
  tree.add(std::span(steps).subspan(first), measure, amount);
}

}  // namespace ember::profiler
