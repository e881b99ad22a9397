// From the lowest layer up: Ember's defaults, .luacheckrc, what the kind of file implies, the
// sections of .luacheckrc for that file, and the flags.
#include "check/project.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "stdlib/options.h"
#include "support/format.h"
#include "support/suggest.h"

namespace ember::tools {
namespace {

namespace fs = std::filesystem;
using analysis::Options;

// Where `ember run` finds the modules that are not the project's.
std::vector<std::string> installed_templates() {
  const std::string path = default_module_path(".");
  std::vector<std::string> templates;
  for (const std::string_view each : analysis::split(path, ";")) {
    if (each.starts_with('/') && each.find('?') != each.npos) templates.emplace_back(each);
  }
  return templates;
}

// A misspelt name would be a valid pattern, and quietly match nothing.
void refuse_unknown_name(std::string_view word) {
  if (word.find('-') == word.npos ||
      word.find_first_not_of("abcdefghijklmnopqrstuvwxyz-") != word.npos)
    return;
  NearestName nearest(word);
  for (const analysis::RuleDescription& rule : analysis::rule_descriptions) {
    if (rule.name == word) return;
    nearest.consider(rule.name);
  }
  Diagnostic error{DiagnosticKind::usage, formatted("no finding has the name '{}'", word)};
  nearest.suggest(error);
  throw DiagnosticError(std::move(error));
}

void set(Options& options, std::string_view name, std::string_view list,
         const analysis::Standards& standards) {
  const std::string problem = options.set(name, analysis::split(list, ", "), true, standards);
  if (!problem.empty()) usage_error(problem);
}

std::string_view implied_standard(const analysis::Document& document) {
  const std::string& path = document.path();
  if (document.is_policy()) return "+policy";
  if (document.is_policy_test()) return "+policy_test";
  if (path.ends_with(".rockspec")) return "+rockspec";
  const auto is_in = [&](const char* folder) { return path.find(folder) != path.npos; };
  const bool is_spec =
      path.ends_with("_spec.lua") && (is_in("/spec/") || is_in("/test/") || is_in("/tests/"));
  return is_spec ? "+busted" : "+none";
}

}  // namespace

Project::Project(const CommandLine& line, std::vector<std::string> roots, Complaint complain)
    : line_(line),
      complain_(std::move(complain)),
      workspace_(analysis::ModuleLocator(std::move(roots), installed_templates())) {
  for (const std::string& list : line.values(Flag::ignore)) {
    for (const std::string_view word : analysis::split(list, ", ")) refuse_unknown_name(word);
  }
}

void Project::load_definitions() {
  for (const std::string& given : line_.values(Flag::definitions)) {
    const std::string path = analysis::absolute_path(given);
    const analysis::Document* document = workspace_.load(path);
    if (document == nullptr) usage_error(formatted("cannot read the definitions in '{}'", given));
    workspace_.mark_as_definitions(path);
    if (document->syntax_errors().empty()) continue;
    Diagnostic error = document->syntax_errors().front();
    error.kind = DiagnosticKind::usage;
    throw DiagnosticError(std::move(error));
  }
}

const Luacheckrc* Project::nearest_configuration(const std::string& folder) {
  const auto [place, is_new] = configurations_.try_emplace(folder);
  if (!is_new) return place->second.get();
  if (std::error_code error; fs::is_regular_file(folder + "/.luacheckrc", error)) {
    try {
      place->second = std::make_shared<const Luacheckrc>(folder + "/.luacheckrc");
    } catch (const DiagnosticError& wrong) {
      complain_(wrong.diagnostic);
    }
  } else if (!folder.empty()) {
    const std::string parent(analysis::folder_of(folder));
    nearest_configuration(parent);
    place->second = configurations_.at(parent);
  }
  return place->second.get();
}

// As for luacheck, the one at or above the root rules all that is under it. Other files look for
// their own.
const Luacheckrc* Project::configuration_for(const std::string& path) {
  if (line_.has(Flag::no_config)) return nullptr;
  const bool is_file = path.starts_with('/');
  for (const std::string& root : workspace_.locator().roots()) {
    const Luacheckrc* found = nearest_configuration(root);
    if (found != nullptr && (!is_file || analysis::is_under(path, found->folder()))) return found;
  }
  return is_file ? nearest_configuration(std::string(analysis::folder_of(path))) : nullptr;
}

bool Project::excludes(const std::string& path) {
  const Luacheckrc* configuration = configuration_for(path);
  return configuration != nullptr && path.starts_with('/') && configuration->excludes(path);
}

std::unique_ptr<FileSettings> Project::settings_for(const analysis::Document& document) {
  const Luacheckrc* configuration = configuration_for(document.path());
  auto settings = std::make_unique<FileSettings>();
  const analysis::Standards& standards =
      configuration != nullptr ? configuration->standards() : no_standards_;
  settings->standards = &standards;
  settings->matches = &matches_;
  const auto stack = [&](const Options& options) {
    auto& layers = settings->layers;
    layers.push_back({&options, layers.empty() ? nullptr : &layers.back()});
  };
  const auto new_layer = [&]() -> Options& {
    stack(settings->own_options.emplace_back());
    return settings->own_options.back();
  };

  // A project that has a .luacheckrc expects luacheck's default.
  set(new_layer(), "std", configuration != nullptr ? "max" : "ember", standards);
  if (configuration != nullptr) stack(configuration->options());
  set(new_layer(), "std", implied_standard(document), standards);
  if (configuration != nullptr) {
    for (const Options* section : configuration->sections_for(document.path())) stack(*section);
  }
  Options& flags = new_layer();
  for (const std::string& name : line_.values(Flag::standard)) set(flags, "std", name, standards);
  if (flags.replaces_standards) set(flags, "std", implied_standard(document), standards);
  for (const std::string& list : line_.values(Flag::globals))
    set(flags, "globals", list, standards);
  for (const std::string& list : line_.values(Flag::ignore)) set(flags, "ignore", list, standards);
  return settings;
}

bool for_each_source(const std::string& folder,
                     const std::function<bool(const std::string&)>& action,
                     const Project::Complaint& complain) {
  std::map<std::string, bool> is_folder;
  std::error_code error;
  for (fs::directory_iterator next(folder, error); !error && next != end(next);
       next.increment(error)) {
    const std::string name = next->path().filename();
    std::error_code ignored;
    if (name.starts_with('.')) continue;
    if (!next->is_symlink(ignored) && next->is_directory(ignored)) {
      is_folder.emplace(next->path(), true);
    } else if ((name.ends_with(".lua") || name.ends_with(".ember")) &&
               next->is_regular_file(ignored)) {
      is_folder.emplace(next->path(), false);
    }
  }
  if (error)
    complain({DiagnosticKind::usage, formatted("cannot open '{}': {}", folder, error.message())});
  return std::ranges::all_of(is_folder, [&](const auto& entry) {
    return entry.second ? for_each_source(entry.first, action, complain) : action(entry.first);
  });
}

}  // namespace ember::tools
