// Keeps the files, and the index of their globals, up to date.
#include "analysis/workspace.h"

#include <fstream>
#include <utility>

#include "analysis/library.h"
#include "support/stream.h"
#include "support/text.h"

namespace ember::analysis {

namespace fs = std::filesystem;

const Document& Workspace::put(const std::string& path, const SourcePointer& source) {
  return put(std::make_unique<const Document>(path, source));
}

const Document& Workspace::put(std::unique_ptr<const Document> document) {
  const std::string path = document->path();
  remove(path);
  for (const auto& [name, symbol] : document->symbols().globals) {
    globals_[std::string(name)].push_back(symbol);
  }
  return *(files_[path].document = std::move(document));
}

const Document* Workspace::load(const std::string& path) {
  if (const Document* known = find(path)) return known;
  std::error_code error;
  const fs::file_time_type written = fs::last_write_time(path, error);
  const std::uintmax_t size = fs::file_size(path, error);  // It fails for a pipe or a device.
  if (error || size > max_loaded_size) return nullptr;
  std::string bytes(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) return nullptr;
  if (detect_stream(bytes).kind != StreamKind::source) return nullptr;
  // An editor's positions do not count a byte order mark.
  bytes.erase(0, bytes.size() - without_byte_order_mark(bytes).size());
  const Document& document =
      put(path, std::make_shared<Source>(Source{"@" + path, std::move(bytes)}));
  files_.at(path).written = written;
  return &document;
}

void Workspace::remove(const std::string& path) {
  const auto file = files_.find(path);
  if (file == files_.end()) return;
  for (const auto& [name, symbol] : file->second.document->symbols().globals) {
    const auto namesakes = globals_.find(name);
    std::erase(namesakes->second, symbol);
    if (namesakes->second.empty()) globals_.erase(namesakes);
  }
  files_.erase(file);
}

void Workspace::refresh() {
  locator_.forget();
  std::vector<std::string> changed;
  for (auto& [path, file] : files_) {
    file.is_linked = false;
    std::error_code error;
    if (file.written && file.written != fs::last_write_time(path, error)) changed.push_back(path);
  }
  for (const std::string& path : changed) {
    remove(path);
    load(path);
  }
}

void Workspace::link() {
  for (bool is_done = false; !std::exchange(is_done, true);) {
    for (auto& [path, file] : files_) {
      if (std::exchange(file.is_linked, true)) continue;
      is_done = false;
      file.modules.clear();
      locate_modules(*file.document, file);
    }
  }
}

void Workspace::link(const Document& version) {
  locate_modules(version, files_.at(version.path()));
  link();
}

void Workspace::locate_modules(const Document& document, File& file) {
  for (const auto& [name, symbol] : document.symbols().modules) {
    if (file.modules.contains(name) || built_in_module(name) != nullptr) continue;
    ModuleLocation location = locator_.locate(document.path(), name);
    if (location.path.empty() || load(location.path) == nullptr) continue;
    file.modules.emplace(name, std::move(location));
  }
}

const Document* Workspace::find(std::string_view path) const {
  const auto file = files_.find(path);
  return file != files_.end() ? file->second.document.get() : nullptr;
}

bool Workspace::is_definitions(const Document& document) const {
  return document.is_definitions() || definitions_.contains(document.path());
}

const ModuleLocation* Workspace::location_of(const Symbol& module) const {
  const auto file = files_.find(module.document->path());
  if (file == files_.end()) return nullptr;
  const auto found = file->second.modules.find(module.name);
  return found != file->second.modules.end() ? &found->second : nullptr;
}

std::span<const Symbol* const> Workspace::globals_named(std::string_view name) const {
  const auto found = globals_.find(name);
  if (found == globals_.end()) return {};
  return found->second;
}

}  // namespace ember::analysis
