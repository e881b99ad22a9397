// What `ember check` and `ember lsp` share: finding a project's files, and the settings for each.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "analysis/checks/checker.h"
#include "analysis/workspace.h"
#include "check/luacheckrc.h"
#include "common/command_line.h"

namespace ember::tools {

// The layers of settings for one file, short of its comments. It must not outlive its project.
struct FileSettings {
  analysis::Configuration configuration() const { return {layers.back(), *standards, *matches}; }

  std::deque<analysis::Options> own_options;
  std::deque<analysis::Settings> layers;
  const analysis::Standards* standards;
  const analysis::PatternMatcher* matches;
};

class Project {
public:
  // Is told of a .luacheckrc that is wrong. If it returns, that file is left out.
  using Complaint = std::function<void(const Diagnostic&)>;

  // The roots are absolute folders. The command line must outlive the project.
  Project(const CommandLine& line, std::vector<std::string> roots, Complaint complain);

  analysis::Workspace& workspace() { return workspace_; }
  // Reads the files of --definitions into the workspace.
  void load_definitions();
  void forget_configurations() { configurations_.clear(); }

  // Paths are absolute, or else name no file.
  bool excludes(const std::string& path);
  std::unique_ptr<FileSettings> settings_for(const analysis::Document& document);

private:
  const Luacheckrc* nearest_configuration(const std::string& folder);
  const Luacheckrc* configuration_for(const std::string& path);

  const CommandLine& line_;
  Complaint complain_;
  analysis::Workspace workspace_;
  analysis::PatternMatcher matches_ = make_pattern_matcher();
  analysis::Standards no_standards_;
  std::map<std::string, std::shared_ptr<const Luacheckrc>> configurations_;  // By folder.
};

// Calls `action` with each .lua and .ember file under a folder, in order, while it gives true.
// Hidden entries and links to folders are passed over. So is a folder that cannot be read, after
// `complain` has been told.
bool for_each_source(const std::string& folder,
                     const std::function<bool(const std::string&)>& action,
                     const Project::Complaint& complain);

}  // namespace ember::tools
