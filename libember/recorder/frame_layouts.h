// What a function's registers hold at each of its instructions.
#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "bytecode/flow.h"
#include "bytecode/register_names.h"
#include "vm/function.h"

namespace ember::recorder {

struct FrameLayout {
  explicit FrameLayout(const Function& function);

  // The members of a step that depend only on its instruction.
  const std::string& step_members(std::size_t offset);

  std::shared_ptr<const Program> program;  // Kept so that the prototype's address is never reused.
  const Prototype& prototype;
  RegisterNames names;
  // By offset. These registers may point at freed objects, so they must not be read.
  std::vector<RegisterSet> unset;

private:
  std::vector<std::string> step_members_;
};

class FrameLayouts {
public:
  FrameLayout& of(const Function& function) {
    return layouts_.try_emplace(&function.prototype, function).first->second;
  }

private:
  std::unordered_map<const Prototype*, FrameLayout> layouts_;
};

}  // namespace ember::recorder
