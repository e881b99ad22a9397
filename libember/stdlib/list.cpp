// The parts of List that only metamethods need.
#include "stdlib/list.h"

namespace ember {

void List::check_metamethods(const NativeCall& call, int number, std::uint32_t uses) const {
  for (const Metamethod event : {Metamethod::index, Metamethod::new_index, Metamethod::length}) {
    if ((uses & metamethod_bit(event)) != 0 && call.state().metamethod(value_, event).is_nil()) {
      call.type_error(number, "table");
    }
  }
}

Integer List::length_by_metamethod() const {
  const auto length = to_integer(thread_.state, length_of(thread_, value_));
  if (!length) raise_error(thread_, "object length is not an integer", 1);
  return *length;
}

void List::copy(Integer index, const List& source, Integer source_index) const {
  thread_.state.charge(2);
  const Value value = source.get(source_index);
  thread_.push(value);
  set(index, value);
  thread_.pop();
}

}  // namespace ember
