// Table constructors.
#include <algorithm>
#include <cstring>

#include "jit/helpers.h"
#include "jit/translator.h"
#include "vm/semantics.h"

namespace ember::jit {

// The cell begins with a copy of the model.
Ref Translator::allocate(std::size_t size, const void* model, std::size_t model_size) {
  const Ref cell = builder_.append({.operation = Operation::allocate,
                                    .type = Type::word,
                                    .exit = new_exit(Doubt::none),
                                    .immediate = static_cast<std::int64_t>(size)});
  for (std::size_t offset = 0; offset < model_size; offset += sizeof(std::int64_t)) {
    std::int64_t bits = 0;
    std::memcpy(&bits, static_cast<const char*>(model) + offset,
                std::min(sizeof bits, model_size - offset));
    builder_.store({cell, static_cast<std::int64_t>(offset)}, builder_.word(bits));
  }
  return cell;
}

void Translator::translate_new_table() {
  const auto [opcode, a, items, fields] = instruction();
  const std::size_t slots = expected_slots(state_, linked());
  if (static_cast<std::size_t>(items) + fields >= State::bytes_per_instruction)
    return leave_to_interpreter();
  if (slots + items > Table::max_inline_values) {
    const Ref table = call_helper(helpers::new_table,
                                  {builder_.word(items), builder_.word(static_cast<Integer>(slots)),
                                   builder_.word(static_cast<Integer>(linked().payload))});
    return assign(a, {tag(Tag::table), table});
  }

  alignas(Table) std::array<std::byte, sizeof(Table)> model{};
  Table::construct(model.data(), state_.shapes.empty, slots, items)->site =
      static_cast<std::uint16_t>(linked().payload);
  const Ref table =
      allocate(Table::allocation_size(slots + items), model.data(), offsetof(Table, shape));
  const Ref zero = builder_.zero();
  store_member(Memory::shape, table, offsetof(Table, shape), object(state_.shapes.empty));
  store_member(Memory::metatable, table, offsetof(Table, metatable), zero);
  store_member(Memory::items, table, offsetof(Table, items),
               builder_.add(table, static_cast<std::int64_t>(Table::allocation_size(slots))));
  store_member(Memory::slots, table, offsetof(Table, slots), builder_.add(table, sizeof(Table)));
  note(Memory::flags, table, 0, {0, zero});
  note(Memory::length, table, 0, {0, zero});
  note(Memory::item_capacity, table, 0, {0, builder_.word(items)});
  note(Memory::slot_capacity, table, 0, {0, builder_.word(static_cast<Integer>(slots))});
  assign(a, {tag(Tag::table), table});
}

void Translator::translate_init_items() {
  const int a = instruction().a;
  const int first = active_->base + a + 1;
  if (doubts(Doubt::feedback)) return leave_to_interpreter();
  const int count = value_count(a + 1);
  const bool takes_all = instruction().b == all_values;
  const Ref table = expect(operand(a), Tag::table);
  const auto capacity = builder_.constant_of(
      load_member(Memory::item_capacity, table, offsetof(Table, item_capacity), 4));
  Paths done;
  if (count > 0 && count <= capacity && instruction().c == 0 &&
      (!takes_all || count < static_cast<int>(State::values_per_instruction))) {
    Paths others;
    divert(!is_zero(length_of(table)), others);
    divert(is_dictionary(table), others);
    const Test ends_in_nil = is(read(first + count - 1), Tag::nil);
    doubts(Doubt::shortcut) ? divert(ends_in_nil, others) : guard(!ends_in_nil, Doubt::shortcut);
    for (int index = 0; index < count; ++index)
      write_item(table, builder_.word(index + 1), read(first + index));
    store_member(Memory::length, table, offsetof(Table, length), builder_.word(count), 4);
    join(done);
    merge(std::move(others));
  }
  if (!path_.dead) {
    for (int index = first - 1; index + 1 < static_cast<int>(path_.slots.size()); ++index)
      flush(index);
    const Ref number =
        count >= 0
            ? builder_.word(count)
            : builder_.binary(Operation::shift_signed,
                              builder_.binary(Operation::subtract,
                                              builder_.load({thread_, offsetof(Thread, top)}),
                                              slot_pointer(first)),
                              builder_.word(4));
    call_helper(helpers::initialize_items,
                {slot_pointer(first - 1), number, builder_.word(instruction().c),
                 builder_.word(takes_all ? 1 : 0)});
    clobber(table_layout);
  }
  join(done);
  merge(std::move(done));
}

}  // namespace ember::jit
