// Finds the name that a misspelt one was probably meant to be.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "support/diagnostic.h"

namespace ember {

// The cost is bounded whatever it is shown: very long names are ignored, and so is every candidate
// once `exhausted`. Ties go to the name that sorts first, so the order of candidates is irrelevant.
class NearestName {
public:
  explicit NearestName(std::string_view misspelt);

  void consider(std::string_view candidate);
  bool exhausted() const { return candidates_left_ == 0; }

  // Empty when nothing was near enough.
  const std::string& best() const { return best_; }

  // If there is a best name, sets the help line "did you mean `NAME`?"; and the fix too, if `span`
  // ends with the misspelt name in the diagnostic's source.
  void suggest(Diagnostic& diagnostic, Span span = {}) const;

private:
  std::string misspelt_;
  std::string best_;
  std::size_t best_distance_;
  std::size_t candidates_left_ = 10'000;
};

}  // namespace ember
