// Which findings are wanted, and which globals exist. The options are luacheck's, and come in
// layers: the configuration, its sections for certain files, the command line, and comments in the
// code.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/checks/finding.h"

namespace ember::analysis {

// What may be done with a global or one of its fields.
struct Permission {
  bool is_writable = false;
  bool has_any_field = false;
};

// By dotted path: "string", "string.format".
class GlobalSet {
public:
  // It adds the tables on the way too.
  void add(std::string_view path, Permission permission);
  void add(const GlobalSet& other);
  // With all its fields.
  void remove(std::string_view path);
  const Permission* find(std::string_view path) const;
  const auto& entries() const { return entries_; }

private:
  std::map<std::string, Permission, std::less<>> entries_;
};

using Standards = std::map<std::string, GlobalSet, std::less<>>;

// In standards.cpp: "lua54", "luajit", "busted" and so on. Null for an unknown name.
const GlobalSet* built_in_standard(std::string_view name);

struct Options {
  // Applies one option, named as in a .luacheckrc. Returns what is wrong with it, if anything.
  std::string set(std::string_view name, std::span<const std::string_view> arguments, bool is_on,
                  const Standards& custom_standards);

  std::map<std::string, bool, std::less<>> switches;
  std::vector<const GlobalSet*> standards;
  GlobalSet globals, read_globals;
  // Whether these hide the same of lower layers.
  bool replaces_standards = false, replaces_globals = false, replaces_read_globals = false;
  std::vector<std::string> not_globals;
  std::vector<std::string> ignore, enable, only;
};

// Whether a Lua pattern matches. It throws DiagnosticError for a malformed one.
using PatternMatcher = std::function<bool(const std::string& pattern, std::string_view subject)>;

// One layer, on top of others. It owns nothing.
struct Settings {
  bool is_on(std::string_view name, bool by_default) const;
  // Nothing if no layer names this very path.
  std::optional<Permission> permission(std::string_view path) const;
  // The names directly under a path, or the globals for an empty one. Some may repeat.
  std::vector<std::string_view> names_under(std::string_view path) const;
  bool wants(const Finding& finding, const PatternMatcher& matches) const;

  const Options* options;
  const Settings* below = nullptr;
};

// All that the checks of one file are given.
struct Configuration {
  const Settings& settings;
  const Standards& custom_standards;
  const PatternMatcher& matches;
};

// The parts of the text between any of the separators, without the empty ones.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

}  // namespace ember::analysis
