// A script value of any type, kept alive for the host.
#pragma once

#include "ember/class.h"
#include "ember/error.h"

namespace ember {

template <typename Key>
class Subscript;

// Runs `work` under the engine's budgets, with the value of a handle pushed at the slot that it is
// given. Throws Error if it fails.
EMBER_API void enter_engine(EngineCore* core, std::size_t handle_index,
                            void (*work)(void*, Stack&, Stack::Slot), void* data);

// It may outlive its engine: then using it throws an Error of kind `usage`. It belongs to the
// thread that is using the engine.
class EMBER_API Handle {
public:
  class Iterator;

  Handle() = default;
  Handle(const Handle& other);
  Handle(Handle&& other) noexcept = default;
  Handle& operator=(Handle other) noexcept {
    std::swap(core_, other.core_);
    std::swap(index_, other.index_);
    return *this;
  }
  ~Handle();

  // Whether it has a value, and the engine is still there.
  bool is_valid() const;
  ValueType type() const;

  template <typename Type>
  Type as() const {
    return with_value<Type>([this](Stack& stack, Stack::Slot self) {
      const Stack::Step start(stack, *this);
      return read_owned<Type>(stack, self);
    });
  }

  // Use a `std::tuple` or a `Variadic` for several results. An object that is passed by reference
  // or by pointer is lent until the call is over.
  template <typename Result = void, typename... Arguments>
  Result call(Arguments&&... arguments) const {
    return invoke<Result, &Stack::call>(std::forward<Arguments>(arguments)...);
  }

  template <typename Type = Handle, typename Key>
  Type get(Key&& key) const {
    return with_value<Type>([&](Stack& stack, Stack::Slot self) {
      const Stack::Step start(stack, *this);
      push_value(stack, std::forward<Key>(key));
      const Stack::Slot value = stack.push_copy(self + 1);
      stack.get(self);
      const Stack::Step step(stack, Stack::Step::Key{self + 1});
      if constexpr (std::is_same_v<Type, Handle>) {
        return stack.named_handle(value);
      } else {
        return read_owned<Type>(stack, value);
      }
    });
  }

  template <typename Key, typename Type>
  void set(Key&& key, Type&& value) const {
    with_value<void>([&](Stack& stack, Stack::Slot self) {
      const Stack::Step start(stack, *this);
      push_value(stack, std::forward<Key>(key));
      push_value(stack, std::forward<Type>(value));
      stack.set(self);
    });
  }

  // `config["window"]["width"].as<int>()`, or `config["title"] = "Ember"`.
  template <typename Key>
  Subscript<Key> operator[](Key key) const {
    return {*this, std::move(key)};
  }

  // Stores a new table under the key, and gives it.
  template <typename Key>
  Handle create_table(Key key) const {
    set(key, Members());
    return get(key);
  }

  // As `#` does.
  std::size_t length() const;
  // A table's keys and values, as `next` gives them: `for (const auto& [key, value] : table)`.
  Iterator begin() const;
  std::nullptr_t end() const { return nullptr; }

private:
  friend class Coroutine;
  friend class Engine;
  friend class EngineCore;
  friend class Loan;
  friend class Stack;
  friend class Task;
  friend class TaskCore;

  template <typename Result, typename Work>
  Result with_value(Work work) const {
    if constexpr (std::is_void_v<Result>) {
      const auto run = [](void* data, Stack& stack, Stack::Slot self) {
        (*static_cast<Work*>(data))(stack, self);
      };
      enter_engine(core_.get(), index_, run, &work);
    } else {
      std::optional<Result> result;
      with_value<void>(
          [&result, work](Stack& stack, Stack::Slot self) { result.emplace(work(stack, self)); });
      return std::move(*result);
    }
  }

  template <typename Result, void (Stack::*Run)(Stack::Slot, int), typename... Arguments>
  Result invoke(Arguments&&... arguments) const;

  std::shared_ptr<EngineCore> core_;
  std::size_t index_ = 0;
};

class EMBER_API Handle::Iterator {
public:
  const std::pair<Handle, Handle>& operator*() const { return entry_; }
  const std::pair<Handle, Handle>* operator->() const { return &entry_; }
  Iterator& operator++();
  bool operator==(std::nullptr_t) const { return entry_.first.core_ == nullptr; }

private:
  friend class Handle;
  explicit Iterator(Handle table) : table_(std::move(table)) {}

  Handle table_;
  std::int64_t position_ = 0;
  std::pair<Handle, Handle> entry_;  // Empty at the end.
};

// A key of a table, which has not been read or written yet.
template <typename Key>
class Subscript {
public:
  Subscript(Handle table, Key key) : table_(std::move(table)), key_(std::move(key)) {}
  Subscript(const Subscript& other) = default;

