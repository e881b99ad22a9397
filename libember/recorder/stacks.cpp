// Depths count from 1, and leave out the host's frame under a main chunk.
#include "recorder/stacks.h"

#include <algorithm>
#include <cassert>

#include "support/format.h"

namespace ember::recorder {

void Stacks::recheck(const RecordedFrame& frame) {
  changes_.stale.insert(changes_.stale.end(), frame.may_change.begin(), frame.may_change.end());
}

void Stacks::pop(Thread& thread, RecordedStack& stack) {
  recheck(stack.back());
  for (const auto& [index, upvalue] : stack.back().open_upvalues) changes_.stale.push_back(upvalue);
  stack.pop_back();
  append_formatted(changes_.add(), R"(["pop",{}])", changes_.number_of(&thread));
}

void Stacks::update_frames(Thread& thread) {
  RecordedStack& stack = stack_of(thread);
  const Frame* frames = thread.frames + 1 + hidden_frame_count(thread);
  const std::size_t depth = thread.depth() - hidden_frame_count(thread);
  const auto function_at = [&](std::size_t index) {
    return changes_.number_of(frames[index].function().as_object());
  };

  // A script's frame that waits for a call has had a step, so it and those below it are recorded.
  std::size_t kept = std::min(stack.size(), depth > 0 ? depth - 1 : 0);
  while (kept > 0 &&
         (stack[kept - 1].is_native || stack[kept - 1].function != function_at(kept - 1))) {
    --kept;
  }
  const std::size_t caller_depth = kept;
  while (kept < std::min(stack.size(), depth) && stack[kept].function == function_at(kept) &&
         (stack[kept].is_native || frames[kept].position != nullptr)) {
    ++kept;
  }

  if (kept < depth && caller_depth > 0) recheck(stack[caller_depth - 1]);
  while (stack.size() > kept) pop(thread, stack);
  for (std::size_t index = kept; index < depth; ++index) {
    stack.push_back({function_at(index), frames[index].code() == nullptr});
    append_formatted(changes_.add(), R"(["push",{},{}])", changes_.number_of(&thread),
                     stack.back().function);
  }
  if (!stack.empty()) recheck(stack.back());
}

void Stacks::set_register(Thread& thread, std::size_t depth, std::size_t index, Register& recorded,
                          Register now) {
  if (now.value == recorded.value && now.name == recorded.name) return;
  recorded = std::move(now);
  append_formatted(changes_.add(), R"(["register",{},{},{},{},{}])", changes_.number_of(&thread),
                   depth, index, recorded.value, json_string(recorded.name));
}

void Stacks::update_registers(Thread& thread, const FrameLayout& layout, std::size_t offset) {
  RecordedStack& stack = stack_of(thread);
  RecordedFrame& frame = stack.back();
  frame.may_change.clear();
  frame.registers.resize(layout.prototype.register_count);

  const Value* base = thread.frame->base;
  const Instruction& instruction = layout.prototype.code[offset];
  // The instruction before has left any number of values, up to the top.
  const std::ptrdiff_t first_open =
      takes_all_values(instruction) ? layout.prototype.code[offset - 1].a : max_registers;
  for (int index = 0; index < layout.prototype.register_count; ++index) {
    const bool has_value =
        index >= first_open ? base + index < thread.top : !layout.unset[offset][index];
    set_register(thread, stack.size(), index, frame.registers[index],
                 has_value ? Register{changes_.json_of(base[index]), layout.names.at(offset, index)}
                           : Register());
  }
}

std::string Stacks::update_open_upvalue(Upvalue& upvalue) {
  assert(upvalue.is_open());
  Thread& thread = *upvalue.open.thread;
  const Frame* first = thread.frames + 1 + hidden_frame_count(thread);
  const Frame* end = thread.frame + 1;
  const Frame* above = std::partition_point(
      first, end, [&](const Frame& frame) { return frame.base <= upvalue.location; });
  const auto depth = static_cast<std::size_t>(above - first);
  const auto index = static_cast<std::size_t>(upvalue.location - above[-1].base);
  RecordedStack& stack = stack_of(thread);
  if (depth > 0 && depth <= stack.size() && index < stack[depth - 1].registers.size()) {
    RecordedFrame& frame = stack[depth - 1];
    frame.open_upvalues.insert_or_assign(index, WeakObject(changes_.state, &upvalue));
    Register& recorded = frame.registers[index];
    set_register(thread, depth, index, recorded,
                 {changes_.json_of(*upvalue.location), recorded.name});
  }
  return formatted("[{},{},{}]", changes_.number_of(&thread), depth, index);
}

void Stacks::expect_change(Thread& thread, Object* object) {
  stack_of(thread).back().may_change.emplace_back(changes_.state, object);
}

void Stacks::expect_upvalues_to_close(Thread& thread) {
  for (Upvalue* upvalue = thread.open_upvalues;
       upvalue != nullptr && upvalue->location >= thread.frame->base;
       upvalue = upvalue->open.next) {
    expect_change(thread, upvalue);
  }
}

}  // namespace ember::recorder
