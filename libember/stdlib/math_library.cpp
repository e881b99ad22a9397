// The `math` library, with the functions that Lua 5.3 deprecated and real libraries still call.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "runtime/operations.h"
#include "stdlib/library.h"
#include "stdlib/math_random.h"

namespace ember {
namespace {

Outcome float_result(const NativeCall& call, double number) {
  return call.result(Value::floating(number));
}

// A float with no fraction becomes an integer, if it fits.
Value whole_value(double number) {
  return in_integer_range(number) ? Value::integer(static_cast<Integer>(number))
                                  : Value::floating(number);
}

template <double (*function)(double)>
Outcome float_function(NativeCall call) {
  return float_result(call, function(call.check_float(1)));
}

template <double (*round)(double)>
Outcome rounding_function(NativeCall call) {
  return call.result(call[1].is_integer() ? call[1] : whole_value(round(call.check_float(1))));
}

double degrees(double angle) { return angle * (180 / std::numbers::pi); }
double radians(double angle) { return angle * (std::numbers::pi / 180); }

Outcome math_abs(NativeCall call) {
  if (!call[1].is_integer()) return float_result(call, std::fabs(call.check_float(1)));
  const Integer number = call[1].as_integer();
  return call.result(
      Value::integer(number < 0 ? integer_arithmetic(Arithmetic::negate, number, 0) : number));
}

Outcome math_atan(NativeCall call) {
  const double y = call.check_float(1);
  return float_result(call, std::atan2(y, call.is_absent(2) ? 1 : call.check_float(2)));
}

// Unlike `%`, it rounds the quotient towards zero.
Outcome math_fmod(NativeCall call) {
  if (call[1].is_integer() && call[2].is_integer()) {
    const Integer divisor = call[2].as_integer();
    if (divisor == 0) call.argument_error(2, "zero");
    return call.result(Value::integer(divisor == -1 ? 0 : call[1].as_integer() % divisor));
  }
  const double divisor = call.check_float(2);  // Lua checks the second first.
  return float_result(call, float_remainder(call.check_float(1), divisor));
}

Outcome math_frexp(NativeCall call) {
  int exponent = 0;
  call.push(Value::floating(std::frexp(call.check_float(1), &exponent)));
  call.push(Value::integer(exponent));
  return Outcome::values(2);
}

Outcome math_ldexp(NativeCall call) {
  const double mantissa = call.check_float(1);
  return float_result(call, std::ldexp(mantissa, static_cast<int>(call.check_integer(2))));
}

Outcome math_log(NativeCall call) {
  const double number = call.check_float(1);
  if (call.is_absent(2)) return float_result(call, std::log(number));
  const double base = call.check_float(2);
  if (base == 2) return float_result(call, std::log2(number));
  if (base == 10) return float_result(call, std::log10(number));
  return float_result(call, std::log(number) / std::log(base));
}

// It uses `<`, so it also takes strings, and values with `__lt`.
template <bool greatest>
Outcome math_extreme(NativeCall call) {
  call.check_any(1);
  call.state().charge_values(call.count());
  int best = 1;
  for (int number = 2; number <= call.count(); ++number) {
    const Value low = call.at(greatest ? best : number);
    const Value high = call.at(greatest ? number : best);
    const bool better = low.is_integer() && high.is_integer() ? low.as_integer() < high.as_integer()
                        : low.is_float() && high.is_float()   ? low.as_float() < high.as_float()
                                                              : less(call.thread(), low, high);
    if (better) best = number;
  }
  return call.result(call.at(best));
}

Outcome math_modf(NativeCall call) {
  const double number = call.check_float(1);
  const double whole = std::trunc(number);
  call.push(call[1].is_integer() ? call[1] : whole_value(whole));
  call.push(Value::floating(number == whole ? 0 : number - whole));
  return Outcome::values(2);
}

Outcome math_pow(NativeCall call) {
  const double base = call.check_float(1);
  return float_result(call, std::pow(base, call.check_float(2)));
}

Outcome math_to_integer(NativeCall call) {
  const auto integer = to_integer(call.state(), call.check_any(1));
  return call.result(integer ? Value::integer(*integer) : Value());
}

// Its values 0 and 1 are "integer" and "float".
Outcome math_type(NativeCall call) {
  const Value value = call.check_any(1);
  return call.result(value.is_number() ? call.self().values()[value.is_float() ? 1 : 0] : Value());
}

Outcome math_unsigned_less(NativeCall call) {
  const auto left = static_cast<Unsigned>(call.check_integer(1));
  return call.result(Value::boolean(left < static_cast<Unsigned>(call.check_integer(2))));
}

constexpr LibraryFunction functions[] = {
    {"abs", math_abs, Intrinsic::math_abs},
    {"acos", float_function<::acos>, Intrinsic::math_acos},
    {"asin", float_function<::asin>, Intrinsic::math_asin},
    {"atan", math_atan, Intrinsic::math_atan},
    {"ceil", rounding_function<::ceil>, Intrinsic::math_ceil},
    {"cos", float_function<::cos>, Intrinsic::math_cos},
    {"cosh", float_function<::cosh>, Intrinsic::read_only},
    {"deg", float_function<degrees>, Intrinsic::read_only},
    {"exp", float_function<::exp>, Intrinsic::math_exp},
    {"floor", rounding_function<::floor>, Intrinsic::math_floor},
    {"fmod", math_fmod, Intrinsic::math_fmod},
    {"frexp", math_frexp, Intrinsic::read_only},
    {"ldexp", math_ldexp, Intrinsic::read_only},
    {"log", math_log, Intrinsic::math_log},
    {"log10", float_function<::log10>, Intrinsic::read_only},
    {"max", math_extreme<true>, Intrinsic::math_max},
    {"min", math_extreme<false>, Intrinsic::math_min},
    {"modf", math_modf, Intrinsic::read_only},
    {"pow", math_pow, Intrinsic::math_pow},
    {"rad", float_function<radians>, Intrinsic::read_only},
    {"sin", float_function<::sin>, Intrinsic::math_sin},
    {"sinh", float_function<::sinh>, Intrinsic::read_only},
    {"sqrt", float_function<::sqrt>, Intrinsic::math_sqrt},
    {"tan", float_function<::tan>, Intrinsic::math_tan},
    {"tanh", float_function<::tanh>, Intrinsic::read_only},
    {"tointeger", math_to_integer, Intrinsic::read_only},
    {"ult", math_unsigned_less, Intrinsic::read_only},
};

void add_type_function(Thread& thread, Table* library) {
  State& state = thread.state;
  Native* native = new_native(state, math_type, "type", Intrinsic::math_type, 2);
  thread.push(native);
  Value* name = native->values();
  for (const std::string_view text : {"integer", "float"}) {
    *name = new_string(state, text);
    state.heap.barrier(native, *name++);
  }
  library->set_named(state, "type", native);
}

}  // namespace

void open_math_library(Thread& thread, Environment& environment) {
  State& state = thread.state;
  Table* library = push_library(thread, functions, 8);
  library->set_named(state, "atan2", library->get_named(state, "atan"));
  add_type_function(thread, library);
  add_random_functions(thread, library, environment.options);
  library->set_named(state, "huge", Value::floating(std::numeric_limits<double>::infinity()));
  library->set_named(state, "maxinteger", Value::integer(std::numeric_limits<Integer>::max()));
  library->set_named(state, "mininteger", Value::integer(std::numeric_limits<Integer>::min()));
  library->set_named(state, "pi", Value::floating(std::numbers::pi));
}

}  // namespace ember
