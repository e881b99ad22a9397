// Times the embedding API beside liblua5.4's C API doing the same things. Ember's budgets are on.
#include <ember/engine.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <lua.hpp>

namespace {

constexpr const char* functions = R"(
  function add(a, b) return a + b end
  function allows(user, action) return user == "root" or action == "read" end
  function add_by_host(count)
    local sum = 0
    for i = 1, count do sum = host_add(sum, i) end
    return sum
  end
  function measure_by_host(count)
    local sum = 0
    for i = 1, count do sum = sum + host_length("some text") end
    return sum
  end)";

constexpr const char* policy = R"(
  local problems = {}
  local request = {image = "registry/app:1.4", replicas = replicas, ports = {80, 443}}
  if request.replicas < 2 then problems[#problems + 1] = "too few replicas" end
  if not request.image:match(":%d+%.%d+$") then problems[#problems + 1] = "unpinned image" end
  for _, port in ipairs(request.ports) do
    if port < 443 then table.insert(problems, ("port %d is not secure"):format(port)) end
  end
  return #problems)";

void check(bool holds) {
  if (holds) return;
  std::fputs("the two engines disagree\n", stderr);
  std::exit(1);
}

// Each side does `count` operations and returns a sum. The best of several turns counts.
template <typename Ours, typename Theirs>
void compare(const char* name, int count, Ours ours, Theirs theirs) {
  const auto time = [count](auto& side, double& best) {
    const auto start = std::chrono::steady_clock::now();
    const long long sum = side(count);
    const std::chrono::duration<double, std::nano> took = std::chrono::steady_clock::now() - start;
    best = std::min(best, took.count() / count);
    return sum;
  };
  double our_best = 1e18;
  double their_best = 1e18;
  for (int turn = 0; turn < 9; ++turn) check(time(ours, our_best) == time(theirs, their_best));
  std::printf("%-30s %9.1f %9.1f %7.2fx\n", name, our_best, their_best, their_best / our_best);
}

// Makes a side that does one operation `count` times.
auto repeated(const auto& operation) {
  return [operation](int count) {
    long long sum = 0;
    for (int index = 0; index < count; ++index) sum += operation(index);
    return sum;
  };
}

long long call_for_integer(lua_State* lua, int arguments) {
  check(lua_pcall(lua, arguments, 1, 0) == LUA_OK);
  const long long result = lua_tointeger(lua, -1);
  lua_pop(lua, 1);
  return result;
}

int reference_to(lua_State* lua, const char* global) {
  lua_getglobal(lua, global);
  return luaL_ref(lua, LUA_REGISTRYINDEX);
}

void compare_host_to_script(ember::Engine& engine, lua_State* lua) {
  compare("host to script, integers", 200'000,
          repeated([add = engine.get("add")](int index) { return add.call<long long>(index, 1); }),
          repeated([lua, add = reference_to(lua, "add")](int index) {
            lua_rawgeti(lua, LUA_REGISTRYINDEX, add);
            lua_pushinteger(lua, index);
            lua_pushinteger(lua, 1);
            return call_for_integer(lua, 2);
          }));
  compare("host to script, strings", 200'000, repeated([allows = engine.get("allows")](int) {
            return allows.call<bool>("ada", "read");
          }),
          repeated([lua, allows = reference_to(lua, "allows")](int) {
            lua_rawgeti(lua, LUA_REGISTRYINDEX, allows);
            lua_pushlstring(lua, "ada", 3);
            lua_pushlstring(lua, "read", 4);
            check(lua_pcall(lua, 2, 1, 0) == LUA_OK);
            const int result = lua_toboolean(lua, -1);
            lua_pop(lua, 1);
            return result;
          }));
}

void compare_script_to_host(ember::Engine& engine, lua_State* lua) {
  engine.define("host_add", [](long long left, long long right) { return left + right; });
  lua_register(lua, "host_add", [](lua_State* caller) {
    lua_pushinteger(caller, luaL_checkinteger(caller, 1) + luaL_checkinteger(caller, 2));
    return 1;
  });
  engine.define("host_length", [](std::string_view text) { return text.size(); });
  lua_register(lua, "host_length", [](lua_State* caller) {
    std::size_t length = 0;
    luaL_checklstring(caller, 1, &length);
    lua_pushinteger(caller, static_cast<lua_Integer>(length));
    return 1;
  });
  for (const auto& names : {std::pair("script to host, integers", "add_by_host"),
                            std::pair("script to host, strings", "measure_by_host")}) {
    compare(
        names.first, 500'000,
        [&](int count) { return engine.get(names.second).call<long long>(count); },
        [&](int count) {
          lua_getglobal(lua, names.second);
          lua_pushinteger(lua, count);
          return call_for_integer(lua, 1);
        });
  }
}

