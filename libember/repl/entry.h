// One entry of the REPL as a tree, and the rewriting that lets its locals outlive it.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "syntax/parser.h"

namespace ember {

struct Upvalue;

struct ReplLocal {
  Upvalue* upvalue = nullptr;
  bool constant = false;
};
using ReplLocals = std::map<std::string, ReplLocal, std::less<>>;

struct ReplEntry {
  // No script can spell this name.
  static constexpr std::string_view keeper_name = "(keeper)";

  std::shared_ptr<ast::Chunk> tree;
  SourceForm form = SourceForm::string;
  bool is_expression = false;
  bool keeps_locals = true;  // Not worth showing in code that will never run.
  ReplLocals declared{};     // Its top-level locals, as yet without upvalues.
};

// Tries the text as an expression, then as statements. If both fail, it throws the error that
// came further.
ReplEntry parse_entry(const SourcePointer& source);

// Rewrites `local b = a + 1; f(b)`, where an earlier entry declared `a`, as
//
//     local a, (keeper)
//     return function(...)
//       local b = a + 1
//       (keeper) = function() return b end
//       return f(b)
//     end
//
// The REPL runs only the middle function, with the earlier entry's own upvalue for `a`. Afterwards
// it takes the upvalue for `b` from the keeper.
void link_entry(ReplEntry& entry, const ReplLocals& earlier);

}  // namespace ember
