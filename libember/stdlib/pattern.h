// Lua patterns, compiled. A pattern has no alternatives and no nested repetition, so it becomes a
// straight list of items; pattern_matcher.h runs one against a subject.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "runtime/state.h"
#include "stdlib/byte_set.h"

namespace ember {

struct PatternItem {
  enum class Kind : std::uint8_t {
    literal,       // The bytes of `text`.
    one,           // A byte of `set`.
    optional,      // `?`
    longest,       // `*`, and `+` after a `one`.
    shortest,      // `-`
    whole_run,     // A repetition for which only the longest choice could ever succeed.
    open_capture,  // Also `()`, which nothing closes.
    close_capture,
    back_reference,  // `%1`
    balanced,        // `%b`, with its two bytes in `text`.
    frontier,        // `%f`
    end_of_subject,  // `$`
    accept,
    // Lua reports a malformed pattern only if matching gets that far. The message is in `text`.
    fault,
  };
  static constexpr std::int16_t no_byte = -1;
  static constexpr std::int16_t never = -2;

  Kind kind;
  std::uint8_t capture = 0;
  // The only byte that is not in `set`, which memchr can find; or `never`, if all are.
  std::int16_t stop_byte = no_byte;
  // Where the pattern from this item on could match. Other places need no attempt.
  std::int16_t only_first_byte = no_byte;
  bool may_start_at_end = false;
  ByteSet first_bytes{};

  ByteSet set{};
  std::string_view text{};
};

class Pattern : public Userdata {
public:
  static constexpr int max_captures = 32;
  enum class Capture : std::uint8_t { text, position, unfinished };
  // To `gmatch`, a leading `^` is an ordinary character.
  enum class Caret : std::uint8_t { anchors, literal };

  // The text must be reachable. Charging is up to the caller.
  static Pattern* compile(State& state, String* text, Caret caret);
  void trace(Marker& marker) override;

  String* text = nullptr;
  bool anchored = false;
  bool has_specials = false;  // If not, `find` takes the text as it is.
  int capture_count = 0;
  std::array<Capture, max_captures> captures{};
  std::vector<PatternItem> items;  // The last is `accept` or a `fault`.
};

// The patterns that were used lately, by the identity of their text. It is emptied when it fills,
// so what it holds never depends on addresses.
class PatternCache : public Userdata {
public:
  // Charges the same on a hit as on a miss. Keep the result reachable across any allocation.
  Pattern* get(State& state, String* text, Pattern::Caret caret = Pattern::Caret::anchors) {
    // Past a few dozen bytes, compiling has to find fresh memory for its items.
    const auto length = static_cast<Integer>(text->length);
    state.charge(length + 3 * std::max<Integer>(length - 64, 0));
    if (caret == Pattern::Caret::literal && text->view().starts_with('^')) {
      state.charge(16);
      return Pattern::compile(state, text, caret);
    }
    Pattern* found = places_[place_of(text)];
    return found != nullptr ? found : add(state, text);
  }
  void trace(Marker& marker) override;

private:
  static constexpr std::size_t place_count = 256;

  std::size_t place_of(const String* text) const {
    std::size_t place = reinterpret_cast<std::uintptr_t>(text) * 0x9E37'79B9'7F4A'7C15 >> 56;
    while (places_[place] != nullptr && places_[place]->text != text) {
      place = (place + 1) % place_count;
    }
    return place;
  }
  Pattern* add(State& state, String* text);

  std::array<Pattern*, place_count> places_{};
  std::size_t count_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace ember