  template <typename Type>
  const Subscript& operator=(Type&& value) const {
    table_.set(key_, std::forward<Type>(value));
    return *this;
  }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it assigns to the table, not to itself.
  const Subscript& operator=(const Subscript& other) const { return *this = Handle(other); }

  operator Handle() const { return table_.get(key_); }
  template <typename Type>
  Type as() const {
    return table_.get<Type>(key_);
  }
  template <typename Result = void, typename... Arguments>
  Result call(Arguments&&... arguments) const {
    return Handle(*this).call<Result>(std::forward<Arguments>(arguments)...);
  }
  template <typename Inner>
  Subscript<Inner> operator[](Inner key) const {
    return {*this, std::move(key)};
  }

private:
  Handle table_;
  Key key_;
};

// Lets scripts use an object that the host goes on owning; see `Engine::lend`. Once the loan ends,
// any use of the object is a script error. So end it before the object moves or is destroyed.
class EMBER_API Loan {
public:
  Loan() = default;
  Loan(Loan&& other) noexcept = default;
  Loan& operator=(Loan other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Loan() { end(); }

  void end();
  // Empty once it has ended.
  const Handle& handle() const { return object_; }

private:
  friend class Stack;
  Handle object_;
};

template <>
struct Convert<Handle> {
  static void push(Stack& stack, const Handle& handle) { stack.push_handle(handle); }
  static Handle read(Stack& stack, Stack::Slot slot) { return stack.handle(slot); }
};

template <typename Key>
struct Convert<Subscript<Key>> {
  static void push(Stack& stack, const Handle& handle) { stack.push_handle(handle); }
};

template <>
struct Convert<Loan> {
  static void push(Stack& stack, const Loan& loan) { stack.push_handle(loan.handle()); }
};

template <typename Result, typename... Parameters>
struct DefaultConvert<std::function<Result(Parameters...)>> : detail::Matches<ValueType::function> {
  static std::function<Result(Parameters...)> read(Stack& stack, Stack::Slot slot) {
    stack.expect(slot, ValueType::function);
    return [function = stack.handle(slot)](Parameters... arguments) {
      // The script may replace this very callback while it runs.
      return Handle(function).call<Result>(std::forward<Parameters>(arguments)...);
    };
  }
};

namespace detail {

struct NoLoan {};

template <typename Type>
inline constexpr bool is_reference_wrapper = false;
template <typename Type>
inline constexpr bool is_reference_wrapper<std::reference_wrapper<Type>> = true;

template <typename Type>
Loan lend(Stack& stack, Type* object) {
  if (object != nullptr) return stack.push_lent(address_of(object), type_of(object));
  stack.push_nil();
  return {};
}

// Gives the loan, if the argument needs one.
template <typename Argument>
auto push_argument(Stack& stack, Argument&& argument) {
  using Type = std::remove_reference_t<Argument>;
  using Plain = std::decay_t<Argument>;
  if constexpr (is_reference_wrapper<Plain>) {
    return push_argument(stack, argument.get());
  } else if constexpr (std::is_pointer_v<Plain> && View<Plain> &&
                       Object<std::remove_pointer_t<Plain>>) {
    return lend(stack, argument);
  } else if constexpr (std::is_lvalue_reference_v<Argument> && Object<Type> &&
                       !Standard<std::remove_cv_t<Type>>) {
    if constexpr (requires { Convert<Plain>::is_callable; }) {
      if (!crosses_as_object<Type>(stack)) return push_value(stack, argument), Loan();
    }
    return lend(stack, std::addressof(argument));
  } else if constexpr (is_variadic<Plain>) {
    Results<Plain>::push(stack, argument);
    return NoLoan();
  } else {
    push_value(stack, std::forward<Argument>(argument));
    return NoLoan();
  }
}

// Pushes the arguments in order, and calls `then` while their loans last.
template <typename Then>
decltype(auto) with_arguments(Stack& /*stack*/, const Then& then) {
  return then();
}
template <typename Then, typename First, typename... Rest>
decltype(auto) with_arguments(Stack& stack, const Then& then, First&& first, Rest&&... rest) {
  [[maybe_unused]] const auto loan = push_argument(stack, std::forward<First>(first));
  return with_arguments(stack, then, std::forward<Rest>(rest)...);
}

}  // namespace detail

template <typename Result, void (Stack::*Run)(Stack::Slot, int), typename... Arguments>
Result Handle::invoke(Arguments&&... arguments) const {
  return with_value<Result>([&](Stack& stack, Stack::Slot self) {
    const auto run = [&] {
      (stack.*Run)(self, Results<Result>::count);
      return Results<Result>::read(stack, self);
    };
    return detail::with_arguments(stack, run, std::forward<Arguments>(arguments)...);
  });
}

}  // namespace ember
