// Steps through lauxlib.h, and loading and dumping.
#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <string_view>

#include "sequence.h"

namespace sequences {
namespace {

// Mostly an argument of the wanted type, so that the activation goes on.
int argument(lua_State* lua, int type) {
  return one_in(4) ? between(1, lua_gettop(lua) + 1) : slot_of(lua, type);
}

void check_argument(Activation& /*activation*/, lua_State* lua) {
  static constexpr std::array<const char*, 4> options = {"x", "y", "read", nullptr};
  std::size_t length = 0;
  switch (below(12)) {
    case 0: note_text(luaL_checklstring(lua, argument(lua, LUA_TSTRING), &length)); break;
    case 1:
      note_text(luaL_optlstring(lua, argument(lua, LUA_TNIL),
                                one_of<const char*>({"default", nullptr}), &length));
      break;
    case 2: return note("%a", luaL_checknumber(lua, argument(lua, LUA_TNUMBER)));
    case 3: return note("%a", luaL_optnumber(lua, argument(lua, LUA_TNIL), 0.25));
    case 4: return note("%lld", luaL_checkinteger(lua, argument(lua, LUA_TNUMBER)));
    case 5: return note("%lld", luaL_optinteger(lua, argument(lua, LUA_TNIL), 7));
    case 6: return luaL_checktype(lua, argument(lua, LUA_TTABLE), LUA_TTABLE);
    case 7: return luaL_checkany(lua, argument(lua, LUA_TNIL));
    case 8:
      return note("%d", luaL_checkoption(lua, argument(lua, LUA_TNIL),
                                         one_of<const char*>({"y", nullptr}), options.data()));
    case 9: luaL_argcheck(lua, one_in(2), between(1, 3), "some reason"); break;
    case 10: luaL_argexpected(lua, one_in(2), argument(lua, LUA_TUSERDATA), "thing"); break;
    default:
      return luaL_checkstack(lua, one_of({10, 2'000'000}), one_of<const char*>({"why", nullptr}));
  }
  note("%zu", length);
}

void fill_buffer(Activation& /*activation*/, lua_State* lua) {
  const auto any_size = [] { return one_of<std::size_t>({0, 1, 30, 1000, 1024, 1025, 9000}); };
  luaL_Buffer buffer;
  if (const std::size_t size = any_size(); one_in(3)) {
    std::memset(luaL_buffinitsize(lua, &buffer, size), 'i', size);
    luaL_addsize(&buffer, size);
  } else {
    luaL_buffinit(lua, &buffer);
  }
  for (int count = below(10); count > 0; --count) {
    const std::size_t size = any_size();
    switch (below(8)) {
      case 0: luaL_addstring(&buffer, any_text()); break;
      case 1: luaL_addlstring(&buffer, "a\0b", below(4)); break;
      case 2: luaL_addgsub(&buffer, any_text(), one_of({".", "a", "to"}), any_text()); break;
      case 3: luaL_buffsub(&buffer, std::min(size, luaL_bufflen(&buffer))); break;
      case 4:
        for (std::size_t added = 0; added < size; ++added) luaL_addchar(&buffer, 'c');
        break;
      case 5:
        std::memset(luaL_prepbuffsize(&buffer, size), 'p', size);
        luaL_addsize(&buffer, size / 2);
        break;
      case 6:
        push_new(lua, one_of({LUA_TSTRING, LUA_TNUMBER}));
        luaL_addvalue(&buffer);
        break;
      default:
        // Balanced use of the stack is allowed in between, and so are errors.
        push_new(lua, LUA_TTABLE);
        lua_gc(lua, LUA_GCSTEP, 0);
        if (one_in(10)) lua_error(lua);
        lua_pop(lua, 1);
    }
  }
  if (one_in(2)) return luaL_pushresult(&buffer);
  std::memset(luaL_prepbuffsize(&buffer, 5), 'r', 5);
  luaL_pushresultsize(&buffer, 5);
}

const char* any_source() {
  return one_of({"return 1 + 1", "local a, b = ... return b, a", "error('raised')",
                 "return nothing.x", "", "x = = 1", "return 'unfinished",
                 "local n <const> = 1\n\nn = 2", "goto nowhere", "return (...)(select(2, ...))"});
}

const char* read_piece(lua_State* /*lua*/, void* data, std::size_t* size) {
  auto& rest = *static_cast<std::string_view*>(data);
  const std::string_view piece = rest.substr(0, 3);
  rest.remove_prefix(piece.size());
  *size = piece.size();
  return piece.empty() ? nullptr : piece.data();
}

void load(Activation& /*activation*/, lua_State* lua) {
  const char* source = any_source();
  std::string_view rest = source;
  const char* name = one_of({"=chunk", "@some/file.lua", "two\nlines"});
  const char* mode = one_of<const char*>({nullptr, "t", "bt", "bt", "b"});
  switch (below(4)) {
    case 0: return note("%d", luaL_loadstring(lua, source));
    case 1: return note("%d", luaL_loadbufferx(lua, source, rest.size(), name, mode));
    case 2: return note("%d", lua_load(lua, read_piece, &rest, one_in(4) ? nullptr : name, mode));
    default:
      std::FILE* file = std::fopen("chunk.lua", "w");
      std::fprintf(file, "%s%s", one_of({"", "#!/bin/lua\n", "\xEF\xBB\xBF"}), source);
      std::fclose(file);
      note("%d", luaL_loadfilex(lua, one_in(5) ? "missing.lua" : "chunk.lua", mode));
  }
}

void dump(Activation& /*activation*/, lua_State* lua) {
  struct Output {
    std::array<char, 1 << 14> bytes;
    std::size_t size;
  };
  static Output output;
  output.size = 0;
  const lua_Writer keep = [](lua_State*, const void* bytes, std::size_t size, void*) {
    std::copy_n(static_cast<const char*>(bytes), size, &output.bytes.at(output.size));
    output.size += size;
    return 0;
  };
  const lua_Writer refuse = [](lua_State*, const void*, std::size_t, void*) { return 42; };
  one_in(5) ? lua_pushcfunction(lua, activate) : push_helper(lua, "dumpable");
  const int status = lua_dump(lua, one_in(5) ? refuse : keep, nullptr, below(2));
  note("%d", status);
  lua_pop(lua, 1);
  if (status != 0) return;
  note("%d",
       luaL_loadbufferx(lua, output.bytes.data(), output.size, "=dump", one_of({"b", "b", "t"})));
}

void keep_references(Activation& /*activation*/, lua_State* lua) {
  lua_newtable(lua);
  const int table = one_in(2) ? LUA_REGISTRYINDEX : lua_gettop(lua);
  std::array<int, 4> references{LUA_NOREF, LUA_NOREF, LUA_NOREF, LUA_NOREF};
  for (int count = 0; count < 8; ++count) {
    int& reference = references[below(references.size())];
    luaL_unref(lua, table, reference);
    one_in(4) ? lua_pushnil(lua) : push_new(lua, one_of({LUA_TSTRING, LUA_TTABLE}));
    note_value(lua, -1);
    reference = luaL_ref(lua, table == LUA_REGISTRYINDEX ? table : spelt(lua, table));
    note("%d", reference == LUA_REFNIL);
  }
  for (const int reference : references) {
    lua_rawgeti(lua, table, reference);
    luaL_unref(lua, table, reference);
  }
  if (table != LUA_REGISTRYINDEX) lua_remove(lua, table);  // How it keeps its free list is private.
}

int close_stream(lua_State* lua) {
  auto* stream = static_cast<luaL_Stream*>(luaL_checkudata(lua, 1, LUA_FILEHANDLE));
  note("closing %d", stream->closef == nullptr);
  return luaL_fileresult(lua, std::fclose(stream->f) == 0, nullptr);
}

// A file that C makes works in Lua, and one that Lua makes works in C.
void share_stream(Activation& /*activation*/, lua_State* lua) {
  push_helper(lua, "use_file");
  if (one_in(2)) {
    *static_cast<luaL_Stream*>(lua_newuserdatauv(lua, sizeof(luaL_Stream), 0)) = {std::tmpfile(),
                                                                                  close_stream};
    luaL_setmetatable(lua, LUA_FILEHANDLE);
  } else {
    push_helper(lua, "new_file");
    lua_call(lua, 0, 1);
  }
  auto* stream = static_cast<luaL_Stream*>(luaL_checkudata(lua, -1, LUA_FILEHANDLE));
  std::fputs(any_text(), stream->f);
  lua_pushvalue(lua, -1);
  lua_insert(lua, -3);
  lua_call(lua, 1, 4);
  note("%d", stream->closef == nullptr);
  lua_remove(lua, -5);
}

constexpr luaL_Reg members[] = {
    {"x", activate}, {"y", nullptr}, {"z", activate}, {nullptr, nullptr}};

int open_module(lua_State* lua) {
  note_stack(lua);
  luaL_checkversion(lua);
  lua_pushinteger(lua, below(9));
  return 1;
}

constexpr Step steps[] = {
    {"check argument", check_argument, 5},
    {"buffer", fill_buffer, 2},
    {"load", load, 3},
    {"dump", dump},
    {"references", keep_references},
    {"stream", share_stream},
    {"metafield",
     [](Activation&, lua_State* lua) {
       const int slot = slot_of(lua, one_of({LUA_TTABLE, LUA_TUSERDATA}));
       const char* event = one_of({"__len", "__name", "__unm", "x"});
       note("%d", one_in(2) ? luaL_getmetafield(lua, spelt(lua, slot), event)
                            : luaL_callmeta(lua, spelt(lua, slot), event));
     },
     2},
    {"tostring",
     [](Activation&, lua_State* lua) {
       std::size_t length = 0;
       const char* bytes = luaL_tolstring(lua, valid_index(lua), &length);
       const std::string_view text(bytes, length);
       const std::size_t address = std::min(text.find(": 0x"), text.find(": (nil)"));
       note_text(bytes, std::min(address, length));
       lua_pop(lua, 1);
     },
     2},
    {"named metatable",
     [](Activation&, lua_State* lua) {
       const int slot = slot_of(lua, LUA_TUSERDATA);
       const auto any_name = [] { return one_of({"first.type", "second.type"}); };
       note("%d", luaL_newmetatable(lua, any_name()));
       lua_pushvalue(lua, slot);
       luaL_setmetatable(lua, any_name());
       note("%d", luaL_testudata(lua, acceptable_index(lua), any_name()) != nullptr);
       note("%d", luaL_checkudata(lua, argument(lua, LUA_TUSERDATA), any_name()) ==
                      lua_touserdata(lua, slot));
     }},
    {"setfuncs",
     [](Activation&, lua_State* lua) {
       luaL_newlibtable(lua, members);
       push_any(lua);
       push_any(lua);
       luaL_setfuncs(lua, members, activation_upvalues);
       lua_getfield(lua, -1, one_of({"x", "y", "z"}));
     }},
    {"subtable",
     [](Activation&, lua_State* lua) {
       note("%d", luaL_getsubtable(lua, spelt(lua, slot_of(lua, LUA_TTABLE)), any_field()));
     }},
    {"requiref",
     [](Activation&, lua_State* lua) {
       const char* name = one_of({"one", "two"});
       luaL_requiref(lua, name, open_module, below(2));
       lua_getglobal(lua, name);
     }},
    {"gsub",
     [](Activation&, lua_State* lua) {
       note_text(luaL_gsub(lua, any_text(), one_of({".", "in", "x"}), any_text()));
     }},
    {"system results",
     [](Activation&, lua_State* lua) {
       errno = one_of({ENOENT, EACCES});
       note("%d", luaL_fileresult(lua, below(2), one_of<const char*>({"name", nullptr})));
       const int status = one_of({0, 3 << 8, SIGKILL, -1});
       errno = status == -1 ? ECHILD : 0;
       note("%d", luaL_execresult(lua, status));
     }},
};

}  // namespace

std::span<const Step> auxiliary_steps() { return steps; }

}  // namespace sequences
