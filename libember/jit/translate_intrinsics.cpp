// Library functions that become a few nodes. As in the interpreter, each covers only the plain
// case: where a guard here keeps failing, the next compilation makes the call.
#include <bit>
#include <cmath>

#include "jit/helpers.h"
#include "jit/translator.h"
#include "runtime/random.h"

namespace ember::jit {
namespace {

const void* real_function(Intrinsic intrinsic) {
  double (*function)(double) = std::log;
  if (intrinsic == Intrinsic::math_sin) function = std::sin;
  if (intrinsic == Intrinsic::math_cos) function = std::cos;
  if (intrinsic == Intrinsic::math_exp) function = std::exp;
  return reinterpret_cast<const void*>(function);
}

}  // namespace

int Translator::call_intrinsic(const Call& call, Native& native) {
  if (native.intrinsic == Intrinsic::math_random) return call_random(call, native);
  if (call.count == 0) return declined;
  const Tagged first = read(call.slot + 1);
  const auto give = [&](Tagged result) {
    write(call.slot, result);
    return 1;
  };
  switch (native.intrinsic) {
    case Intrinsic::assert_true:
      guard(is_truthy(first), plain_case);
      for (int index = 0; index < call.count; ++index)
        write(call.slot + index, read(call.slot + index + 1));
      return call.count;
    case Intrinsic::type:
      if (const auto known = known_tag(first))
        return give(constant(state_.type_names[static_cast<std::size_t>(*known)]));
      return give({tag(Tag::string), type_name_of(first.tag)});
    case Intrinsic::ipairs:
    case Intrinsic::pairs: {
      const Ref table = expect(first, Tag::table, plain_case);
      const bool is_pairs = native.intrinsic == Intrinsic::pairs;
      if (is_pairs) guard(lacks(metatable_of(table), Metamethod::pairs), plain_case);
      write(call.slot, constant(native.values()[0]));
      write(call.slot + 2, constant(is_pairs ? Value() : Value::integer(0)));
      return 3;
    }
    case Intrinsic::select: {
      const auto* option = known_object<String>(first.payload, ObjectKind::string);
      if (known_tag(first) == Tag::string && option != nullptr && option->view() == "#") {
        return give(constant(Value::integer(call.count - 1)));
      }
      if (call.count >= static_cast<int>(State::values_per_instruction) || call.count < 2)
        return declined;
      if (const auto known = builder_.constant_of(first.payload);
          known_tag(first) == Tag::integer && known > 0) {
        const int results = static_cast<int>(std::max<Integer>(call.count - *known, 0));
        for (int index = 0; index < results; ++index)
          write(call.slot + index, read(call.slot + call.count - results + index + 1));
        return results;
      }
      if (call.wanted != 1) return declined;
      const Ref number = expect(first, Tag::integer, plain_case);
      guard({Condition::below, builder_.add(number, -1), builder_.word(call.count - 1)},
            plain_case);
      Tagged chosen = read(call.slot + 2);
      for (int index = 2; index < call.count; ++index) {
        const Tagged other = read(call.slot + 1 + index);
        const Test picks{Condition::equal, number, builder_.word(index)};
        chosen = {builder_.select(picks, other.tag, chosen.tag),
                  builder_.select(picks, word_of(other), word_of(chosen))};
      }
      return give(chosen);
    }
    default:
      if (native.intrinsic >= Intrinsic::math_abs && native.intrinsic <= Intrinsic::math_type)
        return call_math(call, native);
      if (native.intrinsic >= Intrinsic::string_byte && native.intrinsic <= Intrinsic::string_sub) {
        return call_string(call, native.intrinsic);
      }
      return call_table(call, native.intrinsic);
  }
}

// It is remembered which tag the name came from, so that comparing it with a constant tests the
// tag.
Ref Translator::type_name_of(Ref tag) {
  const Ref name = builder_.load({builder_.word(state_.type_names.data()), 0, tag, 8});
  type_names_.emplace(name, tag);
  return name;
}

int Translator::call_math(const Call& call, Native& native) {
  const Intrinsic intrinsic = native.intrinsic;
  const Tagged first = read(call.slot + 1);
  // A call's feedback has the kinds of its first arguments.
  const unsigned seen_kinds = (linked().second_kinds() & seen::number) != 0
                                  ? linked().second_kinds() & seen::number
                                  : seen::number;
  const unsigned kinds = kinds_of(first, seen_kinds);
  const auto give = [&](Tag type, Ref payload) { write(call.slot, {tag(type), payload}); };
  const auto by_kind = [&](auto integer, auto real) {
    by_number_kinds(
        first, kinds, first, kinds, [&](Ref value, Ref) { integer(value); },
        [&] { real(expect(first, Tag::floating, plain_case)); }, plain_case);
    return 1;
  };
  const Ref zero = builder_.zero();
  switch (intrinsic) {
    case Intrinsic::math_floor:
    case Intrinsic::math_ceil:
      return by_kind(
          [&](Ref value) { give(Tag::integer, value); },
          [&](Ref value) {
            if (const Ref quotient =
                    intrinsic == Intrinsic::math_floor ? floor_of_division(value) : 0)
              return give(Tag::integer, quotient);
            const Ref rounded = builder_.unary(Operation::round, Type::real, value,
                                               intrinsic == Intrinsic::math_floor ? 1 : 2);
            const Ref whole = builder_.unary(Operation::truncate, Type::word, rounded);
            guard({Condition::not_equal, whole, builder_.word(std::numeric_limits<Integer>::min())},
                  plain_case);
            give(Tag::integer, whole);
          });
    case Intrinsic::math_abs:
      return by_kind(
          [&](Ref value) {
            give(Tag::integer,
                 builder_.select({Condition::less, value, zero},
                                 builder_.binary(Operation::subtract, zero, value), value));
          },
          [&](Ref value) {
            const Ref all_but_sign =
                builder_.as_type(Type::real, builder_.word(std::numeric_limits<Integer>::max()));
            give(Tag::floating, builder_.binary(Operation::bit_and, value, all_but_sign));
          });
    case Intrinsic::math_type:
      return by_kind([&](Ref) { write(call.slot, constant(native.values()[0])); },
                     [&](Ref) { write(call.slot, constant(native.values()[1])); });
    case Intrinsic::math_max:
    case Intrinsic::math_min: {
      Tagged best = first;
      for (int index = 2; index <= call.count; ++index)
        best = extreme(intrinsic == Intrinsic::math_max, best, read(call.slot + index), seen_kinds);
      if (call.count < 2) return declined;
      write(call.slot, best);
      return 1;
    }
    case Intrinsic::math_sqrt:
      give(Tag::floating,
           builder_.unary(Operation::square_root, Type::real, as_real(first, kinds, plain_case)));
      return 1;
    default:
      if (call.count != 1) return declined;
      give(Tag::floating, call_pure(real_function(intrinsic), as_real(first, kinds, plain_case)));
      return 1;
  }
}

// `math.floor(a / b)` of integers is `a // b`, as long as they are too small for the division to
// round to a whole number. Zero if the value is no such division, by a constant.
Ref Translator::floor_of_division(Ref real) {
  constexpr Integer bound = Integer{1} << 52;
  const Node node = graph_[real];
  const bool divides = node.operation == Operation::divide;
  if ((!divides && node.operation != Operation::multiply) || doubts(Doubt::constant) ||
      graph_[node.inputs[0]].operation != Operation::to_real ||
      !graph_.is_constant(node.inputs[1])) {
    return 0;
  }
  // A division by a power of two has already become a multiplication.
  const auto factor = std::bit_cast<double>(graph_[node.inputs[1]].immediate);
  int exponent = 0;
  if (!divides && std::frexp(factor, &exponent) != 0.5) return 0;
  const auto divisor = exact_integer(divides ? factor : 1 / factor);
  if (!divisor || *divisor <= 0 || *divisor >= bound) return 0;
  const Ref dividend = graph_[node.inputs[0]].inputs[0];
  guard({Condition::below, builder_.add(dividend, bound), builder_.word(2 * bound)},
        Doubt::constant);
  return floor_quotient(dividend, builder_.word(*divisor));
}

// The second wins only if it is strictly beyond the first, and keeps its own type.
Tagged Translator::extreme(bool greatest, Tagged first, Tagged second, unsigned seen_kinds) {
  const unsigned first_kinds = kinds_of(first, seen_kinds);
  const unsigned second_kinds = kinds_of(second, seen_kinds);
  const bool are_integers = (first_kinds | second_kinds) == seen::integer;
  const Ref left = are_integers ? expect(first, Tag::integer, plain_case)
                                : exact_real(first, first_kinds, plain_case);
  const Ref right = are_integers ? expect(second, Tag::integer, plain_case)
                                 : exact_real(second, second_kinds, plain_case);
  const Test replaces{Condition::less, greatest ? left : right, greatest ? right : left};
  const Ref type = builder_.select(replaces, second.tag, first.tag);
  return {type, type == tag(Tag::floating)
                    ? builder_.select(replaces, right, left)
                    : builder_.select(replaces, word_of(second), word_of(first))};
}

int Translator::call_random(const Call& call, Native& native) {
  auto* generator = static_cast<RandomGenerator*>(native.values()[0].as_userdata());
  if (call.count > 2 || !generator->is_seeded()) return declined;
  if (call.count == 0) {
    const Ref bits = call_helper(helpers::random_float, {builder_.word(generator)}, Doubt::none);
    write(call.slot, {tag(Tag::floating), builder_.as_type(Type::real, bits)});
    return 1;
  }
  const Ref low = call.count == 2 ? integer_argument(call, 1) : builder_.word(1);
  const Ref high = integer_argument(call, call.count);
  guard({Condition::at_most, low, high}, plain_case);
  write(call.slot,
        {tag(Tag::integer),
         call_helper(helpers::random_integer, {builder_.word(generator), low, high}, Doubt::none)});
  return 1;
}

// As State::metatable_of does, for all but userdata.
Ref Translator::any_metatable_of(Tagged value) {
  if (kinds_of(value, linked().second_kinds()) == seen::table)
    return metatable_of(expect(value, Tag::table, plain_case));
  guard(!is(value, Tag::userdata), plain_case);
  const Ref offset = builder_.binary(Operation::multiply, value.tag, builder_.word(sizeof(void*)));
  return builder_.load({builder_.select(
      is(value, Tag::table), builder_.add(word_of(value), offsetof(Table, metatable)),
      builder_.binary(Operation::add, offset, builder_.word(state_.type_metatables.data())))});
}

int Translator::call_table(const Call& call, Intrinsic intrinsic) {
  const auto table = [&] { return expect(read(call.slot + 1), Tag::table, plain_case); };
  const auto plain_table = [&] {
    const Ref metatable = metatable_of(table());
    for (const Metamethod event : {Metamethod::index, Metamethod::new_index, Metamethod::length}) {
      guard(doubts(Doubt::constant) ? lacks(metatable, event) : is_zero(metatable),
            doubts(Doubt::constant) ? plain_case : Doubt::constant);
    }
    return table();
  };
  switch (intrinsic) {
    case Intrinsic::raw_length: write(call.slot, {tag(Tag::integer), length_of(table())}); return 1;
    case Intrinsic::get_metatable: {
      const Ref metatable = any_metatable_of(read(call.slot + 1));
      guard(lacks(metatable, Metamethod::metatable), plain_case);
      write(call.slot, {builder_.select(is_zero(metatable), tag(Tag::nil), tag(Tag::table)),
                        builder_.resolve(metatable)});
      return 1;
    }
    case Intrinsic::set_metatable: {
      if (call.count != 2) return declined;
      const Ref target = table();
      const Tagged metatable{tag(Tag::table), expect(read(call.slot + 2), Tag::table, plain_case)};
      guard(lacks(metatable_of(target), Metamethod::metatable), plain_case);
      guard(!has_flag(target, Table::watched), plain_case);
      guard(lacks(metatable.payload, Metamethod::gc), plain_case);
      store_member(Memory::metatable, target, offsetof(Table, metatable), metatable.payload);
      barrier(target, metatable);
      write(call.slot, {tag(Tag::table), target});
      return 1;
    }
    case Intrinsic::raw_get: {
      if (call.count != 2) return declined;
      const Tagged key = read(call.slot + 2);
      write(call.slot, load_value({call_helper(helpers::raw_get, {table(), key.tag, word_of(key)},
                                               plain_case)}));
      return 1;
    }
    case Intrinsic::raw_equal: {
      if (call.count != 2) return declined;
      const Tagged left = read(call.slot + 1);
      const Tagged right = read(call.slot + 2);
      guard({Condition::less, tag(Tag::string), left.tag}, plain_case);
      const Ref no = tag(Tag::boolean_false);
      const Ref same_bits = builder_.select({Condition::equal, word_of(left), word_of(right)},
                                            tag(Tag::boolean_true), no);
      write(call.slot, {builder_.select({Condition::equal, left.tag, right.tag}, same_bits, no),
                        builder_.zero()});
      return 1;
    }
    case Intrinsic::raw_set: {
      if (call.count != 3) return declined;
      const Ref target = table();
      const Tagged key = read(call.slot + 2);
      const Tagged value = read(call.slot + 3);
      call_helper(helpers::raw_set, {target, key.tag, word_of(key), value.tag, word_of(value)},
                  plain_case);
      clobber(table_layout | set_of({Memory::field, Memory::metamethods}));
      write(call.slot, {tag(Tag::table), target});
      return 1;
    }
    case Intrinsic::table_insert:
      if (call.count != 2) return declined;
      append_item(plain_table(), read(call.slot + 2), plain_case);
      return 0;
    case Intrinsic::table_remove: {
      if (call.count != 1) return declined;
      const Ref target = plain_table();
      const Ref index = length_of(target);
      guard(!is_zero(index), plain_case);
      write(call.slot, read_item(target, index));
      remove_last_item(target);
      return 1;
    }
    default: return declined;
  }
}

}  // namespace ember::jit
