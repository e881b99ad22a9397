// Opens the libraries one after another, and holds the helpers that they share.
#include "stdlib/library.h"

#include <algorithm>

#include "runtime/heap/marker.h"
#include "stdlib/file.h"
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

void create_tables(Thread& thread, Environment& environment) {
  State& state = thread.state;
  state.globals->become_dictionary(state, 64);
  environment.loaded = push_library(thread, {}, 16);
  environment.preload = push_library(thread, {}, 1);
  state.heap.remember(&environment);
  state.registry->set_item(state, main_thread_index, state.main_thread);
  state.registry->set_item(state, globals_index, state.globals);
  state.registry->set_named(state, "_LOADED", environment.loaded);
  state.registry->set_named(state, "_PRELOAD", environment.preload);
}

}  // namespace

void Environment::trace(Marker& marker) {
  for (Table* table : {loaded, preload, package, file_metatable}) marker.mark_object(table);
  for (File* file : {standard_output, default_input, default_output}) marker.mark_object(file);
}

Environment* open_libraries(State& state, const LibraryOptions& options) {
  Thread& thread = *state.current;
  const std::size_t first_slot = thread.size();
  auto* environment = state.heap.make_resource<Environment>(0, options);
  state.environment = environment;
  create_tables(thread, *environment);
  state.warn = [&state, environment](std::string_view message) {
    if (environment->warnings_on) write_warning(state, message);
  };

  for (const LibraryEntry& library : libraries) {
    const std::size_t slot = thread.size();
    library.open(thread, *environment);
    const Value table = thread.at(slot);
    environment->loaded->set_named(state, library.name, table);
    state.globals->set_named(state, library.name, table);
    thread.set_size(slot);
  }
  thread.set_size(first_slot);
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
