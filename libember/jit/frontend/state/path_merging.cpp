// SSA construction at a join: slot by slot, then the facts about memory, then the fuel.
#include "jit/frontend/state/path_merging.h"

#include <algorithm>

namespace ember::jit {
namespace {

using Slot = SymbolicFrame::Slot;

class SlotMerger {
public:
  SlotMerger(Builder& ir, Paths& paths, BlockIndex join)
      : ir_(ir), paths_(paths), join_(join), arguments_(paths.size()) {}

  Slot merge(int index) {
    index_ = index;
    for (const auto half : {&Slot::tag, &Slot::payload, &Slot::stored_tag}) unresolve(half);
    const Slot first = paths_[0].frame.slot(index);
    const bool all_loaded = all([](const Slot& slot) { return bool(slot.payload); });
    if (all_loaded && all([&](const Slot& slot) { return slot == first; })) return first;
    const bool same_tag = all([&](const Slot& slot) { return slot.tag == first.tag; });
    const bool typed = same_tag && first.tag && ir_.graph.is_constant(*first.tag);
    const bool dirty = !all([](const Slot& slot) { return !slot.dirty; });

    // Where some path has the value only on the stack, it is loaded there if that keeps a value of
    // a known type in a register. Otherwise the other paths store theirs.
    if (!all_loaded && !(typed && dirty)) {
      if (dirty) on_each_path([&](Path& path, List<Ref>&) { path.frame.flush(index); });
      return typed ? Slot::stored(first.tag) : Slot{};
    }
    Slot merged{first.tag, first.payload, first.stored_tag, dirty};
    if (!all([&](const Slot& slot) { return slot.stored_tag == first.stored_tag; }))
      merged.stored_tag = {};
    if (!same_tag) {
      merged.tag = phi_of(Type::word, &Tagged::tag);
      ir_.graph[*merged.tag].is_evidence = true;
      if (!dirty) merged.stored_tag = merged.tag;
    }
    if (!same_tag || !all([&](const Slot& slot) { return slot.payload == first.payload; })) {
      const bool is_float = typed && first.tag == tag_node(Tag::floating);
      merged.payload = phi_of(is_float ? Type::floating : Type::word, &Tagged::payload);
      if (typed && may_be_new_object(ir_.graph, arguments_[0].back()))
        merge_members(*merged.payload);
    }
    return merged;
  }

  // What is known of the objects that have been merged.
  const List<std::pair<Place, Tagged>>& facts() const { return facts_; }
  List<Ref>& arguments(std::size_t path) { return arguments_[path]; }

private:
  template <typename Predicate>
  bool all(Predicate holds) const {
    Budget::spend(paths_.size());
    return std::all_of(paths_.begin(), paths_.end(),
                       [&](const Path& path) { return holds(path.frame.slot(index_)); });
  }

  template <typename Action>
  void on_each_path(Action action) {
    for (std::size_t number = 0; number < paths_.size(); ++number) {
      ir_.switch_to(paths_[number].block);
      action(paths_[number], arguments_[number]);
    }
  }

  // Paths that have tested a value may hold a constant in its place, which is no reason for a phi.
  void unresolve(OptionalRef Slot::* half) {
    OptionalRef variable;
    bool has_constant = false;
    for (const Path& path : paths_) {
      const OptionalRef own = path.frame.slot(index_).*half;
      if (!own) return;
      if (ir_.graph.is_constant(*own)) {
        has_constant = true;
      } else {
        variable = own;
      }
    }
    if (!variable || !has_constant) return;
    for (const Path& path : paths_) {
      ir_.switch_to(path.block);
      if (ir_.resolve(variable) != ir_.resolve(path.frame.slot(index_).*half)) return;
    }
    for (Path& path : paths_) {
      Slot slot = path.frame.slot(index_);
      slot.*half = variable;
      path.frame.set_slot(index_, slot);
    }
  }

  Ref phi_of(Type type, Ref Tagged::* half) {
    const Ref phi = ir_.phi(join_, type);
    on_each_path([&](Path& path, List<Ref>& arguments) {
      arguments.push_back(ir_.as_type(type, path.frame.read(index_).*half));
    });
    return phi;
  }

