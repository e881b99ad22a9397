// Tables, globals and metatables.
#include <algorithm>

#include "capi/stack.h"
#include "runtime/operations.h"

using namespace ember;

namespace {

[[gnu::always_inline]] inline Table& table_at(lua_State* handle, int index) {
  const Value& value = value_at(handle, index);
  assert(value.is_table());
  return *value.as_table();
}

[[gnu::always_inline]] inline bool is_plain_table(const Value& value, Metamethod event) {
  if (!value.is_table()) return false;
  const Table* metatable = value.as_table()->metatable;
  return metatable == nullptr || !metatable->may_have(event);
}

[[gnu::always_inline]] inline String* make_key(lua_State* handle, const char* name) {
  return guarded(handle, [&] { return new_string(thread_of(handle).state, name); });
}

Value pointer_key(const void* pointer) {
  return Value::light_userdata(reinterpret_cast<std::uintptr_t>(pointer));
}

[[gnu::always_inline]] inline int replace_top(Thread& thread, const Value& value) {
  thread.top[-1] = value;
  thread.state.heap.barrier(&thread, value);
  return type_code(value.tag);
}

// Replaces the key on top with its value.
[[gnu::noinline]] int get_with_metamethods(Thread& thread, Value object) {
  Value found;
  run_on(thread, thread.size() - 1, [&] { found = get_index(thread, object, thread.top[-1]); });
  return replace_top(thread, found);
}

[[gnu::noinline]] int get_with_metamethods(Thread& thread, Value object, Value key) {
  push(thread, key);
  return get_with_metamethods(thread, object);
}

[[gnu::always_inline]] inline int get_field(lua_State* handle, Value object, const char* name) {
  Thread& thread = thread_of(handle);
  String* key = make_key(handle, name);
  if (object.is_table() && key->is_short()) [[likely]] {
    const Value found = object.as_table()->get_field(key);
    if (!found.is_nil() || is_plain_table(object, Metamethod::index))
      return push_giving_type(thread, found);
  }
  return get_with_metamethods(thread, object, key);
}

// The key and the value are the top two values, in either order, and are popped.
[[gnu::noinline]] void set_with_metamethods(Thread& thread, Value object, Value key, Value value,
                                            KeySource source) {
  const std::size_t slot = thread.size() - 2;
  run_on(thread, slot, [&] { complete(thread, begin_set(thread, object, key, value, source)); });
  thread.set_size(slot);
}

[[gnu::always_inline]] inline void set_field(lua_State* handle, Value object, const char* name) {
  Thread& thread = thread_of(handle);
  String* key = make_key(handle, name);
  if (is_plain_table(object, Metamethod::new_index) && key->is_short()) [[likely]] {
    Table& table = *object.as_table();
    if (const int slot = table.is_dictionary() ? -1 : table.shape->find(key); slot >= 0) {
      return thread.state.heap.barrier(&table, table.slots[slot] = thread.pop());
    }
    guarded(handle,
            [&] { object.as_table()->set_field(thread.state, key, Value(thread.top[-1])); });
    --thread.top;
    return;
  }
  push(thread, key);
  set_with_metamethods(thread, object, key, thread.top[-2], KeySource::literal);
}

[[gnu::noinline]] void set_any_item(lua_State* handle, Table& table, Integer index) {
  Thread& thread = thread_of(handle);
  State& state = thread.state;
  const Value value = thread.top[-1];
  guarded(handle, [&] { table.set_item(state, index, value); });
  --thread.top;
  // A host may give the chunks that it loads from now on other globals.
  if (index == LUA_RIDX_GLOBALS && &table == state.registry && value.is_table()) [[unlikely]]
    state.globals = value.as_table();
}

// Pops the value.
[[gnu::always_inline]] inline void set_item(lua_State* handle, Table& table, Integer index) {
  Thread& thread = thread_of(handle);
  const Value& value = thread.top[-1];
  if (value.is_nil() || Heap::needs_barrier(&table, value) || &table == thread.state.registry)
      [[unlikely]]
    return set_any_item(handle, table, index);
  if (index == Integer{table.length} + 1 && table.can_append_in_place()) {
    table.append_in_place(value);
  } else if (!table.try_replace_item(index, value)) [[unlikely]] {
    return set_any_item(handle, table, index);
  }
  --thread.top;
}

[[gnu::noinline]] int next_after_any_key(lua_State* handle, Table& table) {
  Thread& thread = thread_of(handle);
  State& state = thread.state;
  Value key = thread.top[-1];
  Value value;
  const bool found = guarded(handle, [&] {
    std::optional<Integer> position = key.is_nil() ? 0 : table.position_after(state, key);
    if (!position) raise_error(*state.current, "invalid key to 'next'");
    return table.advance(state, *position, key, value);
  });
  if (!found) {
    --thread.top;
    return 0;
  }
  replace_top(thread, key);
  push(thread, value);
  return 1;
}

// The value after an item or a field with a name, and its key. Nil if it takes more to find.
[[gnu::always_inline]] inline Value find_neighbour(const Table& table, const Value& key,
                                                   Value& next_key) {
  if (key.is_integer() || key.is_nil()) {
    const Unsigned passed = key.is_nil() ? 0 : key.payload;
    if (passed >= table.length || (passed == 0 && !key.is_nil())) return {};
    next_key = Value(Tag::integer, passed + 1);
    return table.item(passed + 1);
  }
  if (!key.is_string() || !key.as_string()->is_short()) return {};
  if (table.is_dictionary()) {
    const Entry* entry = table.dictionary->find(key.as_string());
    if (entry == nullptr || entry + 1 == table.dictionary->entries() + table.dictionary->used)
      return {};
    ++entry;
    next_key = entry->key();
    return entry->value;
  }
  const int slot = table.shape->find(key.as_string()) + 1;
  if (slot == 0 || slot == table.shape->count) return {};
  next_key = table.shape->key_at(slot);
  return table.slots[slot];
}

}  // namespace

