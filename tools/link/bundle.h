// What turns a copy of ember-runtime into a program: a bundle, appended to its file.
//
// A bundle is only ever read by the runtime that it was attached to, so its layout may change
// freely.
#pragma once

#include <optional>
#include <string>

#include "common/command_line.h"
#include "stdlib/options.h"

namespace ember::tools {

struct Bundle {
  Words flags;  // Budgets, permissions and the like, as ember-vm would be given them.
  // Each is binary bytecode.
  std::string main;
  SuppliedModules modules;
};

void append_bundle(std::string& executable, const Bundle& bundle);

// Nothing, if the file does not end in one.
std::optional<Bundle> read_bundle(int descriptor);

}  // namespace ember::tools
