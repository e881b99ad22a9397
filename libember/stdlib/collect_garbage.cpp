// `collectgarbage`. A collection that a script asks for is charged by the size of the heap.
#include "stdlib/collect_garbage.h"

#include <algorithm>
#include <utility>

#include "stdlib/base_library.h"
#include "stdlib/library.h"

namespace ember {
namespace {

constexpr std::size_t kilobyte = 1024;

void collect(State& state, Heap::Scope scope) {
  state.charge(200 + static_cast<Integer>(state.heap.bytes_in_use() / 16));
  state.heap.collect(scope);
  state.run_finalizers();
}

CollectorSettings& settings_of(State& state) {
  return static_cast<Environment*>(state.environment)->collector;
}

// lua5.4 reads a percentage back in steps of four, from 0 to 1020.
Integer as_stored(Integer percent) {
  return Integer{4} * static_cast<std::uint8_t>(static_cast<std::int32_t>(percent) / 4);
}

}  // namespace

void collect_everything(State& state) {
  settings_of(state).stepped_bytes = 0;
  collect(state, Heap::Scope::full);
}

// A step is a minor collection. Steps add up, and once they amount to the whole heap one of them is
// a full collection, so a script that only ever steps still sees old objects go.
bool step_collector(State& state, Integer kilobytes) {
  constexpr Integer smallest = 8;
  constexpr Integer largest = Integer{1} << 32;
  constexpr std::size_t bytes_per_kilobyte_asked = 8 * kilobyte;
  std::size_t& stepped_bytes = settings_of(state).stepped_bytes;
  stepped_bytes += static_cast<std::size_t>(std::clamp<Integer>(kilobytes, 0, largest) + smallest) *
                   bytes_per_kilobyte_asked;
  const bool full = stepped_bytes >= state.heap.bytes_in_use();
  full ? collect_everything(state) : collect(state, Heap::Scope::minor);
  return full || state.heap.generational;
}

Integer set_collector_pause(State& state, Integer percent) {
  return std::exchange(settings_of(state).pause, as_stored(percent));
}

Integer set_step_multiplier(State& state, Integer percent) {
  return std::exchange(settings_of(state).step_multiplier, as_stored(percent));
}

bool use_incremental_collector(State& state, Integer pause, Integer step_multiplier) {
  if (static_cast<std::int32_t>(pause) != 0) set_collector_pause(state, pause);
  if (static_cast<std::int32_t>(step_multiplier) != 0) set_step_multiplier(state, step_multiplier);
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
    const bool was_generational = option == "generational"
                                      ? use_generational_collector(state)
                                      : use_incremental_collector(state, numbers[0], numbers[1]);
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
