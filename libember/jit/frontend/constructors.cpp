// Table constructors, apart from their named fields.
#include "jit/frontend/array_part.h"
#include "jit/frontend/calls.h"
#include "jit/frontend/instructions.h"
#include "vm/semantics.h"

namespace ember::jit {
namespace {

// As Table::construct does.
Ref allocate_table(Walk& walk, std::size_t slots, int items, std::uint16_t site) {
  Builder& ir = walk.ir;
  Shape* empty = walk.state.shapes.empty;
  alignas(Table) std::array<std::byte, Table::allocation_size(Table::max_inline_values)> cell;
  Table* model = Table::construct(cell.data(), empty, slots, items);
  model->site = site;
  const Ref table =
      allocate(walk, Table::allocation_size(model->inline_count), model, offsetof(Table, shape));
  store_member(walk, Memory::shape, table, offsetof(Table, shape), walk.constants.object(empty));
  store_member(walk, Memory::metatable, table, offsetof(Table, metatable), zero);
  store_member(walk, Memory::items, table, offsetof(Table, items),
               items == 0
                   ? ir.word(model->items)
                   : ir.add(table, static_cast<std::int64_t>(Table::allocation_size(slots))));
  store_member(walk, Memory::slots, table, offsetof(Table, slots), ir.add(table, sizeof(Table)));
  walk.memory.note({Memory::flags, table}, zero);
  walk.memory.note({Memory::length, table}, zero);
  walk.memory.note({Memory::item_capacity, table}, ir.word(items));
  walk.memory.note({Memory::slot_capacity, table}, ir.word(static_cast<Integer>(slots)));
  walk.memory.note({Memory::item_types, table}, ir.word(model->item_types));
  if (items > 0) ir.store(tag_address(walk, table, zero), nil.tag, 1);
  return table;
}

void initialize_by_helper(Walk& walk, int first, int count) {
  Builder& ir = walk.ir;
  const Instruction& instruction = walk.here.instruction();
  walk.frame.flush_from(first - 1);
  const Ref number =
      count != all_values
          ? ir.word(count)
          : ir.binary(Operation::shift_signed,
                      ir.binary(Operation::subtract, load_from_thread(walk, offsetof(Thread, top)),
                                slot_pointer(ir, first)),
                      ir.word(std::countr_zero(sizeof(Value))));
  try_helper(walk, helpers::initialize_items,
             {slot_pointer(ir, first - 1), number, ir.word(instruction.c),
              ir.word(instruction.b == all_values ? 1 : 0)});
  walk.memory.clobber(table_layout);
}

}  // namespace

void lower_new_table(Walk& walk) {
  const auto [opcode, a, items, fields] = walk.here.instruction();
  const std::size_t slots = expected_slots(walk.state, walk.here.feedback());
  const auto site = static_cast<std::uint16_t>(walk.here.feedback().payload);
  // Larger hints are charged for.
  if (static_cast<std::size_t>(items) + fields >= State::bytes_per_instruction)
    return leave_to_interpreter(walk);
  const Ref table =
      Table::inline_values_for(slots, items) <= Table::max_inline_values
          ? allocate_table(walk, slots, items, site)
          : try_helper(walk, helpers::new_table,
                       {walk.ir.word(items), walk.ir.word(static_cast<Integer>(slots)),
                        walk.ir.word(site)});
  assign(walk, a, tagged(Tag::table, table));
}

void lower_init_items(Walk& walk) {
  if (walk.here.has_failed(Speculation::feedback)) return leave_to_interpreter(walk);
  const Instruction& instruction = walk.here.instruction();
  const int first = walk.here.slot_of(instruction.a + 1);
  const int count = count_values(walk, instruction.a + 1);
  const Ref table = walk.guards.expect(operand(walk, instruction.a), Tag::table);
  const auto by_helper = [&] { initialize_by_helper(walk, first, count); };
  const bool fits = count > 0 && count <= walk.ir.constant_of(item_capacity_of(walk, table));
  if (!fits || instruction.c != 0 || (instruction.b == all_values && is_charged_for(count)))
    return by_helper();

  Paths others;
  walk.flow.divert(!is_zero(length_of(walk, table)), others);
  walk.flow.divert(is_dictionary(walk, table), others);
  const Test ends_in_nil = is(walk.frame.read(first + count - 1), Tag::nil);
  walk.here.has_failed(Speculation::fast_path)
      ? walk.flow.divert(ends_in_nil, others)
      : walk.guards.require(!ends_in_nil, Speculation::fast_path);
  Ref types = zero;
  for (int index = 0; index < count; ++index) {
    const Tagged item = walk.frame.read(first + index);
    types = walk.ir.binary(Operation::bit_or, types, item_type_of(walk, item));
    write_new_item(walk, table, walk.ir.word(index + 1), item);
  }
  widen_items(walk, table, types);
  set_length(walk, table, walk.ir.word(count));
  walk.flow.or_else(others, by_helper);
}

}  // namespace ember::jit
