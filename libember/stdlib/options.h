// What a host decides about the standard library: what a script may touch, and where output goes.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/arithmetic.h"

namespace ember {

// Nothing by default; `--allow-read` sets `all`, and `--allow-read=a,b` fills `only`.
struct Grant {
  bool all = false;
  std::vector<std::string> only{};  // Files and folders, or names of environment variables.
};

struct Grants {
  static Grants everything() { return {{true}, {true}, {true}, true, true, true}; }

  Grant read{};
  Grant write{};
  Grant environment{};
  bool run = false;
  bool debug = false;
  bool native = false;  // Loading C modules.
};

// Sources or binary chunks by module name.
using SuppliedModules = std::map<std::string, std::string, std::less<>>;

// Takes what would have been written to a standard stream. It may throw ScriptError.
using OutputSink = std::function<void(std::string_view)>;

struct LibraryOptions {
  Grants grants;
  // For `ember-lua` and C hosts, with every grant: the library is Lua's own in all that the sandbox
  // otherwise changes. It then takes its two paths from the environment, as Lua does.
  bool trusted = false;
  // Where `require` looks, as Lua's `?` templates joined by `;`. They are the first values of
  // `package.path` and `package.cpath`, and looking there needs no grant.
  std::string module_path;
  std::string native_module_path;
  SuppliedModules modules;           // `require` tries them after `package.preload`.
  std::optional<Integer> seed;       // For `math.random`.
  bool reads_standard_input = true;  // If not, scripts find it empty.
  OutputSink output;                 // If set, it stands in for the standard output.
  OutputSink errors;                 // The same for the standard error.
};

// The script's folder, then EMBER_PATH and LUA_PATH, then the system's Lua 5.4 folders.
std::string default_module_path(std::string_view script_folder);
// The script's folder, then LUA_CPATH, then `system_native_module_path`.
std::string default_native_module_path(std::string_view script_folder);
std::string system_native_module_path();

}  // namespace ember
