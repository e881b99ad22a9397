// The table that sums up a tracefile.
#include <algorithm>
#include <array>
#include <vector>

#include "coverage/tracefile.h"
#include "support/format.h"
#include "support/label.h"

namespace ember::coverage {
namespace {

struct Share {
  // Rounded down, so that 100% means all.
  std::string text() const {
    return found == 0 ? "-" : formatted("{}/{} {:>3}%", hit, found, 100 * hit / found);
  }

  std::size_t hit = 0;
  std::size_t found = 0;
};

// A range of missed lines goes on over those that have no code.
std::string missed_lines(const FileRecord& record) {
  constexpr int most_ranges = 5;
  const auto is_missed = [](const auto& line) { return line.second == 0; };
  std::string text;
  auto next = record.lines.begin();
  for (int ranges = 0;; ++ranges) {
    const auto first = std::find_if(next, record.lines.end(), is_missed);
    if (first == record.lines.end()) return text;
    if (ranges == most_ranges) return text + ", ...";
    next = std::find_if_not(first, record.lines.end(), is_missed);
    append_formatted(text, "{}{}", ranges == 0 ? " (missed " : ", ", first->first);
    if (std::prev(next) != first) append_formatted(text, "-{}", std::prev(next)->first);
  }
}

}  // namespace

std::string Tracefile::summary(std::string_view folder) const {
  using Shares = std::array<Share, 3>;
  using Row = std::array<std::string, 4>;
  std::vector<Row> rows = {{"lines", "functions", "branches", "coverage of"}};
  const auto add_row = [&](const Shares& shares, std::string name) {
    rows.push_back({shares[0].text(), shares[1].text(), shares[2].text(), std::move(name)});
  };
  const std::string prefix = folder.empty() ? "" : std::string(folder) + "/";
  Shares totals;
  for (const auto& [path, record] : files_) {
    Shares shares;
    const auto note = [&](std::size_t column, std::uint64_t count) {
      for (Share* share : {&shares[column], &totals[column]}) {
        ++share->found;
        share->hit += count > 0 ? 1 : 0;
      }
    };
    for (const auto& [line, count] : record.lines) note(0, count);
    for (const auto& [name, function] : record.functions) note(1, function.calls);
    for (const auto& [key, count] : record.branches) note(2, count);
    const std::string missed = missed_lines(record);
    add_row(shares, plain_label(path.substr(path.starts_with(prefix) ? prefix.size() : 0)) +
                        (missed.empty() ? "" : missed + ")"));
  }
  if (files_.empty()) return "coverage: no source file was run\n";
  if (files_.size() > 1) add_row(totals, formatted("all {} files", files_.size()));

  std::array<std::size_t, 3> widths{};
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < widths.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  std::string text;
  for (const Row& row : rows) {
    append_formatted(text, "{:>{}}  {:>{}}  {:>{}}  {}\n", row[0], widths[0], row[1], widths[1],
                     row[2], widths[2], row[3]);
  }
  return text;
}

}  // namespace ember::coverage
