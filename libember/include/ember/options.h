// What a host decides about an engine. The defaults are safe for scripts that it did not write.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ember {

// `std::nullopt` lifts a limit.
struct Limits {
  std::optional<std::uint64_t> instructions = 10'000'000;         // For each call from the host.
  std::optional<std::uint64_t> memory = std::uint64_t{64} << 20;  // In bytes, for the whole engine.
  std::optional<std::uint64_t> depth = 200'000;
  std::optional<std::chrono::nanoseconds> timeout{};  // For each call, on the wall clock.
};

// Everything of one sort, or only what is listed.
struct Permission {
  bool all = false;
  std::vector<std::string> only{};
};

struct Permissions {
  Permission read{};            // Files and folders.
  Permission write{};           // Files and folders.
  Permission environment{};     // Names of environment variables.
  bool run = false;             // Other programs.
  bool debug = false;           // All of the debug library.
  bool native = false;          // C modules, which can do all that the host can.
  bool standard_input = false;  // The host's. Without it, scripts find theirs empty.
};

// What runs source. Bytecode always runs on the VM.
enum class Runner : std::uint8_t { vm, tree_walker };

struct EngineOptions {
  Limits limits{};
  Permissions permissions{};
  Runner runner = Runner::vm;
  bool jit = true;
  // Calls or loop passes before code is compiled to machine code; by default the engine chooses.
  std::optional<std::uint32_t> jit_threshold{};
  std::optional<std::int64_t> seed{};  // For `math.random`.
  // Where `require` may look for files, as in "policies/?.lua;policies/?/init.lua".
  std::string module_path{};
  // The same for C modules, as in "lib/?.so". By default, the system's folders for Lua 5.4.
  std::optional<std::string> native_module_path{};
  bool trace_host = false;  // Writes each value that crosses to or from C++ on stderr.
  // These four need the VM; see share/doc/profiling.md.
  bool profile = false;  // Takes SIGPROF, on each thread that runs the engine.
  bool profile_heap = false;
  bool perf_map = false;  // Names compiled code for `perf`, in /tmp/perf-PID.map.
  bool coverage = false;
};

// A profile, or coverage.
struct Measurement {
  std::string report;  // For people.
  std::string data;    // For tools: folded stacks, or lcov's format.
};

struct Counters {
  std::uint64_t instructions = 0;  // Of the latest call from the host.
  std::uint64_t allocations = 0;
  std::uint64_t live_objects = 0;
  std::uint64_t collections = 0;
  std::uint64_t bytes_in_use = 0;
  std::uint64_t peak_bytes = 0;
  // The collector's pauses: in all, the longest, and how many took up to 0.1, 0.3, 1, 3 and 10 ms,
  // and longer.
  std::chrono::duration<double> total_pause{};
  std::chrono::duration<double> longest_pause{};
  std::array<std::uint64_t, 6> pause_counts{};
};

}  // namespace ember
