// A project's .luacheckrc. It is a Lua program, and is run with budgets and no permissions.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/checks/settings.h"

namespace ember::tools {

class Luacheckrc {
public:
  // The path is absolute. Whatever is wrong with the file is a usage error.
  explicit Luacheckrc(const std::string& path);
  // Its options point at its standards.
  Luacheckrc(const Luacheckrc&) = delete;
  Luacheckrc& operator=(const Luacheckrc&) = delete;

  const std::string& folder() const { return folder_; }
  const analysis::Standards& standards() const { return standards_; }
  const analysis::Options& options() const { return options_; }
  // Those of `files` that match, the most general first.
  std::vector<const analysis::Options*> sections_for(std::string_view path) const;
  // By `exclude_files` or `include_files`.
  bool excludes(std::string_view path) const;

private:
  struct Section {
    std::string glob;
    analysis::Options options{};
  };

  std::string folder_;
  analysis::Standards standards_;
  analysis::Options options_;
  std::vector<Section> sections_;
  std::vector<std::string> excluded_, included_;
};

// `**` stands for any number of folders. A glob that matches a folder matches all that is in it.
bool matches_glob(std::string_view glob, std::string_view path);

// It matches with Lua's own `string.find`.
analysis::PatternMatcher make_pattern_matcher();

}  // namespace ember::tools
