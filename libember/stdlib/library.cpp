// Opens the libraries one after another, and holds the helpers that they share.
#include "stdlib/library.h"

#include <dlfcn.h>

#include <algorithm>
#include <cassert>

#include "runtime/heap/marker.h"
#include "stdlib/file.h"
#include "stdlib/standard_streams.h"
#include "support/format.h"

namespace ember {
namespace {

struct LibraryEntry {
  std::string_view name;
  void (*open)(Thread&, Environment&);
};

constexpr auto libraries = std::to_array<LibraryEntry>({
    {"_G", open_base_library},
    {"package", open_package_library},
    {"coroutine", open_coroutine_library},
    {"table", open_table_library},
    {"io", open_io_library},
    {"os", open_os_library},
    {"string", open_string_library},
    {"math", open_math_library},
    {"utf8", open_utf8_library},
    {"debug", open_debug_library},
});

// The registry's keys for these two, as in Lua's C interface.
constexpr Integer main_thread_index = 1;
constexpr Integer globals_index = 2;

}  // namespace

// A run that was halted skips the finalizers, so a library may still have threads at work.
Environment::~Environment() {
  if (!options.trusted) return;
  for (const auto& [path, library] : native_libraries) dlclose(library);
}

void Environment::trace(Marker& marker) {
  marker.mark_object(chunk_cache);
  marker.mark_object(full_message);
  for (Table* table : {loaded, preload, package, file_metatable}) marker.mark_object(table);
  for (File* file : {standard_output, standard_error, default_input, default_output}) {
    marker.mark_object(file);
  }
}

Environment* create_environment(State& state, const LibraryOptions& options) {
  Thread& thread = *state.current;
  const std::size_t first_slot = thread.size();
  auto* environment = state.heap.make_resource<Environment>(0, options);
  state.environment = environment;
  state.registry->become_dictionary(state, 4);
  state.registry->set_item(state, main_thread_index, state.main_thread);
  state.registry->set_item(state, globals_index, state.globals);
  state.globals->become_dictionary(state, 64);
  File* output = push_standard_file(thread, stdout);
  environment->standard_error = push_standard_file(thread, stderr);
  environment->standard_output = output;
  state.heap.remember(environment);
  state.on_warning = [&state](std::string_view piece, bool continues) {
    write_warning(state, piece, continues);
  };
  thread.set_size(first_slot);
  return environment;
}

void open_library(Thread& thread, std::string_view name) {
  const auto* library = std::ranges::find(libraries, name, &LibraryEntry::name);
  assert(library != libraries.end());
  const std::size_t slot = thread.size();
  library->open(thread, environment_of(thread.state));
  thread.set_size(slot + 1);
}

void open_all_libraries(Thread& thread) {
  State& state = thread.state;
  Table* loaded = push_registry_table(thread, "_LOADED");
  for (const LibraryEntry& library : libraries) {
    if (!loaded->get_named(state, library.name).is_truthy()) {
      open_library(thread, library.name);
      loaded->set_named(state, library.name, thread.pop());
    }
    state.globals->set_named(state, library.name, loaded->get_named(state, library.name));
  }
  thread.pop();
}

Environment* open_libraries(State& state, const LibraryOptions& options) {
  Environment* environment = create_environment(state, options);
  open_all_libraries(*state.current);
  return environment;
}

void add_functions(State& state, Table* table, std::span<const LibraryFunction> functions,
                   Value shared) {
  for (const LibraryFunction& entry : functions) {
    Native* native =
        new_native(state, entry.function, entry.name, entry.intrinsic, shared.is_nil() ? 0 : 1);
    if (!shared.is_nil()) native->values()[0] = shared;
    table->set_named(state, entry.name, native);
  }
}

Table* push_library(Thread& thread, std::span<const LibraryFunction> functions,
                    std::size_t extra_fields, Value shared) {
  Table* table = new_table(thread.state);
  thread.push(table);
  table->become_dictionary(thread.state, functions.size() + extra_fields);
  add_functions(thread.state, table, functions, shared);
  return table;
}

Table* push_registry_table(Thread& thread, std::string_view name) {
  constexpr std::size_t expected_fields = 16;
  State& state = thread.state;
  if (!state.registry->get_named(state, name).is_table()) {
    state.registry->set_named(state, name, push_library(thread, {}, expected_fields));
    thread.pop();
  }
  thread.push(state.registry->get_named(state, name));
  return thread.top[-1].as_table();
}

std::size_t check_option(const NativeCall& call, int number, std::string_view otherwise,
                         std::span<const std::string_view> names) {
  const std::string_view name =
      otherwise.empty() ? call.check_string(number)->view() : call.optional_text(number, otherwise);
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end())
    call.argument_error(number, formatted("invalid option '{}'", excerpt_of(name)));
  return static_cast<std::size_t>(found - names.begin());
}

void set_text_field(State& state, Table* table, std::string_view name, std::string_view text) {
  state.charge_bytes(text.size());
  table->set_named(state, name, new_string(state, text));
}

}  // namespace ember
