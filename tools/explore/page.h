// Puts the page together: the files of share/explore, and the data that its script shows.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ember::tools {

struct PageFiles {
  std::string_view html;
  std::string_view style;
  std::string_view script;
};
extern const PageFiles page_files;

// It becomes a JSON block with the id "NAME-data".
struct PageData {
  std::string_view name;
  std::string_view json;  // Empty if there is none.
};

std::string make_page(const std::vector<PageData>& data);

}  // namespace ember::tools
