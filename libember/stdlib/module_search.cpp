// The searchers of `require`, and `package.searchpath`. Which files may be opened is decided in
// access.cpp, so nothing that a script does to `package.path` or `package.searchers` widens it.
#include "stdlib/module_search.h"

#include "runtime/operations.h"
#include "stdlib/access.h"
#include "stdlib/loading.h"
#include "stdlib/native_library.h"
#include "stdlib/string_builder.h"
#include "support/format.h"

namespace ember {
namespace {

void append_replacing(State& state, StringBuilder& result, std::string_view text,
                      std::string_view mark, std::string_view replacement) {
  state.charge(static_cast<Integer>(text.size() * (1 + mark.size() / 64)));
  while (!mark.empty()) {
    const std::size_t found = text.find(mark);
    if (found == std::string_view::npos) break;
    result.append(text.substr(0, found));
    result.append(replacement);
    text.remove_prefix(found + mark.size());
  }
  result.append(text);
}

// Pushes the name of the first file along the path that opens, and gives that file. Otherwise it
// pushes the list of what it tried, and gives null.
File* search(const NativeCall& call, ModuleKind kind, std::string_view name, std::string_view path,
             std::string_view separator = ".", std::string_view folder_separator = "/") {
  State& state = call.state();
  File* file = push_file(call.thread());
  StringBuilder relative_name(state);
  append_replacing(state, relative_name, name, separator, folder_separator);
  StringBuilder tried(state);
  for_each_template(path, [&](std::string_view pattern) {
    StringBuilder candidate(state);
    append_replacing(state, candidate, pattern, "?", relative_name.view());
    const std::optional<std::FILE*> stream = Access(call).open_module(candidate.view(), kind);
    file->open(stream.value_or(nullptr));
    if (file->is_open()) {
      call.push(candidate.finish());
      return false;
    }
    if (tried.size() > 0) tried.append("\n\t");
    tried.append(stream ? "no file '" : "no permission for '");
    tried.append(candidate.view());
    tried.append(stream ? "'" : "' (it needs --allow-read)");
    return true;
  });
  if (file->is_open()) return file;
  call.push(tried.finish());
  return nullptr;
}

std::string_view push_path(const NativeCall& call, std::string_view field) {
  const Value path = push_package_field(call, field);
  if (!path.is_string()) call.fail(formatted("'package.{}' must be a string", field));
  return path.as_string()->view();
}

// Lua would report that it found no file named ''.
bool is_unset(const NativeCall& call, std::string_view path) {
  return path.empty() && !environment_of(call).options.trusted;
}

// A searcher's results, given what loading left on top.
Outcome loader_result(const NativeCall& call, bool loaded, String* place) {
  if (loaded) {
    call.push(place);
    return Outcome::values(2);
  }
  call.fail(formatted("error loading module '{}' from file '{}':\n\t{}",
                      excerpt_of(call.at(1).as_string()->view()), excerpt_of(place->view()),
                      excerpt_of(call.thread().top[-1].as_string()->view())));
}

Outcome open_json(NativeCall call) {
  Thread& thread = call.thread();
  const std::size_t slot = thread.size();
  call.state().charge(100);
  open_json_library(thread, environment_of(call));
  return call.result(thread.at(slot));
}

// A searcher's results for the native module in argument 1, in the library of the module `name`.
Outcome search_library(const NativeCall& call, std::string_view name) {
  const std::string_view path = push_path(call, "cpath");
  if (is_unset(call, path)) return Outcome::values(0);
  File* file = search(call, ModuleKind::native, name, path);
  if (file == nullptr) return Outcome::values(1);
  file->close(call.state());
  String* place = call.thread().top[-1].as_string();
  if (!Access(call).may_load_native_code()) {
    environment_of(call).passed_over_native_module = true;
    return call.text_result(
        formatted("no permission for '{}' (it needs --allow-native)", excerpt_of(place->view())));
  }
  const std::string_view module = call.at(1).as_string()->view();
  const NativeLookup lookup = push_module_opener(call, place->view(), module);
  if (lookup == NativeLookup::no_function && name.size() < module.size()) {
    return call.text_result(
        formatted("no module '{}' in file '{}'", excerpt_of(module), excerpt_of(place->view())));
  }
  return loader_result(call, lookup == NativeLookup::found, place);
}

}  // namespace

Value push_package_field(const NativeCall& call, std::string_view name) {
  call.push_text(name);
  Thread& thread = call.thread();
  call.push(get_index(thread, environment_of(call).package, thread.top[-1]));
  return thread.top[-1];
}

Outcome search_path(NativeCall call) {
  // Lua checks these from the last to the first.
  const std::string_view folder_separator = call.optional_text(4, "/");
  const std::string_view separator = call.optional_text(3, ".");
  const std::string_view path = call.check_string(2)->view();
  const std::string_view name = call.check_string(1)->view();
  if (File* file = search(call, ModuleKind::source, name, path, separator, folder_separator)) {
    file->close(call.state());
    return Outcome::values(1);
  }
  call.thread().top[-2] = {};
  return Outcome::values(2);
}

Outcome search_preloaded(NativeCall call) {
  const Environment& environment = environment_of(call);
  String* name = call.check_string(1);
  call.state().charge(8);
  Value loader = get_index(call.thread(), push_registry_table(call.thread(), "_PRELOAD"), name);
  if (loader.is_nil() && name->view() == json_module_name) {
    loader = new_native(call.state(), open_json, json_module_name);
  }
  if (!loader.is_nil()) {
    call.push(loader);
    call.push_text(":preload:");
    return Outcome::values(2);
  }
  const auto supplied = environment.options.modules.find(name->view());
  if (supplied == environment.options.modules.end()) {
    return call.text_result(formatted("no field package.preload['{}']", excerpt_of(name->view())));
  }
  const bool loaded = load_chunk(call, supplied->second, "@" + supplied->first, "bt", true);
  return loader_result(call, loaded, name);
}

Outcome search_sources(NativeCall call) {
  const std::string_view name = call.check_string(1)->view();
  const std::string_view path = push_path(call, "path");
  if (is_unset(call, path)) return Outcome::values(0);
  File* file = search(call, ModuleKind::source, name, path);
  if (file == nullptr) return Outcome::values(1);
  String* place = call.thread().top[-1].as_string();
  return loader_result(call, load_open_file(call, *file, place->view()) == FileLoading::loaded,
                       place);
}

Outcome search_native_modules(NativeCall call) {
  return search_library(call, call.check_string(1)->view());
}

Outcome search_native_packages(NativeCall call) {
  const std::string_view name = call.check_string(1)->view();
  call.state().charge_bytes(name.size());
  const std::size_t dot = name.find('.');
  return dot == std::string_view::npos ? Outcome::values(0)
                                       : search_library(call, name.substr(0, dot));
}

}  // namespace ember
