// Hashing, interning and joining strings.
#include "runtime/string.h"

#include <algorithm>
#include <cstring>

#include "runtime/state.h"
#include "support/bytes.h"
#include "support/numeral.h"

namespace ember {
namespace {

// Below this length, copying the whole string again is cheaper than keeping room after it.
constexpr std::size_t least_growable_length = 256;

std::uint64_t mix(std::uint64_t left, std::uint64_t right) {
  const auto product = static_cast<unsigned __int128>(left) * right;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

std::string_view text_of(const Value& piece, NumeralBuffer& buffer) {
  if (piece.is_string()) return piece.as_string()->view();
  return piece.is_integer() ? format_integer(piece.as_integer(), buffer)
                            : format_float(piece.as_float(), buffer);
}

void copy_pieces(std::span<const Value> pieces, char* destination) {
  NumeralBuffer buffer;
  for (const Value& piece : pieces) {
    const std::string_view text = text_of(piece, buffer);
    destination = copy_bytes(destination, text);
  }
}

String* allocate_string(State& state, std::size_t length) {
  auto* string = new (state.heap.allocate(String::size_for(length))) String(length);
  string->bytes[length] = '\0';
  return string;
}

// The owner of shared bytes is a string that no script sees. Its bytes begin with this header.
struct SharedBytes {
  static SharedBytes& of(String* owner) { return *reinterpret_cast<SharedBytes*>(owner->bytes); }
  static std::size_t capacity_of(const String* owner) {
    return owner->length - sizeof(SharedBytes);
  }
  char* text() { return reinterpret_cast<char*>(this + 1); }

  std::size_t used;  // The length of the longest string that shares them.
};

String* new_prefix_of(State& state, String* owner, std::size_t length) {
  const Pin pin(state.heap, owner);
  auto* string = new (state.heap.allocate(String::sharing_size())) String(length);
  string->flags = String::shares_bytes | String::concatenated;
  string->bytes = SharedBytes::of(owner).text();
  string->owner() = owner;
  string->terminated_copy() = nullptr;
  SharedBytes::of(owner).used = length;
  return string;
}

String* join_long(State& state, std::span<const Value> pieces) {
  NumeralBuffer buffer;
  std::size_t length = 0;
  for (const Value& piece : pieces) length += text_of(piece, buffer).size();

  String* first = pieces[0].is_string() ? pieces[0].as_string() : nullptr;
  if (first != nullptr && (first->flags & String::shares_bytes) != 0 &&
      SharedBytes::of(first->owner()).used == first->length &&
      length <= SharedBytes::capacity_of(first->owner())) {
    state.charge_bytes(length - first->length);
    String* result = new_prefix_of(state, first->owner(), length);
    copy_pieces(pieces.subspan(1), result->bytes + first->length);
    return result;
  }

  // Room is kept after a string that grows by little at a time, unless the budget is close.
  const bool growing = first != nullptr && (first->flags & String::concatenated) != 0 &&
                       first->length >= least_growable_length &&
                       length - first->length < first->length / 2 &&
                       length < std::min(String::max_length, state.heap.limit()) / 4;
  String* result =
      new_long_string(state, growing ? sizeof(SharedBytes) + length + length / 2 : length);
  if (growing) result = new_prefix_of(state, result, length);
  state.charge_bytes(length);
  result->flags |= String::concatenated;
  copy_pieces(pieces, result->bytes);
  return result;
}

[[gnu::always_inline]] inline std::uint32_t hash_inline(std::uint64_t seed, std::string_view text,
                                                        Ends ends) {
  const char* bytes = text.data();
  const std::size_t size = text.size();
  // Every product has the secret on both sides, so no input can force one to zero.
  const std::uint64_t secret = std::rotl(seed, 29) * 0x9e37'79b9'7f4a'7c15;
  std::uint64_t state = seed + size;
  for (std::size_t offset = 0; size > Ends::reach && offset + 8 < size; offset += 16) {
    const char* block = bytes + std::min(offset, size - 16);
    state =
        mix(read_word<std::uint64_t>(block) ^ secret, read_word<std::uint64_t>(block + 8) ^ state);
  }
  const std::uint64_t hash = mix(mix(ends.first ^ secret, ends.last ^ state) ^ seed, secret + size);
  return static_cast<std::uint32_t>(hash) | 0x8000'0000;
}

String* intern(State& state, std::string_view text, Ends ends) {
  const std::uint32_t hash = hash_inline(state.hash_seed, text, ends);
  if (String* found = state.strings.find(text, ends, hash)) return found;
  String* string = allocate_string(state, text.size());
  string->hash = hash;
  copy_bytes(string->bytes, text);
  if (state.strings.young_count() < StringTable::max_young_count) [[likely]] {
    state.strings.add(string);
  } else {
    state.heap.keep_alive(string);
    state.strings.add_old(string);
  }
  return string;
}

[[gnu::noinline]] String* make_string(State& state, std::string_view text, Ends ends) {
  if (text.size() > String::max_short_length) {
    String* string = new_long_string(state, text.size());
    std::memcpy(string->bytes, text.data(), text.size());
    return string;
  }
  String* string = intern(state, text, ends);
  state.strings.recent(ends, text.size()) = {ends, text.size(), string};
  return string;
}

}  // namespace

std::uint32_t hash_bytes(std::uint64_t seed, std::string_view text) {
  return hash_inline(seed, text, ends_of(text));
}

String* State::make_character(unsigned char byte) {
  const auto text = static_cast<char>(byte);
  return characters[byte] = intern(*this, {&text, 1}, ends_of({&text, 1}));
}

String* new_string(State& state, std::string_view text) {
  if (text.size() == 1) return state.character(text[0]);
  const Ends ends = ends_of(text);
  const StringTable::Recent& recent = state.strings.recent(ends, text.size());
  return recent.holds(text, ends) ? recent.string : make_string(state, text, ends);
}

String* new_long_string(State& state, std::size_t length) {
  if (length > String::max_length) {
    if (state.heap.limit() != Heap::unlimited && length >= state.heap.limit()) {
      state.heap.make_room(length);
    }
    raise_error(*state.current, "resulting string too large");
  }
  return allocate_string(state, length);
}

const char* c_string(State& state, String* string) {
  if ((string->flags & String::shares_bytes) == 0) return string->bytes;
  if (string->terminated_copy() == nullptr) {
    const Pin pin(state.heap, string);
    state.charge_bytes(string->length);
    string->terminated_copy() = new_string(state, string->view());
    state.heap.remember(string);
  }
  return string->terminated_copy()->bytes;
}

String* join_values(State& state, std::span<const Value> pieces) {
  state.charge_values(pieces.size());
  std::array<char, least_growable_length> joined;
  std::size_t length = 0;
  NumeralBuffer buffer;
  for (const Value& piece : pieces) {
    const std::string_view text = text_of(piece, buffer);
    if (text.size() > joined.size() - length) return join_long(state, pieces);
    copy_bytes(joined.data() + length, text);
    length += text.size();
  }
  return new_string(state, {joined.data(), length});
}

}  // namespace ember