  // For the phi that was added last. What every path knows of its own object is known of the phi.
  void merge_members(Ref phi) {
    const std::size_t position = arguments_[0].size() - 1;
    for (const KnownMemory::Fact& fact : paths_[0].memory.facts()) {
      if (fact.place.object != arguments_[0][position] || !ir_.graph.is_constant(fact.value.tag))
        continue;
      List<Tagged> values;
      on_each_path([&](Path& path, List<Ref>& arguments) {
        const auto value =
            path.memory.value_at({fact.place.kind, arguments[position], fact.place.key});
        if (value && value->tag == fact.value.tag) values.push_back(*value);
      });
      if (values.size() != paths_.size()) continue;
      Tagged merged = fact.value;
      if (std::count(values.begin(), values.end(), merged) != std::ssize(values)) {
        const Type type = payload_type(*known_tag(ir_, merged.tag));
        merged.payload = ir_.phi(join_, type);
        ir_.graph[merged.payload].is_evidence = !holds_script_values(fact.place.kind);
        auto value = values.begin();
        on_each_path([&](Path&, List<Ref>& arguments) {
          arguments.push_back(ir_.as_type(type, value++->payload));
        });
      }
      facts_.emplace_back(Place{fact.place.kind, phi, fact.place.key}, merged);
    }
  }

  Builder& ir_;
  Paths& paths_;
  const BlockIndex join_;
  List<std::pair<Place, Tagged>> facts_;
  List<List<Ref>> arguments_;  // By path.
  int index_ = 0;              // The slot being merged.
};

// If the paths differ in how many values there are, each leaves them all on the stack.
std::optional<int> merge_tops(Builder& ir, Paths& paths) {
  const std::optional<int> top = paths[0].frame.top();
  const auto agrees = [&](const Path& path) { return path.frame.top() == top; };
  if (std::all_of(paths.begin(), paths.end(), agrees)) return top;
  for (Path& path : paths) {
    if (!path.frame.top()) continue;
    ir.switch_to(path.block);
    path.frame.flush_all();
    path.frame.store_top();
  }
  return std::nullopt;
}

}  // namespace

Path merge_paths(Builder& ir, Paths& paths) {
  BlockIndex dominator = paths[0].block;
  FuelOwed fuel = paths[0].fuel;
  int end = SymbolicFrame::function_slot;
  for (const Path& path : paths) {
    dominator = ir.common_dominator(dominator, path.block);
    // The path that jumped furthest ahead has least to pay, and may then need no code at all.
    fuel.uncharged = std::min(fuel.uncharged, path.fuel.uncharged);
    fuel.unchecked = std::max(fuel.unchecked, path.fuel.unchecked);
    end = std::max(end, path.frame.end());
  }

  Path merged{ir.new_block(dominator), SymbolicFrame(ir), KnownMemory(paths[0].memory.shared()),
              fuel};
  ir.graph.block(merged.block).is_cold =
      std::all_of(paths.begin(), paths.end(),
                  [&](const Path& path) { return ir.graph.block(path.block).is_cold; });
  merged.frame.set_top(merge_tops(ir, paths));
  const auto has_same_records = [&](const Path& path) {
    return path.frame.recorded_frame == paths[0].frame.recorded_frame;
  };
  if (std::all_of(paths.begin(), paths.end(), has_same_records))
    merged.frame.recorded_frame = paths[0].frame.recorded_frame;
  merged.frame.reserve(end);
  SlotMerger slots(ir, paths, merged.block);
  for (int index = SymbolicFrame::function_slot; index < end; ++index)
    merged.frame.set_slot(index, slots.merge(index));

  merged.memory = std::move(paths[0].memory);
  // With no common dominator, some path has just come back from a call.
  if (dominator == root_block) merged.memory.forget(~MemorySet{0});
  for (std::size_t number = 0; number < paths.size(); ++number) {
    const Path& path = paths[number];
    if (number > 0) merged.memory.keep_common_with(path.memory);
    ir.switch_to(path.block);
    if (const int owed = path.fuel.uncharged - fuel.uncharged; owed != 0)
      ir.append({.operation = Operation::charge_fuel, .immediate = owed});
    ir.jump(merged.block, std::move(slots.arguments(number)));
  }
  ir.switch_to(merged.block);
  for (const auto& [place, value] : slots.facts()) {
    if (dominator != root_block) merged.memory.note(place, value);
  }
  return merged;
}

}  // namespace ember::jit
