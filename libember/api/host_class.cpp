// Turns a class's definition into tables: its members, its objects' metatable, and its global.
#include "api/host_class.h"

#include <algorithm>
#include <boost/core/demangle.hpp>

#include "api/core.h"
#include "api/host_function.h"
#include "api/host_object.h"
#include "api/member_access.h"
#include "support/format.h"

namespace ember {
namespace {

void check_names(const Members& members) {
  std::vector<std::string_view> names;
  names.reserve(members.size());
  for (const Member& member : members) names.emplace_back(member.name);
  std::ranges::sort(names);
  if (const auto repeated = std::ranges::adjacent_find(names); repeated != names.end())
    fail_usage(formatted("the name '{}' is repeated; ember::overload makes one function of several",
                         *repeated));
}

Table* new_kept_table(Stack& stack) {
  Thread& thread = stack.thread();
  stack.push_table();
  stack.core().keep(thread.top[-1]);
  return thread.pop().as_table();
}

void add_member(Stack& stack, HostClass& type, const Member& member) {
  Thread& thread = stack.thread();
  State& state = thread.state;
  const Stack::Slot name = stack.size();
  stack.push_text(member.name);
  member.push(stack);
  if (member.is_property) {
    for (const Value& accessor : {thread.at(name + 1), thread.at(name + 2)}) {
      if (HostClosure* closure = HostClosure::from(accessor))
        closure->property = type.name + "." + member.name;
    }
    const bool is_static = HostClosure::from(thread.at(name + 1))->function->arity == 0;
    if (HostClosure::from(thread.at(name + 2)) != nullptr && is_static)
      ignore_object(*thread.at(name + 2).as_native());
    type.getters->set(state, Value(thread.at(name)), Value(thread.at(name + 1)));
    type.setters->set(state, Value(thread.at(name)), Value(thread.at(name + 2)));
  } else {
    type.members->set(state, Value(thread.at(name)), Value(thread.at(name + 1)));
  }
  stack.truncate(name);
}

// A name that the class already has, of whatever sort, hides the base's.
void inherit(State& state, HostClass& type, const HostClass& base) {
  Value name;
  Value value;
  for (Integer position = 0; base.members->advance(state, position, name, value);) {
    if (!has_member(state, type, name) && name.as_string()->view() != "new")
      type.members->set(state, name, value);
  }
  for (Integer position = 0; base.getters->advance(state, position, name, value);) {
    if (has_member(state, type, name)) continue;
    type.getters->set(state, name, value);
    type.setters->set(state, name, base.setters->get(state, name));
  }
}

}  // namespace

std::string name_of(std::type_index type) { return boost::core::demangle(type.name()); }

void check_plain_members(const Members& members) {
  check_names(members);
  for (const Member& member : members) {
    if (member.is_property)
      fail_usage(formatted("'{}' is a property, which only a class can have", member.name));
  }
}

void* HostClass::convert_to_base(void* object, std::type_index wanted) const {
  for (const Base& base : bases) {
    if (void* converted = base.type->convert(base.convert(object), wanted)) return converted;
  }
  return nullptr;
}

bool HostClass::derives_from(std::type_index wanted) const {
  return type == wanted || std::ranges::any_of(bases, [&](const Base& base) {
           return base.type->derives_from(wanted);
         });
}

HostClass& HostClasses::get(std::type_index type) const {
  HostClass* found = find(type);
  if (found == nullptr) fail_usage(formatted("the class {} has not been defined", name_of(type)));
  return *found;
}

void HostClasses::define(Stack& stack, const ClassDefinition& definition) {
  check_names(definition.members);
  std::vector<HostClass::Base> bases;
  for (const BaseClass& base : definition.bases) {
    if (find(base.type) == nullptr)
      fail_usage(formatted("the base class {} must be defined before {}", name_of(base.type),
                           definition.name));
    bases.push_back({find(base.type), base.convert});
  }
  HostClass& type = *classes_.emplace_back(std::make_unique<HostClass>(
      HostClass{definition.type, definition.size, definition.name, std::move(bases)}));
  for (Table** table : {&type.members, &type.getters, &type.setters, &type.metatable})
    *table = new_kept_table(stack);

  // A member may be an object of this very class.
  HostClass* const replaced = std::exchange(by_type_[type.type], &type);
  try {
    for (const Member& member : definition.members) add_member(stack, type, member);
    State& state = stack.thread().state;
    for (const HostClass::Base& base : type.bases) inherit(state, type, *base.type);
    fill_metatable(stack, type);
    if (replaced != nullptr || state.globals->get_named(state, type.name).is_nil()) {
      push_class_table(stack, type);
      state.globals->set_named(state, type.name, Value(stack.thread().top[-1]));
    }
  } catch (...) {
    by_type_[type.type] = replaced;
    throw;
  }
}

}  // namespace ember
