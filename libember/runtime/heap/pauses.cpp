// The text of the distribution of pauses.
#include "runtime/heap/pauses.h"

#include "support/format.h"
#include "support/text.h"

namespace ember {

std::string Pauses::distribution() const {
  std::string text = "up to ";
  for (std::size_t index = 0; index < bounds.size(); ++index) {
    append_formatted(text, "{:g} ms: {}  ", bounds[index] * 1000, grouped_digits(counts[index]));
  }
  return text + "longer: " + grouped_digits(counts.back());
}

}  // namespace ember
