// Indexing: choosing a way by the kind of key, and the ways for keys that are not constants.
#include "jit/helpers.h"
#include "jit/translator.h"

namespace ember::jit {

Ref Translator::find_name(Ref table, Ref name) {
  const Ref place = builder_.append({.operation = Operation::find_name,
                                     .type = Type::word,
                                     .inputs = {builder_.resolve(table), builder_.resolve(name)}});
  note(Memory::place, table, builder_.resolve(name), {0, place});
  return place;
}

// For an integer outside the array part, or an object that is not a string.
Ref Translator::find_key(Ref table, Tagged key) {
  return builder_.append(
      {.operation = Operation::find_key,
       .type = Type::word,
       .inputs = {builder_.resolve(table), word_of(key), builder_.resolve(key.tag)},
       .immediate = known_tag(key) == Tag::integer ? 0 : Dictionary::address_zeros});
}

// Zero if such keys are left to a helper.
Ref Translator::find_place(Ref table, Tagged key, unsigned key_kinds, Doubt doubt) {
  if (key_kinds == seen::string) {
    const Ref name = expect(key, Tag::string, doubt);
    guard({Condition::at_most, load_member(Memory::unchanging, name, offsetof(String, length)),
           builder_.word(String::max_short_length)},
          doubt);
    return find_name(table, name);
  }
  if ((key_kinds & ~(seen::table | seen::other)) != 0) return 0;
  if (key_kinds == seen::table) {
    expect(key, Tag::table, doubt);
  } else {
    guard({Condition::less, tag(Tag::string), key.tag}, doubt);
  }
  return find_key(table, key);
}

// A float with an integer value stands for that integer.
Ref Translator::integer_key(Tagged key, unsigned key_kinds) {
  return (key_kinds & ~seen::number) == 0 ? as_integer(key, key_kinds) : 0;
}

void Translator::translate_get() {
  const auto [opcode, a, b, c] = instruction();
  const Tagged object = opcode == Opcode::get_global ? read_upvalue(b) : operand(b);
  if (opcode == Opcode::method) assign(a + 1, object);
  if (String* name = field_key(active_->function, instruction()))
    return translate_get_field(object, name, a);
  if (opcode != Opcode::get || doubts(Doubt::shortcut) ||
      kinds_of(object, linked().first_kinds()) != seen::table ||
      active_->function.metatable_met_at(&linked()) != nullptr) {
    return get_by_metamethod(object, operand(c));
  }

  const Ref table = expect(object, Tag::table, Doubt::shortcut);
  const Tagged key = operand(c);
  const unsigned key_kinds =
      doubts(Doubt::feedback) ? seen::kinds : kinds_of(key, linked().second_kinds());
  if (const Ref index = integer_key(key, key_kinds)) return get_item(table, index, a);
  const Ref place = find_place(table, key, key_kinds);
  if (place == 0) return get_by_helper(table, key, a);
  if (!linked().has_seen(seen::metamethod)) {
    guard(lacks(metatable_of(table), Metamethod::index));
    return assign(a, load_value({place}));
  }
  const Tagged own = load_any_value({place});
  if_else(
      !is(own, Tag::nil), [&, a = a] { assign(a, own); },
      [&, a = a] { get_by_helper(table, key, a); });
}

void Translator::get_by_helper(Ref table, Tagged key, int result) {
  assign(result,
         load_value({call_helper(helpers::get, {table, key.tag, word_of(key)}, Doubt::shortcut)}));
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
    return set_by_metamethod(object, operand(b), value);
  }

  const Ref table = expect(object, Tag::table, Doubt::shortcut);
  const Tagged key = operand(b);
  const unsigned key_kinds =
      doubts(Doubt::feedback) ? seen::kinds : kinds_of(key, linked().second_kinds());
  if (const Ref index = integer_key(key, key_kinds)) return set_item(table, index, value);
  Paths others;
  Paths done;
  // A place that a read found may since have become a wrong nil, which only sends this to the
  // helper.
  const auto found = recall(Memory::place, table, word_of(key));
  const bool was_found = found && known_tag(key) == Tag::string && key_kinds == seen::string;
  if (const Ref place = was_found ? found->payload : find_place(table, key, key_kinds)) {
    if (key_kinds == seen::string) divert(has_flag(table, Table::watched), others);
    replace_value(table, place, value, others);
    if (key_kinds == seen::string) clobber(set_of({Memory::field}));
    join(done);
    merge(std::move(others));
  }
  if (!path_.dead) set_by_helper(table, key, value);
  join(done);
  merge(std::move(done));
}

// Overwriting a value that is not nil needs no metamethod and no bookkeeping.
void Translator::replace_value(Ref table, Ref place, Tagged value, Paths& others) {
  divert(is({builder_.load({place, offsetof(Value, tag)}, 1)}, Tag::nil), others);
  store_value({place}, value);
  barrier(table, value);
}

void Translator::set_by_helper(Ref table, Tagged key, Tagged value, Doubt doubt) {
  call_helper(helpers::set, {table, key.tag, word_of(key), value.tag, word_of(value)}, doubt);
  const bool may_be_name = known_tag(key).value_or(Tag::string) == Tag::string;
  clobber(table_layout | (may_be_name ? set_of({Memory::field, Memory::metamethods}) : 0));
}

}  // namespace ember::jit
