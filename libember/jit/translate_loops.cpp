// Loops: their shape in the graph, and the instructions of a numeric `for`.
#include <algorithm>

#include "jit/helpers.h"
#include "jit/translator.h"

namespace ember::jit {
namespace {

constexpr int max_peeled_length = 250;
constexpr std::size_t max_nodes_for_peeling = 3000;

}  // namespace

// A walk over the body in which the loop is not yet open treats each back edge as a jump to the
// next walk. That serves for the peeled first pass, and for a way into the middle of the loop.
void Translator::walk_loop(int header) {
  Activation& activation = *active_;
  const int last = activation.profile.loop_end[header];
  go_to(header);
  const auto inside = activation.pending.upper_bound(header);
  if (inside != activation.pending.end() && inside->first <= last) walk_range(header, last, true);

  const auto enter = [&] {
    if (activation.pending.contains(header))
      merge(std::move(activation.pending.extract(header).mapped()));
    return !path_.dead;
  };
  if (!enter()) return;
  Lessons::Loop& lesson = lessons_.loops[site(header)];
  if (lessons_.pessimistic) lesson = {lesson.has_call, ~MemorySet{0}, ~RegisterSet()};
  const std::vector<int>& ends = activation.profile.loop_end;
  const bool is_innermost = std::all_of(ends.begin() + header + 1, ends.begin() + last + 1,
                                        [](int end) { return end < 0; });
  if (is_innermost && !lesson.has_call && last - header <= max_peeled_length &&
      graph_.nodes.size() < max_nodes_for_peeling) {
    // Both copies of the body should inline the same calls.
    const int inlined_before = inlined_instructions_;
    OpenLoop first_pass{header, {}, {}, &lesson, static_cast<Ref>(graph_.nodes.size()), true};
    open_loops_.push_back(&first_pass);
    walk_range(header, last, true);
    open_loops_.pop_back();
    if (!enter()) return;
    inlined_instructions_ = inlined_before;
  } else {
    // Finding out would take another walk, for the little that is known before such a loop.
    lesson.written = ~set_of({Memory::unchanging});
  }

  OpenLoop loop{header, {}, {}, &lesson, 0};
  open_loop(loop, last);
  activation.loops.push_back(&loop);
  open_loops_.push_back(&loop);
  walk_range(header, last, true);
  open_loops_.pop_back();
  activation.loops.pop_back();
}

void Translator::open_loop(OpenLoop& loop, int last) {
  const Lessons::Loop& lesson = *loop.lesson;
  const Prototype& prototype = active_->function.prototype;
  for (int offset = loop.header_offset; offset <= last; ++offset) {
    const Instruction& each = prototype.code[offset];
    loop.assigned |= register_use(prototype, each).writes;
    if (each.opcode == Opcode::each_call) loop.assigned.set(each.a + 3);  // A traversal's position.
  }
  active_->offset = loop.header_offset;
  path_.top = -1;
  check_fuel(loop.header_offset);
  forget_shared_slots();
  const RegisterSet& live = active_->profile.live[loop.header_offset];
  const RegisterSet shared =
      active_->profile.shared & active_->profile.open_at(loop.header_offset).captured;

  // Nothing survives a real call in a register, so such a loop keeps its variables on the stack.
  const BlockIndex header = builder_.new_block(lesson.has_call ? 0 : path_.block);
  graph_.blocks[header].is_loop = true;
  List<Ref> arguments;
  path_.slots.resize(
      std::max<std::size_t>(path_.slots.size(), active_->base + prototype.register_count + 1));
  for (int index = -1; index + 1 < static_cast<int>(path_.slots.size()); ++index) {
    const int number = index - active_->base;
    const bool varies = number >= 0 && (number >= max_registers || loop.assigned[number]);
    if (varies && (number >= max_registers || !live[number] || shared[number])) {
      slot(index) = {};
      continue;
    }
    const bool keeps_tag = graph_.is_constant(builder_.resolve(slot(index).value.tag)) &&
                           !(varies && lesson.changes_type[number]);
    if (!varies || lesson.has_call) flush(index);
    if (lesson.has_call) {
      const Tagged value = slot(index).value;
      const Ref kept_tag = keeps_tag ? builder_.resolve(value.tag) : 0;
      const bool keeps_payload = keeps_tag && !varies && builder_.constant_of(value.payload);
      slot(index) = {{kept_tag, keeps_payload ? builder_.resolve(value.payload) : 0}, kept_tag};
    } else if (varies) {
      const Tagged value = read(index);
      const Type type = keeps_tag && known_tag(value) == Tag::floating ? Type::real : Type::word;
      if (!keeps_tag) arguments.push_back(value.tag);
      arguments.push_back(builder_.as_type(type, value.payload));
      const Ref merged_tag = keeps_tag ? value.tag : builder_.phi(header, Type::word);
      slot(index) = {{merged_tag, builder_.phi(header, type)}, 0, true};
    }
  }
  std::erase_if(path_.memory, [&](const Known& known) {
    return lesson.has_call || (memory_bit(known.kind, known.index) & lesson.written) != 0;
  });
  builder_.jump(header, std::move(arguments));
  loop.header = take_path();
  loop.header.block = header;
  loop.first_node = static_cast<Ref>(graph_.nodes.size());
  resume(loop.header);
}

void Translator::close_loop(const OpenLoop& loop) {
  List<Ref> arguments;
  for (int index = -1; index + 1 < static_cast<int>(loop.header.slots.size()); ++index) {
    const Slot& expected = loop.header.slots[index + 1];
    const int number = index - active_->base;
    if (!expected.dirty) flush(index);
    if (number < 0 || number >= max_registers || !loop.assigned[number]) continue;
    if (graph_.is_constant(expected.value.tag) &&
        builder_.resolve(slot(index).value.tag) != expected.value.tag) {
      loop.lesson->changes_type.set(number);
      lessons_.learnt = true;
    }
    if (!expected.dirty) continue;
    const Tagged value = read(index);
    if (!graph_.is_constant(expected.value.tag)) arguments.push_back(value.tag);
    arguments.push_back(builder_.as_type(graph_[expected.value.payload].type, value.payload));
  }
  path_.top = -1;
  // Another way through the same instruction may still need the snapshot.
  Snapshot at_start = std::move(snapshot_);
  check_fuel(loop.header_offset);
  snapshot_ = std::move(at_start);
  snapshot_index_.reset();
  builder_.jump(loop.header.block, std::move(arguments));
  kill_path();
}

void Translator::translate_for_prepare() {
  const auto [opcode, a, b, after] = instruction();
  const Tagged start = operand(a);
  const Tagged limit = operand(a + 1);
  const Tagged step = operand(a + 2);
  const unsigned start_kinds = kinds_of(start, linked().first_kinds());
  const unsigned limit_kinds = kinds_of(limit, linked().second_kinds());
  const unsigned step_kinds = kinds_of(step, linked().first_kinds());
  if (doubts(Doubt::feedback) || ((start_kinds | limit_kinds | step_kinds) & ~seen::number) != 0) {
    return leave_to_interpreter();
  }
  const auto begin = [&, a = a, after = after](Tag type, Ref first, Ref last, Ref stride) {
    const Ref zero = builder_.as_type(graph_[stride].type, builder_.zero());
    guard({Condition::not_equal, stride, zero});
    const auto known_stride = builder_.constant_of(stride);
    const Test rises = known_stride
                           ? Test{Condition::less, builder_.zero(), builder_.word(*known_stride)}
                           : Test{Condition::less, zero, stride};
    go_to_if(
        {Condition::less, builder_.select(rises, last, first), builder_.select(rises, first, last)},
        after);
    if (type == Tag::integer && known_stride != 1 && known_stride != -1) {
      last = call_helper(helpers::last_loop_value, {first, last, stride}, Doubt::none);
    }
    assign(a, {tag(type), first});
    assign(a + 1, {tag(type), last});
    assign(a + 2, {tag(type), stride});
    assign(a + 3, {tag(type), first});
  };
  by_number_kinds(
      start, start_kinds, step, step_kinds,
      [&](Ref first, Ref stride) {
        if (limit_kinds == seen::integer)
          return begin(Tag::integer, first, expect(limit, Tag::integer), stride);
        guard({Condition::less, builder_.zero(), stride});
        if_else(
            is(limit, Tag::integer), [&] { begin(Tag::integer, first, word_of(limit), stride); },
            [&] {
              const Ref floor =
                  builder_.unary(Operation::round, Type::real, expect(limit, Tag::floating), 1);
              const Ref whole = builder_.unary(Operation::truncate, Type::word, floor);
              // Past the integers, as with `math.huge`, the loop runs as far as they go.
              const Ref last =
                  builder_.select({Condition::at_most, builder_.real(0x1p63), floor},
                                  builder_.word(std::numeric_limits<Integer>::max()), whole);
              guard(
                  {Condition::not_equal, last, builder_.word(std::numeric_limits<Integer>::min())});
              begin(Tag::integer, first, last, stride);
            });
      },
      [&] {
        guard(!is_zero(builder_.binary(
            Operation::bit_or, builder_.binary(Operation::bit_xor, start.tag, tag(Tag::integer)),
            builder_.binary(Operation::bit_xor, step.tag, tag(Tag::integer)))));
        const Ref first = as_real(start, start_kinds);
        const Ref last = as_real(limit, limit_kinds);
        begin(Tag::floating, first, last, as_real(step, step_kinds));
      });
}

void Translator::translate_for_loop() {
  const int a = instruction().a;
  const int body = instruction().c;
  const int after = active_->offset + 1;
  const Tagged index = operand(a);
  const Tagged limit = operand(a + 1);
  const Tagged step = operand(a + 2);
  const auto go_round = [&](Tagged next) {
    assign(a, next);
    assign(a + 3, next);
    go_to(body);
  };
  // The interpreter trusts the step's type for all three values, and so may this.
  if_else(
      is(step, Tag::integer),
      [&] {
        go_to_if({Condition::equal, word_of(index), word_of(limit)}, after);
        go_round(
            {tag(Tag::integer), builder_.binary(Operation::add, word_of(index), word_of(step))});
      },
      [&] {
        if (!linked().has_seen(seen::floating) && !known_tag(step) && !doubts(Doubt::feedback))
          return exit();
        const Ref stride = builder_.as_type(Type::real, step.payload);
        const Ref last = builder_.as_type(Type::real, limit.payload);
        const Ref next =
            builder_.binary(Operation::add, builder_.as_type(Type::real, index.payload), stride);
        if_else(
            {Condition::less, builder_.real(0), stride},
            [&] { go_to_if({Condition::not_at_most, next, last}, after); },
            [&] { go_to_if({Condition::not_at_most, last, next}, after); });
        go_round({tag(Tag::floating), next});
      });
}

}  // namespace ember::jit
