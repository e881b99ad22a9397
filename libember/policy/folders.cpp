// Whatever cannot be listed is reported, since it may hold a bad document, or a rule against one.
#include "policy/folders.h"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <set>

namespace ember::policy {
namespace {

namespace fs = std::filesystem;

void add_files(const fs::path& folder, const PathFilter& is_excluded, std::set<fs::path>& entered,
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
    if (is_excluded && is_excluded(name(entry))) continue;
    if (entry.is_regular_file(error)) {
      files.push_back({tidy_path(name(entry))});
    } else if (!entry.is_directory(error)) {
      // Opening a pipe could wait for ever.
      files.push_back({tidy_path(name(entry)), error ? error.message() : "Not a regular file"});
    } else if (entry.path().filename() != ".git") {
      add_files(entry.path(), is_excluded, entered, files);
    }
  }
}

}  // namespace

bool is_folder(const std::string& path) {
  std::error_code error;
  return fs::is_directory(path, error);
}

std::vector<ListedFile> list_files(const std::string& folder, const PathFilter& is_excluded) {
  std::set<fs::path> entered;
  std::vector<ListedFile> files;
  add_files(folder, is_excluded, entered, files);
  return files;
}

bool path_matches(const std::string& path, std::string pattern) {
  pattern = tidy_path(std::move(pattern));
  if (pattern.ends_with('/')) pattern.pop_back();
  for (std::size_t begin = 0;; ++begin) {
    if (fnmatch(pattern.c_str(), path.c_str() + begin, FNM_PATHNAME) == 0) return true;
    begin = path.find('/', begin);
    if (begin == std::string::npos) return false;
  }
}

std::string tidy_path(std::string path) {
  // "./-" is a file, and "-" is not.
  while (path.starts_with("./") && path.size() > 2 && path[2] != '/' && path != "./-") {
    path.erase(0, 2);
  }
  return path;
}

}  // namespace ember::policy
