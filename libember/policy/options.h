// What can be chosen about judging.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "document/reading.h"
#include "engine/options.h"

namespace ember::policy {

// Gives a file's text, or throws a DiagnosticError. Any thread may call it.
using FileReader = std::function<SourcePointer(const std::string& path)>;

struct Options {
  static constexpr std::uint64_t default_instructions = 100'000'000;
  static constexpr std::uint64_t default_instructions_per_byte = 20;
  static constexpr std::uint64_t default_memory = std::uint64_t{1} << 30;

  Options() { session.budgets = {default_instructions, default_memory}; }

  // For each run of one policy on one document. Its grants and module paths are ignored.
  SessionOptions session;
  // What the budget grows by for each byte of the documents that a run is given.
  std::uint64_t instructions_per_byte = default_instructions_per_byte;
  std::optional<document::Format> format{};  // In place of what each file's name says.
  bool combines = false;
  FileReader read_document{};
  // If set, is shown each call on the stack whenever a policy denies.
  std::function<void(const Location&)> on_denial{};
};

}  // namespace ember::policy
