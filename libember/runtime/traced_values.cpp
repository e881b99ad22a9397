// Showing a value runs no script code, allocates nothing in the heap, and is not charged.
#include "runtime/traced_values.h"

#include <unordered_map>

#include "runtime/heap/marker.h"
#include "runtime/operations.h"
#include "support/excerpt.h"
#include "support/format.h"

namespace ember {

namespace {

// Holds its objects weakly, since a freed object's address is used again.
struct ObjectNumbers final : Userdata {
  void trace(Marker& marker) override {
    Userdata::trace(marker);
    marker.holds_weak_pointers(*this);
  }
  void forget_dead(const Marker& marker) override {
    std::erase_if(numbers, [&](const auto& entry) { return marker.is_dead(entry.first); });
  }

  std::unordered_map<const Object*, std::uint64_t> numbers;
  std::uint64_t last = 0;
};

Value registry_key() {
  return Value::light_userdata(reinterpret_cast<std::uintptr_t>(&traced_number));
}

// Null if a script has used the debug library to remove them.
ObjectNumbers* numbers_of(State& state) {
  const Value found = state.registry->get(state, registry_key());
  return found.is_userdata() ? dynamic_cast<ObjectNumbers*>(found.as_userdata()) : nullptr;
}

}  // namespace

void start_numbering_objects(State& state) {
  if (numbers_of(state) != nullptr) return;
  state.registry->set(state, registry_key(), state.heap.make_resource<ObjectNumbers>(0));
}

std::uint64_t traced_number(State& state, const Object* object) {
  ObjectNumbers* all = numbers_of(state);
  if (all == nullptr) return 0;
  const auto [entry, is_new] = all->numbers.try_emplace(object, all->last + 1);
  if (is_new) {
    ++all->last;
    state.heap.remember(all);
  }
  return entry->second;
}

bool has_traced_number(State& state, const Object* object, std::uint64_t number) {
  const ObjectNumbers* all = numbers_of(state);
  if (all == nullptr) return false;
  const auto found = all->numbers.find(object);
  return found != all->numbers.end() && found->second == number;
}

std::string traced_text(State& state, const Value& value) {
  if (!value.is_object() || value.is_string()) return brief_text(value);
  if (value.is_native()) return formatted("function {}", value.as_native()->name);
  std::string text =
      formatted("{}#{}", type_name(value.tag), traced_number(state, value.as_object()));
  if (value.is_closure()) (text += ' ') += printable(value.as_closure()->code->name());
  return text;
}

std::string traced_text(State& state, const Value* first, const Value* last) {
  constexpr std::ptrdiff_t most_shown = 8;
  std::string text;
  for (const Value* value = first; value < last; ++value) {
    if (value > first) text += ", ";
    if (value - first == most_shown) return text + "...";
    text += traced_text(state, *value);
  }
  return text;
}

std::string traced_frame(const Thread& thread) {
  State& state = thread.state;
  const std::string coroutine =
      &thread == state.main_thread ? "" : formatted("#{}:", traced_number(state, &thread));
  return formatted("{:<14}",
                   formatted("[{}{}] {}", coroutine, thread.depth() - hidden_frame_count(thread),
                             printable(thread.frame->code()->name())));
}

}  // namespace ember
