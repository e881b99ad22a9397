// The folders that are tried, nearest first, and the names that a module's file may have there.
#include "analysis/module_locator.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <utility>

namespace ember::analysis {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 4> endings = {".ember", ".lua", "/init.ember", "/init.lua"};
constexpr std::array source_folders = {"/src", "/lua", "/lib", ""};

}  // namespace

std::string_view folder_of(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  return path.substr(0, slash == path.npos ? 0 : slash);
}

bool is_under(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

std::string absolute_path(const std::string& path) {
  std::error_code error;
  std::string result = fs::absolute(path, error).lexically_normal();
  if (result.ends_with('/')) result.pop_back();
  return result;
}

ModuleLocator::ModuleLocator(std::vector<std::string> roots, std::vector<std::string> installed)
    : roots_(std::move(roots)), installed_(std::move(installed)) {}

bool ModuleLocator::is_in_project(std::string_view path) const {
  return std::ranges::any_of(roots_, [&](const std::string& root) { return is_under(path, root); });
}

// A folder outside the project counts only if the name leads back in, as "pl.utils" does from
// inside a folder `pl`.
std::vector<std::string> ModuleLocator::search_folders(std::string_view from_file,
                                                       std::string_view first_part) const {
  std::vector<std::string> folders;
  for (std::string_view inner = from_file; inner.starts_with('/'); inner = folder_of(inner)) {
    const std::string_view folder = folder_of(inner);
    if (folders.empty() || is_in_project(folder) || inner.substr(folder.size() + 1) == first_part) {
      folders.emplace_back(folder);
    }
  }
  for (const std::string& root : roots_) {
    for (const char* below : source_folders) folders.push_back(root + below);
  }
  return folders;
}

ModuleLocation ModuleLocator::locate(const std::string& from_file, std::string_view name) {
  std::string relative(name);
  std::ranges::replace(relative, '.', '/');
  if (relative.starts_with('/') || relative.find("//") != name.npos) return {};
  const std::string first_part = relative.substr(0, relative.find('/'));

  ModuleLocation found;
  for (const std::string& folder : search_folders(from_file, first_part)) {
    if (first_part != relative && !listing(folder).contains(first_part)) continue;
    for (const std::string_view ending : endings) {
      std::string path = folder;
      path.append("/").append(relative).append(ending);
      if (path == from_file || path == found.path || !exists(path)) continue;
      if (!found.path.empty()) return {found.path, true};
      found.path = std::move(path);
    }
  }
  for (auto each = installed_.begin(); found.path.empty() && each != installed_.end(); ++each) {
    const std::size_t mark = each->find('?');
    std::string path = std::string(*each).replace(mark, 1, relative);
    if (exists(path)) found.path = std::move(path);
  }
  return found;
}

std::string ModuleLocator::name_of(const std::string& from_file, std::string_view path) const {
  std::vector<std::string> folders = search_folders(from_file, "");
  // A project's modules are mostly named from its top, wherever the requiring file is.
  std::rotate(folders.begin(), folders.end() - std::ssize(roots_) * std::ssize(source_folders),
              folders.end());
  for (const std::string& folder : folders) {
    if (!is_under(path, folder) || path == folder) continue;
    std::string name(path.substr(folder.size() + 1));
    const auto ending = std::find_if(endings.rbegin(), endings.rend(),
                                     [&](std::string_view each) { return name.ends_with(each); });
    if (ending == endings.rend()) break;
    name.resize(name.size() - ending->size());
    if (name.find('.') != name.npos) continue;
    std::ranges::replace(name, '/', '.');
    return name;
  }
  return "";
}

const std::unordered_set<std::string>& ModuleLocator::listing(const std::string& folder) {
  const auto [place, is_new] = listings_.try_emplace(folder);
  if (!is_new) return place->second;
  std::error_code error;
  for (fs::directory_iterator next(folder + "/", error); !error && next != end(next);
       next.increment(error)) {
    place->second.insert(next->path().filename());
  }
  return place->second;
}

bool ModuleLocator::exists(const std::string& path) {
  const std::string folder(folder_of(path));
  return listing(folder).contains(path.substr(folder.size() + 1));
}

}  // namespace ember::analysis
