// Follows a path one name at a time, as the system would.
#include "stdlib/resolved_path.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>

namespace ember {
namespace {

constexpr int max_links = 40;  // As many as Linux follows.

// The link for an open pipe or socket holds a description, such as "pipe:[12]", and not a path.
bool is_nameless(std::string_view link, char first_of_target) {
  return first_of_target != '/' && link.starts_with("/proc/") &&
         link.substr(0, link.rfind('/')).ends_with("/fd");
}

}  // namespace

std::string resolve_path(State& state, const std::string& path, LastLink last_link) {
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
    state.charge(1);
    if (name == ".." && !resolved.empty()) resolved.erase(resolved.rfind('/'));
    if (name.empty() || name == "." || name == "..") continue;

    const std::size_t parent_size = resolved.size();
    resolved += '/' + name;
    if (end == rest.size() && last_link == LastLink::keep) break;
    state.charge(system_call_cost + static_cast<Integer>(resolved.size()));
    const ssize_t size = readlink(resolved.c_str(), buffer.data(), buffer.size());
    if (size <= 0 || is_nameless(resolved, buffer[0])) continue;
    if (++links > max_links) return {};
    rest.replace(0, end, buffer.data(), static_cast<std::size_t>(size));
    resolved.resize(buffer[0] == '/' ? 0 : parent_size);
    start = 0;
  }
  return resolved.empty() ? "/" : resolved;
}

bool is_within(std::string_view path, std::string_view root) {
  if (root.empty() || !path.starts_with(root)) return false;
  return path.size() == root.size() || root == "/" || path[root.size()] == '/';
}

bool is_within_any(std::string_view path, const std::vector<std::string>& roots) {
  return std::any_of(roots.begin(), roots.end(),
                     [&](const std::string& root) { return is_within(path, root); });
}

}  // namespace ember
