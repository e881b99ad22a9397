// Where `require` looks, unless a host says otherwise.
#include "stdlib/module_path.h"

#include <lua.hpp>

#include <cstdlib>

#include "stdlib/options.h"
#include "support/format.h"

namespace ember {
namespace {

struct PathRules {
  const char* versioned_variable;
  const char* variable;
  std::string_view in_folder;
  std::string_view reference_default;
};

constexpr PathRules rules_for(ModuleKind kind) {
  if (kind == ModuleKind::native) return {"LUA_CPATH_5_4", "LUA_CPATH", "?.so", LUA_CPATH_DEFAULT};
  return {"LUA_PATH_5_4", "LUA_PATH", "?.ember;?.lua;?.embc;?/init.ember;?/init.lua",
          LUA_PATH_DEFAULT};
}

// The first `;;` in a variable stands for the default path.
std::string with_default(std::string_view path, std::string_view default_path) {
  const std::size_t mark = path.find(";;");
  if (mark == std::string_view::npos) return std::string(path);
  const std::string_view after = path.substr(mark + 2);
  return formatted("{}{}{}{}", path.substr(0, mark > 0 ? mark + 1 : 0), default_path,
                   after.empty() ? "" : ";", after);
}

void add_template(std::string& path, std::string_view added) {
  bool is_new = !added.empty();
  for_each_template(path,
                    [&](std::string_view pattern) { return is_new = is_new && pattern != added; });
  if (is_new) path.append(path.empty() ? "" : ";").append(added);
}

void add_variable(std::string& path, const char* name, ModuleKind kind) {
  const char* value = std::getenv(name);
  if (value == nullptr) return;
  for_each_template(with_default(value, rules_for(kind).reference_default),
                    [&](std::string_view pattern) {
                      add_template(path, pattern);
                      return true;
                    });
}

// The default path without the current folder.
void add_system_folders(std::string& path, ModuleKind kind) {
  for_each_template(rules_for(kind).reference_default, [&](std::string_view pattern) {
    if (pattern.starts_with('/')) add_template(path, pattern);
    return true;
  });
}

std::string default_path(std::string_view script_folder, ModuleKind kind) {
  std::string path;
  add_folder(path, script_folder, kind);
  if (kind == ModuleKind::source) add_variable(path, "EMBER_PATH", kind);
  add_variable(path, rules_for(kind).versioned_variable, kind);
  add_variable(path, rules_for(kind).variable, kind);
  add_system_folders(path, kind);
  return path;
}

}  // namespace

void add_folder(std::string& path, std::string_view folder, ModuleKind kind) {
  // A template has no way to spell these two characters.
  if (folder.find_first_of("?;") != std::string_view::npos) return;
  std::string prefix(folder.empty() ? "." : folder);
  if (!prefix.ends_with('/')) prefix += '/';
  for_each_template(rules_for(kind).in_folder, [&](std::string_view pattern) {
    add_template(path, std::string(prefix).append(pattern));
    return true;
  });
}

std::string reference_path(ModuleKind kind, bool reads_environment) {
  const PathRules rules = rules_for(kind);
  const char* value = std::getenv(rules.versioned_variable);
  if (value == nullptr) value = std::getenv(rules.variable);
  return with_default(value != nullptr && reads_environment ? value : ";;",
                      rules.reference_default);
}

std::string default_module_path(std::string_view script_folder) {
  return default_path(script_folder, ModuleKind::source);
}

std::string default_native_module_path(std::string_view script_folder) {
  return default_path(script_folder, ModuleKind::native);
}

std::string system_native_module_path() {
  std::string path;
  add_system_folders(path, ModuleKind::native);
  return path;
}

}  // namespace ember
