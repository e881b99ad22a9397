// `luaL_Buffer`. The header's macros fix its fields, and callers count on its one slot of the
// stack: a light userdata while the text fits in the structure, and then the owner of the larger
// storage.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <new>

#include "capi/stack.h"
#include "runtime/heap/marker.h"
#include "support/bytes.h"

using namespace ember;

namespace {

// The collector frees it if an error abandons the buffer.
class BufferStorage final : public Userdata {
public:
  ~BufferStorage() override { std::free(block); }

  void trace(Marker& marker) override { marker.mark(displaced); }

  void resize(Heap& heap, std::size_t size) {
    heap.resize_resource(*this, sizeof(BufferStorage) + size);
    void* moved = std::realloc(block, size);
    if (moved == nullptr) {
      heap.resize_resource(*this, sizeof(BufferStorage) + block_size);
      throw std::bad_alloc();
    }
    block = moved;
    block_size = size;
  }
  void release(Heap& heap) {
    std::free(std::exchange(block, nullptr));
    block_size = 0;
    heap.resize_resource(*this, sizeof(BufferStorage));
  }

  // What was in the slot. A module written for Lua 5.3, such as lua-zlib, may have pushed its input
  // there, and goes on reading it.
  Value displaced;
};

bool is_inline(const luaL_Buffer& buffer) { return buffer.b == buffer.init.b; }

BufferStorage& storage_at(lua_State* handle, int index) {
  assert(value_at(handle, index).is_userdata());
  return static_cast<BufferStorage&>(*value_at(handle, index).as_userdata());
}

[[gnu::noinline]] void grow(luaL_Buffer& buffer, std::size_t count, int own_index) {
  lua_State* handle = buffer.L;
  if (count > std::numeric_limits<std::size_t>::max() - buffer.n)
    luaL_error(handle, "buffer too large");
  guarded(handle, [&] {
    Thread& thread = thread_of(handle);
    Heap& heap = thread.state.heap;
    const std::size_t size = std::max(buffer.n + count, 2 * buffer.size);
    if (size > Heap::unlimited) throw std::bad_alloc();
    if (is_inline(buffer)) {
      auto* made = heap.make_resource<BufferStorage>(0);
      made->displaced = value_at(handle, own_index);
      store_at(thread, own_index, made);
    }
    BufferStorage& storage = storage_at(handle, own_index);
    storage.resize(heap, size);
    if (is_inline(buffer)) std::memcpy(storage.block, buffer.b, buffer.n);
    buffer.b = static_cast<char*>(storage.block);
    buffer.size = size;
  });
}

// `own_index` is where the buffer's slot is on the stack.
[[gnu::always_inline]] inline char* reserve(luaL_Buffer& buffer, std::size_t count,
                                            int own_index = -1) {
  if (buffer.size - buffer.n < count) [[unlikely]]
    grow(buffer, count, own_index);
  return buffer.b + buffer.n;
}

[[gnu::always_inline]] inline void append(luaL_Buffer& buffer, std::string_view text,
                                          int own_index = -1) {
  copy_bytes(reserve(buffer, text.size(), own_index), text);
  buffer.n += text.size();
}

}  // namespace

void luaL_buffinit(lua_State* handle, luaL_Buffer* buffer) {
  buffer->b = buffer->init.b;
  buffer->size = sizeof buffer->init.b;
  buffer->n = 0;
  buffer->L = handle;
  push(thread_of(handle), Value::light_userdata(reinterpret_cast<std::uintptr_t>(buffer)));
}

char* luaL_buffinitsize(lua_State* handle, luaL_Buffer* buffer, std::size_t size) {
  luaL_buffinit(handle, buffer);
  return reserve(*buffer, size);
}

char* luaL_prepbuffsize(luaL_Buffer* buffer, std::size_t size) { return reserve(*buffer, size); }

void luaL_addlstring(luaL_Buffer* buffer, const char* bytes, std::size_t length) {
  if (length > 0) append(*buffer, {bytes, length});
}

void luaL_addstring(luaL_Buffer* buffer, const char* text) { append(*buffer, text); }

void luaL_addvalue(luaL_Buffer* buffer) {
  Thread& thread = thread_of(buffer->L);
  if (!thread.top[-1].is_string()) lua_tostring(buffer->L, -1);  // It converts a number in place.
  if (thread.top[-1].is_string()) append(*buffer, thread.top[-1].as_string()->view(), -2);
  thread.pop();
}

void luaL_addgsub(luaL_Buffer* buffer, const char* text, const char* wanted,
                  const char* replacement) {
  const std::size_t wanted_length = std::strlen(wanted);
  for (const char* found = nullptr;
       wanted_length > 0 && (found = std::strstr(text, wanted)) != nullptr;) {
    append(*buffer, {text, found});
    append(*buffer, replacement);
    text = found + wanted_length;
  }
  append(*buffer, text);
}

void luaL_pushresult(luaL_Buffer* buffer) {
  lua_State* handle = buffer->L;
  Thread& thread = thread_of(handle);
  guarded(handle, [&] {
    String* result = new_string(thread.state, {buffer->b, buffer->n});
    if (!is_inline(*buffer)) storage_at(handle, -1).release(thread.state.heap);
    store_at(thread, -1, result);
  });
  allow_finalizers(thread);
}

void luaL_pushresultsize(luaL_Buffer* buffer, std::size_t size) {
  buffer->n += size;
  luaL_pushresult(buffer);
}

const char* luaL_gsub(lua_State* handle, const char* text, const char* wanted,
                      const char* replacement) {
  luaL_Buffer buffer;
  luaL_buffinit(handle, &buffer);
  luaL_addgsub(&buffer, text, wanted, replacement);
  luaL_pushresult(&buffer);
  return lua_tostring(handle, -1);
}
