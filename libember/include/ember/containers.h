// What crosses as a table, copied and without metamethods: containers, tuples and plain structs.
// Variants are here too.
#pragma once

#include <array>
#include <span>
#include <tuple>
#include <variant>
#include <vector>

#include "ember/object.h"

namespace ember {
namespace detail {

using MatchesTable = Matches<ValueType::table>;

// A part of a container. It is moved only if it cannot be copied, and the container is an rvalue.
template <typename Container, typename Part>
void push_part(Stack& stack, auto& part) {
  if constexpr (std::is_copy_constructible_v<Part> || std::is_lvalue_reference_v<Container>) {
    push_value(stack, static_cast<const Part&>(part));
  } else {
    push_value(stack, std::move(part));
  }
}

template <typename Item>
Item read_item(Stack& stack, Stack::Slot table, std::size_t offset) {
  const auto index = static_cast<std::int64_t>(offset) + 1;
  const Stack::Slot slot = stack.push_item(table, index);
  const Stack::Step step(stack, index);
  Item item = read_owned<Item>(stack, slot);
  stack.truncate(slot);
  return item;
}

// A list, for anything that can be iterated, and grown by `insert`.
template <typename Container>
struct ListConvert : MatchesTable {
  using Item = typename Container::value_type;

  template <typename Items>
  static void push(Stack& stack, Items&& items) {
    const Stack::Slot table = stack.push_table();
    std::int64_t index = 0;
    for (auto&& item : items) {
      stack.push_integer(++index);
      push_part<Items, Item>(stack, item);
      stack.store(table);
    }
  }
  static Container read(Stack& stack, Stack::Slot table) {
    Container items;
    for (std::size_t offset = 0, length = stack.length(table); offset < length; ++offset) {
      if constexpr (requires { &Container::pop_back; }) {
        items.push_back(read_item<Item>(stack, table, offset));
      } else {
        items.insert(read_item<Item>(stack, table, offset));
      }
    }
    return items;
  }
};

// A list of a fixed length: a pair, a tuple or an array.
template <typename Tuple>
struct TupleConvert : MatchesTable {
  static constexpr std::size_t size = std::tuple_size_v<Tuple>;

  static void push(Stack& stack, const Tuple& tuple) {
    const Stack::Slot table = stack.push_table();
    std::int64_t index = 0;
    std::apply(
        [&](const auto&... items) {
          ((stack.push_integer(++index), push_value(stack, items), stack.store(table)), ...);
        },
        tuple);
  }
  static Tuple read(Stack& stack, Stack::Slot table) {
    check_length(stack, table);
    return [&]<std::size_t... Offsets>(std::index_sequence<Offsets...>) {
      return Tuple{read_item<std::tuple_element_t<Offsets, Tuple>>(stack, table, Offsets)...};
    }(std::make_index_sequence<size>());
  }
  // An item that is missing is reported by itself, unless it is optional.
  static void check_length(Stack& stack, Stack::Slot table) {
    if (const std::size_t length = stack.length(table); length > size)
      stack.reject(std::to_string(size) + " items expected, got " + std::to_string(length));
  }
};

template <typename Type>
concept Map = requires { typename Type::mapped_type; };
template <typename Type>
concept Set = !Map<Type> && requires { typename Type::key_type; } && Standard<Type>;
template <typename Type>
concept Queue = requires(Type queue) { queue.pop_front(), queue.pop_back(); } && Standard<Type>;

}  // namespace detail

template <typename Type>
struct Convert<std::vector<Type>> : detail::ListConvert<std::vector<Type>> {};

// `std::deque` and `std::list`.
template <detail::Queue Type>
struct DefaultConvert<Type> : detail::ListConvert<Type> {};

template <typename First, typename Second>
struct DefaultConvert<std::pair<First, Second>> : detail::TupleConvert<std::pair<First, Second>> {};

template <typename... Types>
struct DefaultConvert<std::tuple<Types...>> : detail::TupleConvert<std::tuple<Types...>> {};

template <typename Type, std::size_t Size>
struct DefaultConvert<std::array<Type, Size>> : detail::ListConvert<std::array<Type, Size>> {
  static std::array<Type, Size> read(Stack& stack, Stack::Slot table) {
    using Fixed = detail::TupleConvert<std::array<Type, Size>>;
    // A loop is quicker to compile than an expression for each item.
    if constexpr (std::is_default_constructible_v<Type>) {
      Fixed::check_length(stack, table);
      std::array<Type, Size> items{};
      for (std::size_t offset = 0; offset < Size; ++offset)
        items[offset] = detail::read_item<Type>(stack, table, offset);
      return items;
    } else {
      return Fixed::read(stack, table);
    }
  }
};

// As a parameter, it views a copy that lasts until the function returns.
template <typename Type, std::size_t Extent>
struct DefaultConvert<std::span<Type, Extent>> : detail::MatchesTable {
  using Item = std::remove_cv_t<Type>;

