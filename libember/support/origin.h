// Where a value came from, as in "attempt to index a nil value (global 'confg')". The compiler
// records origins beside instructions; the tree walker reads them off the tree.
#pragma once

#include <cstdint>
#include <string_view>

#include "support/source.h"

namespace ember {

#define EMBER_ORIGIN_KINDS(X)     \
  X(none, "")                     \
  X(global, "global")             \
  X(local, "local")               \
  X(upvalue, "upvalue")           \
  X(field, "field")               \
  X(method, "method")             \
  X(constant, "constant")         \
  X(for_iterator, "for iterator") \
  X(metamethod, "metamethod")     \
  X(hook, "hook")

enum class OriginKind : std::uint8_t {
#define X(name, word) name,
  EMBER_ORIGIN_KINDS(X)
#undef X
};

// The word that Lua's messages and `debug.getinfo(...).namewhat` use.
constexpr std::string_view origin_word(OriginKind kind) {
  switch (kind) {
#define X(name, word) \
  case OriginKind::name: return word;
    EMBER_ORIGIN_KINDS(X)
#undef X
  }
  return "";
}

struct Origin {
  OriginKind kind = OriginKind::none;
  std::string_view name;
  // The sub-expression. It is known even where the kind is `none`.
  Span span;
};

}  // namespace ember
