// The one door to files, environment variables, processes and native code. Each function here
// checks its permission, charges for the system calls that it makes, and only then acts.
//
// A missing permission is a script error that names the flag. Other failures set `errno`.
#pragma once

#include <cstdio>
#include <optional>
#include <string>
#include <string_view>

#include "stdlib/library.h"
#include "stdlib/module_path.h"
#include "stdlib/resolved_path.h"

namespace ember {

class Access {
public:
  explicit Access(Thread& thread)
      : thread_(thread),
        environment_(environment_of(thread.state)),
        grants_(environment_.options.grants) {}
  explicit Access(const NativeCall& call) : Access(call.thread()) {}

  // `mode` is one of `fopen`'s. For "/dev/stdout" and the like it may give that very stream.
  std::FILE* open_file(std::string_view path, std::string_view mode) const;
  // Source under a module root needs no grant, nor does finding a native module along the first
  // `package.cpath`. Gives nothing, and no error, if it is not allowed.
  std::optional<std::FILE*> open_module(std::string_view path, ModuleKind kind) const;
  bool may_read_current_folder() const;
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
  bool may_load_native_code() const { return grants_.native; }
  // A handle from `dlopen`; or null, and `dlerror` tells why.
  void* open_library(std::string_view path, bool shares_symbols) const;

private:
  std::string system_path(std::string_view path) const;
  std::string resolve(const std::string& path, LastLink last_link) const;
  const GrantedPaths& granted_paths() const;
  bool may_read(const std::string& resolved) const;
  bool may_write(const std::string& resolved) const;
  bool is_module(const std::string& resolved) const;
  bool would_expose(const std::string& source, const std::string& target) const;
  std::FILE* open_stream(const std::string& path, std::string_view mode) const;
  void note_if_empty(std::FILE* stream) const;
  std::string entry_to_change(std::string_view path) const;
  std::string command_to_run(std::string_view command) const;
  [[noreturn]] void refuse(std::string_view action, std::string_view flag) const;

  Thread& thread_;
  Environment& environment_;
  const Grants& grants_;
};

}  // namespace ember
