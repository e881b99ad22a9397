// Decides what a script may touch. A path is judged after `..` and every link in it are resolved,
// and under a limited grant it is the resolved path that gets opened.
#include "stdlib/access.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <memory>

#include "stdlib/standard_streams.h"
#include "support/format.h"

namespace ember {
namespace {

constexpr int creation_cost = 20 * system_call_cost;
constexpr int process_cost = 100'000;
constexpr std::size_t max_command = 128 * 1024;  // Linux refuses an argument this long.
constexpr std::size_t max_own_files = 256;
// Debian keeps one copy of a library for all versions of Lua, and links to it from the others.
constexpr std::string_view system_modules = "/usr/share/lua/";

// The text as the C library will see it: up to the first NUL.
std::string c_string(std::string_view text, std::size_t limit) {
  text = text.substr(0, limit);
  return std::string(text.substr(0, text.find('\0')));
}

// "lib/?.lua" gives "lib/".
std::string_view template_root(std::string_view pattern) {
  if (pattern.starts_with(system_modules)) return system_modules;
  const std::size_t mark = pattern.find('?');
  if (mark == std::string_view::npos) return pattern;
  const std::size_t slash = pattern.rfind('/', mark);
  return slash == std::string_view::npos ? "." : pattern.substr(0, slash + 1);
}

// Resolving loses two things that make the system refuse a path: being empty, and a last slash.
std::string path_to_use(std::string_view path, const std::string& resolved) {
  const std::string written = c_string(path, PATH_MAX);
  if (written.empty()) return "";
  return written.ends_with('/') ? resolved + '/' : resolved;
}

// Whether `require` could come to this very name from a path, for a module with a plain name.
bool fits_a_template(std::string_view name, std::string_view path) {
  bool fits = false;
  for_each_template(path, [&](std::string_view pattern) {
    const std::size_t mark = pattern.find('?');
    if (mark == std::string_view::npos) return !(fits = name == pattern);
    const std::string_view before = pattern.substr(0, mark);
    const std::string_view after = pattern.substr(mark + 1);
    if (name.size() < before.size() + after.size()) return true;
    const std::string_view module = name.substr(before.size(), name.size() - pattern.size() + 1);
    fits = name.starts_with(before) && name.ends_with(after) && !module.starts_with('/') &&
           module.find('.') == std::string_view::npos;
    return !fits;
  });
  return fits;
}

bool is_module_name(std::string_view path) {
  return path.ends_with(".ember") || path.ends_with(".lua") || path.ends_with(".embc");
}

// Opening one of these names anew would give a second buffer, and for a file a second offset.
std::FILE* standard_stream_named(std::string_view path) {
  if (path == "/dev/stdout" || path == "/dev/fd/1" || path == "/proc/self/fd/1") return stdout;
  if (path == "/dev/stderr" || path == "/dev/fd/2" || path == "/proc/self/fd/2") return stderr;
  return nullptr;
}

// All zeros for a file that is not there.
struct statx status_of(int folder, const char* path, int flags) {
  struct statx status{};
  statx(folder, path, flags, STATX_TYPE | STATX_INO | STATX_SIZE | STATX_BTIME, &status);
  return status;
}

FileIdentity identity_of(const struct statx& status) {
  return {{std::uint64_t{status.stx_dev_major} << 32 | status.stx_dev_minor, status.stx_ino,
           static_cast<std::uint64_t>(status.stx_btime.tv_sec), status.stx_btime.tv_nsec}};
}

// Whether something at or under one of the paths can be at or under the other.
bool overlaps_any(std::string_view path, const std::vector<std::string>& roots) {
  return std::ranges::any_of(roots, [&](const std::string& root) {
    return is_within(path, root) || is_within(root, path);
  });
}

bool is_process_file(std::string_view path, std::string_view name) {
  return path.starts_with("/proc/") && path.ends_with(name);
}

bool may_be_in_proc(std::FILE* stream) {
  struct statfs system{};
  return fstatfs(fileno(stream), &system) != 0 || system.f_type == PROC_SUPER_MAGIC;
}

struct Closer {
  void operator()(std::FILE* stream) const { std::fclose(stream); }
};

}  // namespace

void Access::refuse(std::string_view action, std::string_view flag) const {
  set_error_message(thread_, formatted("permission denied: {} needs {}", action, flag), 1);
  thread_.state.error.kind = DiagnosticKind::permission;
  raise_pending_error(thread_);
}

std::string Access::system_path(std::string_view path) const {
  std::string text = c_string(path, PATH_MAX);
  thread_.state.charge(4 * system_call_cost + static_cast<Integer>(text.size()));
  return text;
}

std::string Access::resolve(const std::string& path, LastLink last_link) const {
  return resolve_path(thread_.state, path, last_link);
}

const GrantedPaths& Access::granted_paths() const {
  if (environment_.granted_paths) return *environment_.granted_paths;
  GrantedPaths paths;
  const auto add = [&](std::vector<std::string>& roots, std::string_view root) {
    if (!root.empty()) roots.push_back(resolve(std::string(root), LastLink::follow));
  };
  for (const std::string& root : grants_.read.only) add(paths.read, root);
  for (const std::string& root : grants_.write.only) add(paths.write, root);
  std::string_view previous;
  for_each_template(environment_.options.module_path, [&](std::string_view pattern) {
    const std::string_view root = template_root(pattern);
    if (root != std::exchange(previous, root)) add(paths.modules, root);
    return true;
  });
  return environment_.granted_paths.emplace(std::move(paths));
}

// Two files under /proc would hand over what other grants guard.
bool Access::may_read(const std::string& resolved) const {
  if (is_process_file(resolved, "/environ") && !grants_.environment.all) return false;
  if (is_process_file(resolved, "/mem") && !grants_.run) return false;
  return grants_.read.all || is_within_any(resolved, granted_paths().read);
}

bool Access::may_write(const std::string& resolved) const {
  if (is_process_file(resolved, "/mem") && !grants_.run) return false;
  const GrantedPaths& paths = granted_paths();
  return grants_.write.all || is_within_any(resolved, paths.write);
}

bool Access::is_module(const std::string& resolved) const {
  return is_module_name(resolved) && is_within_any(resolved, granted_paths().modules);
}

bool Access::may_read_current_folder() const {
  if (grants_.read.all || grants_.read.only.empty()) return grants_.read.all;
  return may_read(resolve(".", LastLink::follow));
}

// Opening a FIFO waits for its other end.
std::FILE* Access::open_stream(const std::string& path, std::string_view mode) const {
  std::string flags(mode.substr(0, mode.find('b')));
  // As in Lua, the commands that a trusted script runs inherit its files.
  if (!environment_.options.trusted) flags += 'e';
  before_system_call(thread_.state);
  while (true) {
    thread_.state.check_interrupt();
    std::FILE* stream = std::fopen(path.c_str(), flags.c_str());
    if (stream != nullptr || errno != EINTR) return stream;
  }
}

void Access::note_if_empty(std::FILE* stream) const {
  const struct statx status = status_of(fileno(stream), "", AT_EMPTY_PATH);
  if (!S_ISREG(status.stx_mode) || status.stx_size != 0) return;
  std::vector<FileIdentity>& files = environment_.own_files;
  if (files.size() == max_own_files) files.erase(files.begin());
  files.push_back(identity_of(status));
}

std::FILE* Access::open_file(std::string_view path, std::string_view mode) const {
  const bool updates = mode.find('+') != std::string_view::npos;
  const bool reads = mode.starts_with('r') || updates;
  const bool writes = !mode.starts_with('r') || updates;
  const bool unlimited = (!reads || grants_.read.all) && (!writes || grants_.write.all);
  const std::string name = system_path(path);
  const auto judge = [&] {
    const std::string resolved = resolve(name, LastLink::follow);
    if (writes && !may_write(resolved)) {
      refuse(formatted("writing '{}'", name), unlimited ? "--allow-all" : "--allow-write");
    }
    if (reads && !may_read(resolved)) {
      refuse(formatted("reading '{}'", name), unlimited ? "--allow-all" : "--allow-read");
    }
    return path_to_use(name, resolved);
  };
  if (writes) thread_.state.charge(creation_cost);
  const std::string judged = unlimited ? name : judge();
  if (!reads && !environment_.options.trusted && standard_stream_named(name) != nullptr) {
    return standard_stream_named(name);
  }
  std::unique_ptr<std::FILE, Closer> stream(open_stream(judged, mode));
  if (!stream) return nullptr;
  // Only /proc can be refused now, and asking the open file is quicker than resolving its path.
  if (unlimited && !(grants_.run && grants_.environment.all) && may_be_in_proc(stream.get()))
    judge();
  if (writes && !grants_.read.all) note_if_empty(stream.get());
  return stream.release();
}

std::optional<std::FILE*> Access::open_module(std::string_view path, ModuleKind kind) const {
  const std::string name = system_path(path);
  if (environment_.options.trusted ||
      (kind == ModuleKind::native &&
       (grants_.native || fits_a_template(name, environment_.options.native_module_path)))) {
    return open_stream(name, "r");
  }
  if (name.empty() || (grants_.read.all && access(name.c_str(), R_OK) != 0)) return nullptr;
  const std::string resolved = resolve(name, LastLink::follow);
  if (!is_module(resolved) && !may_read(resolved)) return std::nullopt;
  return open_stream(resolved, "r");
}

std::string Access::entry_to_change(std::string_view path) const {
  const std::string name = system_path(path);
  std::string resolved = resolve(name, LastLink::keep);
  if (!may_write(resolved)) refuse(formatted("changing '{}'", name), "--allow-write");
  return resolved;
}

bool Access::remove_file(std::string_view path) const {
  const std::string resolved = entry_to_change(path);
  return std::remove(
             (grants_.write.all ? system_path(path) : path_to_use(path, resolved)).c_str()) == 0;
}

// Whether a move could let a script read what it cannot read now, in this run or in a later one.
bool Access::would_expose(const std::string& source, const std::string& target) const {
  const GrantedPaths& paths = granted_paths();
  const struct statx status = status_of(AT_FDCWD, source.c_str(), AT_SYMLINK_NOFOLLOW);
  const auto leads_to_root = [&](const std::string& root) { return is_within(root, target); };
  // A link is judged by where it leads, unless a later run takes that place for a root.
  if (S_ISLNK(status.stx_mode) && (std::ranges::any_of(paths.read, leads_to_root) ||
                                   std::ranges::any_of(paths.modules, leads_to_root))) {
    return true;
  }
  if (status.stx_mode == 0 || may_read(source)) return false;
  if (std::ranges::count(environment_.own_files, identity_of(status)) > 0) return false;
  if (S_ISDIR(status.stx_mode)) {
    return overlaps_any(target, paths.read) ||
           (overlaps_any(target, paths.modules) && !is_within_any(source, paths.modules));
  }
  if (is_module(source)) return false;
  // Any folder may be a root of modules for another run.
  return is_within_any(target, paths.read) || is_module(target) ||
         (is_module_name(target) && !is_module_name(source));
}

bool Access::rename_file(std::string_view from, std::string_view to) const {
  const std::string source = entry_to_change(from);
  const std::string target = entry_to_change(to);
  if (!grants_.read.all && would_expose(source, target)) {
    refuse(formatted("moving '{}' to a readable place", system_path(from)), "--allow-read");
  }
  if (grants_.write.all)
    return std::rename(system_path(from).c_str(), system_path(to).c_str()) == 0;
  return std::rename(path_to_use(from, source).c_str(), path_to_use(to, target).c_str()) == 0;
}

std::string Access::create_temporary_file() const {
  std::string name = environment_.options.trusted ? "/tmp/lua_XXXXXX" : "/tmp/ember_XXXXXX";
  if (!may_write(resolve(name, LastLink::keep))) refuse("a file in /tmp", "--allow-write");
  thread_.state.charge(creation_cost);
  const int descriptor = mkstemp(name.data());
  if (descriptor < 0) return {};
  close(descriptor);
  return name;
}

std::FILE* Access::open_temporary_file() const {
  const std::string name = create_temporary_file();
  if (name.empty()) return nullptr;
  std::FILE* stream = open_stream(name, "r+");
  unlink(name.c_str());
  return stream;
}

const char* Access::environment_variable(std::string_view name) const {
  const std::string text = c_string(name, max_command);
  thread_.state.charge(20 + static_cast<Integer>(text.size()));
  const Grant& grant = grants_.environment;
  if (!grant.all && std::find(grant.only.begin(), grant.only.end(), text) == grant.only.end()) {
    refuse(formatted("reading the variable '{}'", excerpt_of(text)), "--allow-env");
  }
  return std::getenv(text.c_str());
}

std::string Access::command_to_run(std::string_view command) const {
  if (!grants_.run) refuse("running a command", "--allow-run");
  thread_.state.charge(process_cost);
  if (!environment_.options.trusted) {
    // The command's output must come after the script's, and it may read what the script wrote.
    before_system_call(thread_.state);
    std::fflush(nullptr);
  }
  environment_.output_line_is_open = environment_.error_line_is_open = true;
  return c_string(command, max_command);
}

// While it waits, `system` leaves Ctrl-C to the command.
int Access::run_command(std::optional<std::string_view> command) const {
  const std::string text = command_to_run(command.value_or(""));
  environment_.command_ended = std::chrono::steady_clock::time_point::max();
  // NOLINTNEXTLINE(bugprone-command-processor): `os.execute` is defined to use the shell.
  const int status = std::system(command ? text.c_str() : nullptr);
  environment_.command_ended = std::chrono::steady_clock::now();
  thread_.state.meter.check_clock();
  thread_.state.charge(0);
  return status;
}

std::FILE* Access::open_process(std::string_view command, bool writing) const {
  const std::string text = command_to_run(command);
  if (environment_.options.trusted) std::fflush(nullptr);
  // NOLINTNEXTLINE(bugprone-command-processor): `io.popen` is defined to use the shell.
  return popen(text.c_str(), writing ? "we" : "re");
}

void* Access::open_library(std::string_view path, bool shares_symbols) const {
  const std::string name = system_path(path);
  if (!grants_.native) refuse(formatted("loading the library '{}'", name), "--allow-native");
  auto& libraries = environment_.native_libraries;
  if (const auto known = libraries.find(name); known != libraries.end()) return known->second;
  thread_.state.charge(creation_cost);
  before_system_call(thread_.state);
  void* library = dlopen(name.c_str(), RTLD_NOW | (shares_symbols ? RTLD_GLOBAL : RTLD_LOCAL));
  if (library == nullptr) return nullptr;
  environment_.flushes_each_print = true;
  return libraries[name] = library;
}

void Access::check_debug(std::string_view action) const {
  if (!may_debug()) refuse(action, "--allow-debug");
}

}  // namespace ember
