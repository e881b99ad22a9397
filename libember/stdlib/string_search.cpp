// `string.find`, `match`, `gmatch` and `gsub`. They share one cache of compiled patterns.
#include <cstring>

#include "runtime/operations.h"
#include "stdlib/callback.h"
#include "stdlib/library.h"
#include "stdlib/pattern_matcher.h"
#include "stdlib/string_library.h"
#include "stdlib/substring.h"
#include "support/format.h"

namespace ember {
namespace {

// Leaves the pattern on the stack, since a nested call may push it out of the cache.
[[gnu::always_inline]] inline Pattern& push_pattern(
    const NativeCall& call, String* text, Pattern::Caret caret = Pattern::Caret::anchors) {
  auto* cache = static_cast<PatternCache*>(call.self().values()[0].as_userdata());
  Pattern* pattern = cache->get(call.state(), text, caret);
  call.push(pattern);
  return *pattern;
}

// Looking for the first byte is quickest, unless that byte is common; memmem takes over then.
const char* find_text(State& state, std::string_view subject, std::string_view wanted) {
  if (wanted.empty()) return subject.data();
  const char* at = subject.data();
  const char* end = at + subject.size();
  for (int tries = 0; tries < 8; ++tries, ++at) {
    if (static_cast<std::size_t>(end - at) < wanted.size()) return nullptr;
    const auto* found =
        static_cast<const char*>(std::memchr(at, wanted[0], end - at - wanted.size() + 1));
    state.charge_bytes((found != nullptr ? found : end) - at + wanted.size());
    if (found == nullptr || wanted == std::string_view(found, wanted.size())) return found;
    at = found;
  }
  const auto* found = static_cast<const char*>(memmem(at, end - at, wanted.data(), wanted.size()));
  state.charge_values((found != nullptr ? found : end) - at + wanted.size());
  return found;
}

void push_range(const NativeCall& call, std::size_t begin, std::size_t end) {
  call.push(Value::integer(static_cast<Integer>(begin) + 1));
  call.push(Value::integer(static_cast<Integer>(end)));
}

Outcome string_find(NativeCall call) {
  const std::string_view subject = call.check_string(1)->view();
  String* wanted = call.check_string(2);
  const std::size_t from = start_position(call.optional_integer(3, 1), subject.size()) - 1;
  if (from > subject.size()) return call.result({});

  const Pattern* pattern = call[4].is_truthy() ? nullptr : &push_pattern(call, wanted);
  if (pattern == nullptr || !pattern->has_specials) {
    const char* found = find_text(call.state(), subject.substr(from), wanted->view());
    if (found == nullptr) return call.result({});
    push_range(call, found - subject.data(), found - subject.data() + wanted->length);
    return Outcome::values(2);
  }
  PatternMatcher matcher(call, *pattern, subject);
  if (!matcher.search(from)) return call.result({});
  push_range(call, matcher.begin(), matcher.end());
  matcher.push_captures(pattern->capture_count);
  return Outcome::values(2 + pattern->capture_count);
}

Outcome string_match(NativeCall call) {
  const std::string_view subject = call.check_string(1)->view();
  String* text = call.check_string(2);
  const std::size_t from = start_position(call.optional_integer(3, 1), subject.size()) - 1;
  if (from > subject.size()) return call.result({});
  PatternMatcher matcher(call, push_pattern(call, text), subject);
  if (!matcher.search(from)) return call.result({});
  matcher.push_captures(matcher.result_count());
  return Outcome::values(matcher.result_count());
}

// The values that a `gmatch` iterator keeps.
enum Kept : std::uint8_t { kept_subject, kept_pattern, kept_offset, kept_has_matched, kept_count };

Outcome next_match(NativeCall call) {
  Value* kept = call.self().values();
  const std::string_view subject = kept[kept_subject].as_string()->view();
  const auto from = static_cast<std::size_t>(kept[kept_offset].as_integer());
  if (from > subject.size()) return Outcome::values(0);
  PatternMatcher matcher(call, *static_cast<Pattern*>(kept[kept_pattern].as_userdata()), subject);
  if (!matcher.search(from, kept[kept_has_matched].is_truthy())) return Outcome::values(0);
  matcher.push_captures(matcher.result_count());
  kept[kept_offset] = Value::integer(static_cast<Integer>(matcher.end()));
  kept[kept_has_matched] = Value::boolean(true);
  return Outcome::values(matcher.result_count());
}

Outcome string_gmatch(NativeCall call) {
  String* subject = call.check_string(1);
  String* text = call.check_string(2);
  const std::size_t from = start_position(call.optional_integer(3, 1), subject->length) - 1;
  Pattern& pattern = push_pattern(call, text, Pattern::Caret::literal);
  Native* iterator =
      new_native(call.state(), next_match, "gmatch iterator", Intrinsic::read_only, kept_count);
  iterator->values()[kept_subject] = subject;
  iterator->values()[kept_pattern] = &pattern;
  iterator->values()[kept_offset] = Value::integer(static_cast<Integer>(from));
  return call.result(iterator);
}

// Appends a replacement string, in which `%1` stands for a capture.
void expand(const NativeCall& call, const PatternMatcher& matcher, std::string_view replacement,
            StringBuilder& result) {
  for (std::size_t mark = 0; (mark = replacement.find('%')) != std::string_view::npos;) {
    call.state().charge(1);
    result.append(replacement.substr(0, mark));
    const char letter = mark + 1 < replacement.size() ? replacement[mark + 1] : '\0';
    const int index = letter - '1';
    if (letter == '%') {
      result.append('%');
    } else if (letter == '0') {
      result.append(matcher.text());
    } else if (index < 0 || index > 8) {
      call.fail("invalid use of '%' in replacement string");
    } else if (index >= matcher.result_count()) {
      call.fail(formatted("invalid capture index %{}", index + 1));
    } else if (matcher.is_position(index)) {
      result.append_value(matcher.capture(index));
    } else {
      result.append(matcher.capture_text(index));
    }
    replacement.remove_prefix(mark + 2);
  }
  result.append(replacement);
}

// Appends what a table or function gives for the match. False if that leaves the match as it was.
bool look_up(const NativeCall& call, const PatternMatcher& matcher, Value replacer,
             StringBuilder& result) {
  Thread& thread = call.thread();
  const std::size_t slot = thread.size();
  call.state().charge(2);
  if (replacer.is_table()) {
    matcher.push_captures(1);
    const Value found = get_index(thread, replacer, thread.at(slot));
    thread.at(slot) = found;
  } else {
    thread.push(replacer);
    matcher.push_captures(matcher.result_count());
    call_back(thread, slot);
  }
  const Value value = thread.at(slot);
  if (!value.is_truthy()) {
    result.append(matcher.text());
  } else if (value.is_string() || value.is_number()) {
    result.append_value(value);
  } else {
    call.fail(formatted("invalid replacement value (a {})", type_name(value.tag)));
  }
  thread.set_size(slot);
  return value.is_truthy();
}

Outcome string_gsub(NativeCall call) {
  const std::string_view subject = call.check_string(1)->view();
  String* text = call.check_string(2);
  const Integer most = call.optional_integer(4, static_cast<Integer>(subject.size()) + 1);
  const Value replacer = call[3].is_number() ? call.check_string(3) : call[3];
  if (!replacer.is_string() && !replacer.is_table() && !replacer.is_function()) {
    call.type_error(3, "string/function/table");
  }
  const Pattern& pattern = push_pattern(call, text);
  PatternMatcher matcher(call, pattern, subject);
  StringBuilder result(call.state());
  std::size_t copied = 0;
  Integer count = 0;
  bool changed = false;
  while (count < most && matcher.search(copied, count > 0)) {
    result.append({subject.data() + copied, matcher.begin() - copied});
    if (replacer.is_string()) {
      expand(call, matcher, replacer.as_string()->view(), result);
      changed = true;
    } else if (look_up(call, matcher, replacer, result)) {
      changed = true;
    }
    copied = matcher.end();
    ++count;
    if (pattern.anchored) break;
  }
  if (changed) result.append(subject.substr(copied));
  call.push(changed ? result.finish() : call[1]);
  call.push(Value::integer(count));
  return Outcome::values(2);
}

constexpr LibraryFunction functions[] = {
    {"find", string_find, Intrinsic::read_only},
    {"gmatch", string_gmatch, Intrinsic::read_only},
    {"gsub", string_gsub, Intrinsic::read_only},
    {"match", string_match, Intrinsic::read_only},
};

}  // namespace

void add_search_functions(Thread& thread, Table* library) {
  const Value cache = thread.state.heap.make_resource<PatternCache>(0);
  thread.push(cache);
  add_functions(thread.state, library, functions, cache);
}

}  // namespace ember
