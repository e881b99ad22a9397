// Indexing an object, or the table that stands for its class.
#include "api/member_access.h"

#include <algorithm>

#include "api/core.h"
#include "api/host_function.h"
#include "api/host_object.h"
#include "runtime/host_members.h"
#include "runtime/operations.h"
#include "support/format.h"

namespace ember {
namespace {

// The values of each indexing native. The first two are as runtime/host_members.h has them.
enum IndexerValue : std::uint8_t {
  members,
  accessors,
  fallback,
  host_class,
  engine_core,
  value_count
};

template <typename Type>
Type& pointed_to(const NativeCall& call, IndexerValue which) {
  return *reinterpret_cast<Type*>(call.self().values()[which].payload);
}

Value pointer_value(const void* pointer) {
  return Value::light_userdata(reinterpret_cast<std::uintptr_t>(pointer));
}

Outcome set_static(NativeCall call) {
  return HostClosure::of(call.self())
      .invoke(call.thread(), call.slot(std::min(call.count(), 1) + 1));
}

bool is_static(const Value& getter) {
  return HostClosure::of(*getter.as_native()).function->arity == 0;
}

// The running native's arguments become the object and the value.
Outcome call_setter(const NativeCall& call, Native& setter) {
  call.at(2) = call.at(3);
  call.thread().set_size(call.slot(3));
  return HostClosure::of(setter).invoke(call.thread(),
                                        call.slot(setter.function == set_static ? 2 : 1));
}

Outcome call_fallback(const NativeCall& call, const Value& function, int results) {
  call.push(function);
  for (int number = 1; number <= call.count(); ++number) call.push(call.at(number));
  return Outcome::call(call.count(), results);
}

[[noreturn]] void refuse_assignment(const NativeCall& call) {
  const auto& type = pointed_to<HostClass>(call, host_class);
  const std::string name = call[2].is_string()
                               ? formatted("'{}'", excerpt_of(call[2].as_string()->view()))
                               : brief_text(call[2]);
  call.fail(has_member(call.state(), type, call[2])
                ? formatted("the member {} of {} is read-only", name, type.name)
                : formatted("{} has no member {}", type.name, name));
}

Outcome get_member(NativeCall call) {
  State& state = call.state();
  const HostMembers tables = HostMembers::of(call.self());
  const Value key = call[2];
  if (const Value found = tables.values->get(state, key); !found.is_nil())
    return call.result(found);
  if (const Value getter = tables.accessors->get(state, key); !getter.is_nil()) {
    call.thread().set_size(call.slot(2));  // A getter takes only the object.
    return HostClosure::of(*getter.as_native()).invoke(call.thread(), call.slot(1));
  }
  const Value otherwise = call.self().values()[fallback];
  if (otherwise.is_function()) return call_fallback(call, otherwise, 1);
  return call.result(otherwise.is_nil() ? Value() : get_index(call.thread(), otherwise, key));
}

Outcome set_member(NativeCall call) {
  call.check_any(3);
  const Value setter = HostMembers::of(call.self()).accessors->get(call.state(), call.at(2));
  if (!setter.is_nil()) return call_setter(call, *setter.as_native());
  const Value otherwise = call.self().values()[fallback];
  if (otherwise.is_nil() ||
      has_member(call.state(), pointed_to<HostClass>(call, host_class), call.at(2)))
    refuse_assignment(call);
  if (otherwise.is_function()) return call_fallback(call, otherwise, 0);
  set_index(call.thread(), otherwise, call.at(2), call.at(3));
  return Outcome::values(0);
}

Outcome get_static_member(NativeCall call) {
  const Value getter = HostMembers::of(call.self()).accessors->get(call.state(), call[2]);
  return getter.is_nil() || is_static(getter) ? get_member(call) : call.result({});
}

// A script may add members, as in `function Entity:heal() ... end`, but not replace one.
Outcome set_static_member(NativeCall call) {
  State& state = call.state();
  call.check_any(3);
  const auto& type = pointed_to<HostClass>(call, host_class);
  const Value name = call.at(2);
  const Value setter = type.setters->get(state, name);
  if (setter.is_native() && setter.as_native()->function == set_static)
    return call_setter(call, *setter.as_native());
  if (!name.is_string() || has_member(state, type, name)) refuse_assignment(call);
  if ((name.as_string()->flags & String::metamethod_name) != 0)
    call.fail(formatted("only the host can give {} a metamethod", type.name));
  for (const auto& heir : pointed_to<EngineCore>(call, engine_core).classes.all()) {
    state.charge(1);
    if (heir->metatable != nullptr && heir->derives_from(type.type) &&
        !has_member(state, *heir, name))
      heir->members->set(state, name, Value(call.at(3)));
  }
  return Outcome::values(0);
}

// Value 1 is the class's table, which `Vector:new()` and `Vector()` pass first.
Outcome construct(NativeCall call) {
  const bool skips = is_same_value(call[1], call.self().values()[1]);
  return HostClosure::of(call.self()).invoke(call.thread(), call.slot(skips ? 2 : 1));
}

// One object has two userdata if it has crossed both as const and not. Value 0 is the class's own
// `__eq` or nil; as in Lua, things that it cannot compare are unequal.
Outcome compare(NativeCall call) {
  const Value function = call.self().values()[0];
  if (function.is_nil()) {
    const HostObject* left = HostObject::from(call[1]);
    const HostObject* right = HostObject::from(call[2]);
    return call.result(
        Value::boolean(left != nullptr && right != nullptr && left->is_same_as(*right)));
  }
  if (HostClosure* closure = HostClosure::from(function);
      closure != nullptr && closure->function->arity <= std::size_t(call.count())) {
    Stack stack(closure->core, call.thread());
    if (closure->function->match(stack, call.slot(1), call.count()) == Match::none)
      return call.result(Value::boolean(false));
  }
  return call_fallback(call, function, 1);
}

// Fills in one metatable.
class MetatableBuilder {
public:
  MetatableBuilder(Stack& stack, const HostClass& type, Table& metatable)
      : stack_(stack), state_(stack.thread().state), type_(type), metatable_(metatable) {}

