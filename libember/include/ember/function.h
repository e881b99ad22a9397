// Lets a script call a lambda, a function or a member function.
#pragma once

#include "ember/convert.h"

namespace ember {

template <typename Callable, typename Result, typename... Parameters>
class BoundFunction final : public HostFunction {
public:
  explicit BoundFunction(Callable callable)
      : HostFunction(sizeof...(Parameters)), callable_(std::move(callable)) {}

  int call(Stack& stack, Stack::Slot first) override {
    [[maybe_unused]] auto next_slot = [&, number = 0]() mutable {
      stack.argument = ++number;
      return first + static_cast<Stack::Slot>(number) - 1;
    };
    // Braces convert the arguments in order.
    std::tuple<decltype(read_value<Parameters>(stack, first))...> arguments{
        read_value<Parameters>(stack, next_slot())...};
    stack.argument = 0;
    if constexpr (std::is_void_v<Result>) {
      std::apply(callable_, std::move(arguments));
    } else {
      Results<std::decay_t<Result>>::push(stack, std::apply(callable_, std::move(arguments)));
    }
    return Results<std::decay_t<Result>>::count;
  }

private:
  Callable callable_;
};

template <typename Callable, typename Result, typename... Parameters>
void push_bound(Stack& stack, Callable callable, std::function<Result(Parameters...)>* /*type*/) {
  stack.push_function(
      std::make_unique<BoundFunction<Callable, Result, Parameters...>>(std::move(callable)));
}

template <typename Callable>
  requires requires(Callable callable) { std::function(std::move(callable)); }
struct Convert<Callable> {
  static void push(Stack& stack, Callable callable) {
    using Signature = decltype(std::function(std::move(callable)));
    push_bound(stack, std::move(callable), static_cast<Signature*>(nullptr));
  }
};

// The object is the first argument, as in `account:deposit(5)`.
template <typename Class, typename Method>
  requires std::is_function_v<Method>
struct Convert<Method Class::*> {
  static void push(Stack& stack, Method Class::* method) {
    push_bound(stack, std::mem_fn(method), decltype(signature_of(method))());
  }

private:
  template <typename Result, typename... Parameters>
  static std::function<Result(Class&, Parameters...)>* signature_of(
      Result (Class::*)(Parameters...));
  template <typename Result, typename... Parameters>
  static std::function<Result(Class&, Parameters...)>* signature_of(Result (Class::*)(Parameters...)
                                                                        const);
};

// A name and a value of any type that converts. It keeps a copy, and each engine gets its own.
struct Member {
  template <typename Type>
  Member(std::string name, Type value)
      : name(std::move(name)),
        push([value = std::move(value)](Stack& stack) { push_value(stack, value); }) {}

  std::string name;
  std::function<void(Stack&)> push;
};

// A table of named values, as in `Members{{"version", 3}, {"log", &log}}`.
using Members = std::vector<Member>;

template <>
struct Convert<Members> {
  static void push(Stack& stack, const Members& members) {
    const Stack::Slot table = stack.push_table();
    for (const Member& member : members) {
      stack.push_text(member.name);
      member.push(stack);
      stack.store(table);
    }
  }
};

}  // namespace ember
