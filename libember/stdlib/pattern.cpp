// Compiles a pattern: one pass forwards to read its items, and one backwards to work out where
// each could match.
#include "stdlib/pattern.h"

#include <optional>

#include "runtime/heap/marker.h"
#include "support/characters.h"

namespace ember {
namespace {

using Kind = PatternItem::Kind;

// The set that `%letter` names. Classes are ASCII, whatever the locale.
std::optional<ByteSet> named_class(char letter) {
  constexpr ByteSet lower = ByteSet::range('a', 'z');
  constexpr ByteSet upper = ByteSet::range('A', 'Z');
  constexpr ByteSet digits = ByteSet::range('0', '9');
  constexpr ByteSet visible = ByteSet::range('!', '~');
  ByteSet set;
  switch (letter | 0x20) {
    case 'a': set = lower | upper; break;
    case 'c': set = ByteSet::range(0, 31) | ByteSet::of(127); break;
    case 'd': set = digits; break;
    case 'g': set = visible; break;
    case 'l': set = lower; break;
    case 'p': set = visible & ~(lower | upper | digits); break;
    case 's': set = ByteSet::range('\t', '\r') | ByteSet::of(' '); break;
    case 'u': set = upper; break;
    case 'w': set = lower | upper | digits; break;
    case 'x': set = digits | ByteSet::range('a', 'f') | ByteSet::range('A', 'F'); break;
    case 'z': set = ByteSet::of(0); break;
    default: return std::nullopt;
  }
  return upper.contains(letter) ? ~set : set;
}

ByteSet escaped_set(char letter) { return named_class(letter).value_or(ByteSet::of(letter)); }

class Reader {
public:
  Reader(State& state, Pattern& pattern, std::string_view text)
      : state_(state), pattern_(pattern), rest_(text) {}

  void read_all() {
    while (!rest_.empty()) read_item();
    if (pattern_.items.empty() || pattern_.items.back().kind != Kind::fault) add({Kind::accept});
  }

private:
  void read_item() {
    if (take("()")) return open_capture(Pattern::Capture::position);
    if (take("(")) return open_capture(Pattern::Capture::unfinished);
    if (take(")")) return close_capture();
    if (rest_ == "$" && take("$")) return add({Kind::end_of_subject});
    if (take("%b")) return read_balanced();
    if (take("%f")) return read_frontier();
    if (rest_.size() > 1 && rest_[0] == '%' && characters::is_digit(rest_[1])) {
      return read_back_reference();
    }
    read_repetition();
  }

  void open_capture(Pattern::Capture kind) {
    if (pattern_.capture_count == Pattern::max_captures) return fault("too many captures");
    add({.kind = Kind::open_capture, .capture = static_cast<std::uint8_t>(pattern_.capture_count)});
    pattern_.captures[pattern_.capture_count++] = kind;
  }

  void close_capture() {
    for (int index = pattern_.capture_count - 1; index >= 0; --index) {
      if (pattern_.captures[index] != Pattern::Capture::unfinished) continue;
      pattern_.captures[index] = Pattern::Capture::text;
      return add({.kind = Kind::close_capture, .capture = static_cast<std::uint8_t>(index)});
    }
    fault("invalid pattern capture");
  }

  void read_balanced() {
    if (rest_.size() < 2) return fault("malformed pattern (missing arguments to '%b')");
    add({.kind = Kind::balanced, .text = take_bytes(2)});
  }

  void read_frontier() {
    if (!take("[")) return fault("missing '[' after '%f' in pattern");
    if (const auto set = read_bracketed_set()) add({.kind = Kind::frontier, .set = *set});
  }

  void read_back_reference() {
    const std::string_view spelling = take_bytes(2);
    const int index = spelling[1] - '1';
    if (index < 0 || index >= pattern_.capture_count ||
        pattern_.captures[index] == Pattern::Capture::unfinished) {
      return fault("invalid capture index %{}", index + 1);
    }
    // A position is not text, so nothing equals it.
    if (pattern_.captures[index] == Pattern::Capture::position) return add({Kind::one});
    add({.kind = Kind::back_reference, .capture = static_cast<std::uint8_t>(index)});
  }

  // class ['*' | '+' | '-' | '?']
  void read_repetition() {
    const char* start = rest_.data();
    const auto set = read_class();
    if (!set) return;
    if (take("?")) return add({.kind = Kind::optional, .set = *set});
    if (take("-")) return add({.kind = Kind::shortest, .set = *set});
    if (take("*")) return add({.kind = Kind::longest, .set = *set});
    if (rest_.data() == start + 1 && *start != '.' && !rest_.starts_with('+')) {
      return add_literal_byte(start);
    }
    add({.kind = Kind::one, .set = *set});
    if (take("+")) add({.kind = Kind::longest, .set = *set});
  }

  void add_literal_byte(const char* byte) {
    PatternItem* last = pattern_.items.empty() ? nullptr : &pattern_.items.back();
    if (last != nullptr && last->kind == Kind::literal) {
      last->text = {byte - last->text.size(), byte + 1};
    } else {
      add({.kind = Kind::literal, .text = {byte, 1}});
    }
  }

  // class ::= '.' | '%' byte | '[' set ']' | byte
  std::optional<ByteSet> read_class() {
    if (take(".")) return ByteSet::all();
    if (take("[")) return read_bracketed_set();
    if (!take("%")) return ByteSet::of(take_bytes(1)[0]);
    if (!rest_.empty()) return escaped_set(take_bytes(1)[0]);
    fault("malformed pattern (ends with '%')");
    return std::nullopt;
  }

