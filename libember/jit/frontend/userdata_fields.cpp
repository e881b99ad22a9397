// Does at compile time the lookups that `__index` or `__newindex` would do, and watches the tables.
#include "jit/frontend/userdata_fields.h"

#include "jit/frontend/calls.h"
#include "runtime/host_members.h"
#include "vm/control.h"

namespace ember::jit {
namespace {

// Null unless the object is likely to be a userdata with that metatable.
Table* expected_metatable(Walk& walk, Tagged object) {
  const bool is_expected = first_kinds(walk, object) == seen::other &&
                           walk.may(Optimization::watched_constants) &&
                           !walk.here.has_failed(Speculation::same_metamethod);
  return is_expected ? walk.here.function().metatable_met_at(&walk.here.feedback()) : nullptr;
}

void require_metatable(Walk& walk, Tagged object, Table* metatable) {
  const Ref userdata = walk.guards.expect(object, Tag::userdata, Speculation::same_metamethod);
  // A value points at the Object inside the Userdata, which comes after the table of virtuals.
  constexpr std::size_t offset = offsetof(Userdata, metatable) - offsetof(Userdata, kind);
  walk.guards.require({Condition::equal, load_member(walk, Memory::immutable, userdata, offset),
                       walk.constants.object(metatable)},
                      Speculation::same_metamethod);
}

std::optional<HostMembers> watch_members(Walk& walk, Table* metatable, Metamethod event) {
  const auto handler = walk.constants.watch_own(metatable, walk.state.name_of(event));
  return handler ? HostMembers::behind(*handler) : std::nullopt;
}

// The call is set up just above the frame, as a metamethod's is, and its result comes back there.
bool call_accessor(Walk& walk, Table* metatable, Table* accessors, String* name,
                   std::initializer_list<Tagged> arguments) {
  const auto accessor = walk.constants.watch_own(accessors, name);
  if (!accessor || !accessor->is_native()) return false;
  require_metatable(walk, *arguments.begin(), metatable);
  const Call call{walk.here.frame_end(), static_cast<int>(arguments.size()), 1, false,
                  &continuations::finish_operation};
  walk.frame.write(call.slot, walk.constants.value(*accessor));
  int number = 0;
  for (const Tagged& argument : arguments) walk.frame.write(call.argument_slot(++number), argument);
  need_room(walk, call.slot + 1 + call.count, 0);
  if (!call_in_place(walk, call, accessor->as_native())) call_out_of_line(walk, call, nullptr);
  return true;
}

}  // namespace

bool get_userdata_field(Walk& walk, Tagged object, String* name) {
  Table* metatable = expected_metatable(walk, object);
  if (metatable == nullptr) return false;
  const auto members = watch_members(walk, metatable, Metamethod::index);
  const auto value = members ? walk.constants.watch_own(members->values, name)
                             : walk.constants.watch_through_metatable(metatable, name);
  if (!value) return false;
  const int target = walk.here.instruction().a;
  if (value->is_nil()) {
    if (!members || !call_accessor(walk, metatable, members->accessors, name, {object}))
      return false;
    assign(walk, target, walk.frame.read(walk.here.frame_end()));
    return true;
  }
  require_metatable(walk, object, metatable);
  if (members) need_room(walk, 0, 1);  // At the depth limit, calling `__index` would overflow.
  assign(walk, target, walk.constants.value(*value));
  return true;
}

bool set_userdata_field(Walk& walk, Tagged object, String* name, Tagged value) {
  Table* metatable = expected_metatable(walk, object);
  if (metatable == nullptr) return false;
  const auto members = watch_members(walk, metatable, Metamethod::new_index);
  return members && call_accessor(walk, metatable, members->accessors, name, {object, value});
}

}  // namespace ember::jit
