// The files that are analysed together, and the modules that they require.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/document.h"
#include "analysis/module_locator.h"

namespace ember::analysis {

class Workspace {
public:
  // A larger file is data, and is read only if it is given.
  static constexpr std::uintmax_t max_loaded_size = std::uintmax_t{8} << 20;

  struct File {
    std::unique_ptr<const Document> document;
    // When it was written, if the workspace read it. Otherwise its text was given.
    std::optional<std::filesystem::file_time_type> written{};
    bool is_linked = false;  // If so, `modules` has each name that it requires.
    std::map<std::string, ModuleLocation, std::less<>> modules{};
  };
  using Files = std::map<std::string, File, std::less<>>;

  explicit Workspace(ModuleLocator locator) : locator_(std::move(locator)) {}

  // Each of these may end the life of documents and their symbols. Call `link` afterwards.
  const Document& put(const std::string& path, const SourcePointer& source);
  const Document& put(std::unique_ptr<const Document> document);
  // Reads a file, unless it is here already. Null if it cannot be read.
  const Document* load(const std::string& path);
  void remove(const std::string& path);
  // Reads again those that have changed on disk, and drops those that have gone.
  void refresh();

  // Loads whatever is required, however indirectly.
  void link();
  // The same, for another version of a file that is here. It ends the life of nothing.
  void link(const Document& version);
  void mark_as_definitions(const std::string& path) { definitions_.insert(path); }

  const Files& files() const { return files_; }
  const ModuleLocator& locator() const { return locator_; }
  const Document* find(std::string_view path) const;
  bool is_definitions(const Document& document) const;
  // Null if its file was not found.
  const ModuleLocation* location_of(const Symbol& module) const;
  // One symbol for each file that mentions the global.
  std::span<const Symbol* const> globals_named(std::string_view name) const;

private:
  void locate_modules(const Document& document, File& file);

  ModuleLocator locator_;
  Files files_;
  std::set<std::string> definitions_;  // Paths.
  std::map<std::string, std::vector<const Symbol*>, std::less<>> globals_;
};

}  // namespace ember::analysis
