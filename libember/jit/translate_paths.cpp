// Splitting the current path at a branch, and making one path of several where they meet.
#include <algorithm>

#include "jit/translator.h"

namespace ember::jit {

void Translator::kill_path() {
  path_ = {};
  path_.block = nowhere_;
  builder_.switch_to_unreachable(nowhere_);
}

// What holds only on this path is written into it, since other paths will not share its facts.
Path Translator::take_path() {
  const auto resolve = [this](Tagged& value) {
    value = {builder_.resolve(value.tag), builder_.resolve(value.payload)};
  };
  for (Slot& each : path_.slots) {
    resolve(each.value);
    each.stored_tag = builder_.resolve(each.stored_tag);
  }
  for (Known& known : path_.memory) resolve(known.value);
  Path path = std::move(path_);
  kill_path();
  return path;
}

void Translator::resume(Path path) {
  path_ = std::move(path);
  builder_.switch_to(path_.block);
  placed_.resize(graph_.blocks.size());
  if (placed_[path_.block]) return;
  placed_[path_.block] = true;
  builder_.place_block(path_.block);
}

void Translator::join(Paths& paths) {
  if (!path_.dead) paths.push_back(take_path());
}

void Translator::divert(Test test, Paths& paths) {
  if (const auto known = builder_.decide(test); known || path_.dead) {
    if (known == true) join(paths);
    return;
  }
  const auto [taken, onward] = builder_.branch(test);
  Path rest = path_;
  builder_.switch_to(taken);
  path_.block = taken;
  paths.push_back(take_path());
  rest.block = onward;
  resume(std::move(rest));
}

void Translator::go_to(int offset) {
  if (path_.dead) return;
  drop_dead_slots(offset);
  for (const OpenLoop* loop : active_->loops) {
    if (loop->header_offset == offset) return close_loop(*loop);
  }
  join(active_->pending[offset]);
}

void Translator::go_to_if(Test test, int offset) {
  Paths taken;
  divert(test, taken);
  send_forward(std::move(taken), offset);
}

// Their blocks wait for a place in the order until the walk reaches the target.
void Translator::send_forward(Paths paths, int offset) {
  for (Path& path : paths) {
    std::swap(path_, path);
    builder_.switch_to(path_.block);
    drop_dead_slots(offset);
    std::swap(path_, path);
    active_->pending[offset].push_back(std::move(path));
  }
  if (path_.dead) return kill_path();
  builder_.switch_to(path_.block);
}

Slot Translator::merge_slot(Paths& paths, std::size_t index, List<List<Ref>>& arguments,
                            BlockIndex block) {
  const auto all = [&](auto holds) {
    return std::all_of(paths.begin(), paths.end(),
                       [&](Path& path) { return holds(path.slots[index]); });
  };
  const auto on_each_path = [&](auto action) {
    for (std::size_t number = 0; number < paths.size(); ++number) {
      resume(std::move(paths[number]));
      action(number);
      paths[number] = std::move(path_);
    }
  };
  const int position = static_cast<int>(index) - 1;
  const Slot first = paths[0].slots[index];
  if (first.value.payload != 0 && all([&](const Slot& each) { return each == first; }))
    return first;
  const bool same_tag = all([&](const Slot& each) { return each.value.tag == first.value.tag; });
  const bool typed = same_tag && graph_.is_constant(first.value.tag);
  const bool dirty = !all([](const Slot& each) { return !each.dirty; });

  // Where some path has the value only on the stack, it is read there if that keeps a known type in
  // a register. Otherwise the other paths store theirs.
  if (!all([](const Slot& each) { return each.value.payload != 0; }) && !(typed && dirty)) {
    if (dirty) on_each_path([&](std::size_t) { flush(position); });
    return typed ? Slot{{first.value.tag, 0}, first.value.tag} : Slot{};
  }
  Slot merged{first.value, first.stored_tag, dirty};
  if (!all([&](const Slot& each) { return each.stored_tag == first.stored_tag; }))
    merged.stored_tag = 0;
  if (!same_tag) {
    merged.value.tag = builder_.phi(block, Type::word);
    on_each_path([&](std::size_t number) { arguments[number].push_back(read(position).tag); });
    if (!dirty) merged.stored_tag = merged.value.tag;
  }
  if (!same_tag ||
      !all([&](const Slot& each) { return each.value.payload == first.value.payload; })) {
    const Type type = typed && first.value.tag == tag(Tag::floating) ? Type::real : Type::word;
    merged.value.payload = builder_.phi(block, type);
    on_each_path([&](std::size_t number) {
      arguments[number].push_back(builder_.as_type(type, read(position).payload));
    });
  }
  return merged;
}

void Translator::merge(Paths paths) {
  if (paths.empty()) return;
  placed_.resize(graph_.blocks.size());
  if (paths.size() == 1 && (!placed_[paths[0].block] || paths[0].block == graph_.order.back())) {
    return resume(std::move(paths[0]));
  }

  Path merged;
  merged.dead = false;
  merged.top = paths[0].top;
  merged.unspent_fuel = paths[0].unspent_fuel;
  BlockIndex dominator = paths[0].block;
  std::size_t slot_count = 0;
  for (const Path& path : paths) {
    if (path.top != paths[0].top) merged.top = -1;
    // The path that jumped furthest ahead has least to pay, and may then need no block at all.
    merged.unspent_fuel = std::min(merged.unspent_fuel, path.unspent_fuel);
    merged.unchecked_fuel = std::max(merged.unchecked_fuel, path.unchecked_fuel);
    dominator = builder_.common_dominator(dominator, path.block);
    slot_count = std::max(slot_count, path.slots.size());
  }
  for (Path& path : paths) {
    resume(std::move(path));
    if (path_.top != merged.top) {
      flush_all();
      builder_.store({thread_, offsetof(Thread, top)}, slot_pointer(path_.top));
    }
    path_.slots.resize(slot_count);
    path = std::move(path_);
  }

  merged.block = builder_.new_block(dominator);
  List<List<Ref>> arguments(paths.size());
  merged.slots.reserve(slot_count);
  for (std::size_t index = 0; index < slot_count; ++index) {
    merged.slots.push_back(merge_slot(paths, index, arguments, merged.block));
  }
  merged.memory = std::move(paths[0].memory);
  if (dominator == 0) merged.memory.clear();  // Some path has just come back from a call.
  for (const Path& path : std::span(paths.data() + 1, paths.size() - 1)) {
    // What paths have in common they mostly learnt before they parted, and so in the same order.
    auto rest = path.memory.begin();
    std::erase_if(merged.memory, [&](const Known& known) {
      if (const auto found = std::find(rest, path.memory.end(), known);
          found != path.memory.end()) {
        rest = found + 1;
        return false;
      }
      return std::find(path.memory.begin(), rest, known) == rest;
    });
  }
  for (std::size_t number = 0; number < paths.size(); ++number) {
    builder_.switch_to(paths[number].block);
    if (const int owed = paths[number].unspent_fuel - merged.unspent_fuel; owed != 0) {
      builder_.append({.operation = Operation::spend, .immediate = owed});
    }
    builder_.jump(merged.block, std::move(arguments[number]));
  }
  resume(std::move(merged));
}

}  // namespace ember::jit
