// Opens shared libraries, and finds C functions in them.
#include "stdlib/native_library.h"

#include <dlfcn.h>

#include <algorithm>

#include "runtime/c_function.h"
#include "stdlib/access.h"

namespace ember {
namespace {

// As a function's name, it asks only to link the library, and to show its symbols to later ones.
constexpr std::string_view link_only = "*";

NativeLookup push_function(const NativeCall& call, std::string_view path, std::string_view name) {
  const bool only_links = name.starts_with(link_only);
  void* library = Access(call).open_library(path, only_links);
  if (library != nullptr && only_links) {
    call.push(Value::boolean(true));
    return NativeLookup::found;
  }
  void* address = library != nullptr ? dlsym(library, std::string(name).c_str()) : nullptr;
  if (address != nullptr) {
    call.push(light_c_function(call.state(), reinterpret_cast<CFunction>(address)));
    return NativeLookup::found;
  }
  const char* message = dlerror();
  call.push_text(message != nullptr ? message : "the symbol is null");
  return library != nullptr ? NativeLookup::no_function : NativeLookup::no_library;
}

}  // namespace

NativeLookup push_module_opener(const NativeCall& call, std::string_view path,
                                std::string_view module) {
  const auto push_for = [&](std::string_view part) {
    std::string name = "luaopen_" + std::string(excerpt_of(part));
    std::ranges::replace(name, '.', '_');
    return push_function(call, path, name);
  };
  // A version may follow a hyphen, as in "a.b-v2". Before Lua 5.3 it came first.
  const std::size_t hyphen = module.find('-');
  const NativeLookup lookup = push_for(module.substr(0, hyphen));
  if (lookup != NativeLookup::no_function || hyphen == std::string_view::npos) return lookup;
  call.thread().pop();
  return push_for(module.substr(hyphen + 1));
}

Outcome load_library(NativeCall call) {
  const std::string_view path = call.check_string(1)->view();
  const NativeLookup lookup = push_function(call, path, excerpt_of(call.check_string(2)->view()));
  if (lookup == NativeLookup::found) return Outcome::values(1);
  call.push(call.thread().top[-1]);
  call.thread().top[-2] = {};
  call.push_text(lookup == NativeLookup::no_library ? "open" : "init");
  return Outcome::values(3);
}

}  // namespace ember
