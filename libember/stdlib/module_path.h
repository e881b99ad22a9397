// The lists of `?` templates that say where `require` looks.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

namespace ember {

enum class ModuleKind : std::uint8_t { source, native };

// Visits the parts of a path like "?.lua;lib/?.lua" while `visit` gives true.
template <typename Visitor>
void for_each_template(std::string_view path, Visitor visit) {
  for (std::size_t start = 0; start <= path.size();) {
    const std::size_t end = std::min(path.find(';', start), path.size());
    if (!visit(path.substr(start, end - start))) return;
    start = end + 1;
  }
}

// Adds the templates for modules in a folder, apart from those that the path has already.
void add_folder(std::string& path, std::string_view folder, ModuleKind kind);

// What `package.path` or `package.cpath` starts as in the reference implementation.
std::string reference_path(ModuleKind kind, bool reads_environment);

}  // namespace ember