struct Body {
  void move(double distance) { x += distance; }
  double position() const { return x; }

  double x = 0;
};

// Its members are inherited.
struct Ship : Body {};

Body& check_body(lua_State* lua) { return *static_cast<Body*>(luaL_checkudata(lua, 1, "Body")); }

// As Programming in Lua does it. `__index` is the table of methods, which is the quickest way, and
// becomes a function only for the cases that need properties.
void bind_body_by_hand(lua_State* lua, bool has_properties) {
  new (lua_newuserdatauv(lua, sizeof(Body), 0)) Body;
  luaL_newmetatable(lua, "Body");
  const auto add = [lua](const char* name, lua_CFunction function) {
    lua_pushcfunction(lua, function);
    lua_setfield(lua, -2, name);
  };
  add("move", [](lua_State* caller) {
    check_body(caller).move(luaL_checknumber(caller, 2));
    return 0;
  });
  add("position", [](lua_State* caller) {
    lua_pushnumber(caller, check_body(caller).position());
    return 1;
  });
  lua_pushvalue(lua, -1);
  lua_setfield(lua, -2, "__index");
  if (has_properties) {
    add("__index", [](lua_State* caller) {
      const Body& body = check_body(caller);
      const char* name = luaL_checkstring(caller, 2);
      if (std::strcmp(name, "x") != 0 && std::strcmp(name, "place") != 0) return 0;
      lua_pushnumber(caller, body.x);
      return 1;
    });
    add("__newindex", [](lua_State* caller) {
      Body& body = check_body(caller);
      const char* name = luaL_checkstring(caller, 2);
      luaL_argcheck(caller, std::strcmp(name, "x") == 0 || std::strcmp(name, "place") == 0, 2,
                    name);
      body.x = luaL_checknumber(caller, 3);
      return 0;
    });
  }
  lua_setmetatable(lua, -2);
}

void compare_members(ember::Engine& engine, lua_State* lua) {
  engine.define_class<Body>(
      "Body",
      {{"move", &Body::move},
       {"position", &Body::position},
       {"x", &Body::x},
       {"place", ember::property(&Body::position, [](Body& body, double x) { body.x = x; })}});
  engine.define_class<Ship, Body>("Ship", {});
  const auto compare_loop = [&]<typename Class>(const char* name, Class object,
                                                const std::string& step) {
    const std::string source = "local body, count = ... local sum = 0 for i = 1, count do " + step +
                               " end return sum // 1";
    compare(
        name, 200'000,
        [&, loop = engine.load(source)](int count) {
          return loop.call<long long>(Class(object), count);
        },
        [&](int count) {
          check(luaL_loadstring(lua, source.c_str()) == LUA_OK);
          bind_body_by_hand(lua, step.find(':') == std::string::npos);
          lua_pushinteger(lua, count);
          return call_for_integer(lua, 2);
        });
  };
  compare_loop("two methods", Body(), "body:move(0.5) sum = sum + body:position()");
  compare_loop("two inherited methods", Ship(), "body:move(0.5) sum = sum + body:position()");
  compare_loop("data member, read", Body(), "sum = sum + body.x + 1");
  compare_loop("data member, written and read", Body(), "body.x = i sum = sum + body.x");
  compare_loop("setter and getter", Body(), "body.place = i sum = sum + body.place");
}

void compare_whole_lives() {
  compare("create, evaluate, destroy", 200, repeated([](int index) {
            ember::Engine engine;
            engine.set("replicas", index % 3);
            return engine.evaluate<long long>(policy);
          }),
          repeated([](int index) {
            lua_State* lua = luaL_newstate();
            luaL_openlibs(lua);
            lua_pushinteger(lua, index % 3);
            lua_setglobal(lua, "replicas");
            check(luaL_loadstring(lua, policy) == LUA_OK);
            const long long result = call_for_integer(lua, 0);
            lua_close(lua);
            return result;
          }));
}

}  // namespace

int main() {
  std::printf("%-30s %9s %9s %8s\n", "nanoseconds each", "ember", "lua5.4", "speed");
  compare_whole_lives();

  ember::Engine engine;
  engine.evaluate(functions);
  lua_State* lua = luaL_newstate();
  luaL_openlibs(lua);
  check(luaL_dostring(lua, functions) == LUA_OK);
  compare_host_to_script(engine, lua);
  compare_script_to_host(engine, lua);
  compare_members(engine, lua);
  lua_close(lua);
}
