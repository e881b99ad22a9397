// Indexing with computed keys, and table constructors.
#include <cstring>

#include "jit/helpers.h"
#include "jit/translator.h"
#include "vm/semantics.h"

namespace ember::jit {
namespace {

constexpr MemorySet table_layout =
    set_of({Memory::shape, Memory::slots, Memory::slot_capacity, Memory::entry, Memory::flags,
            Memory::items, Memory::item_capacity, Memory::length, Memory::item});

}  // namespace

Ref Translator::length_of(Ref table) {
  return load_member(Memory::length, table, offsetof(Table, length), 4);
}

Test Translator::in_array(Ref table, Ref index) {
  return {Condition::below, builder_.add(index, -1), length_of(table)};
}

// An item is sixteen bytes, and an address can scale by only eight.
Address Translator::item_address(Ref table, Ref index) {
  const Ref items = load_member(Memory::items, table, offsetof(Table, items));
  index = builder_.resolve(index);
  Ref variable = index;
  Ref fixed = builder_.zero();
  if (graph_.points_into(index, graph_[index].inputs[0])) {
    variable = graph_[index].inputs[0];
    fixed = graph_[index].inputs[1];
  }
  const Ref doubled =
      builder_.binary(Operation::add, builder_.binary(Operation::add, variable, variable),
                      builder_.binary(Operation::add, fixed, fixed));
  return {items, -static_cast<std::int64_t>(sizeof(Value)), doubled, 8};
}

Tagged Translator::read_item(Ref table, Ref index) {
  index = builder_.resolve(index);
  if (const auto known = recall(Memory::item, table, index)) return *known;
  const Tagged item = load_value(item_address(table, index));
  note(Memory::item, table, index, item);
  return item;
}

void Translator::write_item(Ref table, Ref index, Tagged value) {
  index = builder_.resolve(index);
  store_value(item_address(table, index), value,
              recall(Memory::item, table, index).value_or(Tagged{}).tag);
  barrier(table, value);
  overwrite(Memory::item, table, index, value);
}

void Translator::translate_get() {
  const auto [opcode, a, b, c] = instruction();
  const Tagged object = opcode == Opcode::get_global ? read_upvalue(b) : operand(b);
  if (opcode == Opcode::method) assign(a + 1, object);
  if (String* name = field_key(active_->function, instruction()))
    return translate_get_field(object, name, a);
  if (opcode != Opcode::get || doubts(Doubt::shortcut) ||
      kinds_of(object, linked().first_kinds()) != seen::table) {
    return operate();
  }

  const Ref table = expect(object, Tag::table, Doubt::shortcut);
  const Tagged key = operand(c);
  const unsigned key_kinds = kinds_of(key, linked().second_kinds());
  const auto by_helper = [&, a = a] {
    assign(a, load_value(
                  {call_helper(helpers::get, {table, key.tag, word_of(key)}, Doubt::shortcut)}));
  };
  if (doubts(Doubt::feedback) || linked().has_seen(seen::metamethod)) return by_helper();
  if (key_kinds == seen::integer) return get_item(table, expect(key, Tag::integer), a);
  if (key_kinds != seen::string) return by_helper();

  const Ref name = expect(key, Tag::string);
  Paths others;
  Paths done;
  divert(!is_dictionary(table), others);
  divert({Condition::not_at_most, load_member(Memory::unchanging, name, offsetof(String, length)),
          builder_.word(String::max_short_length)},
         others);
  guard(lacks(metatable_of(table), Metamethod::index));
  assign(a, load_value({find_entry(table, name)}));
  join(done);
  merge(std::move(others));
  by_helper();
  join(done);
  merge(std::move(done));
}

void Translator::get_item(Ref table, Ref index, int result) {
  if (!linked().has_seen(seen::gap | seen::sparse)) {
    guard(in_array(table, index));
    const Tagged item = read_item(table, index);
    guard(!is(item, Tag::nil));
    return assign(result, item);
  }
  guard(lacks(metatable_of(table), Metamethod::index));
  if_else(
      in_array(table, index), [&] { assign(result, read_item(table, index)); },
      [&] {
        if (linked().has_seen(seen::sparse)) {
          return assign(result,
                        load_value({call_helper(helpers::get, {table, tag(Tag::integer), index})}));
        }
        // A key just past the items is never a field, and only a dictionary has other integer keys.
        guard(is_zero(builder_.select({Condition::equal, builder_.add(index, -1), length_of(table)},
                                      builder_.zero(),
                                      builder_.binary(Operation::bit_and, is_dictionary(table).left,
                                                      builder_.word(Table::uses_dictionary)))));
        assign(result, constant({}));
      });
}

void Translator::translate_set() {
  const auto [opcode, a, b, c] = instruction();
  const Tagged object = opcode == Opcode::set_global ? read_upvalue(a) : operand(a);
  const Tagged value = operand(c);
  if (opcode == Opcode::init_field && doubts(Doubt::shortcut)) return leave_to_interpreter();
  if (String* name = field_key(active_->function, instruction()))
    return translate_set_field(object, name, value);
  if (opcode == Opcode::init_field) return leave_to_interpreter();
  if (opcode != Opcode::set || doubts(Doubt::shortcut) || linked().has_seen(seen::metamethod) ||
      kinds_of(object, linked().first_kinds()) != seen::table) {
    return operate();
  }

  const Ref table = expect(object, Tag::table, Doubt::shortcut);
  const Tagged key = operand(b);
  const unsigned key_kinds =
      doubts(Doubt::feedback) ? seen::kinds : kinds_of(key, linked().second_kinds());
  if (key_kinds == seen::integer) return set_item(table, expect(key, Tag::integer), value);
  Paths others;
  Paths done;
  if (key_kinds == seen::string) {
    const Ref name = expect(key, Tag::string);
    divert(!is_dictionary(table), others);
    divert({Condition::not_at_most, load_member(Memory::unchanging, name, offsetof(String, length)),
            builder_.word(String::max_short_length)},
           others);
    const Address entry{find_entry(table, name)};
    divert(is({builder_.load(entry + offsetof(Value, tag), 1)}, Tag::nil), others);
    divert({Condition::not_below, builder_.load(entry + offsetof(Entry, watch), 1),
            builder_.word(static_cast<int>(Watch::watched))},
           others);
    store_value(entry, value);
    barrier(table, value);
    clobber(set_of({Memory::field}));
    join(done);
    merge(std::move(others));
  }
  set_by_helper(table, key, value);
  join(done);
  merge(std::move(done));
}

void Translator::set_by_helper(Ref table, Tagged key, Tagged value) {
  call_helper(helpers::set, {table, key.tag, word_of(key), value.tag, word_of(value)},
              Doubt::shortcut);
  const bool may_be_name = known_tag(key).value_or(Tag::string) == Tag::string;
  clobber(table_layout | (may_be_name ? set_of({Memory::field, Memory::metamethods}) : 0));
}

void Translator::set_item(Ref table, Ref index, Tagged value) {
  if (!linked().has_seen(seen::gap | seen::sparse)) {
    guard(in_array(table, index));
    guard(!is(value, Tag::nil));
    // With no metatable, it does not matter whether the old item is nil.
    const auto old = recall(Memory::item, table, builder_.resolve(index));
    if (old || doubts(Doubt::constant)) {
      guard(!is(read_item(table, index), Tag::nil));
    } else {
      guard(is_zero(metatable_of(table)), Doubt::constant);
    }
    return write_item(table, index, value);
  }

  guard(lacks(metatable_of(table), Metamethod::new_index));
  Paths others;
  Paths done;
  Paths outside;
  divert(!in_array(table, index), outside);
  // The last item must never be nil.
  Paths last;
  if (builder_.decide(is(value, Tag::nil)) != false) {
    Paths inner;
    divert(!is(value, Tag::nil), inner);
    divert({Condition::equal, index, length_of(table)}, last);
    join(inner);
    merge(std::move(inner));
  }
  write_item(table, index, value);
  join(done);
  merge(std::move(last));
  remove_last_item(table, others);
  join(done);
  merge(std::move(outside));
  divert({Condition::not_equal, builder_.add(index, -1), length_of(table)}, others);
  append_item(table, value, others);
  join(done);
  merge(std::move(others));
  if (!path_.dead) set_by_helper(table, {tag(Tag::integer), index}, value);
  join(done);
  merge(std::move(done));
}

void Translator::append_item(Ref table, Tagged value, Paths& others) {
  const Ref length = length_of(table);
  divert(is(value, Tag::nil), others);
  divert({Condition::not_below, length,
          load_member(Memory::item_capacity, table, offsetof(Table, item_capacity), 4)},
         others);
  divert(
      {Condition::shares_bits, is_dictionary(table).left, builder_.word(Table::has_sparse_items)},
      others);
  const Ref index = builder_.add(length, 1);
  store_value(item_address(table, index), value);
  barrier(table, value);
  overwrite(Memory::item, table, index, value);
  store_member(Memory::length, table, offsetof(Table, length), index, 4);
}

// The table must have an item.
void Translator::remove_last_item(Ref table, Paths& others) {
  const Ref shorter = builder_.add(length_of(table), -1);
  Paths simple;
  divert(is_zero(shorter), simple);
  divert(is({builder_.load(item_address(table, shorter) + offsetof(Value, tag), 1)}, Tag::nil),
         others);
  join(simple);
  merge(std::move(simple));
  store_member(Memory::length, table, offsetof(Table, length), shorter, 4);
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

  // The header is copied from a model, word by word.
  alignas(Table) std::array<std::int64_t, sizeof(Table) / 8> model{};
  Table::construct(model.data(), state_.shapes.empty, slots, items)->site =
      static_cast<std::uint16_t>(linked().payload);
  const Ref table = builder_.append(
      {.operation = Operation::allocate,
       .type = Type::word,
       .exit = new_exit(Doubt::none),
       .immediate = static_cast<std::int64_t>(Table::allocation_size(slots + items))});
  for (std::size_t offset = 0; offset < offsetof(Table, shape); offset += 8) {
    std::int64_t bits = 0;
    std::memcpy(&bits, reinterpret_cast<const char*>(model.data()) + offset, sizeof bits);
    builder_.store({table, static_cast<std::int64_t>(offset)}, builder_.word(bits));
  }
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
