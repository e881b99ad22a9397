// How long the collector has kept the script waiting.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>

namespace ember {

struct Pauses {
  // In seconds.
  static constexpr std::array<double, 5> bounds{0.0001, 0.0003, 0.001, 0.003, 0.01};

  void add(double seconds) {
    total_seconds += seconds;
    longest_seconds = std::max(longest_seconds, seconds);
    ++counts[std::ranges::lower_bound(bounds, seconds) - bounds.begin()];
  }
  // As in "up to 0.1 ms: 950  0.3 ms: 41  1 ms: 2  3 ms: 0  10 ms: 0  longer: 0".
  std::string distribution() const;

  double total_seconds = 0;
  double longest_seconds = 0;
  // Of the pauses up to each bound and over the one before it, and then of the longer ones.
  std::array<std::uint64_t, bounds.size() + 1> counts{};
};

}  // namespace ember
