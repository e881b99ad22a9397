// Lets a script call a lambda, a function or a member function.
#pragma once

#include "ember/containers.h"

namespace ember {

// Any number of values. It can be a host function's last parameter, or any function's result.
template <typename Type = Handle>
struct Variadic : std::vector<Type> {
  using std::vector<Type>::vector;
};

template <typename Type>
struct DefaultConvert<Variadic<Type>> {
  static void push(Stack& /*stack*/, const Variadic<Type>& /*values*/) {
    static_assert(sizeof(Type*) == 0, "a Variadic is not one value: use a std::vector");
  }
};

// What a function returns: nothing, one value, or several. `push` says how many it has pushed.
template <typename Type>
struct Results {
  static constexpr int count = 1;
  template <typename Result>
  static int push(Stack& stack, Result&& result) {
    detail::push_result(stack, std::forward<Result>(result));
    return count;
  }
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
  template <typename Tuple>
  static int push(Stack& stack, Tuple&& values) {
    std::apply([&]<typename... Each>(
                   Each&&... each) { (detail::push_result(stack, std::forward<Each>(each)), ...); },
               std::forward<Tuple>(values));
    return count;
  }
  static std::tuple<Types...> read(Stack& stack, Stack::Slot first) {
    [[maybe_unused]] auto next_slot = [slot = first]() mutable { return slot++; };
    return {read_owned<Types>(stack, next_slot())...};
  }
};

template <typename First, typename Second>
  requires std::is_base_of_v<DefaultConvert<std::pair<First, Second>>,
                             Convert<std::pair<First, Second>>>
struct Results<std::pair<First, Second>> : Results<std::tuple<First, Second>> {
  // A script may return the two in a list, as it would have to anywhere else.
  static std::pair<First, Second> read(Stack& stack, Stack::Slot first) {
    if (stack.type(first) == ValueType::table && match_value<First>(stack, first) == Match::none)
      return read_owned<std::pair<First, Second>>(stack, first);
    return {read_owned<First>(stack, first), read_owned<Second>(stack, first + 1)};
  }
};

template <typename Type>
struct Results<Variadic<Type>> {
  static constexpr int count = Stack::all_results;
  static int push(Stack& stack, const Variadic<Type>& values) {
    for (const Type& value : values) push_value(stack, value);
    return static_cast<int>(values.size());
  }
  static Variadic<Type> read(Stack& stack, Stack::Slot first) {
    Variadic<Type> values;
    for (Stack::Slot slot = first, end = stack.size(); slot < end; ++slot)
      values.push_back(read_owned<Type>(stack, slot));
    return values;
  }
};

namespace detail {

template <typename Type>
inline constexpr bool is_variadic = false;
template <typename Type>
inline constexpr bool is_variadic<Variadic<Type>> = true;

// How one parameter takes its argument from `slot`. The arguments stop before `end`.
template <typename Type, typename Plain = std::decay_t<Type>>
struct Parameter {
  static_assert(
      Object<Plain> || !std::is_same_v<Type, Plain&> ||
          std::is_lvalue_reference_v<decltype(read_value<Type>(std::declval<Stack&>(), 0))>,
      "changes to this parameter would be lost: take it by value or by const reference");

  static decltype(auto) read(Stack& stack, Stack::Slot slot, Stack::Slot /*end*/) {
    ++stack.argument;
    return read_parameter<Type>(stack, slot);
  }
  static Match match(Stack& stack, Stack::Slot slot, Stack::Slot /*end*/) {
    if constexpr (Object<Plain> && std::is_same_v<Type, Plain&>) {
      return stack.match_object(slot, typeid(Plain), false);
    } else {
      return match_value<Type>(stack, slot);
    }
  }
};

template <typename Type, typename Item>
struct Parameter<Type, Variadic<Item>> {
  static Variadic<Item> read(Stack& stack, Stack::Slot slot, Stack::Slot end) {
    Variadic<Item> items;
    for (; slot < end; ++slot) {
      ++stack.argument;
      items.push_back(read_held<Item>(stack, slot));
    }
    return items;
  }
  static Match match(Stack& stack, Stack::Slot slot, Stack::Slot end) {
    for (; slot < end; ++slot) {
      if (match_value<Item>(stack, slot) == Match::none) return Match::none;
    }
    return Match::loose;
  }
};

template <typename Callable, typename Signature>
class BoundFunction;

template <typename Callable, typename Result, typename... Parameters>
class BoundFunction<Callable, Result(Parameters...)> final : public HostFunction {
public:
  explicit BoundFunction(Callable callable)
      : HostFunction(sizeof...(Parameters) - has_rest), callable_(std::move(callable)) {}

  int call(Stack& stack, Stack::Slot first) override {
    [[maybe_unused]] const Stack::Slot end = has_rest ? stack.size() : 0;
    return read_then_call<Parameters...>(stack, first, end);
  }

