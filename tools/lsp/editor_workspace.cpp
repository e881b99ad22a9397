// The editor's text wins over the disk's for as long as a file is open.
#include "lsp/editor_workspace.h"

#include <filesystem>
#include <memory>

#include "lsp/protocol.h"

namespace ember::tools {

EditorWorkspace::EditorWorkspace(const CommandLine& line, const std::vector<std::string>& roots,
                                 const Project::Complaint& complain)
    : project_(line, roots, complain), complain_(complain) {}

void EditorWorkspace::refresh() {
  analysis::Workspace& workspace = project_.workspace();
  workspace.refresh();
  is_complete_ = true;
  std::size_t files = 0, bytes = 0;
  const auto load = [&](const std::string& path) {
    // The file behind a link would otherwise be here twice, and be edited twice by a rename.
    if (std::error_code error; std::filesystem::is_symlink(path, error)) return true;
    if (const analysis::Document* document = workspace.load(path)) bytes += document->text().size();
    return is_complete_ = ++files < max_files && bytes < max_bytes;
  };
  for (const std::string& root : workspace.locator().roots()) {
    if (is_complete_) for_each_source(root + "/", load, [](const Diagnostic&) {});
  }
  load_definitions();
  workspace.link();
}

void EditorWorkspace::load_definitions() {
  try {
    project_.load_definitions();
  } catch (const DiagnosticError& error) {
    complain_(error.diagnostic);
  }
}

void EditorWorkspace::open(std::string_view uri, std::string_view text) {
  const std::string path = path_of_uri(uri);
  open_[path] = uri;
  project_.workspace().put(path, std::make_shared<Source>(Source{"@" + path, std::string(text)}));
  project_.workspace().link();
}

void EditorWorkspace::close(std::string_view uri) {
  const std::string path = path_of_uri(uri);
  open_.erase(path);
  project_.workspace().remove(path);
  refresh();
}

std::vector<std::string> EditorWorkspace::open_uris() const {
  std::vector<std::string> uris;
  uris.reserve(open_.size());
  for (const auto& [path, uri] : open_) uris.push_back(uri);
  return uris;
}

const analysis::Document* EditorWorkspace::find_open(std::string_view uri) {
  const std::string path = path_of_uri(uri);
  return open_.contains(path) ? project_.workspace().find(path) : nullptr;
}

std::string EditorWorkspace::uri_of(const analysis::Document& document) const {
  const auto open = open_.find(document.path());
  return open != open_.end() ? open->second : uri_of_path(document.path());
}

}  // namespace ember::tools
