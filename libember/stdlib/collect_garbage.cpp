// `collectgarbage`. A collection that a script asks for is charged by its size.
#include "stdlib/collect_garbage.h"

#include <algorithm>
#include <utility>

#include "stdlib/base_library.h"
#include "stdlib/library.h"

namespace ember {
namespace {

constexpr std::size_t kilobyte = 1024;

void charge_for_tracing(State& state, std::size_t bytes) {
  state.charge(200 + static_cast<Integer>(bytes / 16));
}

// lua5.4 reads a percentage back in steps of four, from 0 to 1020.
std::uint16_t as_stored(Integer percent) {
  return 4 * static_cast<std::uint8_t>(static_cast<std::int32_t>(percent) / 4);
}

}  // namespace

void collect_everything(State& state) {
  charge_for_tracing(state, state.heap.bytes_in_use());
  state.heap.collect(Heap::Scope::full);
  state.heap.shrink_idle_stacks(true);
  state.run_finalizers();
}

bool step_collector(State& state, Integer kilobytes) {
  constexpr Integer largest = Integer{1} << 32;
  const auto bytes =
      static_cast<std::size_t>(std::clamp<Integer>(kilobytes, 0, largest)) * kilobyte;
  charge_for_tracing(state, state.heap.work_of_step(bytes));
  const bool ended = state.heap.step(bytes);
  state.heap.shrink_idle_stacks(ended);
  if (state.heap.has_pending_finalizers()) state.run_finalizers();
  return ended;
}

Integer set_collector_pause(State& state, Integer percent) {
  return std::exchange(state.heap.tuning.pause, as_stored(percent));
}

Integer set_step_multiplier(State& state, Integer percent) {
  return std::exchange(state.heap.tuning.step_multiplier, as_stored(percent));
}

bool use_incremental_collector(State& state, Integer pause, Integer step_multiplier,
                               Integer step_size) {
  if (static_cast<std::int32_t>(pause) != 0) set_collector_pause(state, pause);
  if (static_cast<std::int32_t>(step_multiplier) != 0) set_step_multiplier(state, step_multiplier);
  if (step_size > 0) state.heap.tuning.step_size = std::min<Integer>(step_size, 64);
  return std::exchange(state.heap.generational, false);
}

bool use_generational_collector(State& state) {
  return std::exchange(state.heap.generational, true);
}

Outcome collect_garbage(NativeCall call) {
  static constexpr auto names =
      std::to_array<std::string_view>({"collect", "count", "step", "stop", "restart", "isrunning",
                                       "setpause", "setstepmul", "incremental", "generational"});
  const std::string_view option = names[check_option(call, 1, "collect", names)];
  State& state = call.state();
  const bool sets_percentage = option == "setpause" || option == "setstepmul";
  const int number_count = option == "incremental"               ? 3
                           : option == "generational"            ? 2
                           : option == "step" || sets_percentage ? 1
                                                                 : 0;
  std::array<Integer, 3> numbers{};
  for (int index = 0; index < number_count; ++index) {
    numbers[index] = call.optional_integer(2 + index, 0);
  }
  if (state.running_finalizer) return call.result({});

  if (option == "count") {
    state.charge(4);
    return call.result(Value::floating(static_cast<double>(state.heap.bytes_in_use()) / kilobyte));
  }
  if (option == "step") return call.result(Value::boolean(step_collector(state, numbers[0])));
  if (option == "isrunning") return call.result(Value::boolean(state.heap.automatic));
  if (sets_percentage) {
    const auto set = option == "setpause" ? set_collector_pause : set_step_multiplier;
    return call.result(Value::integer(set(state, numbers[0])));
  }
  if (option == "incremental" || option == "generational") {
    const bool was_generational =
        option == "generational"
            ? use_generational_collector(state)
            : use_incremental_collector(state, numbers[0], numbers[1], numbers[2]);
    return call.text_result(was_generational ? "generational" : "incremental");
  }
  if (option == "collect") {
    collect_everything(state);
  } else {
    state.heap.automatic = option == "restart";
  }
  return call.result(Value::integer(0));
}

}  // namespace ember
