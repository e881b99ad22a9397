// A script's name tells its role.
#include "policy/policy_set.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <iterator>

#include "compiler/compiler.h"
#include "engine/any_chunk.h"
#include "policy/folders.h"
#include "stdlib/module_path.h"
#include "support/format.h"

namespace ember::policy {
namespace {

constexpr std::array<std::string_view, 3> extensions = {".ember", ".lua", ".embc"};
constexpr std::string_view test_suffix = "_test";

bool is_script(std::string_view path) {
  return std::ranges::any_of(extensions, [&](auto each) { return path.ends_with(each); });
}

bool is_helper(std::string_view name) {
  return name.starts_with('_') || name.find("/_") != name.npos;
}

bool is_test(std::string_view name) { return stem_of(name).ends_with(test_suffix); }

// With its final slash. It is empty for the current folder.
std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

}  // namespace

std::string_view stem_of(std::string_view name) {
  return is_script(name) ? name.substr(0, name.rfind('.')) : name;
}

PolicySet::PolicySet(const std::string& path, bool wants_tests, FileReader read_file)
    : read_file_(std::move(read_file)) {
  if (is_folder(path)) {
    root_ = tidy_path(path.ends_with('/') ? path : path + "/");
    add_folder(wants_tests);
  } else {
    root_ = folder_of(tidy_path(path));
    add_script_and_tests(tidy_path(path), wants_tests);
  }
}

void PolicySet::add_folder(bool wants_tests) {
  for (const auto& [path, problem, is_folder] : list_files(root_)) {
    if (!is_folder && !is_script(path)) continue;
    if (problem.empty()) {
      add(path, path.substr(path.starts_with(root_) ? root_.size() : 0), wants_tests);
    } else {
      failures.push_back(failure_of(
          path, {.message = formatted("cannot read it: {}", problem), .place = Place{path}}));
    }
  }
}

// Either of `x.lua` and `x_test.lua` brings the other along for testing.
void PolicySet::add_script_and_tests(const std::string& path, bool wants_tests) {
  if (std::error_code error; !std::filesystem::exists(path, error)) {
    throw DiagnosticError({DiagnosticKind::usage, formatted("there is no policy at '{}'", path)});
  }
  add(path, path.substr(root_.size()), wants_tests);
  std::string_view stem = stem_of(path);
  if (is_test(path)) stem.remove_suffix(test_suffix.size());
  for (const std::string_view extension : extensions) {
    const std::string other =
        formatted("{}{}{}", stem, is_test(path) ? "" : test_suffix, extension);
    std::error_code error;
    if (wants_tests && std::filesystem::exists(other, error)) {
      add(other, other.substr(root_.size()), true);
    }
  }
}

void PolicySet::add(const std::string& path, std::string name, bool wants_tests) {
  std::vector<Script>& scripts = is_test(name)     ? tests
                                 : is_helper(name) ? listed_helpers_
                                                   : policies;
  if (&scripts != &policies && !wants_tests) return;
  try {
    SharedProgram program = compile_file(path);
    scripts.push_back({path, std::move(name), folder_of(path), std::move(program)});
  } catch (const DiagnosticError& error) {
    failures.push_back(failure_of(path, finding_for(error.diagnostic)));
  }
}

SharedProgram PolicySet::compile_file(const std::string& path) const {
  const SourcePointer source = read_file_(path);
  AnyChunk chunk = read_any_chunk(*source->text, source->name, SourceForm::file);
  const auto* tree = std::get_if<ast::Chunk>(&chunk);
  return std::make_shared<const Program>(tree != nullptr ? compile(*tree)
                                                         : std::get<Program>(std::move(chunk)));
}

SharedProgram PolicySet::find_helper(const Script& script, std::string_view name) const {
  // One file must not have endless names, each with its own copy.
  std::string module(name);
  std::ranges::replace(module, '/', '.');
  if (module.starts_with('.') || module.find("..") != module.npos) return nullptr;

  const std::lock_guard lock(mutex_);
  HelperFolder& folder = helper_folders_[script.folder];
  if (const auto known = folder.found.find(module); known != folder.found.end()) {
    return known->second;
  }
  if (!folder.finder) {
    SessionOptions search;
    search.module_path = search.native_module_path = "";
    ember::add_folder(*search.module_path, script.folder, ModuleKind::source);
    ember::add_folder(*search.module_path, root_, ModuleKind::source);
    folder.finder = std::make_unique<ModuleFinder>(search);
  }
  const std::optional<std::string> path = folder.finder->find(module);
  if (!path) return nullptr;
  return folder.found.emplace(module, compile_file(tidy_path(*path))).first->second;
}

std::vector<SharedProgram> PolicySet::helpers() const {
  const std::lock_guard lock(mutex_);
  std::vector<SharedProgram> programs;
  std::ranges::transform(listed_helpers_, std::back_inserter(programs), &Script::program);
  for (const auto& [path, folder] : helper_folders_) {
    for (const auto& [name, program] : folder.found) programs.push_back(program);
  }
  return programs;
}

}  // namespace ember::policy
