// Who owns a host's object, and how one C++ object stays one script value.
#include "api/host_object.h"

#include <tuple>

#include "api/core.h"
#include "runtime/heap/marker.h"
#include "support/format.h"

namespace ember {
namespace {

// What the host holds for a shared object cannot be known; this is a modest guess.
constexpr std::size_t host_bytes = 64;

// An object that is about to cross, with its most derived class that has been defined.
struct Crossing {
  Crossing(const EngineCore& core, void* object, const ObjectType& given)
      : address(object), is_const(given.is_const) {
    type = given.actual != given.declared ? core.classes.find(given.actual) : nullptr;
    if (type != nullptr &&
        (type->derives_from(given.declared) || core.classes.find(given.declared) == nullptr)) {
      address = static_cast<char*>(object) + given.offset_of_actual;
    } else {
      type = &core.classes.get(given.declared);
    }
  }

  // Whether the userdata is of this class, or of one derived from it, and at this address.
  bool is_covered_by(const HostObject& object) const {
    return object.is_const == is_const && object.is_alive() &&
           object.type->convert(object.address, type->type) == address;
  }

  HostClass* type;
  void* address;
  bool is_const;
};

// The running native function's arguments, and whatever it has pushed since.
std::span<const Value> arguments_of(const Thread& thread) {
  if (thread.depth() == 0 || !thread.frame->function().is_native()) return {};
  return {thread.frame->base, thread.top};
}

// An object is listed under each of its classes that has no base, so that it is found whichever
// class it next crosses as. This stops when `visit` gives true.
template <typename Visit>
bool for_each_root(HostClass& type, void* address, const Visit& visit) {
  if (type.bases.empty()) return visit(type, address);
  for (const HostClass::Base& base : type.bases) {
    if (for_each_root(*base.type, base.convert(address), visit)) return true;
  }
  return false;
}

// A const object must not become the userdata through which a script can change it.
Value key_of(const void* address, bool is_const) {
  return Value::light_userdata(2 * std::uint64_t{reinterpret_cast<std::uintptr_t>(address)} +
                               (is_const ? 1 : 0));
}

Table* new_weak_table(Stack& stack) {
  Thread& thread = stack.thread();
  State& state = thread.state;
  const Stack::Slot slot = stack.push_table();
  Table* table = thread.at(slot).as_table();
  stack.core().keep(table);
  Table* metatable = thread.at(stack.push_table()).as_table();
  metatable->set(state, state.name_of(Metamethod::mode), state.character('v'));
  table->set_metatable(state, metatable);
  stack.truncate(slot);
  return table;
}

void list_object(Stack& stack, HostObject& object) {
  for_each_root(*object.type, object.address, [&](HostClass& root, void* address) {
    if (root.objects == nullptr) root.objects = new_weak_table(stack);
    root.objects->set(stack.thread().state, key_of(address, object.is_const), &object);
    return false;
  });
}

// It may be of a base of the crossing's class.
HostObject* find_listed(State& state, const Crossing& crossing) {
  HostObject* found = nullptr;
  const bool is_found =
      for_each_root(*crossing.type, crossing.address, [&](HostClass& root, void* address) {
        if (root.objects == nullptr) return false;
        found = HostObject::from(root.objects->get(state, key_of(address, crossing.is_const)));
        return found != nullptr && found->is_alive() &&
               (crossing.is_covered_by(*found) ||
                crossing.type->convert(crossing.address, found->type->type) == found->address);
      });
  return is_found ? found : nullptr;
}

// It has no owner yet.
HostObject& push_new_userdata(Thread& thread, const Crossing& crossing, std::size_t bytes) {
  auto* made = thread.state.heap.make_resource<HostObject>(bytes, *crossing.type, crossing.address,
                                                           crossing.is_const);
  thread.push(made);
  made->set_metatable(thread.state, crossing.type->metatable);
  return *made;
}

// Pushes the userdata that the object has, or else a new one.
HostObject& push_userdata(Stack& stack, const Crossing& crossing, std::size_t bytes) {
  Thread& thread = stack.thread();
  HostObject* object = find_listed(thread.state, crossing);
  if (object == nullptr) {
    object = &push_new_userdata(thread, crossing, bytes);
  } else {
    thread.push(object);
    if (crossing.is_covered_by(*object)) return *object;
    object->type = crossing.type;
    object->address = crossing.address;
    object->set_metatable(thread.state, crossing.type->metatable);
  }
  list_object(stack, *object);
  return *object;
}

bool lies_within(const void* address, const HostObject& object) {
  return reinterpret_cast<std::uintptr_t>(address) -
             reinterpret_cast<std::uintptr_t>(object.address) <
         object.type->size;
}

// Pushes an argument of the running host function, or a part of one. Gives null if it is neither.
HostObject* push_from_arguments(Stack& stack, const Crossing& crossing) {
  // Results pile up after the arguments, and must not be searched again for each one.
  constexpr std::size_t most_searched = 32;
  Thread& thread = stack.thread();
  const std::span<const Value> arguments = arguments_of(thread);
  HostObject* whole = nullptr;
  for (const Value& argument : arguments.first(std::min(arguments.size(), most_searched))) {
    HostObject* object = HostObject::from(argument);
    if (object == nullptr || !object->is_alive() || !lies_within(crossing.address, *object))
      continue;
    if (crossing.is_covered_by(*object)) return thread.push(object), object;
    whole = object;
  }
  if (whole == nullptr) return nullptr;
  HostObject& part = push_userdata(stack, crossing, 0);
  if (!part.is_owned() && part.whole == nullptr && &whole->owner() != &part) {
    part.whole = &whole->owner();
    thread.state.heap.barrier(&part, part.whole);
  }
  return &part;
}

[[noreturn, gnu::cold, gnu::noinline]] void reject_object(const Stack& stack, Stack::Slot slot,
                                                          std::type_index type) {
  HostObject* object = HostObject::from(stack.thread().at(slot));
  const std::string& wanted = stack.core().classes.get(type).name;
  if (object == nullptr || !object->type->derives_from(type)) stack.reject_type(slot, wanted);
  const std::string& name = object->type->name;
  if (object->is_alive()) stack.reject(formatted("{} expected, got const {}", wanted, name));
  stack.reject(object->owner().was_released ? formatted("the {} has been given to the host", name)
                                            : formatted("the loan of the {} has ended", name));
}

}  // namespace

void HostObject::trace(Marker& marker) { marker.mark_object(whole); }

bool HostObject::is_same_as(const HostObject& other) const {
  return is_alive() && other.is_alive() &&
         (type->convert(address, other.type->type) == other.address ||
          other.type->convert(other.address, type->type) == address);
}

ArgumentsInUse::ArgumentsInUse(Thread& thread) {
  for (const Value& argument : arguments_of(thread)) {
    HostObject* object = HostObject::from(argument);
    if (object != nullptr && object->owner().is_alive()) objects_.push_back(&object->owner());
  }
  for (HostObject* object : objects_) ++object->users;
}

void ArgumentsInUse::check_still_alive() const {
  for (const HostObject* object : objects_) {
    if (!object->is_alive())
      fail_usage(formatted("the loan of the {} ended while a host function was using it",
                           object->type->name));
  }
}

bool Stack::has_class(std::type_index type) const { return core_.classes.find(type) != nullptr; }

// One that is no longer alive matches, so that converting it can say what happened.
Match Stack::match_object(Slot slot, std::type_index type, bool is_const) const {
  const HostObject* object = HostObject::from(thread_.at(slot));
  if (object == nullptr || (object->is_const && !is_const)) return Match::none;
  return object->type->type == type         ? Match::exact
         : object->type->derives_from(type) ? Match::loose
                                            : Match::none;
}

void* Stack::address(Slot slot, std::type_index type, bool is_const) const {
  const HostObject* object = HostObject::from(thread_.at(slot));
  if (object != nullptr && (is_const || !object->is_const) && object->is_alive()) [[likely]] {
    if (void* converted = object->type->convert(object->address, type)) [[likely]]
      return converted;
  }
  reject_object(*this, slot, type);
}

std::shared_ptr<void> Stack::object(Slot slot, const ObjectType& type) {
  void* const converted = address(slot, type.declared, type.is_const);
  HostObject& owner = HostObject::from(thread_.at(slot))->owner();
  if (!owner.is_owned())
    reject(formatted("the {} is borrowed, so it cannot be shared", owner.type->name));
  if (owner.sole) {
    list_object(*this, owner);
    owner.shared = std::move(owner.sole);
  }
  return {owner.shared, converted};
}

void* Stack::release(Slot slot, const ObjectType& type, bool may_be_derived, bool takes) {
  void* const converted = address(slot, type.declared, type.is_const);
  HostObject& object = *HostObject::from(thread_.at(slot));
  const auto refuse = [&](std::string_view reason) {
    reject(formatted("the {} cannot be given to the host: {}", object.type->name, reason));
  };
  if (!object.sole)
    refuse(object.shared             ? "it is shared"
           : object.whole != nullptr ? "it is part of another object"
                                     : "it is borrowed");
  if (!may_be_derived && object.type->type != type.declared)
    refuse("its base has no virtual destructor");
  int uses = object.users + object.loans;
  for (const Value& argument : arguments_of(thread_)) {
    HostObject* other = HostObject::from(argument);
    if (other != nullptr && &other->owner() == &object && &argument != &thread_.at(slot)) ++uses;
  }
  if (uses > 0) refuse("it is in use");
  if (takes) {
    std::ignore = object.sole.release();
    object.was_released = true;
  }
  return converted;
}

void Stack::push_object(std::shared_ptr<void> object, const ObjectType& type) {
  HostObject& pushed = push_userdata(*this, {core_, object.get(), type}, host_bytes);
  if (!pushed.is_owned()) pushed.shared = std::move(object);
}

void Stack::push_sole(SoleObject object, const ObjectType& type, std::size_t bytes, bool is_plain) {
  const Crossing crossing(core_, object.get(), type);
  HostObject& pushed = is_plain ? push_new_userdata(thread_, crossing, bytes)
                                : push_userdata(*this, crossing, bytes);
  if (pushed.sole) {
    std::ignore = object.release();
    fail_usage(formatted("a script already owns that {}", crossing.type->name));
  }
  pushed.shared = nullptr;  // Any such pointer cannot have owned it.
  pushed.sole = std::move(object);
}

Loan Stack::push_lent(void* object, const ObjectType& type) {
  const Crossing crossing(core_, object, type);
  HostObject* pushed = push_from_arguments(*this, crossing);
  if (pushed == nullptr) pushed = &push_userdata(*this, crossing, 0);
  Loan loan;
  loan.object_ = core_.handle_of(pushed);
  ++pushed->loans;
  return loan;
}

// Whether the script still holds a shared object depends on the collector, so that is no help.
bool Stack::push_known(void* object, const ObjectType& type) {
  const Crossing crossing(core_, object, type);
  if (push_from_arguments(*this, crossing) != nullptr) return true;
  Crossing as_lent = crossing;
  HostObject* lent = find_listed(thread_.state, as_lent);
  if ((lent == nullptr || lent->loans == 0) && crossing.is_const) {
    as_lent.is_const = false;
    lent = find_listed(thread_.state, as_lent);
  }
  if (lent == nullptr || lent->loans == 0) return false;
  HostObject& pushed = push_userdata(*this, crossing, 0);
  if (&pushed != lent && !pushed.is_alive()) {
    pushed.whole = lent;
    thread_.state.heap.barrier(&pushed, lent);
  }
  return true;
}

void Stack::refuse_reference(std::type_index type) {
  fail_usage(
      formatted("nothing keeps this {} alive for the script: use Engine::lend or a smart pointer",
                name_of(type)));
}

// The handle keeps the userdata alive, so this is safe even inside the collector.
void Loan::end() {
  if (object_.is_valid()) --HostObject::from(object_.core_->kept[object_.index_])->loans;
  object_ = {};
}

}  // namespace ember
