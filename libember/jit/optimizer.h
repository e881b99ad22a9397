// The JIT, as the engine sees it.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "support/diagnostic.h"
#include "vm/machine.h"

namespace ember::jit {

// One compiled piece of code, for `ember disassemble --native`.
struct Listing {
  struct Line {
    std::string ir;  // A node, or a block's label.
    ember::Location
        location;  // The source that the node was made for. None for labels and side paths.
    std::size_t code_begin;
    std::size_t code_end;
    // The instruction that the node was made for, if any.
    const Function* function = nullptr;
    std::size_t offset = 0;
  };

  std::string title;
  std::vector<Line> lines;
  std::span<const std::uint8_t> code;  // Where it runs.
};

struct Options {
  // Calls or loop passes before code counts as hot.
  std::optional<std::uint32_t> threshold;
  // Keep every variable in scope readable, for scripts that may use the debug library.
  bool exact_locals = false;
  // For tests: leave compiled code at points chosen by this seed.
  std::optional<std::uint64_t> stress_seed;
  // For tests: the names of optimisations to switch off, split by commas.
  std::string without;
  std::function<void(const Listing&)> on_compiled;
};

// Attaches itself to the machine. Null where there is no JIT for the processor. Destroy the State
// first.
std::unique_ptr<Optimizer> attach_optimizer(State& state, Machine& machine, const Options& options);

}  // namespace ember::jit
