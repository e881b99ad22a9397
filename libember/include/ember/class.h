// The named members of a class, a module or a table.
#pragma once

#include "ember/function.h"

namespace ember {

// A member that looks like a field, and calls functions. A static one's take no object.
template <typename Getter, typename Setter>
struct Property {
  Getter getter;
  Setter setter;  // Or nullptr.
};

template <typename Getter, typename Setter = std::nullptr_t>
Property<Getter, Setter> property(Getter getter, Setter setter = nullptr) {
  return {std::move(getter), std::move(setter)};
}

namespace detail {

// A member that is itself an object is as const as the object around it.
template <typename Class, typename Type>
class MemberGetter final : public HostFunction {
public:
  explicit MemberGetter(Type Class::* member) : HostFunction(1), member_(member) {
    only_reads = std::is_arithmetic_v<Type>;
  }

  int call(Stack& stack, Stack::Slot self) override {
    auto* object = static_cast<Class*>(stack.address(self, typeid(Class), true));
    if constexpr (Object<Type>) {
      if (stack.match_object(self, typeid(Class), false) != Match::none) {
        push_result(stack, object->*member_);
        return 1;
      }
    }
    push_result(stack, std::as_const(object->*member_));
    return 1;
  }

private:
  Type Class::* member_;
};

template <typename Class, typename Type>
  requires(!std::is_function_v<Type>)
std::unique_ptr<HostFunction> bind(Type Class::* member) {
  return std::unique_ptr<HostFunction>(new MemberGetter<Class, Type>(member));
}

// A script cannot set what is const, or what would go on pointing into its values.
template <typename Type>
concept Settable = std::is_move_assignable_v<Type> && !View<Type> &&
                   (!Object<Type> || std::is_copy_assignable_v<Type>) &&
                   requires(Stack& stack) { Convert<Type>::read(stack, 0); };

template <typename Class, typename Type>
auto property_for(Type Class::* member) {
  if constexpr (Settable<Type>) {
    return property(member,
                    [member](Class& object, Type value) { object.*member = std::move(value); });
  } else {
    return property(member);
  }
}

template <typename Type>
auto property_for(Type* variable) {
  const auto getter = [variable]() -> const Type& { return *variable; };
  if constexpr (Settable<Type>) {
    return property(getter, [variable](Type value) { *variable = std::move(value); });
  } else {
    return property(getter);
  }
}

// A pointer to a data member, or to a variable that is not an object or text.
template <typename Type, typename Target = std::remove_cv_t<std::remove_pointer_t<Type>>>
concept Variable =
    std::is_member_object_pointer_v<Type> ||
    (std::is_pointer_v<Type> && std::is_object_v<Target> && !std::is_same_v<Target, char> &&
     !Object<Target> && std::is_base_of_v<DefaultConvert<Type>, Convert<Type>>);

template <typename Signature>
struct Constructor;

template <typename Class>
struct Constructed {
  std::unique_ptr<Class> object;
};

template <typename Class, typename... Parameters>
struct Constructor<Class(Parameters...)> {
  Constructed<Class> operator()(Parameters... arguments) const {
    if constexpr (requires { new Class(std::forward<Parameters>(arguments)...); }) {
      return {std::unique_ptr<Class>(new Class(std::forward<Parameters>(arguments)...))};
    } else {
      return {std::unique_ptr<Class>(new Class{std::forward<Parameters>(arguments)...})};
    }
  }
};

}  // namespace detail

template <typename Class>
struct Convert<detail::Constructed<Class>> {
  static void push(Stack& stack, detail::Constructed<Class> made) {
    detail::push_new(stack, made.object.release());
  }
};

// A data member, or a static one, that scripts can read and cannot set.
template <detail::Variable Pointer>
auto read_only(Pointer member) {
  if constexpr (std::is_pointer_v<Pointer>) {
    return property(detail::property_for(member).getter);
  } else {
    return [member]<typename Class, typename Type>(Type Class::*) {
      return property(static_cast<const Type Class::*>(member));
    }(member);
  }
}

// A function that makes an object, as in `{"new", constructors<Vector(), Vector(float, float)>()}`.
template <typename... Signatures>
auto constructors() {
  if constexpr (sizeof...(Signatures) == 1) {
    return (detail::Constructor<Signatures>(), ...);
  } else {
    return overload(detail::Constructor<Signatures>()...);
  }
}

// A name and a value of any type that converts. It keeps a copy, and each engine gets its own.
struct Member {
  template <typename Type>
  Member(std::string name, Type value) : name(std::move(name)), push(pusher_of(std::move(value))) {}
  template <detail::Variable Pointer>
  Member(std::string name, Pointer variable)
      : Member(std::move(name), detail::property_for(variable)) {}
  template <typename Getter, typename Setter>
  Member(std::string name, Property<Getter, Setter> property)
      : name(std::move(name)), is_property(true), push([property](Stack& stack) {
          stack.push_function(detail::bind(property.getter));
          push_value(stack, property.setter);
        }) {}

  template <typename Type>
  static auto pusher_of(Type value) {
    return [value = std::move(value)](Stack& stack) { push_value(stack, value); };
  }

  std::string name;
  bool is_property = false;  // Then `push` leaves the getter, and the setter or nil.
  std::function<void(Stack&)> push;
};

// A table of named values, as in `Members{{"version", 3}, {"log", &log}}`. No name may be repeated.
using Members = std::vector<Member>;

template <>
struct EMBER_API Convert<Members> {
  static void push(Stack& stack, const Members& members);
};

// A class that another derives from, and how to get from the other's address to its own.
struct BaseClass {
  template <typename Derived, typename Base>
  static BaseClass of() {
    static_assert(std::is_base_of_v<Base, Derived> && !std::is_same_v<Base, Derived> &&
                      std::is_convertible_v<Derived*, Base*>,
                  "a base in define_class must be a public, unambiguous base of the class");
    return {typeid(Base), [](void* object) -> void* {
              return static_cast<Base*>(static_cast<Derived*>(object));
            }};
  }

  std::type_index type;
  void* (*convert)(void*);
};

struct ClassDefinition {
  std::type_index type;
  std::size_t size;
  std::string name;
  std::vector<BaseClass> bases;
  Members members;
};

struct EnumDefinition {
  std::string name;
  std::vector<std::pair<std::string, std::int64_t>> values;
};

}  // namespace ember
