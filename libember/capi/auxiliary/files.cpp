// The auxiliary library's loading of chunks, and its results for files and commands.
#include <cerrno>
#include <cstring>
#include <utility>

#include "capi/protection.h"
#include "capi/stack.h"
#include "stdlib/loading.h"

using namespace ember;

namespace {

static_assert(sizeof(FileHandle) == sizeof(luaL_Stream) &&
              offsetof(FileHandle, stream) == offsetof(luaL_Stream, f) &&
              offsetof(FileHandle, close) == offsetof(luaL_Stream, closef));

// Lets a function of the standard library push its results, with `errno` as the caller left it.
template <typename Results>
int push_results(lua_State* handle, Results results) {
  Thread& thread = thread_of(handle);
  const int error = errno;
  int count = 0;
  run_on(thread, thread.size(), [&] {
    errno = error;
    count = results(NativeCall(thread, thread.size(), 0)).count;
  });
  return count;
}

const char* read_once(lua_State* /*handle*/, void* data, std::size_t* size) {
  const std::string_view chunk = std::exchange(*static_cast<std::string_view*>(data), {});
  *size = chunk.size();
  return chunk.data();
}

}  // namespace

int luaL_fileresult(lua_State* handle, int succeeded, const char* name) {
  const auto path = name != nullptr ? std::optional<std::string_view>(name) : std::nullopt;
  return push_results(handle,
                      [&](NativeCall call) { return system_result(call, succeeded != 0, path); });
}

// The caller clears `errno` before it runs the command.
int luaL_execresult(lua_State* handle, int status) {
  if (status != 0 && errno != 0) return luaL_fileresult(handle, 0, nullptr);
  return push_results(handle, [&](NativeCall call) { return command_result(call, status); });
}

int luaL_loadbufferx(lua_State* handle, const char* bytes, std::size_t size, const char* name,
                     const char* mode) {
  std::string_view chunk(bytes, size);
  return lua_load(handle, read_once, &chunk, name, mode);
}

int luaL_loadstring(lua_State* handle, const char* text) {
  return luaL_loadbuffer(handle, text, std::strlen(text), text);
}

int luaL_loadfilex(lua_State* handle, const char* name, const char* mode) {
  Thread& thread = thread_of(handle);
  const std::size_t slot = thread.size();
  FileLoading result = FileLoading::loaded;
  const int status = protect(thread, slot, {}, [&] {
    const auto path = name != nullptr ? std::optional<std::string_view>(name) : std::nullopt;
    result = load_file_at(NativeCall(thread, slot, 0), path, mode != nullptr ? mode : "bt",
                          FileOpener::native_code);
    thread.at(slot) = thread.top[-1];
    thread.set_size(slot + 1);
    return true;
  });
  if (status != LUA_OK || result == FileLoading::loaded) return status;
  return result == FileLoading::unreadable ? LUA_ERRFILE : LUA_ERRSYNTAX;
}
