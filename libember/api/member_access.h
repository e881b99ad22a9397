// The metamethods through which scripts reach the members of a host's class.
#pragma once

#include "api/host_class.h"
#include "runtime/function.h"

namespace ember {

bool has_member(State& state, const HostClass& type, const Value& name);
// Makes a static property's setter take an object first, as other setters do.
void ignore_object(Native& setter);

// For the objects, once the class has all its members.
void fill_metatable(Stack& stack, const HostClass& type);
// Pushes what scripts know as the class itself: `Vector.new(1, 2)`, `Vector(1, 2)`, `Vector.count`.
void push_class_table(Stack& stack, const HostClass& type);

}  // namespace ember
