// The auxiliary library's work on tables: metatables, references, and registering modules.
#include "capi/stack.h"
#include "runtime/operations.h"

using namespace ember;

namespace {

// Where a table of references keeps its first free one, or 0. Each free one holds the next.
constexpr lua_Integer free_references = LUA_RIDX_LAST + 1;

Table& table_at(lua_State* handle, int index) {
  assert(value_at(handle, index).is_table());
  return *value_at(handle, index).as_table();
}

void set_item(lua_State* handle, Table& table, Integer index, Value value) {
  State& state = thread_of(handle).state;
  if (!table.try_replace_item(index, value))
    return guarded(handle, [&] { table.set_item(state, index, value); });
  state.heap.item_barrier(&table, index, value);
}

}  // namespace

// Metatables.

int luaL_newmetatable(lua_State* handle, const char* type_name) {
  if (luaL_getmetatable(handle, type_name) != LUA_TNIL) return 0;
  lua_pop(handle, 1);
  lua_newtable(handle);
  lua_pushstring(handle, type_name);
  lua_setfield(handle, -2, "__name");
  lua_pushvalue(handle, -1);
  lua_setfield(handle, LUA_REGISTRYINDEX, type_name);
  return 1;
}

void luaL_setmetatable(lua_State* handle, const char* type_name) {
  State& state = thread_of(handle).state;
  guarded(handle, [&] {
    const Value metatable = state.registry->get_named(state, type_name);
    state.set_metatable(Value(value_at(handle, -1)),
                        metatable.is_table() ? metatable.as_table() : nullptr);
  });
}

int luaL_getmetafield(lua_State* handle, int index, const char* name) {
  Thread& thread = thread_of(handle);
  const Value& object = value_at(thread, index);
  const Table* metatable = thread.state.metatable_of(object);
  if (metatable == nullptr) return LUA_TNIL;
  const Value field = guarded(handle, [&] { return metatable->get_named(thread.state, name); });
  return field.is_nil() ? LUA_TNIL : push_giving_type(thread, field);
}

int luaL_callmeta(lua_State* handle, int index, const char* name) {
  const Value object = value_at(handle, index);
  if (luaL_getmetafield(handle, index, name) == LUA_TNIL) return 0;
  push(thread_of(handle), object);
  lua_call(handle, 1, 1);
  return 1;
}

const char* luaL_tolstring(lua_State* handle, int index, std::size_t* length) {
  Thread& thread = thread_of(handle);
  const Value value = value_at(thread, index);
  run_on(thread, thread.size(), [&] { thread.push(to_string(thread, value)); });
  allow_finalizers(thread);
  return lua_tolstring(handle, -1, length);
}

lua_Integer luaL_len(lua_State* handle, int index) {
  const Value& value = value_at(handle, index);
  if (value.is_table() && value.as_table()->metatable == nullptr) return value.as_table()->length;
  lua_len(handle, index);
  int is_integer = 0;
  const lua_Integer length = lua_tointegerx(handle, -1, &is_integer);
  if (is_integer == 0) luaL_error(handle, "object length is not an integer");
  lua_pop(handle, 1);
  return length;
}

// References.

int luaL_ref(lua_State* handle, int index) {
  Thread& thread = thread_of(handle);
  Integer reference = LUA_REFNIL;
  if (!thread.top[-1].is_nil()) {
    Table& table = table_at(handle, index);
    const Value first_free = table.get_item(free_references);
    reference = first_free.is_integer() ? first_free.as_integer() : 0;
    set_item(handle, table, free_references,
             reference != 0 ? table.get_item(reference) : Value::integer(0));
    if (reference == 0) reference = Integer{table.length} + 1;
    set_item(handle, table, reference, thread.top[-1]);
  }
  thread.pop();
  return static_cast<int>(reference);
}

void luaL_unref(lua_State* handle, int index, int reference) {
  if (reference < 0) return;
  Table& table = table_at(handle, index);
  set_item(handle, table, reference, table.get_item(free_references));
  set_item(handle, table, free_references, Value::integer(reference));
}

// Modules.

void luaL_setfuncs(lua_State* handle, const luaL_Reg* functions, int upvalue_count) {
  luaL_checkstack(handle, upvalue_count, "too many upvalues");
  const int table = lua_absindex(handle, -upvalue_count - 1);
  for (const luaL_Reg* entry = functions; entry->name != nullptr; ++entry) {
    if (entry->func == nullptr) {
      lua_pushboolean(handle, 0);  // It keeps the place for a field that the module sets later.
    } else {
      for (int upvalue = 1; upvalue <= upvalue_count; ++upvalue)
        lua_pushvalue(handle, table + upvalue);
      lua_pushcclosure(handle, entry->func, upvalue_count);
    }
    lua_setfield(handle, table, entry->name);
  }
  lua_settop(handle, table);
}

int luaL_getsubtable(lua_State* handle, int index, const char* name) {
  const int parent = lua_absindex(handle, index);
  if (lua_getfield(handle, parent, name) == LUA_TTABLE) return 1;
  lua_pop(handle, 1);
  lua_newtable(handle);
  lua_pushvalue(handle, -1);
  lua_setfield(handle, parent, name);
  return 0;
}

void luaL_requiref(lua_State* handle, const char* name, lua_CFunction open, int is_global) {
  luaL_getsubtable(handle, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
  const int loaded = lua_gettop(handle);
  lua_getfield(handle, loaded, name);
  if (lua_toboolean(handle, -1) == 0) {
    lua_pop(handle, 1);
    lua_pushcfunction(handle, open);
    lua_pushstring(handle, name);
    lua_call(handle, 1, 1);
    lua_pushvalue(handle, -1);
    lua_setfield(handle, loaded, name);
  }
  lua_replace(handle, loaded);
  if (is_global == 0) return;
  lua_pushvalue(handle, -1);
  lua_setglobal(handle, name);
}
