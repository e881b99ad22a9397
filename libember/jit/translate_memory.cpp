// Remembering what memory holds, so that a second read costs nothing; and upvalues and closures.
#include <algorithm>

#include "jit/helpers.h"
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

// The upvalue that every closure of a function probably has: one that was inherited from a function
// with a single closure, or captured from a main chunk.
Upvalue* likely_upvalue(const Function& function, int index) {
  Closure* sample = function.first_closure;
  if (sample != nullptr && function.closure_count == 1) return sample->upvalues()[index];
  if (function.parent == nullptr) return nullptr;
  const Capture& capture = function.prototype.captures[index];
  if (!capture.from_register) return likely_upvalue(*function.parent, capture.index);
  return function.parent->parent == nullptr && sample != nullptr ? sample->upvalues()[index]
                                                                 : nullptr;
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

Ref Translator::upvalue(int index) {
  const Ref closure = word_of(read(active_->base - 1));
  auto* fixed = known_object<Closure>(closure, ObjectKind::closure);
  if (fixed != nullptr && fixed->code == &active_->function) {
    fixed->flags |= Closure::assumed_constant;
    code_.dependencies.push_back({fixed, nullptr});
    return object(fixed->upvalues()[index]);
  }
  const Ref loaded = load_member(Memory::unchanging, closure, Closure::allocation_size(index));
  Upvalue* likely = doubts(Doubt::constant) ? nullptr : likely_upvalue(active_->function, index);
  if (likely != nullptr) guard({Condition::equal, loaded, object(likely)}, Doubt::constant);
  return builder_.resolve(loaded);
}

Address Translator::upvalue_address(Ref upvalue) {
  const auto* fixed = known_object<Upvalue>(upvalue, ObjectKind::upvalue);
  if (fixed != nullptr && !fixed->is_open()) return {upvalue, offsetof(Upvalue, closed)};
  return {load_member(Memory::upvalue_location, upvalue, offsetof(Upvalue, location))};
}

Tagged Translator::read_upvalue(int index) {
  const Ref variable = upvalue(index);
  auto* fixed = known_object<Upvalue>(variable, ObjectKind::upvalue);
  if (fixed != nullptr && fixed->is_constant()) {
    fixed->flags |= Upvalue::assumed_constant;
    code_.dependencies.push_back({fixed, nullptr});
    return constant(*fixed->location);
  }
  if (const auto known = recall(Memory::upvalue, variable)) return *known;
  const Tagged value = load_value(upvalue_address(variable));
  note(Memory::upvalue, variable, 0, value);
  return value;
}

void Translator::translate_set_upvalue() {
  const Tagged value = operand(instruction().b);
  const Ref variable = upvalue(instruction().a);
  forget_shared_slots();
  store_value(upvalue_address(variable), value,
              recall(Memory::upvalue, variable).value_or(Tagged{}).tag);
  barrier(variable, value);
  overwrite(Memory::upvalue, variable, 0, value);
}

void Translator::translate_closure() {
  const int a = instruction().a;
  Function* child = active_->function.children[instruction().b];
  if (child == nullptr || doubts(Doubt::feedback)) return leave_to_interpreter();
  bool captures_itself = false;
  for (const Capture& capture : child->prototype.captures) {
    if (!capture.from_register) continue;
    flush(active_->base + capture.index);
    captures_itself |= capture.index == a;
  }
  const Ref parent = word_of(read(active_->base - 1));
  const Ref closure = call_helper(helpers::new_closure,
                                  {parent, builder_.word(child), slot_pointer(active_->base)});
  note(Memory::unchanging, closure, builder_.word(offsetof(Closure, code)),
       {0, builder_.word(static_cast<Code*>(child))});
  assign(a, {tag(Tag::closure), closure});
  if (captures_itself) flush(active_->base + a);
}

// False if a variable may have a `__close` to call, which is the interpreter's job.
bool Translator::close_from(int register_index) {
  const OpenRegisters& open = active_->profile.open_at(active_->offset);
  const RegisterSet closed = registers_from(register_index);
  // A generic `for` that was compiled from its start is known to have nothing to close.
  const bool started_elsewhere = active_->frame == 0 && code_.entry != &code_.function.prologue;
  if ((open.to_close & closed).any() && (active_->profile.marks_to_close || started_elsewhere)) {
    if (doubts(Doubt::entry_types)) return false;
    guard(is_zero(builder_.load({thread_, offsetof(Thread, to_close_count)}, 4)),
          Doubt::entry_types);
  }
  if ((open.captured & closed).none()) return true;
  call_helper(helpers::close_upvalues, {slot_pointer(active_->base + register_index)}, Doubt::none);
  clobber(set_of({Memory::upvalue_location}));
  return true;
}

}  // namespace ember::jit
