// `require` and the `package` table. Which files may be opened is decided in access.cpp, so nothing
// that a script does to `package.path` or `package.searchers` widens it.
#include "runtime/operations.h"
#include "stdlib/access.h"
#include "stdlib/loading.h"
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
File* search(const NativeCall& call, std::string_view name, std::string_view path,
             std::string_view separator = ".", std::string_view folder_separator = "/") {
  State& state = call.state();
  File* file = push_file(call.thread(), environment_of(call), File::Kind::ordinary);
  StringBuilder relative_name(state);
  append_replacing(state, relative_name, name, separator, folder_separator);
  StringBuilder tried(state);
  for_each_template(path, [&](std::string_view pattern) {
    StringBuilder candidate(state);
    append_replacing(state, candidate, pattern, "?", relative_name.view());
    const std::optional<std::FILE*> stream = Access(call).open_module(candidate.view());
    file->stream = stream.value_or(nullptr);
    if (file->stream != nullptr) {
      call.push(candidate.finish());
      return false;
    }
    if (tried.size() > 0) tried.append("\n\t");
    tried.append(stream ? "no file '" : "no permission for '");
    tried.append(candidate.view());
    tried.append(stream ? "'" : "' (it needs --allow-read)");
    return true;
  });
  if (file->stream != nullptr) return file;
  call.push(tried.finish());
  return nullptr;
}

Outcome search_path(NativeCall call) {
  const std::string_view name = call.check_string(1)->view();
  const std::string_view path = call.check_string(2)->view();
  const std::string_view separator = call.optional_text(3, ".");
  if (File* file = search(call, name, path, separator, call.optional_text(4, "/"))) {
    file->close();
    return Outcome::values(1);
  }
  call.thread().top[-2] = {};
  return Outcome::values(2);
}

Outcome load_library(NativeCall call) {
  call.check_string(1);
  call.check_string(2);
  call.push({});
  call.push_text("Ember has no C modules");
  call.push_text("absent");
  return Outcome::values(3);
}

Value push_package_field(const NativeCall& call, std::string_view name) {
  call.push_text(name);
  Thread& thread = call.thread();
  call.push(get_index(thread, environment_of(call).package, thread.top[-1]));
  return thread.top[-1];
}

std::string_view push_path(const NativeCall& call, std::string_view field) {
  const Value path = push_package_field(call, field);
  if (!path.is_string()) call.fail(formatted("'package.{}' must be a string", field));
  return path.as_string()->view();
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

// The searchers. Each gives a loader and where it came from, or says what it tried.

Outcome search_preloaded(NativeCall call) {
  const Environment& environment = environment_of(call);
  String* name = call.check_string(1);
  call.state().charge(8);
  const Value loader = get_index(call.thread(), environment.preload, name);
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
  if (path.empty()) return Outcome::values(0);
  File* file = search(call, name, path);
  if (file == nullptr) return Outcome::values(1);
  String* place = call.thread().top[-1].as_string();
  return loader_result(call, load_open_file(call, *file, place->view()), place);
}

// `package.cpath` starts empty. A script that fills it in learns why its module is not loaded.
Outcome search_c_modules(NativeCall call) {
  const std::string_view name = call.check_string(1)->view();
  const std::string_view path = push_path(call, "cpath");
  if (path.empty()) return Outcome::values(0);
  File* file = search(call, name, path);
  if (file == nullptr) return Outcome::values(1);
  file->close();
  return call.text_result(formatted("Ember has no C modules, so cannot use '{}'",
                                    excerpt_of(call.thread().top[-1].as_string()->view())));
}

// Pushes a loader for the module in argument 1, and the value to pass it.
void find_loader(const NativeCall& call) {
  Thread& thread = call.thread();
  const Value searchers = push_package_field(call, "searchers");
  if (!searchers.is_table()) call.fail("'package.searchers' must be a table");
  StringBuilder message(call.state());
  message.append("module '");
  message.append_value(call.at(1));
  message.append("' not found:");
  for (Integer index = 1;; ++index) {
    const Value searcher = searchers.as_table()->get_item(index);
    if (searcher.is_nil()) call.fail(message.view());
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
  Table* loaded = environment_of(call).loaded;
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

Outcome open_json(NativeCall call) {
  Thread& thread = call.thread();
  const std::size_t slot = thread.size();
  call.state().charge(100);
  open_json_library(thread, environment_of(call));
  return call.result(thread.at(slot));
}

constexpr auto functions = std::to_array<LibraryFunction>({
    {"loadlib", load_library},
    {"searchpath", search_path},
});
constexpr auto searcher_functions = std::to_array<LibraryFunction>({
    {"preload searcher", search_preloaded},
    {"source searcher", search_sources},
    {"C searcher", search_c_modules},
});
constexpr LibraryFunction require_function{"require", require};
constexpr LibraryFunction json_function{"ember.json", open_json};

}  // namespace

void open_package_library(Thread& thread, Environment& environment) {
  State& state = thread.state;
  Table* package = environment.package = push_library(thread, functions, 6);
  state.heap.remember(&environment);
  set_text_field(state, package, "config", "/\n;\n?\n!\n-\n");
  set_text_field(state, package, "cpath", "");
  package->set_named(state, "path", new_string(state, environment.options.module_path));
  package->set_named(state, "loaded", environment.loaded);
  package->set_named(state, "preload", environment.preload);

  Table* searchers = new_table(state, searcher_functions.size());
  package->set_named(state, "searchers", searchers);
  for (const LibraryFunction& entry : searcher_functions) {
    Native* searcher = new_native(state, entry.function, entry.name);
    searchers->set_item(state, searchers->length + 1, searcher);
  }
  add_functions(state, state.globals, {&require_function, 1});
  add_functions(state, environment.preload, {&json_function, 1});
}

}  // namespace ember
