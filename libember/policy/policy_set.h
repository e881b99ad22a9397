// The scripts that POLICY names: policies, their tests, and the helpers that they require. Each is
// compiled once, and its bytecode is shared by every run.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "bytecode/prototype.h"
#include "engine/modules.h"
#include "policy/finding.h"
#include "policy/options.h"

namespace ember::policy {

using SharedProgram = std::shared_ptr<const Program>;

struct Script {
  std::string path;
  std::string name;    // The path within POLICY's folder: "kubernetes/images.ember".
  std::string folder;  // The path's own.
  SharedProgram program{};
};

// The name without its extension.
std::string_view stem_of(std::string_view name);

class PolicySet {
public:
  // `path` is a folder or a script. A script that does not compile is left out, and is a failure.
  PolicySet(const std::string& path, bool wants_tests, FileReader read_file);

  // What `require(name)` loads for the script: a file under its own folder, or under POLICY's. It
  // is null if there is none, and a DiagnosticError if that does not compile. Any thread may ask.
  SharedProgram find_helper(const Script& script, std::string_view name) const;
  // Those that have been required so far and, if tests are wanted, all in the folder. One may come
  // twice.
  std::vector<SharedProgram> helpers() const;

  std::vector<Script> policies;
  std::vector<Script> tests;
  std::vector<Judgement> failures;

private:
  struct HelperFolder {
    std::unique_ptr<ModuleFinder> finder;
    std::map<std::string, SharedProgram> found;  // By module name.
  };

  void add_folder(bool wants_tests);
  void add_script_and_tests(const std::string& path, bool wants_tests);
  void add(const std::string& path, std::string name, bool wants_tests);
  SharedProgram compile_file(const std::string& path) const;

  std::string root_;
  FileReader read_file_;
  std::vector<Script> listed_helpers_;
  mutable std::mutex mutex_;  // For the next.
  mutable std::map<std::string, HelperFolder> helper_folders_;
};

}  // namespace ember::policy