  static constexpr bool is_view = true;
  static void push(Stack& stack, std::span<Type, Extent> items) {
    detail::ListConvert<std::span<Type, Extent>>::push(stack, items);
  }
  static auto read(Stack& stack, Stack::Slot table) {
    static_assert(std::is_const_v<Type>, "changes would be lost: ask for a std::span<const T>");
    if constexpr (Extent == std::dynamic_extent) {
      return read_value<std::vector<Item>>(stack, table);
    } else {
      return read_value<std::array<Item, Extent>>(stack, table);
    }
  }
};

// A script gets `{[item] = true}`. It may give that or a list.
template <detail::Set Type>
struct DefaultConvert<Type> : detail::MatchesTable {
  static void push(Stack& stack, const Type& items) {
    const Stack::Slot table = stack.push_table();
    for (const auto& item : items) {
      push_value(stack, item);
      stack.push_boolean(true);
      stack.store(table);
    }
  }
  static Type read(Stack& stack, Stack::Slot table) {
    const Stack::Slot key = stack.push_item(table, 1);
    const ValueType first = stack.type(key);
    stack.truncate(key);
    if (first != ValueType::nil && first != ValueType::boolean)
      return detail::ListConvert<Type>::read(stack, table);
    Type items;
    for (std::int64_t position = 0; stack.push_next(table, position); stack.truncate(key)) {
      const Stack::Step step(stack, Stack::Step::Key{key});
      if (stack.boolean(key + 1)) items.insert(read_owned<typename Type::key_type>(stack, key));
    }
    return items;
  }
};

// `std::map`, `std::unordered_map` and their like.
template <typename Map>
  requires requires { typename Map::mapped_type; }
struct Convert<Map> : detail::MatchesTable {
  template <typename Entries>
  static void push(Stack& stack, Entries&& map) {
    const Stack::Slot table = stack.push_table();
    for (auto&& [key, value] : map) {
      push_value(stack, key);
      detail::push_part<Entries, typename Map::mapped_type>(stack, value);
      stack.store(table);
    }
  }
  static Map read(Stack& stack, Stack::Slot table) {
    Map map;
    const Stack::Slot key = stack.size();
    for (std::int64_t position = 0; stack.push_next(table, position); stack.truncate(key)) {
      const Stack::Step step(stack, Stack::Step::Key{key});
      auto converted_key = read_owned<typename Map::key_type>(stack, key);
      map.emplace(std::move(converted_key), read_owned<typename Map::mapped_type>(stack, key + 1));
    }
    return map;
  }
};

template <>
struct DefaultConvert<std::monostate> : detail::Matches<ValueType::nil> {
  static void push(Stack& stack, std::monostate) { stack.push_nil(); }
  static std::monostate read(Stack& stack, Stack::Slot slot) {
    stack.expect(slot, ValueType::nil);
    return {};
  }
};

// The first alternative that suits the value exactly, or else the first that takes it.
template <typename... Types>
struct DefaultConvert<std::variant<Types...>> {
  using Variant = std::variant<Types...>;

  static constexpr bool is_view = (detail::View<Types> || ...);
  template <typename Value>
  static void push(Stack& stack, Value&& variant) {
    std::visit([&]<typename Held>(Held&& held) { push_value(stack, std::forward<Held>(held)); },
               std::forward<Value>(variant));
  }
  static Variant read(Stack& stack, Stack::Slot slot) {
    Search search{stack, slot};
    for (const Match quality : {Match::exact, Match::loose}) {
      const auto takes = [&](Match match, void (*read)(void*)) {
        return match == quality && stack.attempt(read, &search, search.failure);
      };
      if ((takes(match_value<Types>(stack, slot), read_as<Types>) || ...))
        return std::move(*search.found);
    }
    if (!search.failure.empty()) Stack::repeat_failure(std::move(search.failure));
    stack.reject_type(slot, "one of the variant's types");
  }
  static Match match(Stack& stack, Stack::Slot slot) {
    Match best = Match::none;
    ((best = std::max(best, match_value<Types>(stack, slot))), ...);
    return best;
  }

private:
  struct Search {
    Stack& stack;
    Stack::Slot slot;
    std::optional<Variant> found{};
    std::string failure{};
  };

  template <typename Type>
  static void read_as(void* data) {
    Search& search = *static_cast<Search*>(data);
    search.found.emplace(std::in_place_type<Type>,
                         detail::read_held<Type>(search.stack, search.slot));
  }
};

// Specialise it to make a plain struct cross as a table, both ways:
//
//     template <>
//     struct ember::Describe<Window> {
//       static constexpr std::tuple fields{ember::field("width", &Window::width),
//                                          ember::optional_field("title", &Window::title)};
//     };
template <typename Struct>
struct Describe {};

template <typename Pointer>
struct StructField {
  std::string_view name;
  Pointer member;
  bool is_optional;
};

template <typename Struct, typename Type>
constexpr StructField<Type Struct::*> field(std::string_view name, Type Struct::* member) {
  return {name, member, false};
}
// Where the table has nil, the member keeps its default.
template <typename Struct, typename Type>
constexpr StructField<Type Struct::*> optional_field(std::string_view name, Type Struct::* member) {
  return {name, member, true};
}

template <typename Struct>
  requires requires { Describe<Struct>::fields; }
struct DefaultConvert<Struct> : detail::MatchesTable {
  static void push(Stack& stack, const Struct& value) {
    const Stack::Slot table = stack.push_table();
    for_each_field([&](const auto& field) {
      stack.push_text(field.name);
      push_value(stack, value.*field.member);
      stack.store(table);
    });
  }
  static Struct read(Stack& stack, Stack::Slot table) {
    stack.expect(table, ValueType::table);
    Struct value{};
    for_each_field([&](const auto& field) {
      const Stack::Slot slot = stack.push_field(table, field.name);
      const Stack::Step step(stack, field.name);
      auto& member = value.*field.member;
      if (!field.is_optional || stack.type(slot) != ValueType::nil)
        member = read_owned<std::remove_reference_t<decltype(member)>>(stack, slot);
      stack.truncate(slot);
    });
    return value;
  }

private:
  static void for_each_field(const auto& visit) {
    std::apply([&](const auto&... each) { (visit(each), ...); }, Describe<Struct>::fields);
  }
};

}  // namespace ember
