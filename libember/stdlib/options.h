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
  static Grants everything() { return {{true}, {true}, {true}, true, true}; }

  Grant read{};
  Grant write{};
  Grant environment{};
  bool run = false;
  bool debug = false;
};

// Sources or binary chunks by module name.
using SuppliedModules = std::map<std::string, std::string, std::less<>>;

struct LibraryOptions {
  Grants grants;
  // Where `require` looks, as Lua's `?` templates joined by `;`. It is the first value of
  // `package.path`, and needs no grant. See `default_module_path`.
  std::string module_path;
  SuppliedModules modules;      // `require` tries them after `package.preload`.
  std::optional<Integer> seed;  // For `math.random`.
  // If set, takes what `print` and `io.stdout` would have written. It may throw ScriptError.
  std::function<void(std::string_view)> output;
};

// The script's folder, then EMBER_PATH and LUA_PATH, then the system's Lua 5.4 folders.
std::string default_module_path(std::string_view script_folder);

}  // namespace ember