  void set(Metamethod event, Value value) {
    stack_.thread().push(value);
    metatable_.set(state_, state_.name_of(event), value);
    stack_.thread().pop();
  }

  Native& set_native(Metamethod event, NativeFunction function,
                     std::initializer_list<Value> values) {
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it views a whole literal.
    const char* name = metamethod_names[static_cast<std::size_t>(event)].data();
    Native* native =
        new_native(state_, function, name, Intrinsic::none, static_cast<int>(values.size()));
    std::ranges::copy(values, native->values());
    set(event, native);
    return *native;
  }

  Native& set_indexer(Metamethod event, NativeFunction function, const Value& otherwise) {
    Table* const accessors = event == Metamethod::index ? type_.getters : type_.setters;
    return set_native(event, function,
                      {type_.members, accessors, otherwise, pointer_value(&type_),
                       pointer_value(&stack_.core())});
  }

private:
  Stack& stack_;
  State& state_;
  const HostClass& type_;
  Table& metatable_;
};

bool has_getter(State& state, const HostClass& type, bool only_static) {
  Value name;
  Value getter;
  for (Integer position = 0; type.getters->advance(state, position, name, getter);) {
    if (!only_static || is_static(getter)) return true;
  }
  return false;
}

}  // namespace

bool has_member(State& state, const HostClass& type, const Value& name) {
  return !type.members->get(state, name).is_nil() || !type.getters->get(state, name).is_nil();
}

void ignore_object(Native& setter) { setter.function = set_static; }

void fill_metatable(Stack& stack, const HostClass& type) {
  State& state = stack.thread().state;
  MetatableBuilder metatable(stack, type, *type.metatable);
  metatable.set(Metamethod::name, new_string(state, type.name));
  metatable.set(Metamethod::metatable, Value::boolean(false));
  for (std::size_t number = 0; number < metamethod_names.size(); ++number) {
    const auto event = static_cast<Metamethod>(number);
    if (!type.getters->get_field(state.name_of(event)).is_nil())
      fail_usage(formatted("the metamethod {} of {} cannot be a property", metamethod_names[number],
                           type.name));
    const Value own = type.members->get_field(state.name_of(event));
    if (event == Metamethod::index && own.is_nil() && !has_getter(state, type, false)) {
      metatable.set(event, type.members);
    } else if (event == Metamethod::index || event == Metamethod::new_index) {
      metatable.set_indexer(event, event == Metamethod::index ? get_member : set_member, own)
          .flags |= HostMembers::flag;
    } else if (event == Metamethod::equal) {
      metatable.set_native(event, compare, {own});
    } else if (!own.is_nil()) {
      metatable.set(event, own);
    }
  }
}

void push_class_table(Stack& stack, const HostClass& type) {
  Thread& thread = stack.thread();
  State& state = thread.state;
  Table* table = thread.at(stack.push_table()).as_table();
  Table* its_metatable = thread.at(stack.push_table()).as_table();
  MetatableBuilder metatable(stack, type, *its_metatable);
  metatable.set(Metamethod::metatable, Value::boolean(false));
  metatable.set_indexer(Metamethod::new_index, set_static_member, {});
  if (has_getter(state, type, true)) {
    metatable.set_indexer(Metamethod::index, get_static_member, {});
  } else {
    metatable.set(Metamethod::index, type.members);
  }
  if (HostClosure* constructor = HostClosure::from(type.members->get_named(state, "new")))
    type.members->set_named(
        state, "new", &metatable.set_native(Metamethod::call, construct, {constructor, table}));
  table->set_metatable(state, its_metatable);
  thread.pop();
}

}  // namespace ember
