// Collects what the JIT compiles, as JSON.
#pragma once

#include <string>
#include <utility>

#include "jit/optimizer.h"

namespace ember::tools {

class MachineCodeLog {
public:
  // Only the instructions of the program with this source are in the page, to be linked to.
  explicit MachineCodeLog(SourcePointer script) : script_(std::move(script)) {}

  void add(const jit::Listing& listing);
  std::string json() const;

private:
  SourcePointer script_;
  std::string pieces_;
  std::size_t left_out_ = 0;
};

}  // namespace ember::tools
