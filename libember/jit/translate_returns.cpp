// Varargs and returns.
#include <algorithm>

#include "jit/helpers.h"
#include "jit/translator.h"

namespace ember::jit {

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
    if (index < available)
      value = active_->returns != nullptr ? read(source) : load_any_value(slot_address(source));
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
  values.reserve(kept);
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
