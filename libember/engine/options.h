// What can be chosen about a session: budgets, permissions, traces and the JIT.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "runtime/state.h"
#include "stdlib/options.h"

namespace ember {

namespace coverage {
class Coverage;
}
namespace jit {
struct Listing;
}
namespace profiler {
class Profiler;
}

// Nothing means no limit.
struct Budgets {
  std::optional<std::uint64_t> instructions;
  std::optional<std::uint64_t> memory = std::uint64_t{2} << 30;
  std::optional<std::uint64_t> depth = 200'000;
  std::optional<std::chrono::nanoseconds> timeout{};  // On the wall clock.
};

struct SessionOptions {
  Budgets budgets;
  Grants grants;
  Traces traces;                          // The session sends them to stderr.
  int instruction_trace_descriptor = -1;  // Takes a line for each instruction; -1 for none.
  // As `luaL_newstate` needs: no library is open, and those that are opened are Lua's own in all
  // that the sandbox otherwise changes. Give it every grant too.
  bool for_c_host = false;
  bool gc_stress = false;
  std::uint32_t gc_interval = 0;  // For tests: allocations between forced collections; 0 for none.
  bool gc_slices = false;         // Those are the smallest slices, and not whole collections.
  bool jit = true;
  std::optional<std::uint32_t> jit_threshold;
  std::optional<std::uint64_t> jit_stress;  // A seed; see jit::Options.
  std::string jit_without;                  // Names of optimisations, split by commas.
  std::function<void(const jit::Listing&)> on_compiled;
  // Each serves one session, on the VM, and can still be read when that has ended.
  std::shared_ptr<profiler::Profiler> profiler;
  std::shared_ptr<coverage::Coverage> coverage;
  std::optional<std::int64_t> seed;
  std::string script_path;  // `require` looks in its folder first. Empty if there is no file.
  std::optional<std::string> module_path;         // Replaces all the usual places.
  std::optional<std::string> native_module_path;  // The same, for C modules.
};

}  // namespace ember
