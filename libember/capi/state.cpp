// Making and closing states, their libraries, and their memory, collector and warnings.
#include "capi/state.h"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <ranges>

#include "capi/host.h"
#include "capi/stack.h"
#include "stdlib/collect_garbage.h"
#include "stdlib/library.h"

using namespace ember;

namespace {

int report_panic(lua_State* handle) {
  const char* message = lua_tostring(handle, -1);
  std::fprintf(stderr, "PANIC: unprotected error in call to Lua API (%s)\n",
               message != nullptr ? message : "error object is not a string");
  return 0;
}

void* allocate_with_malloc(void* /*data*/, void* block, std::size_t /*old_size*/,
                           std::size_t size) {
  if (size != 0) return std::realloc(block, size);
  std::free(block);
  return nullptr;
}

}  // namespace

// A host that was written for Lua has no flags for these, so they come from the environment.
lua_State* ember::new_state_in_chosen_mode(SessionOptions options) {
  constexpr std::string_view threshold = "jit-threshold=";
  BackendKind backend = BackendKind::vm;
  const char* modes = std::getenv("EMBER_LUA_MODE");
  for (const auto word : std::views::split(std::string_view(modes != nullptr ? modes : ""), ',')) {
    const std::string_view mode(word.begin(), word.end());
    if (mode == "no-jit") {
      options.jit = false;
    } else if (mode == "interp") {
      backend = BackendKind::walker;
    } else if (mode == "gc-stress") {
      options.gc_stress = true;
    } else if (mode == "gc-slices") {
      options.gc_interval = 1;
      options.gc_slices = true;
    } else if (mode.starts_with(threshold)) {
      options.jit_threshold = std::strtoul(word.begin() + threshold.size(), nullptr, 10);
    } else {
      std::fprintf(stderr, "EMBER_LUA_MODE: ignoring unknown mode '%.*s'\n",
                   static_cast<int>(mode.size()), mode.data());
    }
  }
  return new_lua_state(options, options.profiler || options.coverage ? BackendKind::vm : backend);
}

namespace {

int push_library_named(lua_State* handle, std::string_view name) {
  Thread& thread = thread_of(handle);
  run_on(thread, thread.size(), [&] { open_library(thread, name); });
  return 1;
}

// NOLINTBEGIN(clang-analyzer-valist.Uninitialized): the caller has started the list.
int control_collector(State& state, int request, std::va_list& arguments) {
  constexpr std::size_t kilobyte = 1024;
  switch (request) {
    case LUA_GCSTOP: state.heap.automatic = false; return 0;
    case LUA_GCRESTART: state.heap.automatic = true; return 0;
    case LUA_GCISRUNNING: return state.heap.automatic;
    case LUA_GCCOLLECT:
      collect_everything(state);
      if (state.memory_policy != nullptr) state.memory_policy->admits(0);  // Gives back the rest.
      return 0;
    case LUA_GCCOUNT: return static_cast<int>(state.heap.bytes_in_use() / kilobyte);
    case LUA_GCCOUNTB: return static_cast<int>(state.heap.bytes_in_use() % kilobyte);
    case LUA_GCSTEP: return step_collector(state, va_arg(arguments, int));
    case LUA_GCSETPAUSE:
      return static_cast<int>(set_collector_pause(state, va_arg(arguments, int)));
    case LUA_GCSETSTEPMUL:
      return static_cast<int>(set_step_multiplier(state, va_arg(arguments, int)));
    case LUA_GCGEN: return use_generational_collector(state) ? LUA_GCGEN : LUA_GCINC;
    case LUA_GCINC: {
      const int pause = va_arg(arguments, int);
      const int step_multiplier = va_arg(arguments, int);
      const int step_size = va_arg(arguments, int);
      return use_incremental_collector(state, pause, step_multiplier, step_size) ? LUA_GCGEN
                                                                                 : LUA_GCINC;
    }
    default: return -1;
  }
}
// NOLINTEND(clang-analyzer-valist.Uninitialized)

}  // namespace

SessionOptions ember::trusted_options() {
  SessionOptions options;
  options.for_c_host = true;
  options.grants = Grants::everything();
  // Lua's stack has this many slots, and each call takes at least one.
  options.budgets = {.instructions = {}, .memory = {}, .depth = LUAI_MAXSTACK};
  options.module_path = options.native_module_path = "";  // The library finds its own.
  return options;
}

