// How C++ values become script values, and back. Every conversion from a script is checked. This
// header has the scheme and the simple types; containers.h, object.h and function.h have the rest.
//
// For a type of your own, specialise `Convert` with either or both of the first two:
//
//     static void push(Stack& stack, const Point& point);     // Leaves one more value.
//     static Point read(Stack& stack, Stack::Slot slot);
//     static Match match(Stack& stack, Stack::Slot slot);     // Optional: spares overloads a try.
#pragma once

#include <limits>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include "ember/stack.h"

namespace ember {

// Ember's conversion for a type, unless `Convert` is specialised for it. The two are apart so that
// a host's specialisation for a whole family, such as all enums, is never ambiguous.
template <typename Type>
struct DefaultConvert;

template <typename Type>
struct Convert : DefaultConvert<Type> {};

template <typename Type>
void push_value(Stack& stack, Type&& value) {
  Convert<std::decay_t<Type>>::push(stack, std::forward<Type>(value));
}
template <typename Type>
decltype(auto) read_value(Stack& stack, Stack::Slot slot) {
  return Convert<std::decay_t<Type>>::read(stack, slot);
}
template <typename Type>
Match match_value(Stack& stack, Stack::Slot slot) {
  if constexpr (requires { Convert<std::decay_t<Type>>::match(stack, slot); }) {
    return Convert<std::decay_t<Type>>::match(stack, slot);
  } else {
    return Match::loose;
  }
}

namespace detail {

// The compiler names the type as it reports the assertion.
template <typename Type>
struct CannotCross {
  static_assert(
      sizeof(Type*) == 0,
      "this type cannot cross between C++ and a script: specialise ember::Convert for it");
};

// Its class has no conversion of its own, so scripts see it as an object.
template <typename Type>
concept Object = requires { requires Convert<std::remove_cv_t<Type>>::is_object; };
// It points into the value that it was read from, so it is good only as a parameter.
template <typename Type>
concept View = requires { requires Convert<Type>::is_view; };

// As `read_value`, but a const object will do unless `Type` is a reference that could change it.
template <typename Type>
decltype(auto) read_parameter(Stack& stack, Stack::Slot slot) {
  using Plain = std::decay_t<Type>;
  if constexpr (Object<Plain> && !std::is_same_v<Type, Plain&>) {
    return Convert<Plain>::template read_as<Type>(stack, slot);
  } else {
    return read_value<Type>(stack, slot);
  }
}

// For what an optional or a variant holds.
template <typename Type>
Type read_held(Stack& stack, Stack::Slot slot) {
  static_assert(!View<Type> || std::is_same_v<decltype(read_parameter<Type>(stack, slot)), Type>,
                "this would dangle: ask for a std::string or a std::vector");
  return read_parameter<Type>(stack, slot);
}

// A conversion that takes one type of value, and perhaps another if nothing suits that better.
template <ValueType Exact, ValueType Loose = Exact>
struct Matches {
  static Match match(Stack& stack, Stack::Slot slot) {
    const ValueType type = stack.type(slot);
    return type == Exact ? Match::exact : type == Loose ? Match::loose : Match::none;
  }
};

template <typename Integer>
void push_integer(Stack& stack, Integer value) {
  if (!std::in_range<std::int64_t>(+value)) stack.reject("integer out of range");
  stack.push_integer(static_cast<std::int64_t>(value));
}

// The unary plus makes numbers of characters and booleans.
template <typename Integer>
Integer narrow(Stack& stack, std::int64_t value) {
  using Range = std::numeric_limits<Integer>;
  if (std::cmp_less(value, +Range::min()) || std::cmp_greater(value, +Range::max()))
    stack.reject("integer out of range");
  return static_cast<Integer>(value);
}

}  // namespace detail

// Reads a value that will outlive its place on the stack.
template <typename Type>
Type read_owned(Stack& stack, Stack::Slot slot) {
  static_assert(!std::is_reference_v<Type> && !detail::View<Type>,
                "this would dangle: ask for a std::string, a std::vector or a std::shared_ptr");
  return detail::read_parameter<Type>(stack, slot);
}

template <>
struct Convert<std::nullopt_t> {
  static void push(Stack& stack, std::nullopt_t) { stack.push_nil(); }
};

template <>
struct DefaultConvert<std::nullptr_t> {
  static void push(Stack& stack, std::nullptr_t) { stack.push_nil(); }
};

template <>
struct Convert<bool> : detail::Matches<ValueType::boolean> {
  static void push(Stack& stack, bool value) { stack.push_boolean(value); }
  static bool read(Stack& stack, Stack::Slot slot) { return stack.boolean(slot); }
};

template <std::integral Type>
struct Convert<Type> : detail::Matches<ValueType::integer, ValueType::floating> {
  static void push(Stack& stack, Type value) { detail::push_integer(stack, value); }
  static Type read(Stack& stack, Stack::Slot slot) {
    return detail::narrow<Type>(stack, stack.integer(slot));
  }
};

template <std::floating_point Type>
struct Convert<Type> : detail::Matches<ValueType::floating, ValueType::integer> {
  static void push(Stack& stack, Type value) { stack.push_number(static_cast<double>(value)); }
  static Type read(Stack& stack, Stack::Slot slot) { return static_cast<Type>(stack.number(slot)); }
};

// An integer. After `Engine::define_enum`, only the listed ones are taken, or their names.
template <typename Type>
  requires std::is_enum_v<Type>
struct DefaultConvert<Type> : detail::Matches<ValueType::integer, ValueType::string> {
  using Integer = std::underlying_type_t<Type>;
  static void push(Stack& stack, Type value) {
    detail::push_integer(stack, static_cast<Integer>(value));
  }
  static Type read(Stack& stack, Stack::Slot slot) {
    return static_cast<Type>(detail::narrow<Integer>(stack, stack.enumerator(slot, typeid(Type))));
  }
};

template <>
struct Convert<std::string> : detail::Matches<ValueType::string> {
  static void push(Stack& stack, std::string_view text) { stack.push_text(text); }
  static std::string read(Stack& stack, Stack::Slot slot) { return std::string(stack.text(slot)); }
};

// It can be read only as a host function's parameter, and is good until that function returns.
template <>
struct Convert<std::string_view> : detail::Matches<ValueType::string> {
  static constexpr bool is_view = true;
  static void push(Stack& stack, std::string_view text) { stack.push_text(text); }
  static std::string_view read(Stack& stack, Stack::Slot slot) { return stack.text(slot); }
};

template <>
struct Convert<const char*> : detail::Matches<ValueType::string> {
  struct Terminated {
    operator const char*() const { return text.c_str(); }
    std::string text;
  };

