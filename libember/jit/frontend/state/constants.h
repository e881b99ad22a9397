// The objects whose addresses are compiled in, and the facts about them that the code relies on
// without a guard. Each goes on record in the code's assumptions, so that the code is discarded
// before one of them dies or changes.
#pragma once

#include "jit/compiled_code.h"
#include "jit/frontend/state/control_flow.h"

namespace ember::jit {

class Constants {
public:
  Constants(State& state, Builder& ir, const ControlFlow& flow, Assumptions& assumptions)
      : state_(state), ir_(ir), flow_(flow), assumptions_(assumptions) {}

  // Zero for null.
  Ref object(Object* object);
  Tagged value(const Value& value);

  // The object that a node is known to be, or null. A number may have the same bits, so the caller
  // must know the value's tag, or check it.
  Object* known_object(Ref ref) const;
  Table* known_table(Ref ref) const { return known<Table>(ref, ObjectKind::table); }
  Shape* known_shape(Ref ref) const { return known<Shape>(ref, ObjectKind::shape); }
  Upvalue* known_upvalue(Ref ref) const { return known<Upvalue>(ref, ObjectKind::upvalue); }
  String* known_string(Ref ref) const { return known<String>(ref, ObjectKind::string); }
  Closure* known_closure(Ref ref) const { return known<Closure>(ref, ObjectKind::closure); }
  Native* known_native(Ref ref) const { return known<Native>(ref, ObjectKind::native); }

  // Each gives what a lookup will go on giving, or nothing if that cannot be relied on. The first
  // is a raw lookup; see runtime/watch.h.
  std::optional<Value> watch_own(Table* table, String* key);
  std::optional<Value> watch_through_metatable(Table* metatable, String* key);
  std::optional<Value> watch_through_parent(Table* parent, String* key);
  // The closure keeps its upvalues, and the upvalue its value.
  void rely_on(Closure* closure);
  void rely_on(Upvalue* upvalue);

  // The shape with one more key, or null if there is none to be had now.
  Shape* shape_with(Shape* shape, String* key);

private:
  template <typename Kind>
  Kind* known(Ref ref, ObjectKind kind) const {
    Object* object = known_object(ref);
    return object != nullptr && object->kind == kind ? static_cast<Kind*>(object) : nullptr;
  }
  template <typename Lookup>
  std::optional<Value> watch(Lookup lookup);

  State& state_;
  Builder& ir_;
  const ControlFlow& flow_;
  Assumptions& assumptions_;
  Map<Ref, Object*> objects_;
};

}  // namespace ember::jit
