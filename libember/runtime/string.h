// Immutable byte strings. Short ones are interned, so two equal short strings are one object.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "runtime/value.h"

namespace ember {

class State;

struct String : Object {
  static constexpr std::size_t max_short_length = 40;
  static constexpr std::size_t max_length = 0x7fff'ffff;

  static constexpr std::uint8_t hashed = 4;  // A long string's hash is computed on first use.
  static constexpr std::uint8_t metamethod_name = 8;
  static constexpr std::uint8_t absence_watched = 16;  // See watch.h.
  static constexpr std::uint8_t concatenated = 32;     // Likely to be appended to again.
  static constexpr std::uint8_t shares_bytes = 64;     // The bytes are a prefix of `owner()`'s.

  explicit String(std::size_t length) : Object(ObjectKind::string), length(length), bytes(tail()) {}

  // A NUL follows the bytes, unless they are shared.
  std::string_view view() const { return {bytes, length}; }
  bool is_short() const { return length <= max_short_length; }

  char* tail() { return reinterpret_cast<char*>(this + 1); }
  String*& owner() { return *reinterpret_cast<String**>(this + 1); }
  // For a string that shares its bytes: null until `c_string` needs it.
  String*& terminated_copy() { return (&owner())[1]; }
  static constexpr std::size_t size_for(std::size_t length) { return sizeof(String) + length + 1; }
  static constexpr std::size_t sharing_size() { return sizeof(String) + 2 * sizeof(void*); }
  std::size_t allocation_size() const {
    return (flags & shares_bytes) != 0 ? sharing_size() : size_for(length);
  }

  std::uint32_t hash = 0;
  std::size_t length;
  char* bytes;
};

inline bool is_long_string(const Value& value) {
  return value.is_string() && !value.as_string()->is_short();
}

// These may collect. None of them charges for the bytes: the caller knows what work it did.
String* new_string(State& state, std::string_view text);
// A string longer than `max_short_length`, whose `bytes` the caller fills in at once. Past the
// memory budget it halts, and past `max_length` it raises "resulting string too large".
String* new_long_string(State& state, std::size_t length);

// The bytes with a NUL after them, which stay put for as long as the string lives. It may collect.
const char* c_string(State& state, String* string);

// Joins strings and numbers, and charges for it. Appending to the result again and again takes
// linear time in all.
String* join_values(State& state, std::span<const Value> pieces);

std::uint32_t hash_bytes(std::uint64_t seed, std::string_view text);

}  // namespace ember
