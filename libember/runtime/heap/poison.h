// Makes a use of freed memory fail loudly in builds that check. The allocator carves cells out of
// its own pages, so AddressSanitizer has to be told which are free. It cannot see what compiled
// code reads, so free cells are also filled with a byte that is no kind, no tag and no address.
#pragma once

#include <cstddef>
#include <cstring>

#if defined(__SANITIZE_ADDRESS__)
#define EMBER_ADDRESS_SANITIZER
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define EMBER_ADDRESS_SANITIZER
#endif
#endif

#ifdef EMBER_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#endif

namespace ember {

#if !defined(NDEBUG) || defined(EMBER_ADDRESS_SANITIZER)
inline constexpr bool checks_heap = true;
#else
inline constexpr bool checks_heap = false;
#endif

inline constexpr unsigned char poison_byte = 0x7B;

inline void unpoison([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t size) {
#ifdef EMBER_ADDRESS_SANITIZER
  __asan_unpoison_memory_region(memory, size);
#endif
}

inline void poison(void* memory, std::size_t size) {
  if (!checks_heap) return;
  unpoison(memory, size);
  std::memset(memory, poison_byte, size);
#ifdef EMBER_ADDRESS_SANITIZER
  __asan_poison_memory_region(memory, size);
#endif
}

}  // namespace ember
