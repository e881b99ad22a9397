// Indexing: choosing a way by the kind of key, and the ways for keys that are strings or objects.
#include "jit/frontend/closures.h"
#include "jit/frontend/fields.h"
#include "jit/frontend/instructions.h"
#include "jit/frontend/items.h"
#include "jit/frontend/metamethods.h"
#include "jit/frontend/numbers.h"

namespace ember::jit {
namespace {

Kinds key_kinds(const Walk& walk, Tagged key) {
  return walk.here.has_failed(Speculation::feedback) ? seen::kinds : second_kinds(walk, key);
}

bool expects_plain_table(const Walk& walk, Tagged object) {
  return !walk.here.has_failed(Speculation::fast_path) && first_kinds(walk, object) == seen::table;
}

void get_by_key(Walk& walk, Ref table, Tagged key) {
  const auto give = [&](Tagged value) { assign(walk, walk.here.instruction().a, value); };
  const Kinds kinds = key_kinds(walk, key);
  // A float with an integer value stands for that integer.
  if (are_only(kinds, seen::number))
    return lower_get_item(walk, table, as_integer(walk, key, kinds));
  const OptionalRef address = find_by_kind(walk, table, key, kinds);
  if (!address) return give(get_by_helper(walk, table, key));
  if (!walk.here.feedback().has_seen(seen::metamethod)) {
    walk.guards.require(lacks(walk, metatable_of(walk, table), Metamethod::index));
    return give(walk.guards.load_for_checking({*address}));
  }
  const Tagged own = load_value(walk.ir, {*address});
  walk.flow.if_else(
      !is(own, Tag::nil), [&] { give(own); }, [&] { give(get_by_helper(walk, table, key)); });
}

void set_by_key(Walk& walk, Ref table, Tagged key, Tagged value) {
  const Kinds kinds = key_kinds(walk, key);
  if (are_only(kinds, seen::number))
    return lower_set_item(walk, table, as_integer(walk, key, kinds), value);
  const bool is_name = kinds == seen::string;
  OptionalRef address;
  if (is_name && known_tag(walk, key))
    address = walk.memory.word_at({Memory::field_address, table, word_of(walk, key)});
  if (!address) address = find_by_kind(walk, table, key, kinds);
  if (!address) return set_by_helper(walk, table, key, value);
  Paths others;
  // Only fields with names are watched, or remembered.
  if (is_name) walk.flow.divert(has_flag(walk, table, Table::watched), others);
  replace_value(walk, table, *address, value, others);
  if (is_name) walk.memory.clobber(set_of({Memory::field}));
  walk.flow.or_else(others, [&] { set_by_helper(walk, table, key, value); });
}

}  // namespace

void lower_get(Walk& walk) {
  const auto [opcode, a, b, c] = walk.here.instruction();
  const Tagged object = opcode == Opcode::get_global ? read_upvalue(walk, b) : operand(walk, b);
  if (opcode == Opcode::method) assign(walk, a + 1, object);
  if (String* name = field_key(walk.here.function(), walk.here.instruction()))
    return lower_get_field(walk, object, name);
  if (opcode != Opcode::get || !expects_plain_table(walk, object) ||
      walk.here.function().metatable_met_at(&walk.here.feedback()) != nullptr) {
    return get_by_metamethod(walk, object, operand(walk, c));
  }
  const Ref table = walk.guards.expect(object, Tag::table, Speculation::fast_path);
  // With no inline cache to go by, the ways for a field need to know something of the table.
  if (String* name = known_name(walk, operand(walk, c));
      name != nullptr && (walk.constants.known_table(table) || known_shape(walk, table))) {
    return lower_get_field(walk, object, name);
  }
  get_by_key(walk, table, operand(walk, c));
}

void lower_set(Walk& walk) {
  const auto [opcode, a, b, c] = walk.here.instruction();
  const Tagged object = opcode == Opcode::set_global ? read_upvalue(walk, a) : operand(walk, a);
  const Tagged value = operand(walk, c);
  String* name = field_key(walk.here.function(), walk.here.instruction());
  if (opcode == Opcode::init_field &&
      (name == nullptr || walk.here.has_failed(Speculation::fast_path)))
    return leave_to_interpreter(walk);
  if (name != nullptr) return lower_set_field(walk, object, name, value);
  if (opcode != Opcode::set || !expects_plain_table(walk, object) ||
      walk.here.feedback().has_seen(seen::metamethod)) {
    return set_by_metamethod(walk, object, operand(walk, b), value);
  }
  const Ref table = walk.guards.expect(object, Tag::table, Speculation::fast_path);
  set_by_key(walk, table, operand(walk, b), value);
}

}  // namespace ember::jit
