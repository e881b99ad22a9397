// Runs a compiled pattern against a subject, by backtracking, and charges for the work as it goes.
#pragma once

#include "runtime/native.h"
#include "stdlib/pattern.h"

namespace ember {

class PatternMatcher {
public:
  // Both must stay reachable while the matcher is in use.
  PatternMatcher(const NativeCall& call, const Pattern& pattern, std::string_view subject)
      : call_(call),
        pattern_(pattern),
        subject_begin_(subject.data()),
        subject_end_(subject.data() + subject.size()) {}

  // Finds the first match that starts at or after the offset `from` (only there, if the pattern is
  // anchored). With `after_match`, an empty match at `from` does not count.
  bool search(std::size_t from, bool after_match = false);

  // The last match, as offsets and as text.
  std::size_t begin() const { return static_cast<std::size_t>(match_.begin - subject_begin_); }
  std::size_t end() const { return static_cast<std::size_t>(match_.end - subject_begin_); }
  std::string_view text() const { return match_.text(); }

  // If the pattern has no captures, the whole match stands in for the first.
  int result_count() const { return pattern_.capture_count == 0 ? 1 : pattern_.capture_count; }
  bool is_position(int index) const {
    return pattern_.captures[index] == Pattern::Capture::position;
  }
  std::string_view capture_text(int index) const {
    if (pattern_.captures[index] == Pattern::Capture::unfinished) call_.fail("unfinished capture");
    return pattern_.capture_count == 0 ? text() : captures_[index].text();
  }
  Value capture(int index) const;
  void push_captures(int count) const {
    for (int index = 0; index < count; ++index) call_.push(capture(index));
  }

private:
  struct Range {
    std::string_view text() const { return {begin, static_cast<std::size_t>(end - begin)}; }
    const char* begin;
    const char* end;
  };

  // Each gives the end of the match, or null.
  const char* match(const PatternItem* item, const char* at, int depth);
  const char* match_longest(const PatternItem* item, const char* at, int depth);
  const char* match_shortest(const PatternItem* item, const char* at, int depth);
  const char* match_balanced(const PatternItem& item, const char* at);
  const char* match_text(std::string_view text, const char* at);

  bool may_start(const PatternItem& item, const char* at) const {
    return at == subject_end_ ? item.may_start_at_end : item.first_bytes.contains(*at);
  }
  const char* next_start(const PatternItem& item, const char* at);
  const char* end_of_run(const PatternItem& item, const char* at);
  const char* find_byte(int byte, const char* at);
  void pay_for_work();

  const NativeCall& call_;
  const Pattern& pattern_;
  const char* subject_begin_;
  const char* subject_end_;
  std::ptrdiff_t work_ = 0;  // Not yet charged for; a byte looked at counts as one.
  Range match_;
  std::array<Range, Pattern::max_captures> captures_;
};

}  // namespace ember
