// Opening the standard library. Start here to read this folder: each `..._library.cpp` lists its
// functions in a table, and `open_libraries` puts them all in a new set of globals.
#pragma once

#include <span>
#include <string_view>

#include "runtime/native.h"
#include "stdlib/options.h"

namespace ember {

// One set of globals and libraries. A State may have many, and uses one at a time.
class Environment : public Userdata {
public:
  explicit Environment(const LibraryOptions& options) : options(options) {}
  void trace(Marker& marker) override;

  const LibraryOptions& options;
  Table* globals = nullptr;
  Table* registry = nullptr;
  Table* loaded = nullptr;  // The first values of `package.loaded` and `package.preload`.
  Table* preload = nullptr;
  Table* file_metatable = nullptr;
  Value default_input;
  Value default_output;
  std::array<Table*, tag_count> type_metatables{};  // As of when another one was entered.
  bool warnings_on = false;
};

// Makes a new environment and enters it. The options must outlive the State, and may change between
// runs. An environment stays alive while it is entered; to come back to one, keep it as a Value.
Environment* open_libraries(State& state, const LibraryOptions& options);
// Makes it the source of State::globals, State::registry and the metatable of strings.
void enter_environment(State& state, Environment& environment);
// Call it when a run ends. Throws a DiagnosticError of kind `output` if anything written to the
// standard output was lost.
void flush_standard_output();

// The rest is for the libraries themselves.

struct LibraryFunction {
  const char* name;
  NativeFunction function;
  Intrinsic intrinsic = Intrinsic::none;
};

// Unless `shared` is nil, each function gets it as its value 0. Both must be reachable.
void add_functions(State& state, Table* table, std::span<const LibraryFunction> functions,
                   Value shared = {});
// Pushes a new dictionary of the functions, with room for `extra_fields` more.
Table* push_library(Thread& thread, std::span<const LibraryFunction> functions,
                    std::size_t extra_fields = 0, Value shared = {});

// For a function whose shared value is its environment.
inline Environment& environment_of(const NativeCall& call) {
  return static_cast<Environment&>(*call.self().values()[0].as_userdata());
}

// The position in `names` of a string argument. An empty `otherwise` makes it required.
std::size_t check_option(const NativeCall& call, int number, std::string_view otherwise,
                         std::span<const std::string_view> names);

// Each pushes its table, and may leave other values above it. The caller gives it its name.
void open_base_library(Thread& thread, Environment& environment);
void open_package_library(Thread& thread, Environment& environment);
void open_coroutine_library(Thread& thread, Environment& environment);
void open_table_library(Thread& thread, Environment& environment);
void open_io_library(Thread& thread, Environment& environment);
void open_os_library(Thread& thread, Environment& environment);
// It also gives strings a new metatable, through State::set_metatable.
void open_string_library(Thread& thread, Environment& environment);
void open_math_library(Thread& thread, Environment& environment);
void open_utf8_library(Thread& thread, Environment& environment);
void open_debug_library(Thread& thread, Environment& environment);
// Opened by the first `require("ember.json")`.
void open_json_library(Thread& thread, Environment& environment);

}  // namespace ember
