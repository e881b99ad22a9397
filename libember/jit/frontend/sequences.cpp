// The operators `#` and `..`.
#include "jit/frontend/instructions.h"
#include "jit/frontend/metamethods.h"
#include "jit/frontend/tables.h"

namespace ember::jit {

void lower_length(Walk& walk) {
  const Tagged value = operand(walk, walk.here.instruction().b);
  const Kinds kinds = first_kinds(walk, value);
  const bool met_metamethod = walk.here.feedback().has_seen(seen::metamethod);
  if (met_metamethod && call_known_metamethod(walk, Metamethod::length, {value, value})) return;
  if (met_metamethod || walk.here.has_failed(Speculation::feedback) ||
      !are_only(kinds, seen::string | seen::table)) {
    return operate_generically(walk);
  }
  const auto give = [&](Ref length) {
    assign(walk, walk.here.instruction().a, tagged(Tag::integer, length));
  };
  const auto of_string = [&] {
    const Ref string = walk.guards.expect(value, Tag::string);
    const String* fixed = walk.constants.known_string(string);
    give(fixed != nullptr ? walk.ir.word(static_cast<Integer>(fixed->length))
                          : string_length(walk, string));
  };
  const auto of_table = [&] {
    const Ref table = walk.guards.expect(value, Tag::table);
    walk.guards.require(lacks(walk, metatable_of(walk, table), Metamethod::length));
    give(length_of(walk, table));
  };
  if (kinds == seen::string) return of_string();
  if (kinds == seen::table) return of_table();
  walk.flow.if_else(is(value, Tag::string), of_string, of_table);
}

void lower_concatenate(Walk& walk) {
  if (walk.here.has_failed(Speculation::feedback) ||
      walk.here.feedback().has_seen(seen::metamethod))
    return leave_to_interpreter(walk);
  const auto [opcode, a, count, unused] = walk.here.instruction();
  const int first = walk.here.slot_of(a);
  for (int index = 0; index < count; ++index) walk.frame.flush(first + index);
  const Ref joined =
      try_helper(walk, helpers::concatenate, {slot_pointer(walk.ir, first), walk.ir.word(count)});
  assign(walk, a, tagged(Tag::string, joined));
}

}  // namespace ember::jit
