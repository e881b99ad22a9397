// Where `require` looks, unless a host says otherwise.
#include <cstdlib>

#include "stdlib/access.h"
#include "support/format.h"

namespace ember {

std::string default_module_path(std::string_view script_folder) {
  std::string path;
  // A template has no way to spell these two characters.
  if (script_folder.find_first_of("?;") == std::string_view::npos) {
    if (script_folder.empty()) script_folder = ".";
    if (script_folder.ends_with('/')) script_folder.remove_suffix(1);
    append_formatted(path, "{0}/?.ember;{0}/?.lua;{0}/?.embc;{0}/?/init.ember;{0}/?/init.lua;",
                     script_folder);
  }
  for (const char* variable : {"EMBER_PATH", "LUA_PATH_5_4", "LUA_PATH"}) {
    const char* templates = std::getenv(variable);
    for_each_template(templates != nullptr ? templates : "", [&](std::string_view pattern) {
      if (!pattern.empty()) append_formatted(path, "{};", pattern);
      return true;
    });
  }
  return path +
         "/usr/local/share/lua/5.4/?.lua;/usr/local/share/lua/5.4/?/init.lua;"
         "/usr/share/lua/5.4/?.lua;/usr/share/lua/5.4/?/init.lua";
}

}  // namespace ember
