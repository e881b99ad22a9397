// The matcher walks the items in a loop, and recurses only where it may have to come back and
// choose again. Captures need no undoing: whichever attempt succeeds has set every one of them.
#include "stdlib/pattern_matcher.h"

#include <cstring>

#include "stdlib/substring.h"
#include "support/format.h"

namespace ember {
namespace {

using Kind = PatternItem::Kind;

constexpr int max_depth = 200;
constexpr std::ptrdiff_t work_per_instruction = 16;
constexpr std::ptrdiff_t work_per_item = 4;
constexpr std::ptrdiff_t most_unpaid_work = 4096;
constexpr std::ptrdiff_t bytes_per_bulk_work = 4;  // For memchr and memcmp.

}  // namespace

inline void PatternMatcher::pay_for_work() {
  call_.state().charge(work_ / work_per_instruction);
  work_ = 0;
}

inline const char* PatternMatcher::find_byte(int byte, const char* at) {
  const auto* found = static_cast<const char*>(std::memchr(at, byte, subject_end_ - at));
  if (found == nullptr) found = subject_end_;
  work_ += (found - at) / bytes_per_bulk_work;
  return found;
}

// The first place from `at` where the item may start, or else the end of the subject.
inline const char* PatternMatcher::next_start(const PatternItem& item, const char* at) {
  if (item.only_first_byte >= 0) return find_byte(item.only_first_byte, at);
  const char* start = at;
  while (at != subject_end_ && !item.first_bytes.contains(*at)) ++at;
  work_ += at - start;
  return at;
}

inline const char* PatternMatcher::end_of_run(const PatternItem& item, const char* at) {
  if (item.stop_byte != PatternItem::no_byte) {
    return item.stop_byte == PatternItem::never ? subject_end_ : find_byte(item.stop_byte, at);
  }
  const char* start = at;
  while (at != subject_end_ && item.set.contains(*at)) ++at;
  work_ += at - start;
  return at;
}

inline const char* PatternMatcher::match_text(std::string_view text, const char* at) {
  const auto size = static_cast<std::ptrdiff_t>(text.size());
  if (subject_end_ - at < size) return nullptr;
  if (size == 0) return at;
  if (*at != text[0]) return nullptr;
  work_ += size / bytes_per_bulk_work;
  return size == 1 || std::memcmp(at, text.data(), text.size()) == 0 ? at + size : nullptr;
}

const char* PatternMatcher::match_balanced(const PatternItem& item, const char* at) {
  const char opener = item.text[0];
  const char closer = item.text[1];
  if (at == subject_end_ || *at != opener) return nullptr;
  const char* start = at;
  std::size_t open = 1;
  for (++at; open > 0 && at != subject_end_; ++at) {
    if (*at == closer) {
      --open;
    } else if (*at == opener) {
      ++open;
    }
  }
  work_ += at - start;
  return open == 0 ? at : nullptr;
}

const char* PatternMatcher::match_longest(const PatternItem* item, const char* at, int depth) {
  for (const char* stop = end_of_run(*item, at);; --stop) {
    ++work_;
    if (may_start(item[1], stop)) {
      if (const char* end = match(item + 1, stop, depth + 1)) return end;
    }
    if (stop == at) return nullptr;
  }
}

const char* PatternMatcher::match_shortest(const PatternItem* item, const char* at, int depth) {
  for (;; ++at) {
    ++work_;
    if (item->stop_byte == PatternItem::never) at = next_start(item[1], at);
    if (may_start(item[1], at)) {
      if (const char* end = match(item + 1, at, depth + 1)) return end;
    }
    if (at == subject_end_ || !item->set.contains(*at)) return nullptr;
  }
}

const char* PatternMatcher::match(const PatternItem* item, const char* at, int depth) {
  if (depth == max_depth) call_.fail("pattern too complex");
  if (work_ > most_unpaid_work) pay_for_work();
  for (;; ++item) {
    work_ += work_per_item;
    switch (item->kind) {
      case Kind::literal:
        at = match_text(item->text, at);
        if (at == nullptr) return nullptr;
        break;
      case Kind::one:
        if (at == subject_end_ || !item->set.contains(*at)) return nullptr;
        ++at;
        break;
      case Kind::optional:
        if (at == subject_end_ || !item->set.contains(*at)) break;
        if (!may_start(item[1], at)) {
          ++at;  // There would be nothing to come back to.
        } else if (const char* end = match(item + 1, at + 1, depth + 1)) {
          return end;
        }
        break;
      case Kind::longest: return match_longest(item, at, depth);
      case Kind::shortest: return match_shortest(item, at, depth);
      case Kind::whole_run: at = end_of_run(*item, at); break;
      case Kind::open_capture: captures_[item->capture].begin = at; break;
      case Kind::close_capture: captures_[item->capture].end = at; break;
      case Kind::back_reference:
        at = match_text(captures_[item->capture].text(), at);
        if (at == nullptr) return nullptr;
        break;
      case Kind::balanced:
        at = match_balanced(*item, at);
        if (at == nullptr) return nullptr;
        break;
      case Kind::frontier:
        if (item->set.contains(at == subject_begin_ ? '\0' : at[-1])) return nullptr;
        if (!item->set.contains(at == subject_end_ ? '\0' : *at)) return nullptr;
        break;
      case Kind::end_of_subject: return at == subject_end_ ? at : nullptr;
      case Kind::accept: return at;
      case Kind::fault: call_.fail(formatted(fmt::runtime(item->text), item->capture));
    }
  }
}

bool PatternMatcher::search(std::size_t from, bool after_match) {
  const PatternItem* items = pattern_.items.data();
  const char* at = subject_begin_ + from;
  const char* refused_end = after_match ? at : nullptr;
  const char* end = nullptr;
  for (;; ++at) {
    if (!pattern_.anchored) at = next_start(*items, at);
    end = may_start(*items, at) ? match(items, at, 0) : nullptr;
    if (end == refused_end) end = nullptr;
    if (end != nullptr || pattern_.anchored || at == subject_end_) break;
  }
  match_ = {at, end};
  work_ += work_per_instruction;
  pay_for_work();
  return end != nullptr;
}

Value PatternMatcher::capture(int index) const {
  if (is_position(index)) return Value::integer(captures_[index].begin - subject_begin_ + 1);
  return new_substring(call_.state(), capture_text(index));
}

}  // namespace ember
