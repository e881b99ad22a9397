// The comments that change settings for part of a file: luacheck's `-- luacheck: ...`, and
// lua-language-server's `---@diagnostic ...`.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/checks/finding.h"
#include "analysis/checks/settings.h"

namespace ember::analysis {

class Directives {
public:
  // A comment that makes no sense is added to the findings.
  Directives(const Configuration& configuration, Findings& findings);

  const Settings& settings_at(std::uint32_t line) const;
  bool wants(const Finding& finding) const;

private:
  struct Comment {
    std::string_view body;  // After the two dashes.
    Span span;
    bool follows_code;
  };
  // What to go back to at a `pop`, or at the end of a function.
  struct Saved {
    const Settings* settings;
    const ast::Function* function;  // Null for a `push`.
    Span push{};
  };

  static std::vector<Comment> find_comments(const Document& document);
  void read_luacheck(const Comment& comment, std::string_view text);
  void read_option(std::string_view text, Options& options, Span span);
  void read_diagnostic(const Comment& comment, std::string_view text);
  void leave_functions_before(std::uint32_t offset);
  void complain(Span span, std::string message);
  bool is_disabled(std::string_view name, std::uint32_t line) const;

  const Configuration& configuration_;
  Findings& findings_;
  std::deque<Options> options_;
  std::deque<Settings> layers_;
  const Settings* current_;
  std::vector<Saved> saved_;
  std::map<std::uint32_t, const Settings*> from_line_;
  std::map<std::uint32_t, const Settings*> on_line_;
  // By a diagnostic's name, or the empty name for all of them.
  std::map<std::string_view, std::map<std::uint32_t, bool>> disabled_from_line_;
  std::set<std::pair<std::string_view, std::uint32_t>> disabled_on_line_;
};

}  // namespace ember::analysis
