// The rare half of StringBuilder: growing.
#include "stdlib/string_builder.h"

#include <algorithm>
#include <cstdlib>

#include "support/numeral.h"

namespace ember {

void StringBuilder::append_number(const Value& number) {
  NumeralBuffer buffer;
  state_.charge(number.is_integer() ? 1 : 4);
  append(number.is_integer() ? format_integer(number.as_integer(), buffer)
                             : format_float(number.as_float(), buffer));
}

void StringBuilder::grow(std::size_t count) {
  const std::size_t used = size();
  const std::size_t needed = used + std::min(count, Heap::unlimited / 2);
  if (needed > String::max_length) new_long_string(state_, needed);  // It refuses.
  const std::size_t capacity = std::min(std::max(needed, 2 * used), String::max_length);
  state_.heap.add_external(capacity - external_bytes_);
  const bool was_inline = external_bytes_ == 0;
  external_bytes_ = capacity;
  void* storage = std::realloc(was_inline ? nullptr : begin_, capacity);
  if (storage == nullptr) state_.meter.halt(DiagnosticKind::memory_budget);
  if (was_inline) std::memcpy(storage, begin_, used);
  begin_ = static_cast<char*>(storage);
  end_ = begin_ + used;
  limit_ = begin_ + capacity;
  state_.charge_bytes(capacity);
}

void StringBuilder::release() {
  if (begin_ != inline_bytes_.data()) std::free(begin_);
  state_.heap.remove_external(external_bytes_);
}

}  // namespace ember
