// Gathers lines into entries, runs each as a chunk of its own, and prints its results.
#include "lua/interactive.h"

#include <cstdio>
#include <string_view>

#include "lua/calls.h"
#include "support/descriptor.h"

namespace ember::standalone {
namespace {

std::string_view text_at(lua_State* lua, int index) {
  std::size_t size = 0;
  const char* text = lua_tolstring(lua, index, &size);
  return {text, size};
}

// A global of that name takes the place of the usual prompt.
const std::string* read_line(lua_State* lua, LineReader& reader, const char* global,
                             const char* prompt) {
  const int top = lua_gettop(lua);
  if (lua_getglobal(lua, global) != LUA_TNIL) prompt = luaL_tolstring(lua, -1, nullptr);
  const std::string* line = reader.read(prompt);
  lua_settop(lua, top);
  return line;
}

// Pushes a function or a message, and says which.
bool compile(lua_State* lua, int text_index) {
  const std::string_view text = text_at(lua, text_index);
  return luaL_loadbuffer(lua, text.data(), text.size(), "=stdin") == LUA_OK;
}

// The stack holds just the first line. This leaves a function or a message on top, and says which.
bool compile_entry(lua_State* lua, LineReader& reader) {
  lua_pushliteral(lua, "return ");
  lua_pushvalue(lua, 1);
  lua_pushliteral(lua, ";");
  lua_concat(lua, 3);
  if (compile(lua, 2)) return true;
  while (!compile(lua, 1)) {
    // The C API has no other sign that the input merely ran out.
    if (!text_at(lua, -1).ends_with("<eof>")) return false;
    const std::string* line = read_line(lua, reader, "_PROMPT2", ">> ");
    if (line == nullptr) return false;
    lua_settop(lua, 1);
    lua_pushliteral(lua, "\n");
    lua_pushlstring(lua, line->data(), line->size());
    lua_concat(lua, 3);
  }
  return true;
}

// Prints all that the stack holds.
void print_results(lua_State* lua) {
  const int count = lua_gettop(lua);
  if (count == 0) return;
  luaL_checkstack(lua, LUA_MINSTACK, "too many results to print");
  lua_getglobal(lua, "print");
  lua_insert(lua, 1);
  if (lua_pcall(lua, count, 0, 0) == LUA_OK) return;
  lua_pushfstring(lua, "error calling 'print' (%s)", lua_tostring(lua, -1));
  report_error(lua, nullptr);
}

}  // namespace

void converse(lua_State* lua, LineReader& reader) {
  while (const std::string* line = read_line(lua, reader, "_PROMPT", "> ")) {
    lua_settop(lua, 0);
    // As older Luas wanted it, `=` stands for `return`.
    const std::size_t skipped = line->starts_with('=') ? 1 : 0;
    lua_pushstring(lua, skipped != 0 ? "return " : "");
    lua_pushlstring(lua, line->data() + skipped, line->size() - skipped);
    lua_concat(lua, 2);
    const bool is_compiled = compile_entry(lua, reader);
    lua_replace(lua, 1);
    lua_settop(lua, 1);
    if (is_compiled && call_with_traceback(lua, 0, LUA_MULTRET)) {
      print_results(lua);
    } else {
      report_error(lua, nullptr);
    }
  }
  write_stream(stdout, "\n");
}

}  // namespace ember::standalone
