// `collectgarbage`. A collection that a script asks for is charged by the size of the heap.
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

// A step is a minor collection. Steps add up, and once they amount to the whole heap one of them is
// a full collection, so a script that only ever steps still sees old objects go.
bool step(State& state, CollectorSettings& settings, Integer kilobytes) {
  constexpr Integer smallest = 8;
  constexpr Integer largest = Integer{1} << 32;
  constexpr std::size_t bytes_per_kilobyte_asked = 8 * kilobyte;
  settings.stepped_bytes +=
      static_cast<std::size_t>(std::clamp<Integer>(kilobytes, 0, largest) + smallest) *
      bytes_per_kilobyte_asked;
  const bool full = settings.stepped_bytes >= state.heap.bytes_in_use();
  if (full) settings.stepped_bytes = 0;
  collect(state, full ? Heap::Scope::full : Heap::Scope::minor);
  return full || state.heap.generational;
}

}  // namespace

Outcome collect_garbage(NativeCall call) {
  static constexpr auto names =
      std::to_array<std::string_view>({"collect", "count", "step", "stop", "restart", "isrunning",
                                       "setpause", "setstepmul", "incremental", "generational"});
  const std::string_view option = names[check_option(call, 1, "collect", names)];
  State& state = call.state();
  CollectorSettings& settings = environment_of(call).collector;
  if (state.running_finalizer) return call.result({});

  if (option == "count") {
    state.charge(4);
    return call.result(Value::floating(static_cast<double>(state.heap.bytes_in_use()) / kilobyte));
  }
  if (option == "step") {
    return call.result(Value::boolean(step(state, settings, call.optional_integer(2, 0))));
  }
  if (option == "isrunning") return call.result(Value::boolean(state.heap.automatic));
  if (option == "setpause" || option == "setstepmul") {
    Integer& setting = option == "setpause" ? settings.pause : settings.step_multiplier;
    return call.result(Value::integer(std::exchange(setting, call.optional_integer(2, 0))));
  }
  if (option == "incremental" || option == "generational") {
    const bool was_generational = std::exchange(state.heap.generational, option == "generational");
    return call.text_result(was_generational ? "generational" : "incremental");
  }
  if (option == "collect") {
    settings.stepped_bytes = 0;
    collect(state, Heap::Scope::full);
  } else {
    state.heap.automatic = option == "restart";
  }
  return call.result(Value::integer(0));
}

}  // namespace ember
