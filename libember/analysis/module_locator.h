// Guesses which file a `require` means. At run time that depends on the main script and on
// `package.path`, and neither is known here.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace ember::analysis {

struct ModuleLocation {
  std::string path{};         // Empty if there is no such file.
  bool is_ambiguous = false;  // Another file could be meant.
};

class ModuleLocator {
public:
  // `roots` are the project's absolute folders. `installed` has templates, as `package.path` does.
  ModuleLocator(std::vector<std::string> roots, std::vector<std::string> installed);

  const std::vector<std::string>& roots() const { return roots_; }
  bool is_in_project(std::string_view path) const;
  ModuleLocation locate(const std::string& from_file, std::string_view name);
  // The name that a file would require another by. Empty if there is none.
  std::string name_of(const std::string& from_file, std::string_view path) const;
  // Call it when files may have come or gone.
  void forget() { listings_.clear(); }

private:
  std::vector<std::string> search_folders(std::string_view from_file,
                                          std::string_view first_part) const;
  const std::unordered_set<std::string>& listing(const std::string& folder);
  bool exists(const std::string& path);

  std::vector<std::string> roots_;
  std::vector<std::string> installed_;
  // Most places that are tried hold nothing, so each folder is read once instead.
  std::unordered_map<std::string, std::unordered_set<std::string>> listings_;
};

// Without the final slash, so the root of the file system is empty.
std::string_view folder_of(std::string_view path);
bool is_under(std::string_view path, std::string_view folder);
// Absolute, with no `.`, `..` or final slash. Links are kept.
std::string absolute_path(const std::string& path);

}  // namespace ember::analysis
