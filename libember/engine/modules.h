// Finding a script's modules before it runs, to put them in an executable.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/session.h"

namespace ember {

// It asks the `package` library itself, so it finds just what the script would, and may open no
// file that the script could not.
class ModuleFinder {
public:
  explicit ModuleFinder(const SessionOptions& options) : session_(options) {}

  bool is_built_in(std::string_view name);
  // The path of the module's file.
  std::optional<std::string> find(std::string_view name);

private:
  Session session_;
};

}  // namespace ember
