// Help with what is being typed: the names that could come next, and the call that is open.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/checks/settings.h"
#include "analysis/tracer.h"

namespace ember::analysis {

struct Completion {
  enum Kind : std::uint8_t { variable, field, function, method, module, keyword };

  std::string name;
  Kind kind;
  std::string detail{};
  std::string documentation{};
};

struct Completions {
  std::uint32_t begin = 0;  // They replace the text from here to the cursor.
  std::vector<Completion> list{};
};

// All that may stand there, whatever has been typed of it: the editor narrows them down.
Completions complete(const Document& document, std::uint32_t cursor, Workspace& workspace,
                     const Settings& settings);

struct OpenCall {
  const Symbol* callee;  // Its value is a function.
  bool passes_self;
  std::size_t argument;  // Counted from 0, without `self`.
};

std::optional<OpenCall> call_around(const Document& document, std::uint32_t cursor, Tracer& tracer);

}  // namespace ember::analysis
