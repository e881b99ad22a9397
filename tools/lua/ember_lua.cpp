// ember-lua: the standalone interpreter of the Lua manual's section 7, as a host of the C API.
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "capi/state.h"
#include "common/freed_pages.h"
#include "lua/calls.h"
#include "lua/interactive.h"
#include "lua/measuring.h"
#include "lua/options.h"
#include "support/descriptor.h"

namespace ember::standalone {
namespace {

// Build tools look for the language's version at the start.
constexpr std::string_view version_line =
    "Lua 5.4.8  Ember " EMBER_VERSION ", for the language of Lua.org, PUC-Rio\n";

// Each step returns whether to go on, and has reported its own failure.
class Interpreter {
public:
  Interpreter(lua_State* lua, const Options& options, const char* program)
      : lua_(lua), options_(options), program_(program) {}

  // The work is done in a protected call, which is also the native frame that a main chunk finds
  // beneath it.
  bool run() {
    lua_pushcfunction(lua_, [](lua_State* lua) {
      auto& self = *static_cast<Interpreter*>(lua_touserdata(lua, 1));
      self.succeeded_ = self.run_steps();
      return 0;
    });
    lua_pushlightuserdata(lua_, this);
    return checked(lua_pcall(lua_, 1, 0, 0) == LUA_OK) && succeeded_;
  }

private:
  bool run_steps() {
    if (options_.shows_version) write_stream(stdout, version_line);
    open_libraries();
    set_arg();
    if (!options_.ignores_environment && !run_initializer()) return false;
    for (const Action& action : options_.actions) {
      if (!perform(action)) return false;
    }
    if (options_.script != 0 && !run_script()) return false;
    if (options_.is_interactive) {
      converse(lua_, reader_);
    } else if (was_asked_nothing() && isatty(STDIN_FILENO) != 0) {
      write_stream(stdout, version_line);
      converse(lua_, reader_);
    } else if (was_asked_nothing()) {
      run_loaded(luaL_loadfile(lua_, nullptr));  // As in lua5.4, this never sets the status.
    }
    return true;
  }

  bool was_asked_nothing() const {
    const auto executes = [](const Action& action) { return action.kind == Action::execute; };
    return options_.script == 0 && !options_.shows_version &&
           std::ranges::none_of(options_.actions, executes);
  }

  void open_libraries() {
    if (options_.ignores_environment) {
      lua_pushboolean(lua_, 1);
      lua_setfield(lua_, LUA_REGISTRYINDEX, "LUA_NOENV");  // The package library looks for it.
    }
    luaL_openlibs(lua_);
    lua_gc(lua_, LUA_GCGEN, 0, 0);
  }

  // The script is at index 0, or else the interpreter is.
  void set_arg() {
    lua_newtable(lua_);
    lua_Integer index = -options_.script;
    for (const char* word : options_.words) {
      lua_pushstring(lua_, word);
      lua_rawseti(lua_, -2, index++);
    }
    lua_setglobal(lua_, "arg");
  }

  bool run_initializer() {
    for (const char* chunk_name : {"=LUA_INIT" LUA_VERSUFFIX, "=LUA_INIT"}) {
      if (const char* text = std::getenv(chunk_name + 1)) {
        return run_loaded(*text == '@' ? luaL_loadfile(lua_, text + 1) : load(text, chunk_name));
      }
    }
    return true;
  }

  bool perform(const Action& action) {
    switch (action.kind) {
      case Action::execute: return run_loaded(load(action.text, "=(command line)"));
      case Action::require: return require(action.text);
      case Action::warnings: lua_warning(lua_, "@on", 0);
    }
    return true;
  }

  // `NAME=MODULE`, or `MODULE`. A module `name-v2` is also known as `name`.
  bool require(const char* text) {
    const char* equals = std::strchr(text, '=');
    lua_getglobal(lua_, "require");
    lua_pushstring(lua_, equals != nullptr ? equals + 1 : text);
    if (!checked(call_with_traceback(lua_, 1, 1))) return false;
    const std::string_view name(text, std::strcspn(text, "="));
    set_global(name);
    if (const auto dash = name.find('-'); equals == nullptr && dash != name.npos) {
      set_global(name.substr(0, dash));
    }
    lua_pop(lua_, 1);
    return true;
  }

  // To the value on top, which stays there.
  void set_global(std::string_view name) {
    const char* terminated = lua_pushlstring(lua_, name.data(), name.size());
    lua_pushvalue(lua_, -2);
    lua_setglobal(lua_, terminated);
    lua_pop(lua_, 1);
  }

  // Its arguments come from `arg`, which earlier code may have changed.
  bool run_script() {
    const char* path = options_.script_is_stdin ? nullptr : options_.words[options_.script];
    if (!checked(luaL_loadfile(lua_, path) == LUA_OK)) return false;
    if (lua_getglobal(lua_, "arg") != LUA_TTABLE) luaL_error(lua_, "'arg' is not a table");
    const int table = lua_gettop(lua_);
    const auto count =
        static_cast<int>(std::clamp<lua_Integer>(luaL_len(lua_, table), 0, LUAI_MAXSTACK));
    luaL_checkstack(lua_, count + LUA_MINSTACK, "too many arguments to script");
    for (int index = 1; index <= count; ++index) lua_rawgeti(lua_, table, index);
    lua_remove(lua_, table);
    return checked(call_with_traceback(lua_, count, 0));
  }

  int load(const char* text, const char* chunk_name) {
    return luaL_loadbuffer(lua_, text, std::strlen(text), chunk_name);
  }

  bool run_loaded(int load_status) {
    return checked(load_status == LUA_OK && call_with_traceback(lua_, 0, 0));
  }

  bool checked(bool succeeded) {
    if (!succeeded) report_error(lua_, program_);
    return succeeded;
  }

  lua_State* lua_;
  const Options& options_;
  const char* program_;
  LineReader reader_;
  bool succeeded_ = false;
};

bool run_command(std::span<char*> words) {
  const char* program = words.empty() || *words[0] == '\0' ? "lua" : words[0];
  const Options options = read_options(words);
  if (!options.error.empty()) {
    std::fprintf(stderr, "%s: %s\n%s", program, options.error.c_str(), usage(program).c_str());
    return false;
  }
  if (options.shows_help) return write_stream(stdout, help());
  tools::keep_freed_pages();
  SessionOptions session_options = trusted_options();
  if (!start_measuring(options, program, session_options)) return false;
  lua_State* lua = new_state_in_chosen_mode(session_options);
  if (lua == nullptr) {
    std::fprintf(stderr, "%s: cannot create state: not enough memory\n", program);
    return false;
  }
  const bool succeeded = Interpreter(lua, options, program).run();
  lua_close(lua);
  return succeeded;
}

}  // namespace
}  // namespace ember::standalone

int main(int argc, char** argv) {
  const bool succeeded = ember::standalone::run_command({argv, argv + argc});
  ember::flush_stream(stdout);
  return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