  static constexpr bool is_view = true;
  static void push(Stack& stack, const char* text) {
    text != nullptr ? stack.push_text(text) : stack.push_nil();
  }
  static Terminated read(Stack& stack, Stack::Slot slot) {
    const std::string_view text = stack.text(slot);
    if (text.find('\0') != std::string_view::npos) stack.reject("string contains zeros");
    return {std::string(text)};
  }
};

// A script sees the decoded value.
struct Json {
  std::string text;
};

template <>
struct Convert<Json> {
  static void push(Stack& stack, const Json& json) { stack.push_json(json.text); }
  static Json read(Stack& stack, Stack::Slot slot) { return {std::string(stack.json(slot))}; }
};

template <typename Type>
struct Convert<std::optional<Type>> {
  static constexpr bool is_view = detail::View<Type>;
  template <typename Optional>
  static void push(Stack& stack, Optional&& value) {
    value ? push_value(stack, *std::forward<Optional>(value)) : stack.push_nil();
  }
  static std::optional<Type> read(Stack& stack, Stack::Slot slot) {
    if (stack.type(slot) == ValueType::nil) return std::nullopt;
    return detail::read_held<Type>(stack, slot);
  }
  static Match match(Stack& stack, Stack::Slot slot) {
    return stack.type(slot) == ValueType::nil ? Match::exact : match_value<Type>(stack, slot);
  }
};

}  // namespace ember
