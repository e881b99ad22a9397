// Symbols in words, for an editor to show.
#pragma once

#include <string>
#include <vector>

#include "analysis/document.h"

namespace ember::analysis {

// "Stack:push". Only the end of a long path is shown.
std::string path_of(const Symbol& symbol);
// Whether it is a field whose function takes `self`.
bool is_method(const Symbol& symbol);
// Of a function: each name, with `self` and `...`.
std::vector<std::string> parameters_of(const ast::Function& function);
// In one line.
std::string declaration_of(const Symbol& symbol);
// The comment above its definition, without the dashes.
std::string documentation_of(const Symbol& symbol);

// A function, or a definition at the top of the file. Functions hold the ones defined inside them.
struct OutlineEntry {
  const Symbol* symbol;
  std::string name;
  std::vector<OutlineEntry> children{};
};

std::vector<OutlineEntry> outline_of(const Document& document);

}  // namespace ember::analysis
