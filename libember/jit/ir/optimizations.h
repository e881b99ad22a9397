// Every optimisation by name, so that `--jit-without` can switch it off: to find the one that
// miscompiles, or to see what it buys. The code must be right with any of them off.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace ember::jit {

// X(identifier, name, what it does)
// clang-format off
#define EMBER_OPTIMIZATIONS(X) \
  X(constant_folding,    "constant-folding",    "simplifies arithmetic on constants") \
  X(value_numbering,     "value-numbering",     "reuses a value that was already computed") \
  X(check_elimination,   "check-elimination",   "skips a test that an earlier guard or branch settled") \
  X(early_type_checks,   "early-type-checks",   "checks a value's type where it is loaded") \
  X(type_prediction,     "type-prediction",     "checks a loaded value for the type that its next use has met") \
  X(load_forwarding,     "load-forwarding",     "reuses what was read from or written to memory") \
  X(alias_analysis,      "alias-analysis",      "tells objects apart, so that a store forgets less") \
  X(watched_constants,   "watched-constants",   "takes globals, module fields and upvalues for constants") \
  X(alike_shapes,        "alike-shapes",        "treats shapes that keep a field in one slot as one case") \
  X(barrier_elimination, "barrier-elimination", "leaves out write barriers that cannot fire") \
  X(typed_items,         "typed-items",         "checks the types of a whole array at once") \
  X(inlining,            "inlining",            "compiles a callee in the place of its call") \
  X(several_callees,     "several-callees",     "inlines each of the few small functions that a call has met") \
  X(frame_reuse,         "frame-reuse",         "stores the frames of inlined calls once for several calls") \
  X(intrinsics,          "intrinsics",          "compiles some library functions to a few nodes") \
  X(in_place_calls,      "in-place-calls",      "calls read-only library functions with registers intact") \
  X(loop_peeling,        "loop-peeling",        "copies a loop's first pass, which then does the checks") \
  X(carried_memory,      "carried-memory",      "keeps in registers what one pass of a loop leaves for the next") \
  X(float_loops,         "float-loops",         "copies a loop for when its variables have become floats") \
  X(rare_calls,          "rare-calls",          "leaves a loop's rare calls to the interpreter") \
  X(phi_removal,         "phi-removal",         "removes phis that have only one value") \
  X(dead_code,           "dead-code",           "removes values that nothing uses") \
  X(allocation_sinking,  "allocation-sinking",  "makes an object only in the exits that need it") \
  X(partial_escapes,     "partial-escapes",     "sinks allocations through branches, joins and loops") \
  X(hoisting,            "hoisting",            "moves what every pass would repeat to before the loop") \
  X(range_checks,        "range-checks",        "checks an index against its bounds once, for all passes") \
  X(vectors,             "vectors",             "does four passes of a simple loop at once") \
  X(dead_stores,         "dead-stores",         "removes a store that another overwrites") \
  X(operand_fusion,      "operand-fusion",      "does a load or an addition as part of a comparison")
// clang-format on

enum class Optimization : std::uint8_t {
#define X(identifier, name, summary) identifier,
  EMBER_OPTIMIZATIONS(X)
#undef X
};

inline constexpr std::array optimization_names = {
#define X(identifier, name, summary) std::string_view(name),
    EMBER_OPTIMIZATIONS(X)
#undef X
};

// Those that are switched on: all, to begin with.
class Optimizations {
public:
  // All but those in a list that is split by commas, where `all` stands for every one. An unknown
  // name is a usage error.
  static Optimizations without(std::string_view names);

  bool has(Optimization optimization) const { return (off_ & bit(optimization)) == 0; }
  void switch_off(Optimization optimization) { off_ |= bit(optimization); }

private:
  static std::uint32_t bit(Optimization optimization) {
    return 1U << static_cast<int>(optimization);
  }

  std::uint32_t off_ = 0;
};

}  // namespace ember::jit
