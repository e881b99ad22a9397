// How objects of defined classes cross: by value, by smart pointer, or by reference.
#pragma once

#include <functional>

#include "ember/convert.h"

namespace ember {
namespace detail {

// The compiler's spelling of the type, followed by "]".
template <typename Type>
constexpr auto spelling() {
  const std::string_view function = __PRETTY_FUNCTION__;
  return function.substr(function.find("= ") + 2);
}
template <typename Type>
concept Standard = spelling<Type>().starts_with("std::");
template <typename Type>
concept Lambda = spelling<Type>().starts_with("(lambda ") ||
                 (spelling<Type>().ends_with(")>]") && !Standard<Type> &&
                  spelling<Type>().find("<lambda(") != std::string_view::npos);

template <typename Type>
void* address_of(Type* object) {
  return const_cast<std::remove_cv_t<Type>*>(object);
}

template <typename Type>
ObjectType type_of(Type* object = nullptr) {
  ObjectType type = typeid(Type);
  type.is_const = std::is_const_v<Type>;
  if constexpr (std::is_polymorphic_v<Type>) {
    if (object == nullptr) return type;
    type.actual = typeid(*object);
    const void* const whole = dynamic_cast<const void*>(object);
    const void* const part = object;
    type.offset_of_actual = static_cast<const char*>(whole) - static_cast<const char*>(part);
  }
  return type;
}

template <typename Type>
void push_shared(Stack& stack, std::shared_ptr<Type> object) {
  Type* address = object.get();
  if (address == nullptr) return stack.push_nil();
  stack.push_object({std::move(object), address_of(address)}, type_of(address));
}

// Takes over an object that `new` made.
template <typename Type>
void push_new(Stack& stack, Type* object, bool is_plain = std::is_trivially_copyable_v<Type>) {
  if constexpr (requires { object->weak_from_this(); }) {
    push_shared(stack, std::shared_ptr<Type>(object));
  } else {
    const auto destroy = [](void* address) {
      std::default_delete<Type>()(static_cast<Type*>(address));
    };
    stack.push_sole({address_of(object), destroy}, type_of(object), sizeof(Type), is_plain);
  }
}

// False if nothing is known to keep the object alive.
template <typename Type>
bool push_if_kept_alive(Stack& stack, Type* object) {
  if (stack.push_known(address_of(object), type_of(object))) return true;
  if constexpr (requires { object->weak_from_this(); }) {
    if (const auto owner = object->weak_from_this().lock()) {
      push_shared(stack, std::shared_ptr<Type>(owner, object));
      return true;
    }
  }
  return false;
}

}  // namespace detail

// Makes a class cross as an object, which `Engine::define_class` describes. That is the default for
// your own classes. For one of the standard library's, derive its `Convert` from this.
template <typename Type>
struct ObjectConvert {
  static constexpr bool is_object = true;

  template <typename Value>
  static void push(Stack& stack, Value&& object) {
    static_assert(std::is_constructible_v<Type, Value>,
                  "this type cannot be copied: move it, lend it, or use a smart pointer");
    detail::push_new(stack, new Type(std::forward<Value>(object)));
  }
  static Type& read(Stack& stack, Stack::Slot slot) {
    return *static_cast<Type*>(stack.address(slot, typeid(Type), false));
  }
  // For a copy or a const reference.
  template <typename Wanted>
  static const Type& read_as(Stack& stack, Stack::Slot slot) {
    return *static_cast<const Type*>(stack.address(slot, typeid(Type), true));
  }
  static Match match(Stack& stack, Stack::Slot slot) {
    return stack.match_object(slot, typeid(Type), true);
  }
};

// What has no other conversion is an object, if it is a class. But to copy one of the standard
// library's classes, or a generic lambda, is most likely a mistake.
template <typename Type>
struct DefaultConvert : ObjectConvert<Type> {
  static constexpr bool is_object = std::is_class_v<Type>;

