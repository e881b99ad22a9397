// The one door to files, environment variables and processes. Each function here checks its
// permission, charges for the system calls that it makes, and only then acts.
//
// A missing permission is a script error that names the flag. Other failures set `errno`.
#pragma once

#include <algorithm>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>

#include "stdlib/library.h"

namespace ember {

// In instructions.
inline constexpr int system_call_cost = 100;

// Visits the parts of a path like "?.lua;lib/?.lua" while `visit` gives true.
template <typename Visitor>
void for_each_template(std::string_view path, Visitor visit) {
  for (std::size_t start = 0; start <= path.size();) {
    const std::size_t end = std::min(path.find(';', start), path.size());
    if (!visit(path.substr(start, end - start))) return;
    start = end + 1;
  }
}

class Access {
public:
  explicit Access(const NativeCall& call)
      : call_(call), environment_(environment_of(call)), grants_(environment_.options.grants) {}

  // `mode` is one of `fopen`'s.
  std::FILE* open_file(std::string_view path, std::string_view mode) const;
  // Source under a module root needs no grant. Gives nothing, and no error, if it is not allowed.
  std::optional<std::FILE*> open_module(std::string_view path) const;
  bool remove_file(std::string_view path) const;
  bool rename_file(std::string_view from, std::string_view to) const;
  // Creates an empty file, and gives its name; or an empty name.
  std::string create_temporary_file() const;
  std::FILE* open_temporary_file() const;

  const char* environment_variable(std::string_view name) const;

  // A wait status. With no command, whether there is a shell.
  int run_command(std::optional<std::string_view> command) const;
  std::FILE* open_process(std::string_view command, bool writing) const;

  bool may_debug() const { return grants_.debug; }
  void check_debug(std::string_view action) const;

private:
  // A link at the very end is followed for its contents, but not when it is renamed or removed.
  enum class LastLink : std::uint8_t { follow, keep };

  std::string system_path(std::string_view path) const;
  std::string resolve(const std::string& path, LastLink last_link) const;
  const GrantedPaths& granted_paths() const;
  bool may_read(const std::string& resolved) const;
  bool may_write(const std::string& resolved) const;
  std::string entry_to_change(std::string_view path) const;
  std::string command_to_run(std::string_view command) const;
  [[noreturn]] void refuse(std::string_view action, std::string_view flag) const;

  NativeCall call_;
  Environment& environment_;
  const Grants& grants_;
};

}  // namespace ember
