// Each question goes down the layers until one of them answers it.
#include "analysis/checks/settings.h"

#include <algorithm>
#include <array>

#include "support/characters.h"
#include "support/format.h"

namespace ember::analysis {
namespace {

constexpr auto switch_names = std::to_array<std::string_view>(
    {"global", "unused", "redefined", "unused_args", "unused_secondaries", "self", "module",
     "allow_defined", "allow_defined_top"});

bool is_within(std::string_view path, std::string_view table) {
  return path.starts_with(table) && (path.size() == table.size() || path[table.size()] == '.');
}

// Calls `action` with each set that is in force, and stops where `path` was taken away.
void for_each_set(const Settings* layer, std::string_view path, auto action) {
  bool standards = true, globals = true, read_globals = true;
  for (; layer != nullptr; layer = layer->below) {
    const Options& options = *layer->options;
    for (const std::string& removed : options.not_globals) {
      if (is_within(path, removed)) return;
    }
    for (const GlobalSet* standard : options.standards) {
      if (standards) action(*standard);
    }
    if (globals) action(options.globals);
    if (read_globals) action(options.read_globals);
    standards &= !options.replaces_standards;
    globals &= !options.replaces_globals;
    read_globals &= !options.replaces_read_globals;
  }
}

// Either part of "code/name" may stand alone. A code is anchored at its start, a name at both ends.
bool selects(std::string_view pattern, const Finding& finding, const PatternMatcher& matches) {
  const std::size_t slash = pattern.find('/');
  const std::string_view first = pattern.substr(0, slash);
  const bool is_rule = std::ranges::count(rule_descriptions, first, &RuleDescription::name) > 0;
  const bool is_name =
      slash == pattern.npos && !is_rule && std::ranges::any_of(pattern, characters::starts_name);
  const auto match = [&](std::string_view part, std::string_view subject, bool is_whole) {
    if (std::ranges::all_of(part, characters::continues_name)) {
      return is_whole ? subject == part : subject.starts_with(part);
    }
    const bool is_anchored = part.starts_with('^') || part.ends_with('$');
    return matches(is_anchored ? std::string(part) : formatted("^{}{}", part, is_whole ? "$" : ""),
                   subject);
  };
  if (is_rule ? first != describe(finding.rule).name
              : !is_name && !match(first, std::to_string(finding.code), false)) {
    return false;
  }
  if (!is_name && slash == pattern.npos) return true;
  return !finding.subject.empty() && match(pattern.substr(slash + 1), finding.subject, true);
}

bool is_switched_off(std::string_view name, const Finding& finding) {
  const int family = finding.code / 100;
  if (name == "global") return family == 1;
  if (name == "unused") return family == 2 || family == 3;
  if (name == "redefined") return family == 4;
  if (name == "unused_args") return finding.code == 212 || finding.code == 213;
  if (name == "unused_secondaries") return finding.is_secondary;
  return name == "self" && finding.is_implicit_self;
}

}  // namespace

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    end = std::min(text.find_first_of(separators, begin), text.size());
    if (end > begin) parts.push_back(text.substr(begin, end - begin));
  }
  return parts;
}

void GlobalSet::add(std::string_view path, Permission permission) {
  for (std::size_t dot = path.find('.'); dot != path.npos; dot = path.find('.', dot + 1)) {
    entries_.try_emplace(std::string(path.substr(0, dot)));
  }
  Permission& entry = entries_[std::string(path)];
  entry.is_writable |= permission.is_writable;
  entry.has_any_field |= permission.has_any_field;
}

void GlobalSet::add(const GlobalSet& other) {
  for (const auto& [path, permission] : other.entries_) add(path, permission);
}

void GlobalSet::remove(std::string_view path) {
  std::erase_if(entries_, [&](const auto& entry) { return is_within(entry.first, path); });
}

const Permission* GlobalSet::find(std::string_view path) const {
  const auto found = entries_.find(path);
  return found != entries_.end() ? &found->second : nullptr;
}

std::string Options::set(std::string_view name, std::span<const std::string_view> arguments,
                         bool is_on, const Standards& custom_standards) {
  constexpr std::array<std::string_view, 1> widest = {"max"};
  if (std::ranges::count(switch_names, name) > 0 && arguments.empty()) {
    switches[std::string(name)] = is_on;
  } else if (name == "compat") {
    if (is_on) return set("std", widest, true, custom_standards);
  } else if (name == "std" && !arguments.empty()) {
    if (!arguments.front().starts_with('+')) {
      replaces_standards = true;
      standards.clear();
    }
    for (const std::string_view argument : arguments) {
      for (const std::string_view part : split(argument, "+ ")) {
        const auto custom = custom_standards.find(part);
        const GlobalSet* standard =
            custom != custom_standards.end() ? &custom->second : built_in_standard(part);
        if (standard == nullptr) return formatted("there is no std '{}'", part);
        standards.push_back(standard);
      }
    }
  } else if (name == "globals" || name == "new_globals") {
    replaces_globals |= name != "globals";
    for (const std::string_view path : arguments) globals.add(path, {true, true});
  } else if (name == "read_globals" || name == "new_read_globals") {
    replaces_read_globals |= name != "read_globals";
    for (const std::string_view path : arguments) read_globals.add(path, {false, true});
  } else if (name == "not_globals" || name == "ignore" || name == "enable" || name == "only") {
    auto& list = name == "ignore"   ? ignore
                 : name == "enable" ? enable
                 : name == "only"   ? only
                                    : not_globals;
    list.insert(list.end(), arguments.begin(), arguments.end());
  } else if (!name.starts_with("max_")) {  // Those limit lengths, which Ember leaves to formatters.
    return "this is not an option";
  }
  return "";
}

bool Settings::is_on(std::string_view name, bool by_default) const {
  for (const Settings* layer = this; layer != nullptr; layer = layer->below) {
    const auto found = layer->options->switches.find(name);
    if (found != layer->options->switches.end()) return found->second;
  }
  return by_default;
}

std::optional<Permission> Settings::permission(std::string_view path) const {
  std::optional<Permission> result;
  for_each_set(this, path, [&](const GlobalSet& set) {
    const Permission* found = set.find(path);
    if (found == nullptr) return;
    const Permission so_far = result.value_or(Permission());
    result = {so_far.is_writable || found->is_writable,
              so_far.has_any_field || found->has_any_field};
  });
  return result;
}

std::vector<std::string_view> Settings::names_under(std::string_view path) const {
  const std::string prefix = path.empty() ? "" : formatted("{}.", path);
  std::vector<std::string_view> names;
  for_each_set(this, path, [&](const GlobalSet& set) {
    for (auto entry = set.entries().lower_bound(prefix);
         entry != set.entries().end() && entry->first.starts_with(prefix); ++entry) {
      const std::string_view name = std::string_view(entry->first).substr(prefix.size());
      if (name.find('.') == name.npos) names.push_back(name);
    }
  });
  return names;
}

bool Settings::wants(const Finding& finding, const PatternMatcher& matches) const {
  const auto any_selects = [&](const std::vector<std::string>& patterns) {
    return std::ranges::any_of(
        patterns, [&](const std::string& pattern) { return selects(pattern, finding, matches); });
  };
  for (const Settings* layer = this; layer != nullptr; layer = layer->below) {
    const Options& options = *layer->options;
    for (const auto& [name, value] : options.switches) {
      if (is_switched_off(name, finding) && !is_on(name, true)) return false;
    }
    if (any_selects(options.enable)) return true;
    if (any_selects(options.ignore)) return false;
    if (!options.only.empty() && !any_selects(options.only)) return false;
  }
  return true;
}

}  // namespace ember::analysis