  // set ::= ['^'] {'%' byte | byte '-' byte | byte}, where a leading ']' is an ordinary byte.
  std::optional<ByteSet> read_bracketed_set() {
    const bool complement = take("^");
    std::size_t end = 0;
    while (end < rest_.size() && (end == 0 || rest_[end] != ']')) end += rest_[end] == '%' ? 2 : 1;
    if (end >= rest_.size()) {
      fault("malformed pattern (missing ']')");
      return std::nullopt;
    }
    const std::string_view body = take_bytes(end + 1);
    ByteSet set;
    for (std::size_t index = 0; index < end; ++index) {
      if (body[index] == '%') {
        set = set | escaped_set(body[++index]);
      } else if (index + 2 < end && body[index + 1] == '-') {
        set = set | ByteSet::range(body[index], body[index + 2]);
        index += 2;
      } else {
        set = set | ByteSet::of(body[index]);
      }
    }
    return complement ? ~set : set;
  }

  bool take(std::string_view prefix) {
    if (!rest_.starts_with(prefix)) return false;
    rest_.remove_prefix(prefix.size());
    return true;
  }

  std::string_view take_bytes(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  void fault(std::string_view message, int capture = 0) {
    add({.kind = Kind::fault, .capture = static_cast<std::uint8_t>(capture), .text = message});
    rest_ = {};
  }

  void add(const PatternItem& item) {
    std::vector<PatternItem>& items = pattern_.items;
    if (items.size() == items.capacity()) {
      const std::size_t capacity = items.size() + std::min(rest_.size() + 2, 12 + items.size());
      state_.heap.resize_resource(pattern_, sizeof(Pattern) + capacity * sizeof(PatternItem));
      items.reserve(capacity);
    }
    items.push_back(item);
  }

  State& state_;
  Pattern& pattern_;
  std::string_view rest_;
};

void find_first_bytes(PatternItem& item, const PatternItem& next) {
  switch (item.kind) {
    case Kind::literal:
    case Kind::balanced: item.first_bytes = ByteSet::of(item.text[0]); break;
    case Kind::one: item.first_bytes = item.set; break;
    case Kind::optional:
    case Kind::longest:
    case Kind::shortest:
    case Kind::whole_run:
    case Kind::open_capture:
    case Kind::close_capture:
      item.first_bytes = item.set | next.first_bytes;
      item.may_start_at_end = next.may_start_at_end;
      break;
    case Kind::frontier:
      item.first_bytes = item.set & next.first_bytes;
      item.may_start_at_end = item.set.contains(0) && next.may_start_at_end;
      break;
    case Kind::end_of_subject: item.may_start_at_end = true; break;
    case Kind::back_reference:
    case Kind::accept:
    case Kind::fault:
      item.first_bytes = ByteSet::all();
      item.may_start_at_end = true;
      break;
  }
  item.only_first_byte = static_cast<std::int16_t>(item.first_bytes.only_byte());
}

void analyze(std::vector<PatternItem>& items) {
  bool rest_never_fails = true;
  find_first_bytes(items.back(), items.back());
  for (std::size_t index = items.size() - 1; index-- > 0;) {
    PatternItem& item = items[index];
    const PatternItem& next = items[index + 1];
    find_first_bytes(item, next);
    if (item.kind == Kind::longest || item.kind == Kind::shortest) {
      const ByteSet outside = ~item.set;
      item.stop_byte = outside.empty() ? PatternItem::never : outside.only_byte();
      // Stopping early would leave a byte of the set, which is no use if nothing after can take it.
      if ((item.set & next.first_bytes).empty() ||
          (item.kind == Kind::longest && rest_never_fails)) {
        item.kind = Kind::whole_run;
      }
    } else if (item.kind != Kind::optional && item.kind != Kind::open_capture &&
               item.kind != Kind::close_capture) {
      rest_never_fails = false;
    }
  }
}

}  // namespace

Pattern* Pattern::compile(State& state, String* text, Caret caret) {
  auto* pattern = state.heap.make_resource<Pattern>(0);
  pattern->text = text;
  const Pin pin(state.heap, pattern);
  std::string_view rest = text->view();
  pattern->has_specials = rest.find_first_of("^$*+?.([%-") != std::string_view::npos;
  pattern->anchored = caret == Caret::anchors && rest.starts_with('^');
  if (pattern->anchored) rest.remove_prefix(1);
  Reader(state, *pattern, rest).read_all();
  analyze(pattern->items);
  return pattern;
}

void Pattern::trace(Marker& marker) { marker.mark_object(text); }

Pattern* PatternCache::add(State& state, String* text) {
  constexpr std::size_t max_bytes = 256 * 1024;
  Pattern* pattern = Pattern::compile(state, text, Pattern::Caret::anchors);
  const std::size_t bytes = pattern->charged_bytes + text->length;
  if (bytes > max_bytes / 4) return pattern;
  if (count_ == place_count * 3 / 4 || bytes_ + bytes > max_bytes) {
    places_ = {};
    count_ = bytes_ = 0;
  }
  places_[place_of(text)] = pattern;
  ++count_;
  bytes_ += bytes;
  state.heap.remember(this);
  return pattern;
}

void PatternCache::trace(Marker& marker) {
  for (Pattern* pattern : places_) marker.mark_object(pattern);
}

}  // namespace ember
