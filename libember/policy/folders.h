// Listing the files under a folder.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace ember::policy {

struct ListedFile {
  std::string path;
  std::string problem{};   // Why it cannot be read, if that is known already.
  bool is_folder = false;  // Only one with a problem is listed.
};

bool is_folder(const std::string& path);

// Everything but `.git`, at any depth, in the order of the names' bytes. It follows links, and
// enters no folder twice. It leaves out each file or folder whose path `is_excluded` accepts.
using PathFilter = std::function<bool(const std::string& path)>;
std::vector<ListedFile> list_files(const std::string& folder, const PathFilter& is_excluded = {});

// Whether the shell pattern matches the path, or its last parts.
bool path_matches(const std::string& path, std::string pattern);

// "a/b" for "./a/b", since a CI service matches paths by their text.
std::string tidy_path(std::string path);

}  // namespace ember::policy
