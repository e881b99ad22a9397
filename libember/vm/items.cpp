// Handlers for table constructors, and for indexing with anything but a constant field name.
#include <utility>

#include "vm/control.h"
#include "vm/machine.h"
#include "vm/semantics.h"
#include "vm/specialize.h"

namespace ember {
namespace {

EMBER_QUICK_HANDLER(new_small_table) {
  State& state = thread->state;
  const std::size_t slots = expected_slots(state, *pc);
  const std::size_t values = Table::inline_values_for(slots, pc->b);
  void* cell = values <= Table::max_inline_values
                   ? state.heap.allocator.try_allocate(Table::allocation_size(values))
                   : nullptr;
  if (cell == nullptr) [[unlikely]]
    EMBER_DEFER(settled_handler);
  Table* table = Table::construct(cell, state.shapes.empty, slots, pc->b);
  table->site = static_cast<std::uint16_t>(pc->payload);
  at(base, pc->a) = table;
  EMBER_NEXT();
}

EMBER_QUICK_HANDLER(init_first_items) {
  const Value* window = &at(base, pc->a);
  EMBER_EXPECT(window[0].is_table());
  Table* table = window[0].as_table();
  const auto count = static_cast<std::uint32_t>(pc->b);
  if (table->length != 0 || table->item_capacity < count || table->needs_barrier ||
      table->is_dictionary() || window[count].is_nil()) [[unlikely]] {
    EMBER_DEFER(settled_handler);
  }
  std::uint64_t* items = table->items;
  Tag* tags = table->item_tags();
  ItemTypes types = table->item_types;
  for (std::uint32_t index = 1; index <= count; ++index) {
    items[index] = window[index].payload;
    tags[index] = window[index].tag;
    types |= item_type::of(window[index].tag);
  }
  table->item_types = types;
  table->length = count;
  EMBER_NEXT();
}

// For a plain key that the table itself lacks.
template <bool ConstantKey>
[[gnu::noinline]] EMBER_HANDLER(get_inherited_by_key) {
  EMBER_EXPECT_OR(get_by_metamethod,
                  get_inherited(thread->state, at(base, pc->b).as_table()->metatable,
                                key_at<ConstantKey>(pc, base, pc->c), at(base, pc->a)));
  EMBER_NEXT();
}

template <bool ConstantKey>
[[gnu::noinline]] EMBER_HANDLER(get_by_key) {
  const Value& object = at(base, pc->b);
  const Value& key = key_at<ConstantKey>(pc, base, pc->c);
  EMBER_EXPECT_OR(get_by_metamethod, object.is_table());
  EMBER_EXPECT_OR(settled_handler, is_plain_key(key));
  const Table* table = object.as_table();
  if (const Value found = get_by_plain_key(table, key); !found.is_nil()) {
    at(base, pc->a) = found;
    EMBER_NEXT();
  }
  EMBER_EXPECT_OR(get_inherited_by_key<ConstantKey>, lacks(table->metatable, Metamethod::index));
  at(base, pc->a).tag = Tag::nil;
  EMBER_NEXT();
}

// For keys that have all been strings so far.
EMBER_QUICK_HANDLER(get_by_name) {
  const Value& object = at(base, pc->b);
  const Value& key = at(base, pc->c);
  EMBER_EXPECT_OR(get_by_key<false>,
                  object.is_table() && key.is_string() && key.as_string()->is_short());
  const Value* found = object.as_table()->find_field(key.as_string());
  if (found != nullptr && !found->is_nil()) {
    at(base, pc->a) = *found;
    EMBER_NEXT();
  }
  EMBER_EXPECT_OR(get_inherited_by_key<false>,
                  lacks(object.as_table()->metatable, Metamethod::index));
  at(base, pc->a).tag = Tag::nil;
  EMBER_NEXT();
}

// For integer keys that are not always those of items.
template <bool ConstantKey>
EMBER_QUICK_HANDLER(get_item_or_other) {
  const Value& object = at(base, pc->b);
  const Value& key = key_at<ConstantKey>(pc, base, pc->c);
  EMBER_EXPECT_OR(get_by_key<ConstantKey>,
                  object.is_table() && is_array_key(object.as_table(), key));
  const Value item = object.as_table()->item(key.payload);
  if (object.as_table()->metatable != nullptr) [[unlikely]]
    EMBER_EXPECT_OR(get_by_key<ConstantKey>, !item.is_nil());
  at(base, pc->a) = item;
  EMBER_NEXT();
}

template <bool ConstantKey, bool ConstantValue>
VmInstruction* set_raw(Thread& thread, VmInstruction* pc) {
  Value* base = thread.frame->base;
  begin_slow_path(thread, pc, frame_end(base));
  at(base, pc->a)
      .as_table()
      ->set(thread.state, key_at<ConstantKey>(pc, base, pc->b),
            stored_item<ConstantValue>(pc, base));
  return pc + 1;
}

template <bool ConstantKey, bool ConstantValue>
[[gnu::noinline]] EMBER_HANDLER(set_by_key) {
  const Value& object = at(base, pc->a);
  EMBER_EXPECT_OR(set_by_metamethod, object.is_table());
  Table* table = object.as_table();
  const Value& key = key_at<ConstantKey>(pc, base, pc->b);
  const Value& value = stored_item<ConstantValue>(pc, base);
  EMBER_EXPECT_OR(remember_table,
                  !Heap::needs_barrier(table, value) && !Heap::needs_barrier(table, key));
  if (try_set(table, key, value)) EMBER_NEXT();
  EMBER_EXPECT_OR(set_by_metamethod, lacks(table->metatable, Metamethod::new_index));
  EMBER_DEFER(slow_handler<set_raw<ConstantKey, ConstantValue>>);
}

// For an index in the array part, where the old value or the new one is nil.
template <bool ConstantKey, bool ConstantValue>
[[gnu::noinline]] EMBER_HANDLER(fill_or_clear_item) {
  constexpr Handler otherwise = set_by_key<ConstantKey, ConstantValue>;
  Table* table = at(base, pc->a).as_table();
  const std::uint64_t index = key_at<ConstantKey>(pc, base, pc->b).payload;
  const Value& value = stored_item<ConstantValue>(pc, base);
  if (index == 0) {
    pc->item.met_zero = true;
    EMBER_DEFER(otherwise);
  }
  if (table->metatable != nullptr) [[unlikely]]
    EMBER_EXPECT_OR(otherwise, !table->item(index).is_nil());
  pc->item.types |= table->item_types;
  if (value.is_nil()) {
    pc->item.cleared = true;
    index == table->length ? table->remove_last_item() : table->clear_item(index);
    EMBER_NEXT();
  }
  if ((table->item_types & item_type::of(value.tag)) == 0) [[unlikely]] {
    pc->item.widened = true;
    pc->item.types |= item_type::of(value.tag);
  }
  EMBER_EXPECT_OR(otherwise, (table->flags & Table::skips_holes) == 0);
  table->put_item(index, value);
  EMBER_NEXT();
}

// For integer keys that are not always those of items.
template <bool ConstantKey, bool ConstantValue>
EMBER_QUICK_HANDLER(set_item_or_other) {
  constexpr Handler otherwise = set_by_key<ConstantKey, ConstantValue>;
  const Value& object = at(base, pc->a);
  const Value& key = key_at<ConstantKey>(pc, base, pc->b);
  EMBER_EXPECT_OR(otherwise, object.is_table() && key.is_integer());
  Table* table = object.as_table();
  if (table->in_array_or_zero(key.as_integer())) {
    EMBER_DEFER(replace_item<ConstantKey, ConstantValue,
                             fill_or_clear_item<ConstantKey, ConstantValue>, dispatch>);
  }
  EMBER_EXPECT_OR(otherwise, key.payload - 1 == table->length && table->can_append_in_place() &&
                                 lacks(table->metatable, Metamethod::new_index));
  const Value& value = stored_item<ConstantValue>(pc, base);
  EMBER_EXPECT_OR(otherwise, !value.is_nil());
  if (table->needs_barrier) EMBER_EXPECT_OR(remember_table, !Heap::needs_barrier(table, value));
  table->append_in_place(value);
  EMBER_NEXT();
}

template <bool ConstantKey, bool ConstantValue>
void install_set(const Site& site, bool strict) {
  if (!site.pc->has_seen(seen::integer << seen::second)) {
    return install(site, set_by_key<ConstantKey, ConstantValue>);
  }
  if constexpr (ConstantKey || ConstantValue) {
    install(site, strict ? fusible_with_copies<set_item<ConstantKey, ConstantValue, dispatch>>
                         : fusible_with_copies<set_item_or_other<ConstantKey, ConstantValue>>);
  } else {
    install(site, strict ? fusible<set_item<false, false, dispatch>>
                         : fusible<set_item_or_other<false, false>>);
  }
}

void install_get(const Site& site, bool constant_key, bool strict) {
  if (site.pc->second_kinds() == seen::string)
    return install(site, fusible_with_copies<get_by_name>);
  if (!site.pc->has_seen(seen::integer << seen::second)) return install(site, get_by_key<false>);
  if (strict)
    return install(site, constant_key ? fusible<get_item<true, dispatch>>
                                      : fusible<get_item<false, dispatch>>);
  install(site, constant_key ? fusible_with_copies<get_item_or_other<true>>
                             : fusible<get_item_or_other<false>>);
}

void note_item(const Site& site, const Table& table, Integer index) {
  ItemSite& met = site.pc->item;
  const bool writes = site.instruction.opcode == Opcode::set;
  const Value stored = writes ? site.operand(site.instruction.c) : Value();
  met.met_zero |= index == 0;
  met.cleared |= writes && stored.is_nil();
  if (!table.in_array_or_zero(index) || (index == 0 && !table.has_item_zero())) return;
  const ItemTypes added = stored.is_nil() ? 0 : item_type::of(stored.tag) & ~table.item_types;
  met.types |= table.item_types | added;
  met.widened |= added != 0;
}

// True while the instruction has met nothing but existing items of tables.
bool note_index(const Site& site, const Value& object, const Value& any_key, Metamethod event) {
  VmInstruction& pc = *site.pc;
  site.note_kinds(object, any_key);
  if (object.is_table()) {
    const Table* table = object.as_table();
    const auto whole = any_key.is_float() ? exact_integer(any_key.as_float()) : std::nullopt;
    const Value key = whole ? Value::integer(*whole) : any_key;
    if (key.is_integer()) note_item(site, *table, key.as_integer());
    const bool is_item = is_array_key(table, key);
    if (!is_item || table->item(key.payload).is_nil()) {
      if (!lacks(table->metatable, event)) pc.seen |= seen::metamethod;
      const bool appends =
          key.payload == table->length + 1 && (table->flags & Table::has_sparse_items) == 0;
      const bool is_near =
          is_item || appends || (event == Metamethod::index && !table->is_dictionary());
      if (key.is_integer()) pc.seen |= is_near ? seen::gap : seen::sparse;
      if (key.is_integer() && !is_near && table->get_item(key.as_integer()).is_nil())
        pc.seen |= seen::insertion;
    }
  }
  return pc.first_kinds() == seen::table && pc.second_kinds() == seen::integer &&
         !pc.has_seen(seen::gap | seen::sparse);
}

}  // namespace

void specialize_constructor(const Site& site) {
  const Instruction& instruction = site.instruction;
  if (instruction.opcode == Opcode::new_table) {
    if (site.first_run) site.pc->payload = site.function.machine.new_site();
    return install(site, fusible_with_copies<new_small_table>);
  }
  instruction.b > 0 && instruction.c == 0 ? install(site, fusible_with_copies<init_first_items>)
                                          : install(site, settled_handler);
}

void specialize_index(const Site& site) {
  const auto [opcode, a, b, c] = site.instruction;
  if (opcode != Opcode::get && opcode != Opcode::set) return install(site, settled_handler);
  const std::int32_t key_operand = opcode == Opcode::get ? c : b;
  const Value key = site.operand(key_operand);
  if (opcode == Opcode::set && site.operand(c).is_nil()) site.pc->seen |= seen::gap;
  const bool strict = opcode == Opcode::get
                          ? note_index(site, site.operand(b), key, Metamethod::index)
                          : note_index(site, site.operand(a), key, Metamethod::new_index);
  const bool constant_key = is_constant(key_operand);
  if (constant_key && !(key.is_integer() && std::in_range<std::int32_t>(key.as_integer())))
    return install(site, settled_handler);
  site.pc->item.key = static_cast<std::int32_t>(key.payload);

  if (opcode == Opcode::get) return install_get(site, constant_key, strict);
  if (!is_constant(c)) {
    return constant_key ? install_set<true, false>(site, strict)
                        : install_set<false, false>(site, strict);
  }
  site.pc->constant = &site.function.constant(c);
  constant_key ? install_set<true, true>(site, strict) : install_set<false, true>(site, strict);
}

}  // namespace ember
