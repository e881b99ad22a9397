// Handlers for table constructors, and for indexing with anything but a constant field name.
#include "vm/control.h"
#include "vm/machine.h"
#include "vm/semantics.h"
#include "vm/specialize.h"

namespace ember {
namespace {

EMBER_HANDLER(new_small_table) {
  State& state = thread->state;
  const std::size_t slots = expected_slots(state, *pc);
  const std::size_t values = slots + pc->b;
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
  Value* items = table->items;
  for (std::uint32_t index = 0; index < count; ++index) items[index] = window[index + 1];
  table->length = count;
  EMBER_NEXT();
}

template <bool Constant>
[[gnu::always_inline]] inline Value key_at(const Linked* pc, Value* base, int offset) {
  return Constant ? Value(Tag::integer, pc->payload) : at(base, offset);
}

template <bool ConstantKey>
EMBER_QUICK_HANDLER(get_item) {
  const Value& object = at(base, pc->b);
  const Value key = key_at<ConstantKey>(pc, base, pc->c);
  EMBER_EXPECT(object.is_table() && key.is_integer());
  const Table* table = object.as_table();
  EMBER_EXPECT(table->in_array(key.as_integer()));
  const Value& item = table->items[key.payload - 1];
  EMBER_EXPECT(!item.is_nil());
  at(base, pc->a) = item;
  EMBER_NEXT();
}

template <bool ConstantKey>
EMBER_QUICK_HANDLER(get_anything) {
  const Value& object = at(base, pc->b);
  const Value key = key_at<ConstantKey>(pc, base, pc->c);
  if (!object.is_table()) [[unlikely]]
    EMBER_DEFER(settled_handler);
  const Table* table = object.as_table();
  const Value* found = nullptr;
  if (key.is_integer() && table->in_array(key.as_integer())) {
    found = &table->items[key.payload - 1];
  } else if (key.is_string() && key.as_string()->is_short()) {
    found = table->find_field(key.as_string());
  } else if (!key.is_integer() && key.tag <= Tag::string) [[unlikely]] {
    EMBER_DEFER(settled_handler);
  } else if (table->is_dictionary()) {
    const Entry* entry = table->dictionary->find_by_payload(key);
    found = entry != nullptr ? &entry->value : nullptr;
  }
  if (found != nullptr && !found->is_nil()) {
    at(base, pc->a) = *found;
    EMBER_NEXT();
  }
  if (!lacks(table->metatable, Metamethod::index)) [[unlikely]]
    EMBER_DEFER(settled_handler);
  at(base, pc->a).tag = Tag::nil;
  EMBER_NEXT();
}

template <bool ConstantKey, bool ConstantValue>
Linked* set_anything(Thread& thread, Linked* pc) {
  Value* base = thread.frame->base;
  begin_slow_path(thread, pc, frame_end(base));
  const Step step = begin_set(thread, at(base, pc->a), key_at<ConstantKey>(pc, base, pc->b),
                              ConstantValue ? *pc->constant : at(base, pc->c));
  if (step.kind == Step::Kind::done) return pc + 1;
  pc->seen |= seen::metamethod;
  return continue_operation(thread, step, &steps::finish_operation);
}

// The strict variant reports anything but an overwrite, so that the JIT hears of it.
template <bool ConstantKey, bool ConstantValue, bool Strict>
EMBER_QUICK_HANDLER(set_item) {
  const Value& object = at(base, pc->a);
  const Value key = key_at<ConstantKey>(pc, base, pc->b);
  const Value& value = ConstantValue ? *pc->constant : at(base, pc->c);
  if (object.is_table() && key.is_integer() && !value.is_nil() &&
      !needs_barrier(object.as_table(), value)) [[likely]] {
    Table* table = object.as_table();
    const std::uint64_t index = key.payload - 1;
    if (index < table->length &&
        (!table->items[index].is_nil() || (!Strict && table->metatable == nullptr))) [[likely]] {
      table->items[index] = value;
      EMBER_NEXT();
    }
    if (!Strict && index == table->length && index < table->item_capacity &&
        (table->flags & Table::has_sparse_items) == 0 &&
        lacks(table->metatable, Metamethod::new_index)) {
      table->items[table->length++] = value;
      EMBER_NEXT();
    }
  }
  EMBER_EXPECT(!Strict);
  EMBER_DEFER(slow_handler<set_anything<ConstantKey, ConstantValue>>);
}

template <bool ConstantKey, bool ConstantValue>
const Variants& set_variants(bool strict) {
  return strict ? fusible<set_item<ConstantKey, ConstantValue, true>>
                : fusible<set_item<ConstantKey, ConstantValue, false>>;
}

// True while the instruction has met nothing but existing items of tables.
bool note_index(const Site& site, const Value& object, const Value& key, Metamethod event) {
  Linked& pc = *site.pc;
  site.note_kinds(object, key);
  if (object.is_table()) {
    const Table* table = object.as_table();
    const bool is_item = key.is_integer() && table->in_array(key.as_integer());
    if (!is_item || table->items[key.payload - 1].is_nil()) {
      if (!lacks(table->metatable, event)) pc.seen |= seen::metamethod;
      const bool is_near = is_item || key.payload == table->length + 1 ||
                           (event == Metamethod::index && !table->is_dictionary());
      if (key.is_integer()) pc.seen |= is_near ? seen::gap : seen::sparse;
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
    return install(site, new_small_table);
  }
  instruction.b > 0 && instruction.c == 0 ? install(site, fusible<init_first_items>)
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
  if (constant_key && !key.is_integer()) return install(site, settled_handler);
  site.pc->payload = key.payload;

  if (opcode == Opcode::get) {
    if (strict)
      return install(site, constant_key ? fusible<get_item<true>> : fusible<get_item<false>>);
    return install(site, constant_key ? fusible<get_anything<true>> : fusible<get_anything<false>>);
  }
  if (!is_constant(c)) {
    return install(site, constant_key ? set_variants<true, false>(strict)
                                      : set_variants<false, false>(strict));
  }
  site.pc->constant = &site.function.constant(c);
  install(site,
          constant_key ? set_variants<true, true>(strict) : set_variants<false, true>(strict));
}

}  // namespace ember
