// The lines of a source, for listings and graphs that quote them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/source.h"

namespace ember {

class SourceLines {
public:
  // The source must outlive this. Null, or one without text, has no lines.
  explicit SourceLines(const Source* source);

  // Without its indentation, cut if it is long, and safe to print. Empty if there is no such line.
  std::string quote(std::uint32_t line) const;

private:
  std::vector<std::string_view> lines_;
};

}  // namespace ember
