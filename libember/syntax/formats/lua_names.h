// A tree that was not made from source can give a variable or a label any name. Lua cannot.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "syntax/ast.h"

namespace ember {

class LuaNames {
public:
  explicit LuaNames(const ast::Block& body) { collect(body); }

  // The name itself if Lua allows it. Otherwise one that nothing else in the tree has.
  std::string_view of(std::string_view name);

private:
  void collect(const ast::Node& node);

  std::unordered_set<std::string_view> taken_;
  std::unordered_map<std::string_view, std::string> replacements_;
  std::size_t last_number_ = 0;
};

}  // namespace ember
