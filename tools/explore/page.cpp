// Two comments in page.html mark where the stylesheet, the data and the script go.
#include "explore/page.h"

#include <cassert>

#include "support/format.h"

namespace ember::tools {
namespace {

// Only a `<` can end a script element or change how it is read. In JSON it stands only in strings,
// where an escape means the same.
void append_inert(std::string& page, std::string_view json) {
  for (auto at = json.find('<'); at != json.npos; at = json.find('<')) {
    (page += json.substr(0, at)) += "\\u003c";
    json.remove_prefix(at + 1);
  }
  page += json;
}

// Removes the marker too.
std::string_view take_until(std::string_view& html, std::string_view marker) {
  const std::string_view before = html.substr(0, html.find(marker));
  assert(before.size() < html.size() && "page.html has the marker");
  html.remove_prefix(before.size() + marker.size());
  return before;
}

}  // namespace

std::string make_page(const std::vector<PageData>& data) {
  std::string_view html = page_files.html;
  std::string page(take_until(html, "<!-- style -->"));
  append_formatted(page, "<style>\n{}</style>", page_files.style);
  page += take_until(html, "<!-- data and script -->");
  for (const auto& [name, json] : data) {
    if (json.empty()) continue;
    append_formatted(page, R"(<script type="application/json" id="{}-data">)", name);
    append_inert(page, json);
    page += "</script>\n";
  }
  append_formatted(page, "<script>\n{}</script>{}", page_files.script, html);
  return page;
}

}  // namespace ember::tools
