// Runs source text on both backends.
#include <cstdint>

#include "run_chunk.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  for (const ember::Runner runner : {ember::Runner::vm, ember::Runner::tree_walker}) {
    ember::run_chunk({reinterpret_cast<const char*>(data), size}, runner);
  }
  return 0;
}