void lua_createtable(lua_State* handle, int items, int fields) {
  push_new(handle,
           [&](State& state) { return new_table(state, std::max(items, 0), std::max(fields, 0)); });
}

int lua_getglobal(lua_State* handle, const char* name) {
  return get_field(handle, thread_of(handle).state.globals, name);
}

int lua_getfield(lua_State* handle, int index, const char* name) {
  return get_field(handle, value_at(handle, index), name);
}

int lua_gettable(lua_State* handle, int index) {
  const Value& object = value_at(handle, index);
  return is_plain_table(object, Metamethod::index)
             ? lua_rawget(handle, index)
             : get_with_metamethods(thread_of(handle), object);
}

int lua_geti(lua_State* handle, int index, lua_Integer key) {
  const Value& object = value_at(handle, index);
  if (!is_plain_table(object, Metamethod::index)) [[unlikely]]
    return get_with_metamethods(thread_of(handle), object, Value::integer(key));
  return push_giving_type(thread_of(handle), object.as_table()->get_item(key));
}

int lua_rawget(lua_State* handle, int index) {
  Thread& thread = thread_of(handle);
  const Table& table = table_at(handle, index);
  return replace_top(thread,
                     guarded(handle, [&] { return table.get(thread.state, thread.top[-1]); }));
}

int lua_rawgeti(lua_State* handle, int index, lua_Integer key) {
  return push_giving_type(thread_of(handle), table_at(handle, index).get_item(key));
}

int lua_rawgetp(lua_State* handle, int index, const void* pointer) {
  Thread& thread = thread_of(handle);
  return push_giving_type(thread, table_at(handle, index).get(thread.state, pointer_key(pointer)));
}

void lua_setglobal(lua_State* handle, const char* name) {
  set_field(handle, thread_of(handle).state.globals, name);
}

void lua_setfield(lua_State* handle, int index, const char* name) {
  set_field(handle, value_at(handle, index), name);
}

void lua_settable(lua_State* handle, int index) {
  Thread& thread = thread_of(handle);
  const Value& object = value_at(thread, index);
  if (is_plain_table(object, Metamethod::new_index)) return lua_rawset(handle, index);
  set_with_metamethods(thread, object, thread.top[-2], thread.top[-1], KeySource::computed);
}

void lua_seti(lua_State* handle, int index, lua_Integer key) {
  Thread& thread = thread_of(handle);
  const Value object = value_at(thread, index);
  if (is_plain_table(object, Metamethod::new_index))
    return set_item(handle, *object.as_table(), key);
  push(thread, Value::integer(key));
  set_with_metamethods(thread, object, thread.top[-1], thread.top[-2], KeySource::computed);
}

void lua_rawset(lua_State* handle, int index) {
  Thread& thread = thread_of(handle);
  Table& table = table_at(handle, index);
  const Value key = thread.top[-2];
  if (key.is_integer()) {
    set_item(handle, table, key.as_integer());
    --thread.top;
    return;
  }
  guarded(handle, [&] { table.set(thread.state, key, Value(thread.top[-1])); });
  thread.top -= 2;
}

void lua_rawseti(lua_State* handle, int index, lua_Integer key) {
  set_item(handle, table_at(handle, index), key);
}

void lua_rawsetp(lua_State* handle, int index, const void* pointer) {
  Thread& thread = thread_of(handle);
  Table& table = table_at(handle, index);
  guarded(handle, [&] { table.set(thread.state, pointer_key(pointer), Value(thread.top[-1])); });
  --thread.top;
}

int lua_next(lua_State* handle, int index) {
  Thread& thread = thread_of(handle);
  Table& table = table_at(handle, index);
  Value key;
  const Value value = find_neighbour(table, thread.top[-1], key);
  if (value.is_nil() || thread.top >= thread.stack_limit || thread.needs_barrier)
    return next_after_any_key(handle, table);
  thread.top[-1] = key;
  *thread.top++ = value;
  return 1;
}

int lua_getmetatable(lua_State* handle, int index) {
  Thread& thread = thread_of(handle);
  Table* metatable = thread.state.metatable_of(value_at(thread, index));
  if (metatable == nullptr) return 0;
  push(thread, metatable);
  return 1;
}

int lua_setmetatable(lua_State* handle, int index) {
  Thread& thread = thread_of(handle);
  const Value object = value_at(thread, index);
  const Value metatable = thread.top[-1];
  assert(metatable.is_nil() || metatable.is_table());
  guarded(handle, [&] {
    thread.state.set_metatable(object, metatable.is_nil() ? nullptr : metatable.as_table());
  });
  --thread.top;
  return 1;
}
