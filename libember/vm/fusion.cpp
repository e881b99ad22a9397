// Installing handlers, fused with their neighbours.
#include <algorithm>

#include "vm/specialize.h"

namespace ember {
namespace {

void fuse_with_next(Function& function, std::size_t offset) {
  const Variants* first = function.variants[offset];
  if (first == nullptr) return;
  const auto& known = prefixes<dispatch>;
  const auto index =
      static_cast<std::size_t>(std::find(known.begin(), known.end(), first->plain) - known.begin());
  if (index == known.size()) return;
  // A function cannot end with a prefix.
  const Variants* second = function.variants[offset + 1];
  function.code[offset].handler =
      second != nullptr && index < second->prefixed.size() ? second->prefixed[index] : first->plain;
}

void install(Function& function, std::size_t offset, Handler handler, const Variants* variants) {
  function.code[offset].handler = handler;
  function.variants[offset] = variants;
  fuse_with_next(function, offset);
  if (offset > 0) fuse_with_next(function, offset - 1);
}

}  // namespace

void install(const Site& site, const Variants& variants) {
  install(site.function, site.function.offset_of(site.pc), variants.plain, &variants);
}
void install(const Site& site, Handler handler) {
  install(site.function, site.function.offset_of(site.pc), handler, nullptr);
}

void forget_feedback(Function& function, std::size_t offset) {
  function.code[offset].seen = 0;
  install(function, offset, generic_handler, nullptr);
}

}  // namespace ember
