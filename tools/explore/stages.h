// Takes source, or any stage's dump, through the stages that are left.
#pragma once

#include <string>
#include <string_view>

#include "bytecode/prototype.h"
#include "compiler/compiler.h"

namespace ember::tools {

// What each stage writes with --json and --annotate. Those before the input's own are empty.
struct Stages {
  std::string tokens;
  std::string tree;
  std::string bytecode;
  Program program;
};

Stages run_stages(std::string_view bytes, const std::string& chunk_name, Optimize optimize);

// The summary of each opcode, by its name.
std::string opcodes_as_json();

}  // namespace ember::tools
