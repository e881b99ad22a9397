// A script value of any type, kept alive for the host.
#pragma once

#include "ember/error.h"
#include "ember/function.h"

namespace ember {

// Runs `work` under the engine's budgets, with the value of a handle pushed at the slot that it is
// given. Throws Error if it fails.
EMBER_API void enter_engine(EngineCore* core, std::size_t handle_index,
                            void (*work)(void*, Stack&, Stack::Slot), void* data);

// It may outlive its engine: then using it throws an Error of kind `usage`. It belongs to the
// thread that is using the engine.
class EMBER_API Handle {
public:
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

  ValueType type() const {
    return with_value<ValueType>([](Stack& stack, Stack::Slot self) { return stack.type(self); });
  }

  template <typename Type>
  Type as() const {
    return with_value<Type>(read_owned<Type>);
  }

  // Use a `std::tuple` for several results.
  template <typename Result = void, typename... Arguments>
  Result call(Arguments&&... arguments) const {
    return with_value<Result>([&](Stack& stack, Stack::Slot self) {
      (push_value(stack, std::forward<Arguments>(arguments)), ...);
      stack.call(self, Results<Result>::count);
      return Results<Result>::read(stack, self);
    });
  }

  template <typename Type = Handle, typename Key>
  Type get(Key&& key) const {
    return with_value<Type>([&](Stack& stack, Stack::Slot self) {
      push_value(stack, std::forward<Key>(key));
      stack.get(self);
      return read_owned<Type>(stack, self + 1);
    });
  }

  template <typename Key, typename Type>
  void set(Key&& key, Type&& value) const {
    with_value<void>([&](Stack& stack, Stack::Slot self) {
      push_value(stack, std::forward<Key>(key));
      push_value(stack, std::forward<Type>(value));
      stack.set(self);
    });
  }

private:
  friend class Engine;
  friend class Stack;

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

  std::shared_ptr<EngineCore> core_;
  std::size_t index_ = 0;
};

template <>
struct Convert<Handle> {
  static void push(Stack& stack, const Handle& handle) { stack.push_handle(handle); }
  static Handle read(Stack& stack, Stack::Slot slot) { return stack.handle(slot); }
};

}  // namespace ember