lua_State* ember::new_lua_state(const SessionOptions& options, BackendKind backend) {
  try {
    State& state = (new Host(options, backend))->state();  // `lua_close` deletes it.
    c_api_of(state).panic = report_panic;
    return lua_state_of(*state.main_thread);
  } catch (const std::exception&) {
    return nullptr;
  } catch (const Halt&) {
    return nullptr;
  }
}

const char lua_ident[] = "$LuaVersion: " LUA_RELEASE ", as Ember " EMBER_VERSION " implements it $";

lua_Number lua_version(lua_State* /*handle*/) { return LUA_VERSION_NUM; }

lua_State* luaL_newstate() { return new_state_in_chosen_mode(); }

lua_State* lua_newstate(lua_Alloc allocator, void* data) {
  lua_State* handle = new_state_in_chosen_mode();
  if (handle == nullptr) return nullptr;
  lua_atpanic(handle, nullptr);
  lua_setwarnf(handle, nullptr, nullptr);
  lua_setallocf(handle, allocator, data);
  if (c_api_of(thread_of(handle).state).host->admits(0)) return handle;
  lua_close(handle);
  return nullptr;
}

void lua_close(lua_State* handle) {
  const std::unique_ptr<Host> host(c_api_of(thread_of(handle).state).host);
  if (host) host->close();  // Any other state belongs to the program that is running the script.
}

lua_Alloc lua_getallocf(lua_State* handle, void** data) {
  const CApi& api = c_api_of(thread_of(handle).state);
  if (data != nullptr) *data = api.allocator_data;
  return api.allocator != nullptr ? api.allocator : allocate_with_malloc;
}

void lua_setallocf(lua_State* handle, lua_Alloc allocator, void* data) {
  CApi& api = c_api_of(thread_of(handle).state);
  api.allocator = allocator;
  api.allocator_data = data;
}

int lua_gc(lua_State* handle, int request, ...) {
  State& state = thread_of(handle).state;
  if (state.running_finalizer) return -1;
  std::va_list arguments;
  va_start(arguments, request);
  const int result = guarded(handle, [&] { return control_collector(state, request, arguments); });
  va_end(arguments);
  return result;
}

void lua_setwarnf(lua_State* handle, lua_WarnFunction function, void* data) {
  State& state = thread_of(handle).state;
  guarded(handle, [&] {
    // The function may replace itself, and so destroy this closure: hence the copies.
    state.on_warning = [&state, function, data](std::string_view piece, bool continues) {
      if (function == nullptr) return;
      const std::string text(piece);
      call_back(state,
                [&text, function, data, continues] { function(data, text.c_str(), continues); });
    };
  });
}

void lua_warning(lua_State* handle, const char* piece, int continues) {
  const State& state = thread_of(handle).state;
  if (state.on_warning) guarded(handle, [&] { state.on_warning(piece, continues != 0); });
}

void luaL_openlibs(lua_State* handle) {
  Thread& thread = thread_of(handle);
  run_on(thread, thread.size(), [&] { open_all_libraries(thread); });
}

int luaopen_base(lua_State* handle) { return push_library_named(handle, LUA_GNAME); }
int luaopen_package(lua_State* handle) { return push_library_named(handle, LUA_LOADLIBNAME); }
int luaopen_coroutine(lua_State* handle) { return push_library_named(handle, LUA_COLIBNAME); }
int luaopen_table(lua_State* handle) { return push_library_named(handle, LUA_TABLIBNAME); }
int luaopen_io(lua_State* handle) { return push_library_named(handle, LUA_IOLIBNAME); }
int luaopen_os(lua_State* handle) { return push_library_named(handle, LUA_OSLIBNAME); }
int luaopen_string(lua_State* handle) { return push_library_named(handle, LUA_STRLIBNAME); }
int luaopen_math(lua_State* handle) { return push_library_named(handle, LUA_MATHLIBNAME); }
int luaopen_utf8(lua_State* handle) { return push_library_named(handle, LUA_UTF8LIBNAME); }
int luaopen_debug(lua_State* handle) { return push_library_named(handle, LUA_DBLIBNAME); }
