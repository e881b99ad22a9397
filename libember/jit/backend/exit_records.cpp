// Notes where each of a snapshot's values is, and how to make its sunk objects.
#include "jit/backend/exit_records.h"

#include <algorithm>

#include "jit/profile.h"

namespace ember::jit {

Exit record_exit(const Graph& graph, Ref ref, RegisterAllocator& allocator, CompiledCode& owner) {
  const Snapshot& snapshot = graph.snapshot_of(ref);
  const ExitCause& cause = graph.exits[graph[ref].exit].cause;
  Exit exit{.owner = &owner,
            .frame = snapshot.frame,
            .pc = snapshot.pc,
            .uncharged_fuel = snapshot.uncharged_fuel,
            .top = snapshot.top,
            .cause = cause,
            .feedback = feedback_of(*cause.function, cause.offset),
            .had_run = cause.function->code[cause.offset].has_seen(seen::executed),
            .unreached_probes = graph.exits[graph[ref].exit].unreached_probes};
  const List<Ref> objects = graph.sunk_objects.empty() ? List<Ref>() : graph.sunk_objects_at(ref);
  const auto bits_of = [&](Ref value) -> Exit::Bits {
    // The value may be a sunk object, or a pointer into one.
    const Ref inner = graph[value].inputs[0];
    const bool is_inside =
        graph.is_offset_from(value, inner) && graph.sunk_object(inner) != nullptr;
    if (!is_inside && graph.sunk_object(value) == nullptr)
      return {allocator.locate(value), std::nullopt};
    Budget::spend(objects.size());
    const auto number =
        std::find(objects.begin(), objects.end(), is_inside ? inner : value) - objects.begin();
    assert(number < std::ssize(objects));
    return {allocator.locate(is_inside ? graph[value].inputs[1] : zero),
            static_cast<std::uint32_t>(number)};
  };

  exit.slots.reserve(snapshot.slots.size());
  for (const auto& [index, tag, payload] : snapshot.slots)
    exit.slots.push_back({index, allocator.locate(tag), bits_of(payload)});
  exit.objects.reserve(objects.size());
  for (const Ref object : objects) {
    const SunkObject& sunk = *graph.sunk_object(object);
    Vector<Exit::Field> fields;
    fields.reserve(sunk.stores.size());
    graph.visit_stores_before(object, ref, [&](const Node& store) {
      fields.push_back({static_cast<int>(store.immediate), store.width, bits_of(store.inputs[2])});
    });
    exit.objects.push_back({sunk.size, std::move(fields)});
  }
  return exit;
}

}  // namespace ember::jit