  template <typename Value>
  static void push(Stack& stack, Value&& object) {
    if constexpr (!is_object || detail::Standard<Type> || detail::Lambda<Type>) {
      detail::CannotCross<Type>();
    } else {
      ObjectConvert<Type>::push(stack, std::forward<Value>(object));
    }
  }
  static Type& read(Stack& stack, Stack::Slot slot) {
    if constexpr (!is_object) detail::CannotCross<Type>();
    return ObjectConvert<Type>::read(stack, slot);
  }
  template <typename Wanted>
  static const Type& read_as(Stack& stack, Stack::Slot slot) {
    if constexpr (detail::Standard<Type> && !std::is_reference_v<Wanted>)
      detail::CannotCross<Type>();
    return ObjectConvert<Type>::template read_as<Wanted>(stack, slot);
  }
};

template <typename Type>
struct Convert<std::shared_ptr<Type>> {
  static void push(Stack& stack, std::shared_ptr<Type> object) {
    if constexpr (!std::is_class_v<Type>) detail::CannotCross<std::shared_ptr<Type>>();
    detail::push_shared(stack, std::move(object));
  }
  static std::shared_ptr<Type> read(Stack& stack, Stack::Slot slot) {
    if constexpr (!std::is_class_v<Type>) detail::CannotCross<std::shared_ptr<Type>>();
    return std::static_pointer_cast<Type>(stack.object(slot, detail::type_of<Type>()));
  }
  static Match match(Stack& stack, Stack::Slot slot) {
    return stack.match_object(slot, typeid(Type), std::is_const_v<Type>);
  }
};

template <typename Type, typename Deleter>
  requires std::is_class_v<Type>
struct DefaultConvert<std::unique_ptr<Type, Deleter>> {
  static constexpr bool uses_delete = std::is_same_v<Deleter, std::default_delete<Type>>;

  // The script keeps the object until every other argument has been converted too.
  struct Offer {
    void* release(bool takes) const {
      return stack.release(slot, detail::type_of<Type>(), std::has_virtual_destructor_v<Type>,
                           takes);
    }
    operator std::unique_ptr<Type>() const {
      return std::unique_ptr<Type>(static_cast<Type*>(release(true)));
    }

    Stack& stack;
    Stack::Slot slot;
  };

  static void push(Stack& stack, std::unique_ptr<Type, Deleter> object) {
    if constexpr (uses_delete) {
      object ? detail::push_new(stack, object.release(), false) : stack.push_nil();
    } else {
      detail::push_shared(stack, std::shared_ptr<Type>(std::move(object)));
    }
  }
  static Offer read(Stack& stack, Stack::Slot slot) {
    if constexpr (!uses_delete) detail::CannotCross<std::unique_ptr<Type, Deleter>>();
    const Offer offer{stack, slot};
    offer.release(false);
    return offer;
  }
  static Match match(Stack& stack, Stack::Slot slot) {
    return match_value<std::shared_ptr<Type>>(stack, slot);
  }
};

// Null is nil.
template <typename Type>
  requires std::is_class_v<Type> && detail::Object<Type>
struct DefaultConvert<Type*> {
  static constexpr bool is_view = true;

  static void push(Stack& stack, Type* object) {
    if (object == nullptr) return stack.push_nil();
    if (!detail::push_if_kept_alive(stack, object)) Stack::refuse_reference(typeid(Type));
  }
  static Type* read(Stack& stack, Stack::Slot slot) {
    if (stack.type(slot) == ValueType::nil) return nullptr;
    return static_cast<Type*>(stack.address(slot, typeid(Type), std::is_const_v<Type>));
  }
  static Match match(Stack& stack, Stack::Slot slot) {
    return stack.type(slot) == ValueType::nil ? Match::loose
                                              : match_value<std::shared_ptr<Type>>(stack, slot);
  }
};

template <typename Type>
struct DefaultConvert<std::reference_wrapper<Type>> {
  static void push(Stack& stack, std::reference_wrapper<Type> object) {
    push_value(stack, std::addressof(object.get()));
  }
};

namespace detail {

// A class with `operator()` crosses as a function, unless it has been defined.
template <typename Type>
bool crosses_as_object(Stack& stack) {
  if constexpr (requires { Convert<std::remove_cv_t<Type>>::is_callable; }) {
    return stack.has_class(typeid(Type));
  } else {
    return true;
  }
}

// Pushes what a function returned. A reference to an object stands for that very object; if that
// is not safe, a const one is copied, since no change to it could be lost.
template <typename Result>
void push_result(Stack& stack, Result&& result) {
  using Type = std::remove_reference_t<Result>;
  if constexpr (std::is_lvalue_reference_v<Result> && Object<Type>) {
    const bool is_object = crosses_as_object<Type>(stack);
    if (is_object && push_if_kept_alive(stack, std::addressof(result))) return;
    if constexpr (std::is_copy_constructible_v<Type> && !std::is_polymorphic_v<Type>) {
      if (std::is_const_v<Type> || !is_object) return push_value(stack, result);
    }
    Stack::refuse_reference(typeid(Type));
  } else {
    push_value(stack, std::forward<Result>(result));
  }
}

}  // namespace detail
}  // namespace ember
