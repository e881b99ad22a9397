// Writing a field with a constant name, in an assignment or in a constructor.
#include "jit/frontend/fields.h"
#include "jit/frontend/metamethods.h"
#include "jit/frontend/userdata_fields.h"

namespace ember::jit {
namespace {

// A constructor's write is raw, and gives the field its place even if the value is nil.
bool initializes(const Walk& walk) { return walk.here.instruction().opcode == Opcode::init_field; }

void store_field(Walk& walk, Ref table, String* name, Address address, Tagged value,
                 OptionalRef old_tag) {
  store_in_object(walk, table, address, value, old_tag);
  walk.memory.write(field_of(walk, table, name), value);
}

// For any table, with no assumption about its shape.
void set_by_search(Walk& walk, Ref table, String* name, Tagged value) {
  const Ref key = walk.constants.object(name);
  const MemorySet field = walk.memory.class_of(field_of(walk, table, name));
  const auto by_helper = [&] {
    try_helper(walk, initializes(walk) ? helpers::initialize_field : helpers::set_field,
               {table, key, value.tag, word_of(walk, value)}, Speculation::fast_path);
    walk.memory.clobber(table_layout | field | set_of({Memory::metamethod_bits}));
  };
  if (const Shape* shape = known_shape(walk, table); shape != nullptr && shape->find(name) < 0)
    return by_helper();
  Paths others;
  walk.flow.divert(has_flag(walk, table, Table::watched), others);
  replace_value(walk, table, find_name(walk, table, key), value, others);
  walk.memory.clobber(field);
  walk.flow.or_else(others, by_helper);
}

void replace_in_shape(Walk& walk, Ref table, int slot, String* name, Tagged value) {
  const Address address{slots_of(walk, table), values_size(slot)};
  const auto old = walk.memory.value_at(field_of(walk, table, name));
  // `__newindex` is ruled out by an old value, or by the metatable, which is often known already.
  if (!initializes(walk) && !(old && is_surely(walk, !is(*old, Tag::nil)))) {
    if (walk.here.has_failed(Speculation::no_metatable)) {
      walk.guards.require({Condition::not_equal, load_tag(walk.ir, address), tag_node(Tag::nil)});
    } else {
      walk.guards.require(lacks(walk, metatable_of(walk, table), Metamethod::new_index),
                          Speculation::no_metatable);
    }
  }
  store_field(walk, table, name, address, value, old ? OptionalRef(old->tag) : OptionalRef());
}

void add_to_shape(Walk& walk, Ref table, Shape* shape, String* name, Tagged value) {
  Shape* grown = walk.constants.shape_with(shape, name);
  const Test has_room{
      Condition::less, walk.ir.word(shape->count),
      load_member(walk, Memory::slot_capacity, table, offsetof(Table, slot_capacity), 1)};
  if (grown == nullptr ||
      !walk.ir.decide(has_room).value_or(!walk.here.has_failed(Speculation::slot_room)))
    return set_by_search(walk, table, name, value);
  Paths done;
  if (!initializes(walk)) {
    walk.guards.require(lacks(walk, metatable_of(walk, table), Metamethod::new_index));
    walk.flow.divert(is(value, Tag::nil), done);
  }
  walk.guards.require(has_room, Speculation::slot_room);
  store_field(walk, table, name, {slots_of(walk, table), values_size(shape->count)}, value, {});
  store_member(walk, Memory::shape, table, offsetof(Table, shape), walk.constants.object(grown));
  // A shape is no value, but to the barrier any object is as good as a table.
  write_barrier(walk, table, tagged(Tag::table, walk.constants.object(grown)));
  if (grown->metamethods != shape->metamethods)
    walk.memory.clobber(set_of({Memory::metamethod_bits}));
  walk.flow.merge(done);
}

void set_in_dictionary(Walk& walk, Ref table, String* name, Tagged value) {
  Builder& ir = walk.ir;
  if (!is_constant_dictionary(walk, table)) walk.guards.require(is_dictionary(walk, table));
  const Address entry{find_entry(walk, table, walk.constants.object(name))};
  const OptionalRef known = walk.memory.tag_at(field_of(walk, table, name));
  const Ref old_tag = known ? *known : load_tag(ir, entry);
  walk.guards.require({Condition::not_equal, old_tag, tag_node(Tag::nil)},
                      Speculation::plain_entry);
  walk.guards.require({Condition::below, ir.load(entry + offsetof(Entry, watch), 1),
                       ir.word(static_cast<int>(Watch::watched))},
                      Speculation::plain_entry);
  store_field(walk, table, name, entry, value, old_tag);
}

bool expects_only_dictionaries(const Walk& walk, Ref table) {
  if (const Table* fixed = walk.constants.known_table(table)) return fixed->is_dictionary();
  const FieldCache* cache = walk.here.feedback().cache;
  return cache != nullptr && cache->saw_dictionary && cache->entries.empty();
}

}  // namespace

void lower_set_field(Walk& walk, Tagged object, String* name, Tagged value) {
  if (!initializes(walk) && set_userdata_field(walk, object, name, value)) return;
  if (!initializes(walk) &&
      (walk.here.has_failed(Speculation::fast_path) || first_kinds(walk, object) != seen::table ||
       walk.here.feedback().has_seen(seen::metamethod))) {
    return set_by_metamethod(walk, object, walk.constants.value(name), value);
  }
  const Ref table = walk.guards.expect(object, Tag::table, Speculation::fast_path);
  const auto by_search = [&] { set_by_search(walk, table, name, value); };
  const bool is_new = walk.ir.graph[table].operation == Operation::allocate;
  if (walk.here.has_failed(Speculation::feedback) ||
      ((name->flags & String::metamethod_name) != 0 && !is_new))
    return by_search();
  if (const List<Shape*> shapes = expected_shapes(walk, table); !shapes.empty()) {
    const auto in_shape = [&](Shape* shape) {
      const int slot = shape->find(name);
      slot >= 0 ? replace_in_shape(walk, table, slot, name, value)
                : add_to_shape(walk, table, shape, name, value);
    };
    if (expect_alike_shapes(walk, table, shapes, name)) return in_shape(shapes.front());
    return dispatch_on_storage(walk, table, shapes, in_shape, by_search);
  }
  if (initializes(walk) || walk.here.has_failed(Speculation::plain_entry) ||
      !expects_only_dictionaries(walk, table))
    return by_search();
  set_in_dictionary(walk, table, name, value);
}

}  // namespace ember::jit
