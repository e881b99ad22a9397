// Recording what compiled code takes for constant.
#include "jit/frontend/state/constants.h"

namespace ember::jit {

Ref Constants::object(Object* object) {
  const Ref ref = ir_.word(object);
  if (object != nullptr && objects_.try_emplace(ref, object).second) {
    const bool may_be_kept = object->kind == ObjectKind::string ||
                             object->kind == ObjectKind::shape || object->kind == ObjectKind::code;
    (may_be_kept ? assumptions_.kept : assumptions_.weak).push_back(object);
  }
  return ref;
}

Tagged Constants::value(const Value& value) {
  if (value.is_object()) return tagged(value.tag, object(value.as_object()));
  if (value.is_float()) return tagged(value.tag, ir_.floating(value.as_float()));
  return tagged(value.tag, ir_.word(value.has_payload() ? value.as_integer() : 0));
}

Object* Constants::known_object(Ref ref) const {
  ref = ir_.resolve(ref);
  if (!ir_.graph.is_constant(ref)) return nullptr;
  const auto found = objects_.find(ref);
  return found != objects_.end() ? found->second : nullptr;
}

template <typename Lookup>
std::optional<Value> Constants::watch(Lookup lookup) {
  if (!flow_.is_reachable()) return std::nullopt;
  Dependencies& dependencies = assumptions_.dependencies;
  const std::size_t first = dependencies.size();
  std::optional<Value> result;
  try {
    result = lookup(&dependencies);
  } catch (const Retry&) {
    result.reset();  // The budget calls for a collection, and compiling does not wait for one.
  }
  if (!result) dependencies.resize(first);
  for (std::size_t index = first; index < dependencies.size(); ++index) {
    Budget::take_memory(sizeof(Dependency));
    object(dependencies[index].object);
  }
  return result;
}

std::optional<Value> Constants::watch_own(Table* table, String* key) {
  return watch([&](Dependencies* list) { return watch_field(state_, table, key, list); });
}

std::optional<Value> Constants::watch_through_metatable(Table* metatable, String* key) {
  return watch(
      [&](Dependencies* list) { return watch_inherited(state_, metatable, key, 0, list); });
}

std::optional<Value> Constants::watch_through_parent(Table* parent, String* key) {
  return watch([&](Dependencies* list) { return watch_lookup(state_, parent, key, 1, list); });
}

void Constants::rely_on(Closure* closure) {
  closure->flags |= Closure::assumed_constant;
  assumptions_.dependencies.push_back({closure, nullptr});
}

void Constants::rely_on(Upvalue* upvalue) {
  assert(upvalue->is_constant());
  upvalue->flags |= Upvalue::assumed_constant;
  assumptions_.dependencies.push_back({upvalue, nullptr});
}

Shape* Constants::shape_with(Shape* shape, String* key) {
  if (!flow_.is_reachable()) return nullptr;
  try {
    return state_.shapes.with_key(state_, shape, key, KeySource::literal);
  } catch (const Retry&) {
    return nullptr;  // As in `watch`.
  }
}

}  // namespace ember::jit
