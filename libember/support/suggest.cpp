// Edit distance between names.
#include "support/suggest.h"

#include <algorithm>
#include <array>

#include "support/format.h"

namespace ember {
namespace {

constexpr std::size_t longest_name = 48;
// An edit costs more than any number of differences in case.
constexpr std::size_t edit_cost = longest_name + 1;

char lower(char letter) { return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter; }

// The edits are inserting, deleting or replacing a letter, and swapping two neighbours.
std::size_t distance(std::string_view from, std::string_view to) {
  std::array<std::array<std::size_t, longest_name + 1>, 3> rows{};
  for (std::size_t j = 0; j <= to.size(); ++j) rows[0][j] = j * edit_cost;
  for (std::size_t i = 1; i <= from.size(); ++i) {
    auto& row = rows[i % 3];
    const auto& previous = rows[(i - 1) % 3];
    row[0] = i * edit_cost;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      const char left = from[i - 1];
      const char right = to[j - 1];
      const std::size_t replacing = lower(left) != lower(right) ? edit_cost : left != right ? 1 : 0;
      row[j] =
          std::min({previous[j] + edit_cost, row[j - 1] + edit_cost, previous[j - 1] + replacing});
      if (i > 1 && j > 1 && left == to[j - 2] && from[i - 2] == right) {
        row[j] = std::min(row[j], rows[(i - 2) % 3][j - 2] + edit_cost);
      }
    }
  }
  return rows[from.size() % 3][to.size()];
}

// One for every three letters: any two very short names are near each other, to no purpose.
std::size_t edits_allowed(std::string_view name) {
  return std::min<std::size_t>(name.size() / 3, 3);
}

}  // namespace

NearestName::NearestName(std::string_view misspelt)
    : misspelt_(misspelt.substr(0, longest_name + 1)),
      best_distance_((edits_allowed(misspelt) + 1) * edit_cost - 1) {}

void NearestName::consider(std::string_view candidate) {
  if (exhausted()) return;
  --candidates_left_;
  const std::size_t longer = std::max(candidate.size(), misspelt_.size());
  const std::size_t shorter = std::min(candidate.size(), misspelt_.size());
  if (longer > longest_name || longer - shorter > edits_allowed(misspelt_)) return;
  const std::size_t found = distance(misspelt_, candidate);
  if (found == 0 || found > best_distance_) return;
  if (found == best_distance_ && !best_.empty() && best_ <= candidate) return;
  best_ = candidate;
  best_distance_ = found;
}

void NearestName::suggest(Diagnostic& diagnostic, Span span) const {
  if (best_.empty()) return;
  diagnostic.help = formatted("did you mean `{}`?", best_);
  const SourcePointer& source = diagnostic.location.source;
  if (!source || !source->text || span.end > source->text->size()) return;
  if (std::string_view(*source->text).substr(0, span.end).ends_with(misspelt_)) {
    span.begin = span.end - static_cast<std::uint32_t>(misspelt_.size());
    diagnostic.fix = Fix{span, best_};
  }
}

}  // namespace ember
