// Whatever cannot be listed is reported, since it may hold a bad document, or a rule against one.
#include "policy/folders.h"

#include <algorithm>
#include <filesystem>
#include <set>

namespace ember::policy {
namespace {

namespace fs = std::filesystem;

void add_files(const fs::path& folder, std::set<fs::path>& entered,
               std::vector<ListedFile>& files) {
  std::error_code error;
  const fs::path real = fs::canonical(folder, error);
  if (!error && !entered.insert(real).second) return;
  std::vector<fs::directory_entry> entries;
  for (fs::directory_iterator next(folder, error); !error && next != end(next);
       next.increment(error)) {
    entries.push_back(*next);
  }
  if (error) files.push_back({tidy_path(folder), error.message(), true});
  const auto name = [](const fs::directory_entry& entry) -> const std::string& {
    return entry.path().native();
  };
  std::ranges::sort(entries, {}, name);
  for (const fs::directory_entry& entry : entries) {
    if (entry.is_regular_file(error)) {
      files.push_back({tidy_path(name(entry))});
    } else if (!entry.is_directory(error)) {
      // Opening a pipe could wait for ever.
      files.push_back({tidy_path(name(entry)), error ? error.message() : "Not a regular file"});
    } else if (entry.path().filename() != ".git") {
      add_files(entry.path(), entered, files);
    }
  }
}

}  // namespace

bool is_folder(const std::string& path) {
  std::error_code error;
  return fs::is_directory(path, error);
}

std::vector<ListedFile> list_files(const std::string& folder) {
  std::set<fs::path> entered;
  std::vector<ListedFile> files;
  add_files(folder, entered, files);
  return files;
}

std::string tidy_path(std::string path) {
  // "./-" is a file, and "-" is not.
  while (path.starts_with("./") && path.size() > 2 && path[2] != '/' && path != "./-") {
    path.erase(0, 2);
  }
  return path;
}

}  // namespace ember::policy
