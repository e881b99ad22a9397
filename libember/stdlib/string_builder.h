// A growable buffer for building a string. Small results never leave the C++ stack.
//
// It charges for the bytes it is given and counts its storage against the memory budget, so
// appending may collect or halt: whatever is appended must be reachable by the collector.
#pragma once

#include <array>
#include <cstring>
#include <string_view>

#include "runtime/state.h"
#include "support/bytes.h"

namespace ember {

class StringBuilder {
public:
  explicit StringBuilder(State& state) : state_(state) {}
  StringBuilder(const StringBuilder&) = delete;
  StringBuilder& operator=(const StringBuilder&) = delete;
  ~StringBuilder() {
    if (external_bytes_ != 0) release();
  }

  // Room for `count` more bytes. Write there, then `advance` by as many as were written.
  char* reserve(std::size_t count) {
    if (static_cast<std::size_t>(limit_ - end_) < count) [[unlikely]]
      grow(count);
    return end_;
  }
  void advance(std::size_t count) { end_ += count; }

  void append(char byte) {
    *reserve(1) = byte;
    advance(1);
  }
  void append(std::string_view text) {
    copy_bytes(reserve(text.size()), text);
    advance(text.size());
  }
  void append_repeated(char byte, std::size_t count) {
    if (count == 0) return;
    std::memset(reserve(count), byte, count);
    advance(count);
  }
  // A string or a number, as `..` would add it.
  void append_value(const Value& value) {
    if (value.is_string()) return append(value.as_string()->view());
    append_number(value);
  }

  std::size_t size() const { return static_cast<std::size_t>(end_ - begin_); }
  std::string_view view() const { return {begin_, size()}; }
  String* finish() {
    state_.charge_bytes(size());
    return new_string(state_, view());
  }

private:
  void append_number(const Value& number);
  void grow(std::size_t count);
  void release();

  std::array<char, 512> inline_bytes_;
  State& state_;
  char* begin_ = inline_bytes_.data();
  char* end_ = begin_;
  char* limit_ = begin_ + inline_bytes_.size();
  std::size_t external_bytes_ = 0;
};

}  // namespace ember
