// `require` and the `package` table.
#include "runtime/operations.h"
#include "stdlib/access.h"
#include "stdlib/module_search.h"
#include "stdlib/native_library.h"
#include "stdlib/string_builder.h"
#include "support/format.h"
#include "support/text.h"

namespace ember {
namespace {

Outcome require(NativeCall call);

// One line of `--trace-modules`, headed by the modules that are being required, outermost first.
void trace(const NativeCall& call, std::string_view event) {
  const Thread& thread = call.thread();
  std::string chain;
  for (const Frame* frame = thread.frames + 1; frame <= thread.frame; ++frame) {
    const Value& function = frame->function();
    if (!function.is_native() || function.as_native()->function != require) continue;
    if (!chain.empty()) chain += " > ";
    append_quoted(chain, excerpt_of(frame->base[0].as_string()->view()));
  }
  call.state().traces.write(formatted("modules: {}: {}", chain, event));
}

// The message begins as Lua's does even if only a permission is missing, since libraries look for
// that before they fall back on another module.
[[noreturn]] void fail_to_find(const NativeCall& call, std::string_view message) {
  set_error_message(call.thread(), message, 1);
  if (environment_of(call).passed_over_native_module) {
    PendingError& error = call.state().error;
    error.kind = DiagnosticKind::permission;
    error.help = "it is a native module, and loading one needs --allow-native";
  }
  raise_pending_error(call.thread());
}

// Pushes a loader for the module in argument 1, and the value to pass it.
void find_loader(const NativeCall& call) {
  Thread& thread = call.thread();
  const Value searchers = push_package_field(call, "searchers");
  if (!searchers.is_table()) call.fail("'package.searchers' must be a table");
  environment_of(call).passed_over_native_module = false;
  StringBuilder message(call.state());
  message.append("module '");
  message.append_value(call.at(1));
  message.append("' not found:");
  for (Integer index = 1;; ++index) {
    const Value searcher = searchers.as_table()->get_item(index);
    if (searcher.is_nil()) fail_to_find(call, message.view());
    const std::size_t slot = thread.size();
    call.state().charge(8);
    call.push(searcher);
    call.push(call.at(1));
    thread.call(slot, 2);
    const Value found = thread.at(slot);
    if (call.state().traces.modules) {
      trace(call, found.is_function()
                      ? formatted("searcher {} found {}", index, brief_text(thread.at(slot + 1)))
                      : formatted("searcher {} found nothing", index));
    }
    if (found.is_function()) return;
    if (found.is_string() || found.is_number()) {
      message.append("\n\t");
      message.append_value(found);
    }
    thread.set_size(slot);
  }
}

Outcome require(NativeCall call) {
  Thread& thread = call.thread();
  String* name = call.check_string(1);
  Table* loaded = push_registry_table(thread, "_LOADED");
  const Value cached = get_index(thread, loaded, name);
  const bool tracing = call.state().traces.modules;
  if (tracing) trace(call, cached.is_truthy() ? "cache hit" : "cache miss");
  if (cached.is_truthy()) return call.result(cached);

  find_loader(call);
  const std::size_t slot = thread.size();
  call.push(thread.at(slot - 2));
  call.push(name);
  call.push(thread.at(slot - 1));
  thread.call(slot, 1);
  if (!thread.at(slot).is_nil()) set_index(thread, loaded, name, thread.at(slot));
  if (get_index(thread, loaded, name).is_nil())
    set_index(thread, loaded, name, Value::boolean(true));
  call.push(get_index(thread, loaded, name));
  call.push(thread.at(slot - 1));
  if (tracing) trace(call, "loaded");
  return Outcome::values(2);
}

void set_paths(Thread& thread, Environment& environment) {
  State& state = thread.state;
  const LibraryOptions& options = environment.options;
  const bool reads_current_folder = !options.trusted && Access(thread).may_read_current_folder();
  const auto set = [&](std::string_view field, ModuleKind kind, std::string path) {
    if (options.trusted) {
      path = reference_path(kind, !state.registry->get_named(state, "LUA_NOENV").is_truthy());
    }
    if (reads_current_folder) add_folder(path, ".", kind);
    environment.package->set_named(state, field, new_string(state, path));
  };
  set("cpath", ModuleKind::native, options.native_module_path);
  set("path", ModuleKind::source, options.module_path);
}

constexpr auto functions = std::to_array<LibraryFunction>({
    {"loadlib", load_library},
    {"searchpath", search_path},
});
constexpr auto searcher_functions = std::to_array<LibraryFunction>({
    {"preload searcher", search_preloaded},
    {"source searcher", search_sources},
    {"native searcher", search_native_modules},
    {"native package searcher", search_native_packages},
});
constexpr LibraryFunction require_function{"require", require};

}  // namespace

void open_package_library(Thread& thread, Environment& environment) {
  State& state = thread.state;
  Table* package = environment.package = push_library(thread, functions, 6);
  state.heap.remember(&environment);
  environment.loaded = push_registry_table(thread, "_LOADED");
  state.heap.remember(&environment);
  environment.preload = push_registry_table(thread, "_PRELOAD");
  state.heap.remember(&environment);
  set_text_field(state, package, "config", "/\n;\n?\n!\n-\n");
  set_paths(thread, environment);
  package->set_named(state, "loaded", environment.loaded);
  package->set_named(state, "preload", environment.preload);

  Table* searchers = new_table(state, searcher_functions.size());
  package->set_named(state, "searchers", searchers);
  for (const LibraryFunction& entry : searcher_functions) {
    Native* searcher = new_native(state, entry.function, entry.name);
    searchers->set_item(state, searchers->length + 1, searcher);
  }
  add_functions(state, state.globals, {&require_function, 1});
}

}  // namespace ember
