// Opening the standard library. Start here to read this folder: each `..._library.cpp` lists its
// functions in a table, and `open_libraries` puts them all in the globals.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <map>
#include <span>
#include <string_view>

#include "runtime/native.h"
#include "stdlib/options.h"

namespace ember {

class File;

// Resolved once, at the first use of a file, so that no script can redirect them by renaming links.
struct GrantedPaths {
  std::vector<std::string> read;
  std::vector<std::string> write;
  std::vector<std::string> modules;
};

// Tells a file from any other, even from a later one that reuses its inode.
struct FileIdentity {
  bool operator==(const FileIdentity&) const = default;

  std::array<std::uint64_t, 4> numbers;
};

enum class Warnings : std::uint8_t { off, on, unfinished };

// What the libraries of one State keep, out of any script's reach.
class Environment : public Resource {
public:
  explicit Environment(const LibraryOptions& options) : options(options) {}
  ~Environment() override;
  void trace(Marker& marker) override;

  const LibraryOptions& options;
  Table* loaded = nullptr;  // The first values of `package.loaded` and `package.preload`.
  Table* preload = nullptr;
  Table* package = nullptr;
  Table* file_metatable = nullptr;
  File* standard_output = nullptr;
  File* standard_error = nullptr;
  File* default_input = nullptr;
  File* default_output = nullptr;
  Resource* chunk_cache = nullptr;  // The loader's own.
  String* full_message = nullptr;   // The latest error message to have stopped gaining positions.
  std::optional<GrantedPaths> granted_paths;
  // The latest files that were empty when the script opened them to write, so hold nothing secret.
  std::vector<FileIdentity> own_files;
  // The latest search of `require` found a native module that it was not allowed to load.
  bool passed_over_native_module = false;
  // C code may run, and may wait, fork or write to the descriptor without telling Ember.
  bool flushes_each_print = options.trusted;
  // The last thing written to the standard output, or error, may not have ended its line.
  bool output_line_is_open = false;
  bool error_line_is_open = false;
  // When `os.execute` last returned; the end of time while it waits. A signal handler may read it.
  std::atomic<std::chrono::steady_clock::time_point> command_ended{};
  Warnings warnings = Warnings::off;
  // Those that `require` and `package.loadlib` have opened, by path.
  std::map<std::string, void*, std::less<>> native_libraries;
};

// Prepares a new State for its libraries, and opens none. The options must outlive it.
Environment* create_environment(State& state, const LibraryOptions& options);
// Pushes a new table of the library that `package.loaded` would call `name`, such as "_G" or "io".
void open_library(Thread& thread, std::string_view name);
// Puts each library in the globals and in `package.loaded`, opening it unless it is there already.
void open_all_libraries(Thread& thread);
// `create_environment`, then `open_all_libraries`.
Environment* open_libraries(State& state, const LibraryOptions& options);

// These throw a DiagnosticError of kind `output` if anything written to the standard output was
// lost. Flush when a run ends.
void write_standard_output(std::string_view text);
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

// Pushes the table that the registry has under that name, making it if need be.
Table* push_registry_table(Thread& thread, std::string_view name);

inline Environment& environment_of(const State& state) {
  return static_cast<Environment&>(*state.environment);
}
inline Environment& environment_of(const NativeCall& call) { return environment_of(call.state()); }

// The position in `names` of a string argument. An empty `otherwise` makes it required.
std::size_t check_option(const NativeCall& call, int number, std::string_view otherwise,
                         std::span<const std::string_view> names);

// Sets a field to a new string. The table must be reachable.
void set_text_field(State& state, Table* table, std::string_view name, std::string_view text);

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
