// How C++ values become script values, and back. Every conversion from a script is checked.
//
// For a type of your own, specialise `Convert` with either or both of:
//
//     static void push(Stack& stack, const Point& point);     // Leaves one more value.
//     static Point read(Stack& stack, Stack::Slot slot);
#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "ember/stack.h"

namespace ember {

// A class with no conversion of its own is an object that `Engine::define_class` has described.
template <typename Type>
struct Convert {
  static_assert(std::is_class_v<Type>, "Ember cannot convert this type");
  static Type& read(Stack& stack, Stack::Slot slot) {
    return *static_cast<Type*>(stack.object(slot, typeid(Type)).get());
  }
};

template <typename Type>
void push_value(Stack& stack, Type&& value) {
  Convert<std::decay_t<Type>>::push(stack, std::forward<Type>(value));
}
template <typename Type>
decltype(auto) read_value(Stack& stack, Stack::Slot slot) {
  return Convert<std::decay_t<Type>>::read(stack, slot);
}

template <typename Type>
struct Convert<std::shared_ptr<Type>> {
  static void push(Stack& stack, std::shared_ptr<Type> object) {
    object ? stack.push_object(std::move(object), typeid(Type)) : stack.push_nil();
  }
  static std::shared_ptr<Type> read(Stack& stack, Stack::Slot slot) {
    return std::static_pointer_cast<Type>(stack.object(slot, typeid(Type)));
  }
};

template <>
struct Convert<std::nullopt_t> {
  static void push(Stack& stack, std::nullopt_t) { stack.push_nil(); }
};

template <>
struct Convert<bool> {
  static void push(Stack& stack, bool value) { stack.push_boolean(value); }
  static bool read(Stack& stack, Stack::Slot slot) { return stack.boolean(slot); }
};

template <std::integral Type>
struct Convert<Type> {
  static void push(Stack& stack, Type value) {
    if (!std::in_range<std::int64_t>(value)) stack.reject("integer out of range");
    stack.push_integer(static_cast<std::int64_t>(value));
  }
  static Type read(Stack& stack, Stack::Slot slot) {
    const std::int64_t value = stack.integer(slot);
    if (!std::in_range<Type>(value)) stack.reject("integer out of range");
    return static_cast<Type>(value);
  }
};

template <std::floating_point Type>
struct Convert<Type> {
  static void push(Stack& stack, Type value) { stack.push_number(static_cast<double>(value)); }
  static Type read(Stack& stack, Stack::Slot slot) { return static_cast<Type>(stack.number(slot)); }
};

template <>
struct Convert<std::string> {
  static void push(Stack& stack, std::string_view text) { stack.push_text(text); }
  static std::string read(Stack& stack, Stack::Slot slot) { return std::string(stack.text(slot)); }
};

// It can be read only as a host function's parameter, and is good until that function returns.
template <>
struct Convert<std::string_view> {
  static void push(Stack& stack, std::string_view text) { stack.push_text(text); }
  static std::string_view read(Stack& stack, Stack::Slot slot) { return stack.text(slot); }
};

template <>
struct Convert<const char*> {
  static void push(Stack& stack, const char* text) {
    text != nullptr ? stack.push_text(text) : stack.push_nil();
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

// Reads a value that will outlive its place on the stack.
template <typename Type>
Type read_owned(Stack& stack, Stack::Slot slot) {
  static_assert(!std::is_reference_v<Type> && !std::is_same_v<Type, std::string_view> &&
                    !std::is_same_v<Type, std::optional<std::string_view>>,
                "this would dangle: ask for a std::string or a std::shared_ptr");
  return read_value<Type>(stack, slot);
}

template <typename Type>
struct Convert<std::optional<Type>> {
  static void push(Stack& stack, const std::optional<Type>& value) {
    value ? push_value(stack, *value) : stack.push_nil();
  }
  static std::optional<Type> read(Stack& stack, Stack::Slot slot) {
    if (stack.type(slot) == ValueType::nil) return std::nullopt;
    return read_value<Type>(stack, slot);
  }
};

template <typename Type>
struct Convert<std::vector<Type>> {
  static void push(Stack& stack, const std::vector<Type>& items) {
    const Stack::Slot table = stack.push_table();
    std::int64_t index = 0;
    for (const Type& item : items) {
      stack.push_integer(++index);
      push_value(stack, item);
      stack.store(table);
    }
  }
  static std::vector<Type> read(Stack& stack, Stack::Slot table) {
    std::vector<Type> items;
    for (const std::size_t length = stack.length(table); items.size() < length;) {
      const Stack::Slot item = stack.push_item(table, static_cast<std::int64_t>(items.size()) + 1);
      items.push_back(read_owned<Type>(stack, item));
      stack.truncate(item);
    }
    return items;
  }
};

// `std::map`, `std::unordered_map` and their like.
template <typename Map>
  requires requires { typename Map::mapped_type; }
struct Convert<Map> {
  static void push(Stack& stack, const Map& map) {
    const Stack::Slot table = stack.push_table();
    for (const auto& [key, value] : map) {
      push_value(stack, key);
      push_value(stack, value);
      stack.store(table);
    }
  }
  static Map read(Stack& stack, Stack::Slot table) {
    Map map;
    const Stack::Slot key = stack.size();
    for (std::int64_t position = 0; stack.push_next(table, position); stack.truncate(key)) {
      auto converted_key = read_owned<typename Map::key_type>(stack, key);
      map.emplace(std::move(converted_key), read_owned<typename Map::mapped_type>(stack, key + 1));
    }
    return map;
  }
};

// What a function returns: nothing, one value, or a tuple for several.
template <typename Type>
struct Results {
  static constexpr int count = 1;
  static void push(Stack& stack, const Type& value) { push_value(stack, value); }
  static Type read(Stack& stack, Stack::Slot first) { return read_owned<Type>(stack, first); }
};

template <>
struct Results<void> {
  static constexpr int count = 0;
  static void read(Stack&, Stack::Slot) {}
};

template <typename... Types>
struct Results<std::tuple<Types...>> {
  static constexpr int count = sizeof...(Types);
  static void push(Stack& stack, const std::tuple<Types...>& values) {
    std::apply([&](const Types&... each) { (push_value(stack, each), ...); }, values);
  }
  static std::tuple<Types...> read(Stack& stack, Stack::Slot first) {
    [[maybe_unused]] auto next_slot = [slot = first]() mutable { return slot++; };
    return {read_owned<Types>(stack, next_slot())...};
  }
};

}  // namespace ember
