// Tests on tables, and the nodes that search them. hash_probes.cpp later expands those.
#include "jit/frontend/tables.h"

namespace ember::jit {
namespace {

// Stands in for a null metatable, so that testing one takes no branch.
const Table* empty_metatable() {
  static Shape shape;
  static const Table table(&shape);
  return &table;
}

Ref search(Walk& walk, Operation operation, std::array<Ref, 5> inputs, std::int64_t immediate = 0) {
  for (Ref& input : inputs) input = walk.ir.resolve(input);
  return walk.ir.append(
      {.operation = operation, .type = Type::word, .inputs = inputs, .immediate = immediate});
}

Ref hash_of(Walk& walk, Ref short_string) {
  const String* fixed = walk.constants.known_string(short_string);
  return fixed != nullptr ? walk.ir.word(fixed->hash)
                          : walk.ir.load({short_string, offsetof(String, hash)}, 4);
}

}  // namespace

Test has_flag(Walk& walk, Ref table, std::uint8_t flag) {
  return {Condition::shares_bits,
          load_member(walk, Memory::flags, table, offsetof(Object, flags), 1), walk.ir.word(flag)};
}

bool is_constant_dictionary(const Walk& walk, Ref table) {
  const Table* fixed = walk.constants.known_table(table);
  return fixed != nullptr && fixed->is_dictionary();
}

String* known_name(const Walk& walk, Tagged key) {
  String* string =
      known_tag(walk, key) == Tag::string ? walk.constants.known_string(key.payload) : nullptr;
  return string != nullptr && string->is_short() ? string : nullptr;
}

Shape* known_shape(const Walk& walk, Ref table) {
  const OptionalRef shape = walk.memory.word_at({Memory::shape, table});
  return shape ? walk.constants.known_shape(*shape) : nullptr;
}

Test lacks(Walk& walk, Ref metatable, Metamethod event) {
  constexpr Test surely = is_zero(zero);
  Builder& ir = walk.ir;
  metatable = ir.resolve(metatable);
  if (metatable == zero) return surely;
  if (is_constant_dictionary(walk, metatable) && walk.may(Optimization::watched_constants)) {
    const auto handler =
        walk.constants.watch_own(walk.constants.known_table(metatable), walk.state.name_of(event));
    if (handler && handler->is_nil()) return surely;
  }
  const Place place{Memory::metamethod_bits, metatable};
  OptionalRef bits = walk.memory.word_at(place);
  if (!bits) {
    const Ref table = ir.select(is_zero(metatable), ir.word(empty_metatable()), metatable);
    const Ref shape = ir.load({table, offsetof(Table, shape)});
    bits = ir.load({shape, offsetof(Shape, metamethods)}, 4);
    walk.memory.note_load(place, *bits);
    // An earlier shape of the metatable will do, as long as it has the same bits.
    ir.graph[shape].alias_class = ir.graph[*bits].alias_class;
  }
  return {Condition::shares_no_bits, *bits, ir.word(metamethod_bit(event))};
}

Ref find_entry(Walk& walk, Ref dictionary_table, Ref short_string) {
  const Place place{Memory::entry_address, dictionary_table, short_string};
  if (const OptionalRef known = walk.memory.word_at(place)) return *known;
  const Ref entry =
      search(walk, Operation::find_entry,
             {slots_of(walk, dictionary_table), short_string, hash_of(walk, short_string)});
  walk.memory.note(place, entry);
  return entry;
}

// Adding a field to a shape clobbers no address, so one that is remembered may lead to the nil when
// the field has since been added. Only a write can use that, by falling back on a helper.
Ref find_name(Walk& walk, Ref table, Ref short_string) {
  const Ref address =
      search(walk, Operation::find_name, {table, short_string, hash_of(walk, short_string)});
  walk.memory.note({Memory::field_address, table, walk.ir.resolve(short_string)}, address);
  return address;
}

Ref find_key(Walk& walk, Ref table, Tagged key) {
  return search(walk, Operation::find_key, {table, key.tag, word_of(walk, key)},
                known_tag(walk, key) == Tag::integer ? 0 : 1);
}

OptionalRef find_by_kind(Walk& walk, Ref table, Tagged key, Kinds kinds, Speculation speculation) {
  if (kinds == seen::string) {
    const Ref name = walk.guards.expect(key, Tag::string, speculation);
    walk.guards.require(
        {Condition::at_most, string_length(walk, name), walk.ir.word(String::max_short_length)},
        speculation);
    return find_name(walk, table, name);
  }
  if (!are_only(kinds, seen::table | seen::other)) return {};
  if (kinds == seen::table) {
    walk.guards.expect(key, Tag::table, speculation);
  } else {
    walk.guards.require({Condition::less, tag_node(Tag::string), key.tag}, speculation);
  }
  return find_key(walk, table, key);
}

void replace_value(Walk& walk, Ref table, Ref address, Tagged value, Paths& others) {
  walk.flow.divert({Condition::equal, load_tag(walk.ir, {address}), tag_node(Tag::nil)}, others);
  store_in_object(walk, table, {address}, value);
}

// A long string as the key is charged for, so no guard may follow.
Tagged get_by_helper(Walk& walk, Ref table, Tagged key) {
  return load_value(walk.ir, {try_helper(walk, helpers::get, {table, key.tag, word_of(walk, key)},
                                         Speculation::fast_path)});
}

void set_by_helper(Walk& walk, Ref table, Tagged key, Tagged value, Speculation speculation) {
  try_helper(walk, helpers::set,
             {table, key.tag, word_of(walk, key), value.tag, word_of(walk, value)}, speculation);
  const bool may_be_name = (kinds_of(walk, key, seen::kinds) & seen::string) != 0;
  walk.memory.clobber(table_layout | (may_be_name ? named_fields : 0));
}

}  // namespace ember::jit
