// Decides what a script may touch. A path is judged after `..` and every link in it are resolved,
// and under a limited grant it is the resolved path that gets opened.
#include "stdlib/access.h"

#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <memory>

#include "support/format.h"

namespace ember {
namespace {

constexpr int creation_cost = 20 * system_call_cost;
constexpr int process_cost = 100'000;
constexpr int max_links = 40;                    // As many as Linux follows.
constexpr std::size_t max_command = 128 * 1024;  // Linux refuses an argument this long.
constexpr std::string_view temporary_pattern = "/tmp/ember_XXXXXX";
// Debian keeps one copy of a library for all versions of Lua, and links to it from the others.
constexpr std::string_view system_modules = "/usr/share/lua/";

// The text as the C library will see it: up to the first NUL.
std::string c_string(std::string_view text, std::size_t limit) {
  text = text.substr(0, limit);
  return std::string(text.substr(0, text.find('\0')));
}

bool is_within(std::string_view path, std::string_view root) {
  if (root.empty() || !path.starts_with(root)) return false;
  return path.size() == root.size() || root == "/" || path[root.size()] == '/';
}

bool is_within_any(std::string_view path, const std::vector<std::string>& roots) {
  return std::any_of(roots.begin(), roots.end(),
                     [&](const std::string& root) { return is_within(path, root); });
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

bool is_module_name(std::string_view path) {
  return path.ends_with(".ember") || path.ends_with(".lua") || path.ends_with(".embc");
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
  set_error_message(call_.thread(), formatted("permission denied: {} needs {}", action, flag), 1);
  call_.state().error.kind = DiagnosticKind::permission;
  raise_pending_error(call_.thread());
}

std::string Access::system_path(std::string_view path) const {
  std::string text = c_string(path, PATH_MAX);
  call_.state().charge(4 * system_call_cost + static_cast<Integer>(text.size()));
  return text;
}

// Unlike `realpath`, this also resolves a path that does not exist yet, and a link to one. It gives
// an empty path, which is under no root, if it cannot tell.
std::string Access::resolve(const std::string& path, LastLink last_link) const {
  std::array<char, PATH_MAX> buffer;
  std::string resolved;
  if (!path.starts_with('/')) {
    if (getcwd(buffer.data(), buffer.size()) == nullptr) return {};
    if (buffer[1] != '\0') resolved = buffer.data();
  }
  std::string rest = path;
  int links = 0;
  for (std::size_t start = 0; start < rest.size();) {
    const std::size_t end = std::min(rest.find('/', start), rest.size());
    const std::string name = rest.substr(start, end - start);
    start = end + 1;
    call_.state().charge(1);
    if (name == ".." && !resolved.empty()) resolved.erase(resolved.rfind('/'));
    if (name.empty() || name == "." || name == "..") continue;

    const std::size_t parent_size = resolved.size();
    resolved += '/' + name;
    if (end == rest.size() && last_link == LastLink::keep) break;
    call_.state().charge(system_call_cost + static_cast<Integer>(resolved.size()));
    const ssize_t size = readlink(resolved.c_str(), buffer.data(), buffer.size());
    if (size <= 0) continue;
    if (++links > max_links) return {};
    rest.replace(0, end, buffer.data(), static_cast<std::size_t>(size));
    resolved.resize(buffer[0] == '/' ? 0 : parent_size);
    start = 0;
  }
  return resolved.empty() ? "/" : resolved;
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
  if (writes) call_.state().charge(creation_cost);
  const std::array<char, 4> closed_on_exec = {mode.front(), 'e', updates ? '+' : '\0', '\0'};
  if (!unlimited) return std::fopen(judge().c_str(), closed_on_exec.data());

  // Only /proc can be refused now, and asking the open file is quicker than resolving its path.
  std::unique_ptr<std::FILE, Closer> stream(std::fopen(name.c_str(), closed_on_exec.data()));
  if (stream && !(grants_.run && grants_.environment.all) && may_be_in_proc(stream.get())) judge();
  return stream.release();
}

std::optional<std::FILE*> Access::open_module(std::string_view path) const {
  const std::string name = system_path(path);
  if (name.empty() || (grants_.read.all && access(name.c_str(), R_OK) != 0)) return nullptr;
  const std::string resolved = resolve(name, LastLink::follow);
  const bool is_module =
      is_module_name(resolved) && is_within_any(resolved, granted_paths().modules);
  if (!is_module && !may_read(resolved)) return std::nullopt;
  return std::fopen(resolved.c_str(), "re");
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

bool Access::rename_file(std::string_view from, std::string_view to) const {
  const std::string source = entry_to_change(from);
  const std::string target = entry_to_change(to);
  // Moving a file must not be a way to read it.
  const std::vector<std::string>& readable = granted_paths().read;
  const bool exposes = std::any_of(readable.begin(), readable.end(), [&](const std::string& root) {
    return is_within(target, root) || is_within(root, target);
  });
  if (exposes && !may_read(source)) {
    refuse(formatted("moving '{}' to a readable place", system_path(from)), "--allow-read");
  }
  if (grants_.write.all)
    return std::rename(system_path(from).c_str(), system_path(to).c_str()) == 0;
  return std::rename(path_to_use(from, source).c_str(), path_to_use(to, target).c_str()) == 0;
}

std::string Access::create_temporary_file() const {
  std::string name(temporary_pattern);
  if (!may_write(resolve(name, LastLink::keep))) refuse("a file in /tmp", "--allow-write");
  call_.state().charge(creation_cost);
  const int descriptor = mkstemp(name.data());
  if (descriptor < 0) return {};
  close(descriptor);
  return name;
}

std::FILE* Access::open_temporary_file() const {
  const std::string name = create_temporary_file();
  if (name.empty()) return nullptr;
  std::FILE* stream = std::fopen(name.c_str(), "r+e");
  unlink(name.c_str());
  return stream;
}

const char* Access::environment_variable(std::string_view name) const {
  const std::string text = c_string(name, max_command);
  call_.state().charge(20 + static_cast<Integer>(text.size()));
  const Grant& grant = grants_.environment;
  if (!grant.all && std::find(grant.only.begin(), grant.only.end(), text) == grant.only.end()) {
    refuse(formatted("reading the variable '{}'", excerpt_of(text)), "--allow-env");
  }
  return std::getenv(text.c_str());
}

std::string Access::command_to_run(std::string_view command) const {
  if (!grants_.run) refuse("running a command", "--allow-run");
  call_.state().charge(process_cost);
  // The command's output must come after the script's, and it may read what the script wrote.
  flush_standard_output();
  std::fflush(nullptr);
  return c_string(command, max_command);
}

int Access::run_command(std::optional<std::string_view> command) const {
  const std::string text = command_to_run(command.value_or(""));
  return std::system(command ? text.c_str() : nullptr);
}

std::FILE* Access::open_process(std::string_view command, bool writing) const {
  return popen(command_to_run(command).c_str(), writing ? "we" : "re");
}

void Access::check_debug(std::string_view action) const {
  if (!may_debug()) refuse(action, "--allow-debug");
}

}  // namespace ember
