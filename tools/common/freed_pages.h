// Tunes malloc for running scripts.
#pragma once

#include <cstdlib>

namespace ember::tools {

// Each collection frees large arrays and strings all at once, and malloc would hand their pages
// back only to fault them in again. It keeps twice as much as the largest block that it has seen
// freed, and unlike `mallopt`, showing it one leaves it free to adapt further.
inline void keep_freed_pages() {
  void* volatile block = std::malloc(8 << 20);
  std::free(block);
}

}  // namespace ember::tools
