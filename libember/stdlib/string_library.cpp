// The `string` library's simple functions, and the metatable that all strings share.
#include "stdlib/string_library.h"

#include <algorithm>

#include "runtime/operations.h"
#include "stdlib/library.h"
#include "stdlib/substring.h"
#include "support/format.h"

namespace ember {
namespace {

// Makes a string of a known length; `fill` writes its bytes, and must not allocate.
template <typename Fill>
Outcome filled_result(const NativeCall& call, std::size_t length, Fill fill) {
  State& state = call.state();
  if (length <= String::max_short_length) {
    std::array<char, String::max_short_length> bytes;
    fill(bytes.data());
    return call.result(new_string(state, {bytes.data(), length}));
  }
  String* result = new_long_string(state, length);
  state.charge_bytes(length);
  fill(result->bytes);
  return call.result(result);
}

Outcome string_length(NativeCall call) {
  return call.result(Value::integer(static_cast<Integer>(call.check_string(1)->length)));
}

Outcome string_sub(NativeCall call) {
  const String* text = call.check_string(1);
  const Integer start = call.check_integer(2);
  return call.result(substring(call.state(), text, start, call.optional_integer(3, -1)));
}

Outcome string_byte(NativeCall call) {
  const String* text = call.check_string(1);
  const Integer position = call.optional_integer(2, 1);
  const std::size_t first = start_position(position, text->length);
  const std::size_t last = end_position(call.optional_integer(3, position), text->length);
  if (first > last) return Outcome::values(0);
  const std::string_view bytes(text->bytes + first - 1, last - first + 1);
  reserve_slice(call, bytes.size());
  Value* top = call.thread().top;
  for (const unsigned char byte : bytes) *top++ = Value::integer(byte);
  call.thread().top = top;
  return Outcome::values(static_cast<int>(bytes.size()));
}

Outcome string_char(NativeCall call) {
  call.state().charge_values(call.count());
  StringBuilder result(call.state());
  for (int number = 1; number <= call.count(); ++number) {
    const auto code = static_cast<Unsigned>(call.check_integer(number));
    if (code > 255) call.argument_error(number, "value out of range");
    result.append(static_cast<char>(code));
  }
  return call.result(result.finish());
}

// Flips the case of the letters from `first_letter` on: 'a' gives upper case, and 'A' lower.
template <char first_letter>
Outcome change_case(NativeCall call) {
  const std::string_view text = call.check_string(1)->view();
  return filled_result(call, text.size(), [text](char* bytes) {
    std::transform(text.begin(), text.end(), bytes, [](char byte) {
      return static_cast<char>(static_cast<unsigned char>(byte - first_letter) < 26 ? byte ^ 0x20
                                                                                    : byte);
    });
  });
}

Outcome string_reverse(NativeCall call) {
  std::string_view text = call.check_string(1)->view();
  return filled_result(call, text.size(), [text](char* bytes) mutable {
    for (std::uint64_t word = 0; text.size() >= sizeof word; bytes += sizeof word) {
      std::memcpy(&word, text.end() - sizeof word, sizeof word);
      word = __builtin_bswap64(word);
      std::memcpy(bytes, &word, sizeof word);
      text.remove_suffix(sizeof word);
    }
    std::reverse_copy(text.begin(), text.end(), bytes);
  });
}

Outcome string_rep(NativeCall call) {
  const std::string_view text = call.check_string(1)->view();
  const Integer count = call.check_integer(2);
  const std::string_view separator = call.optional_text(3, "");
  const std::size_t period = text.size() + separator.size();
  if (count <= 0 || period == 0) return call.text_result("");

  // Like Lua, it counts a last separator against the limit. Too long a length is refused below.
  std::size_t length = 0;
  if (__builtin_mul_overflow(period, count, &length)) length = Heap::unlimited;
  length =
      length > String::max_length ? std::min(length, Heap::unlimited) : length - separator.size();
  return filled_result(call, length, [=](char* bytes) {
    std::copy(text.begin(), text.end(), bytes);
    if (count == 1) return;
    std::copy(separator.begin(), separator.end(), bytes + text.size());
    for (std::size_t done = period; done < length; done *= 2) {
      std::memcpy(bytes + done, bytes, std::min(done, length - done));
    }
  });
}

Outcome string_dump(NativeCall call) {
  const Value function = call.check_function(1);
  if (!function.is_closure()) call.fail("unable to dump given function");
  const std::string chunk = function.as_closure()->code->dump(call[2].is_truthy());
  call.state().charge(static_cast<Integer>(16 + chunk.size() / 4));
  return call.text_result(chunk);
}

// Arithmetic on strings converts them to numbers. Failing that, the other operand has its turn.
template <Arithmetic operation>
Outcome string_arithmetic(NativeCall call) {
  State& state = call.state();
  const Value left = call[1];
  const Value right = call[2];
  // Negation is given its operand twice. Only a direct call can tell which of the two is used.
  Value x = to_number(state, left);
  const Value y = call.has(2) ? to_number(state, right) : x;
  if (!x.is_nil() && !y.is_nil()) {
    if (operation == Arithmetic::negate) x = y;
    const auto result = number_arithmetic(operation, x.as_number(), y.as_number());
    // Without a result, the runtime has the error to raise.
    return call.result(result ? Value::number(*result)
                              : arithmetic(call.thread(), operation, x, y));
  }

  constexpr Metamethod event = metamethod_for(operation);
  const Value handler = right.is_string() ? Value() : state.metamethod(right, event);
  if (handler.is_nil()) {
    call.fail(formatted("attempt to {} a '{}' with a '{}'", event_name(event), type_name(left.tag),
                        type_name(right.tag)));
  }
  call.push(handler);
  call.push(left);
  call.push(right);
  return Outcome::call(2, 1);
}

constexpr LibraryFunction functions[] = {
    {"byte", string_byte, Intrinsic::string_byte},
    {"char", string_char, Intrinsic::string_char},
    {"dump", string_dump},
    {"format", string_format, Intrinsic::read_only},
    {"len", string_length, Intrinsic::string_length},
    {"lower", change_case<'A'>, Intrinsic::read_only},
    {"pack", string_pack, Intrinsic::read_only},
    {"packsize", string_packsize, Intrinsic::read_only},
    {"rep", string_rep, Intrinsic::read_only},
    {"reverse", string_reverse, Intrinsic::read_only},
    {"sub", string_sub, Intrinsic::string_sub},
    {"unpack", string_unpack, Intrinsic::string_unpack},
    {"upper", change_case<'a'>, Intrinsic::read_only},
};

constexpr LibraryFunction metamethods[] = {
    {"__add", string_arithmetic<Arithmetic::add>},
    {"__sub", string_arithmetic<Arithmetic::subtract>},
    {"__mul", string_arithmetic<Arithmetic::multiply>},
    {"__mod", string_arithmetic<Arithmetic::modulo>},
    {"__pow", string_arithmetic<Arithmetic::power>},
    {"__div", string_arithmetic<Arithmetic::divide>},
    {"__idiv", string_arithmetic<Arithmetic::floor_divide>},
    {"__unm", string_arithmetic<Arithmetic::negate>},
};

}  // namespace

void open_string_library(Thread& thread, Environment& /*environment*/) {
  State& state = thread.state;
  Table* library = push_library(thread, functions, 4);
  add_search_functions(thread, library);
  Table* metatable = push_library(thread, metamethods, 1);
  metatable->set_field(state, state.name_of(Metamethod::index), library);
  state.set_metatable(state.name_of(Metamethod::index), metatable);  // Any string stands for all.
}

}  // namespace ember
