// Handlers that carry out the commonest library calls in place, with no frame. Each covers only
// the plain case, and leaves the rest, errors included, to the library.
#include <cmath>

#include "runtime/native.h"
#include "vm/calls.h"
#include "vm/semantics.h"
#include "vm/specialize.h"

namespace ember {
namespace {

// A shortcut writes the call's one result over the callee, and says whether it did.
using Shortcut = bool (*)(State& state, Value* call, std::ptrdiff_t count);

bool give(Value* call, const Value& result) {
  call[0] = result;
  return true;
}

bool type(State& state, Value* call, std::ptrdiff_t count) {
  return count >= 1 && give(call, state.type_names[static_cast<std::size_t>(call[1].tag)]);
}

bool get_metatable(State& /*state*/, Value* call, std::ptrdiff_t count) {
  if (count < 1 || !call[1].is_table()) return false;
  Table* metatable = call[1].as_table()->metatable;
  if (metatable == nullptr) return give(call, {});
  return !metatable->may_have(Metamethod::metatable) && give(call, metatable);
}

bool set_metatable(State& /*state*/, Value* call, std::ptrdiff_t count) {
  if (count != 2 || !call[1].is_table() || !call[2].is_table()) return false;
  Table* table = call[1].as_table();
  if (table->metatable != nullptr || table->needs_barrier || (table->flags & Table::watched) != 0 ||
      call[2].as_table()->may_have(Metamethod::gc)) {
    return false;
  }
  table->metatable = call[2].as_table();
  return give(call, table);
}

bool raw_get(State& /*state*/, Value* call, std::ptrdiff_t count) {
  if (count != 2 || !call[1].is_table() || !is_plain_key(call[2])) return false;
  return give(call, get_by_plain_key(call[1].as_table(), call[2]));
}

// Only where there is exactly one result, or the others are not wanted.
template <bool KeepsAll>
bool select(State& state, Value* call, std::ptrdiff_t count) {
  if (count < 1) return false;
  if (call[1].is_string()) {
    return call[1].as_string() == state.characters['#'] && give(call, Value::integer(count - 1));
  }
  const Integer index = call[1].as_integer();
  return call[1].is_integer() && index >= 1 && (KeepsAll ? index == count - 1 : index < count) &&
         give(call, call[1 + index]);
}

bool floor(State& /*state*/, Value* call, std::ptrdiff_t count) {
  if (count < 1) return false;
  if (call[1].is_integer()) return give(call, call[1]);
  const double number = call[1].as_float();
  if (!call[1].is_float() || !in_integer_range(number)) return false;
  const auto whole = static_cast<Integer>(number);
  return give(call, Value::integer(whole - (static_cast<double>(whole) > number ? 1 : 0)));
}

bool square_root(State& /*state*/, Value* call, std::ptrdiff_t count) {
  return count >= 1 && call[1].is_number() &&
         give(call, Value::floating(std::sqrt(call[1].number_as_float())));
}

bool absolute(State& /*state*/, Value* call, std::ptrdiff_t count) {
  if (count < 1 || !call[1].is_number()) return false;
  if (call[1].is_float()) return give(call, Value::floating(std::fabs(call[1].as_float())));
  return give(call,
              {Tag::integer, call[1].as_integer() < 0 ? 0 - call[1].payload : call[1].payload});
}

template <bool Greatest>
bool extreme(State& /*state*/, Value* call, std::ptrdiff_t count) {
  if (count < 2 || !is_free(count) || !call[1].is_number()) return false;
  Value best = call[1];
  for (const Value* other = call + 2; other <= call + count; ++other) {
    if (!other->is_number()) return false;
    const Value& low = Greatest ? best : *other;
    const Value& high = Greatest ? *other : best;
    if (other->tag != best.tag) [[unlikely]] {
      if (low.is_integer() ? number_less(low.as_integer(), high.as_float())
                           : number_less(low.as_float(), high.as_integer())) {
        best = *other;
      }
      continue;
    }
    const bool better =
        best.is_integer() ? low.as_integer() < high.as_integer() : low.as_float() < high.as_float();
    best.payload = better ? other->payload : best.payload;
  }
  return give(call, best);
}

bool byte(State& /*state*/, Value* call, std::ptrdiff_t count) {
  if (count < 1 || count > 3 || !call[1].is_string()) return false;
  if (count >= 2 && (!call[2].is_integer() || !is_same_value(call[2], call[count]))) return false;
  const std::uint64_t index = count >= 2 ? call[2].payload - 1 : 0;
  const String* string = call[1].as_string();
  return index < string->length &&
         give(call, Value::integer(static_cast<unsigned char>(string->bytes[index])));
}

bool one_character(State& state, Value* call, std::ptrdiff_t count) {
  if (count != 3 || !call[1].is_string() || !call[2].is_integer() ||
      !is_same_value(call[2], call[3]) || call[2].payload - 1 >= call[1].as_string()->length) {
    return false;
  }
  const auto code = static_cast<unsigned char>(call[1].as_string()->bytes[call[2].payload - 1]);
  return state.characters[code] != nullptr && give(call, state.characters[code]);
}

template <bool KeepsAll>
bool assert_true(State& /*state*/, Value* call, std::ptrdiff_t count) {
  return (KeepsAll ? count == 1 : count >= 1) && call[1].is_truthy() && give(call, call[1]);
}

// Only for a call whose results are dropped.
bool append(State& /*state*/, Value* call, std::ptrdiff_t count) {
  if (count != 2 || !call[1].is_table() || call[2].is_nil()) return false;
  Table* table = call[1].as_table();
  if (table->metatable != nullptr || !table->can_append_in_place() ||
      Heap::needs_barrier(table, call[2])) {
    return false;
  }
  table->append_in_place(call[2]);
  return true;
}

bool remove_last(State& /*state*/, Value* call, std::ptrdiff_t count) {
  if (count != 1 || !call[1].is_table()) return false;
  Table* table = call[1].as_table();
  if (table->metatable != nullptr || table->length == 0) return false;
  give(call, table->item(table->length));
  table->remove_last_item();
  return true;
}

template <Shortcut Try>
EMBER_QUICK_HANDLER(call_intrinsic) {
  Value* call = &at(base, pc->a);
  EMBER_EXPECT(call->is_native() && call->as_object() == pc->target && fuel > 0);
  // At the depth limit a real call would overflow, and the shortcut must not hide that.
  if (thread->frame == thread->last_frame ||
      !Try(thread->state, call, argument_count(pc, thread, call))) [[unlikely]] {
    EMBER_DEFER(call_native_unchecked);
  }
  thread->top = call + 1;
  EMBER_NEXT();
}

template <Shortcut Try>
EMBER_HANDLER(tail_call_intrinsic) {
  Value* call = &at(base, pc->a);
  EMBER_EXPECT(call->is_native() && call->as_object() == pc->target && fuel > 0);
  EMBER_EXPECT_OR(close_then<tail_call_native_unchecked>, has_nothing_to_close(thread, base));
  EMBER_EXPECT_OR(tail_call_native_unchecked,
                  thread->frame != thread->last_frame &&
                      Try(thread->state, call, argument_count(pc, thread, call)));
  thread->top = call + 1;
  EMBER_TAIL return_tail_results(pc, thread, base, fuel - 1);
}

template <bool Indexed>
EMBER_QUICK_HANDLER(start_iteration) {
  Value* call = &at(base, pc->a);
  EMBER_EXPECT(call->is_native() && call->as_object() == pc->target && fuel > 0);
  if (thread->frame == thread->last_frame || !call[1].is_table() ||
      (!Indexed && !lacks(call[1].as_table()->metatable, Metamethod::pairs))) [[unlikely]] {
    EMBER_DEFER(call_native_unchecked);
  }
  call[0] = call->as_native()->values()[0];
  call[2] = Indexed ? Value::integer(0) : Value();
  call[3] = Value();
  EMBER_NEXT();
}

template <Shortcut Try>
bool install_shortcut(const Site& site) {
  site.instruction.opcode == Opcode::tail_call
      ? install(site, tail_call_intrinsic<Try>)
      : install(site, fusible_with_copies<call_intrinsic<Try>>);
  return true;
}

}  // namespace

bool specialize_intrinsic(const Site& site, Intrinsic intrinsic) {
  const int wanted = site.instruction.opcode == Opcode::tail_call ? all_values : site.instruction.c;
  if (wanted == 4 && site.instruction.b == 1 &&
      (intrinsic == Intrinsic::pairs || intrinsic == Intrinsic::ipairs)) {
    install(site, intrinsic == Intrinsic::pairs ? fusible_with_copies<start_iteration<false>>
                                                : fusible_with_copies<start_iteration<true>>);
    return true;
  }
  if (wanted > 1) return false;
  switch (intrinsic) {
    case Intrinsic::type: return install_shortcut<type>(site);
    case Intrinsic::get_metatable: return install_shortcut<get_metatable>(site);
    case Intrinsic::set_metatable: return install_shortcut<set_metatable>(site);
    case Intrinsic::raw_get: return install_shortcut<raw_get>(site);
    case Intrinsic::math_floor: return install_shortcut<floor>(site);
    case Intrinsic::math_sqrt: return install_shortcut<square_root>(site);
    case Intrinsic::math_abs: return install_shortcut<absolute>(site);
    case Intrinsic::math_max: return install_shortcut<extreme<true>>(site);
    case Intrinsic::math_min: return install_shortcut<extreme<false>>(site);
    case Intrinsic::string_byte: return install_shortcut<byte>(site);
    case Intrinsic::string_sub: return install_shortcut<one_character>(site);
    case Intrinsic::table_insert: return wanted == 0 && install_shortcut<append>(site);
    case Intrinsic::table_remove: return install_shortcut<remove_last>(site);
    case Intrinsic::select:
      return wanted == all_values ? install_shortcut<select<true>>(site)
                                  : install_shortcut<select<false>>(site);
    case Intrinsic::assert_true:
      return wanted == all_values ? install_shortcut<assert_true<true>>(site)
                                  : install_shortcut<assert_true<false>>(site);
    default: return false;
  }
}

}  // namespace ember
