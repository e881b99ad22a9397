// The project as an editor sees it: the files on disk, with the open ones as they are being typed.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "check/project.h"

namespace ember::tools {

class EditorWorkspace {
public:
  // A home folder, opened by mistake, must not be read whole.
  static constexpr std::size_t max_files = 20'000;
  static constexpr std::size_t max_bytes = std::size_t{64} << 20;

  EditorWorkspace(const CommandLine& line, const std::vector<std::string>& roots,
                  const Project::Complaint& complain);

  // Catches up with the disk.
  void refresh();
  void reload_settings() { project_.forget_configurations(); }
  // False if some files were left out for being too many.
  bool is_complete() const { return is_complete_; }

  void open(std::string_view uri, std::string_view text);
  void close(std::string_view uri);
  std::vector<std::string> open_uris() const;
  // Null unless it is open.
  const analysis::Document* find_open(std::string_view uri);
  // As the editor spells it, if it has the file open.
  std::string uri_of(const analysis::Document& document) const;

  Project& project() { return project_; }

private:
  void load_definitions();

  Project project_;
  Project::Complaint complain_;
  std::map<std::string, std::string> open_;  // From paths to URIs.
  bool is_complete_ = true;
};

}  // namespace ember::tools