  Match match(Stack& stack, Stack::Slot first, std::size_t count) override {
    if (count > arity && !has_rest) return Match::none;
    Match worst = count == arity ? Match::exact : Match::loose;
    [[maybe_unused]] const Stack::Slot end = first + count;
    ((worst = std::min(worst, Parameter<Parameters>::match(stack, first++, end))), ...);
    return worst;
  }

private:
  static constexpr bool has_rest = (is_variadic<std::decay_t<Parameters>> || ...);

  // Converts the arguments in order. Each lives until the results have been pushed.
  template <typename Next, typename... Rest>
  int read_then_call(Stack& stack, Stack::Slot slot, Stack::Slot end, auto&&... arguments) {
    static_assert(!is_variadic<std::decay_t<Next>> || sizeof...(Rest) == 0,
                  "a Variadic must be the last parameter");
    return read_then_call<Rest...>(stack, slot + 1, end,
                                   static_cast<decltype(arguments)>(arguments)...,
                                   Parameter<Next>::read(stack, slot, end));
  }
  template <int = 0>
  int read_then_call(Stack& stack, Stack::Slot /*slot*/, Stack::Slot /*end*/, auto&&... arguments) {
    stack.argument = 0;
    if constexpr (std::is_void_v<Result>) {
      callable_(static_cast<decltype(arguments)>(arguments)...);
      return 0;
    } else {
      return Results<std::decay_t<Result>>::push(
          stack, callable_(static_cast<decltype(arguments)>(arguments)...));
    }
  }

  Callable callable_;
};

// These are only declared, to name a type. A member function's object is its first parameter.
template <typename Signature>
Signature* signature_in(const std::function<Signature>*);
template <typename Class, typename Result, typename... Parameters>
auto method_signature(Result (Class::*)(Parameters...)) -> Result (*)(Class&, Parameters...);
template <typename Class, typename Result, typename... Parameters>
auto method_signature(Result (Class::*)(Parameters...) &) -> Result (*)(Class&, Parameters...);
template <typename Class, typename Result, typename... Parameters>
auto method_signature(Result (Class::*)(Parameters...) const)
    -> Result (*)(const Class&, Parameters...);
template <typename Class, typename Result, typename... Parameters>
auto method_signature(Result (Class::*)(Parameters...) const&)
    -> Result (*)(const Class&, Parameters...);

template <typename Callable>
std::unique_ptr<HostFunction> bind(Callable callable) {
  const auto make = []<typename Function, typename Signature>(Function function, Signature*) {
    return std::unique_ptr<HostFunction>(
        new BoundFunction<Function, Signature>(std::move(function)));
  };
  if constexpr (std::is_member_function_pointer_v<Callable>) {
    return make(std::mem_fn(callable), decltype(method_signature(callable))());
  } else {
    using Function = decltype(std::function(std::move(callable)));
    return make(std::move(callable), decltype(signature_in(static_cast<Function*>(nullptr)))());
  }
}

// Takes over the functions.
EMBER_API std::unique_ptr<HostFunction> join_overloads(
    std::span<std::unique_ptr<HostFunction>> functions);

}  // namespace detail

template <typename Callable>
  requires requires(Callable callable) { std::function(std::move(callable)); }
struct Convert<Callable> : DefaultConvert<Callable> {
  static constexpr bool is_callable = true;
  // No lambda is both assignable and more than empty.
  static constexpr bool may_be_object =
      requires { requires DefaultConvert<Callable>::is_object; } &&
      std::is_move_assignable_v<Callable> && !std::is_empty_v<Callable> &&
      !detail::Standard<Callable>;
  static constexpr bool is_object = may_be_object;

  static void push(Stack& stack, Callable callable) {
    if constexpr (may_be_object) {
      if (stack.has_class(typeid(Callable)))
        return ObjectConvert<Callable>::push(stack, std::move(callable));
    } else if constexpr (std::is_pointer_v<Callable> || requires { callable.target_type(); }) {
      if (!callable) return stack.push_nil();
    }
    stack.push_function(detail::bind(std::move(callable)));
  }
};

// The object is the first argument, as in `account:deposit(5)`.
template <typename Class, typename Method>
  requires std::is_function_v<Method>
struct Convert<Method Class::*> {
  static void push(Stack& stack, Method Class::* method) {
    stack.push_function(detail::bind(method));
  }
};

template <typename... Callables>
struct Overloads {
  std::tuple<Callables...> callables;
};

// One function of several. A call takes the first that its arguments suit exactly, or else the
// first that they can be converted for.
template <typename... Callables>
Overloads<Callables...> overload(Callables... callables) {
  return {{std::move(callables)...}};
}

template <typename... Callables>
struct Convert<Overloads<Callables...>> {
  static void push(Stack& stack, Overloads<Callables...> overloads) {
    auto functions =
        std::apply([](Callables&... each) { return std::array{detail::bind(std::move(each))...}; },
                   overloads.callables);
    stack.push_function(detail::join_overloads(functions));
  }
};

// Picks one of several C++ functions of the same name: `resolve<void(int)>(&Entity::move)`.
template <typename Signature, typename Class>
constexpr auto resolve(Signature Class::* method) {
  return method;
}
template <typename Signature>
constexpr auto resolve(Signature* function) {
  return function;
}

}  // namespace ember
