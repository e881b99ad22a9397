#include "profiler/setbacks.h"

#include <algorithm>
#include <tuple>

#include "profiler/report.h"
#include "support/format.h"
#include "support/label.h"

namespace ember::profiler {
namespace {

constexpr std::size_t max_events = 64;
constexpr std::size_t most_shown_of_a_kind = 2;

std::string times(std::uint64_t count) {
  return count == 1 ? "once" : grouped_digits(count) + " times";
}

}  // namespace

void Setbacks::add(const Routine* routine, Setback setback, const Step& place,
                   std::string_view reason) {
  std::vector<Event>& events = routines_[routine].events;
  const auto known = std::ranges::find_if(events, [&](const Event& event) {
    const bool is_of_whole_function = setback == Setback::refused || setback == Setback::discarded;
    return event.reason == reason &&
           (is_of_whole_function || (event.line == place.line && event.place == place.routine));
  });
  if (known != events.end()) {
    ++known->count;
  } else if (events.size() < max_events || setback == Setback::refused) {
    events.push_back({setback, place.routine, place.line, std::string(reason), 1});
  }
}

std::vector<std::string> Setbacks::explain(const Routine* routine) const {
  const auto found = routines_.find(routine);
  if (found == routines_.end()) return {};
  std::vector<Event> events = found->second.events;
  std::ranges::sort(events, [](const Event& first, const Event& second) {
    return std::tie(first.setback, second.count, first.line) <
           std::tie(second.setback, first.count, second.line);
  });
  std::vector<std::string> sentences;
  std::map<Setback, std::size_t> shown;
  for (const Event& event : events) {
    if (++shown[event.setback] > most_shown_of_a_kind) continue;
    const std::string place = place_text(*event.place, event.line);
    std::string what;
    switch (event.setback) {
      case Setback::refused: what = "not compiled"; break;
      case Setback::exited:
        what = formatted("left compiled code {} at {}", times(event.count), place);
        break;
      case Setback::discarded:
        what = formatted("lost its compiled code {}", times(event.count));
        break;
      case Setback::handed_over:
        what = formatted("always leaves compiled code at {}", place);
        break;
    }
    sentences.push_back(what + ": " + plain_label(event.reason));
  }
  if (sentences.empty() && found->second.was_compiled)
    sentences.emplace_back("compiled only where it was hot, and only from then on");
  return sentences;
}

}  // namespace ember::profiler
