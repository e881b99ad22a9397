// Puts probes on the edges of a program's control flow, and says what each one counts.
#pragma once

#include <optional>

#include "bytecode/prototype.h"
#include "coverage/tracefile.h"
#include "vm/probes.h"

namespace ember::coverage {

// What it means that an edge was taken.
struct Meaning {
  friend bool operator==(const Meaning&, const Meaning&) = default;

  std::uint32_t line = 0;  // That a line hook would report; 0 for none.
  std::optional<BranchKey> branch{};
};

struct InstrumentedProgram {
  struct Probe {
    std::size_t number;
    bool is_first_in_row;
    Meaning meaning;
  };
  struct Function {
    std::string name;  // No other function of the program has it.
    std::uint32_t line;
    std::size_t entry_probe;  // Its number.
  };

  // Settle the counters first.
  FileRecord read(const Probes& counters) const;

  Program program;
  std::vector<Probe> probes{};
  std::vector<Function> functions{};  // All but the main chunk.
};

// The program must have been verified.
InstrumentedProgram instrument(Program program, Probes& counters);

}  // namespace ember::coverage
