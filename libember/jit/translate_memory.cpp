// Remembering what memory holds, so that a second read costs nothing.
#include <algorithm>

#include "jit/translator.h"

namespace ember::jit {
namespace {

constexpr std::size_t max_known = 80;

// Whether two indices are surely different: the same node plus different constants.
bool are_distinct(const Graph& graph, Ref first, Ref second) {
  const auto split = [&](Ref ref) -> std::pair<Ref, std::int64_t> {
    if (graph.is_constant(ref)) return {0, graph[ref].immediate};
    const Ref variable = graph[ref].inputs[0];
    if (graph.points_into(ref, variable)) return {variable, graph[graph[ref].inputs[1]].immediate};
    return {ref, 0};
  };
  const auto [first_variable, first_offset] = split(first);
  const auto [second_variable, second_offset] = split(second);
  return first_variable == second_variable && first_offset != second_offset;
}

}  // namespace

MemorySet Translator::memory_bit(Memory kind, Ref index) {
  constexpr int first_field = static_cast<int>(Memory::field);
  if (kind != Memory::field) return MemorySet{1} << static_cast<int>(kind);
  // By address, since node numbers differ from one walk to the next.
  const auto next = static_cast<int>(lessons_.field_numbers.size());
  const int number =
      lessons_.field_numbers.try_emplace(graph_[index].immediate, next).first->second;
  return MemorySet{1} << (first_field + number % (64 - first_field));
}

std::optional<Tagged> Translator::recall(Memory kind, Ref object, Ref index) {
  object = builder_.resolve(object);
  for (const Known& known : path_.memory) {
    if (known.kind == kind && known.object == object && known.index == index) {
      return Tagged{builder_.resolve(known.value.tag), builder_.resolve(known.value.payload)};
    }
  }
  return std::nullopt;
}

void Translator::note(Memory kind, Ref object, Ref index, Tagged value) {
  if (path_.memory.size() == max_known) {
    path_.memory.erase(path_.memory.begin(), path_.memory.begin() + max_known / 4);
  }
  path_.memory.push_back({kind, builder_.resolve(object), index, value});
}

bool Translator::may_alias(Ref first, Ref second) {
  if (first == second) return true;
  // A fresh object is none of the things that were known before it was made.
  const Ref later = std::max(first, second);
  const auto is_fresh = [&](Ref ref) { return graph_[ref].operation == Operation::allocate; };
  const auto is_distinct = [&](Ref ref) { return is_fresh(ref) || graph_.is_constant(ref); };
  if (is_fresh(later) || (is_distinct(first) && is_distinct(second))) return false;
  const auto first_shape = recall(Memory::shape, first);
  const auto second_shape = recall(Memory::shape, second);
  return !first_shape || !second_shape ||
         !are_distinct(graph_, first_shape->payload, second_shape->payload);
}

void Translator::note_loops_write(MemorySet kinds, Ref object) {
  if (path_.dead) return;
  for (const OpenLoop* loop : open_loops_) {
    if (graph_[object].operation == Operation::allocate && object >= loop->first_node) continue;
    const MemorySet added = kinds & ~loop->lesson->written;
    loop->lesson->written |= kinds;
    if (added == 0) continue;
    lessons_.learnt |= std::any_of(
        loop->header.memory.begin(), loop->header.memory.end(),
        [&](const Known& known) { return (memory_bit(known.kind, known.index) & added) != 0; });
  }
}

void Translator::overwrite(Memory kind, Ref object, Ref index, Tagged value) {
  object = builder_.resolve(object);
  // Marked first, since deciding looks at what else is known.
  for (Known& known : path_.memory) {
    if (known.kind == kind && !are_distinct(graph_, known.index, index) &&
        may_alias(known.object, object)) {
      known.value = {};
    }
  }
  std::erase_if(path_.memory, [](const Known& known) { return known.value == Tagged{}; });
  note(kind, object, index, value);
  note_loops_write(memory_bit(kind, index), object);
}

void Translator::clobber(MemorySet kinds) {
  std::erase_if(path_.memory, [&](const Known& known) {
    return (memory_bit(known.kind, known.index) & kinds) != 0;
  });
  note_loops_write(kinds, 0);
}

Ref Translator::load_member(Memory kind, Ref object, std::size_t offset, int width) {
  const auto position = static_cast<std::int64_t>(offset);
  const Ref index = kind == Memory::unchanging ? builder_.word(position) : 0;
  if (const auto known = recall(kind, object, index)) return known->payload;
  const Ref value = builder_.load({object, position}, width);
  note(kind, object, index, {0, value});
  return value;
}

void Translator::store_member(Memory kind, Ref object, std::size_t offset, Ref value, int width) {
  builder_.store({object, static_cast<std::int64_t>(offset)}, value, width);
  overwrite(kind, object, 0, {0, value});
}

}  // namespace ember::jit
