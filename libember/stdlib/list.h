// The table library's view of an argument: a table, or anything whose metamethods let it act as
// one. Plain tables are read and written directly.
#pragma once

#include "runtime/native.h"
#include "runtime/operations.h"

namespace ember {

class List {
public:
  // What a function does with the list, as the metamethods that could take part.
  static constexpr std::uint32_t read = metamethod_bit(Metamethod::index);
  static constexpr std::uint32_t write = metamethod_bit(Metamethod::new_index);
  static constexpr std::uint32_t measure = metamethod_bit(Metamethod::length);

  // Raises unless the argument is a table or has the metamethods for `uses`.
  List(const NativeCall& call, int number, std::uint32_t uses)
      : thread_(call.thread()), value_(call[number]) {
    if (!value_.is_table()) check_metamethods(call, number, uses);
  }

  const Value& value() const { return value_; }
  // The table, if no metamethod can take part in `uses`.
  Table* plain(std::uint32_t uses) const {
    if (!value_.is_table()) return nullptr;
    const Table* metatable = value_.as_table()->metatable;
    const bool is_plain = metatable == nullptr || (metatable->shape->metamethods & uses) == 0;
    return is_plain ? value_.as_table() : nullptr;
  }

  Integer length() const {
    const Table* table = plain(measure);
    return table != nullptr ? table->length : length_by_metamethod();
  }
  Value get(Integer index) const {
    if (value_.is_table() && value_.as_table()->in_array(index)) {
      if (const Value item = value_.as_table()->item(index); !item.is_nil()) return item;
    }
    return get_index(thread_, value_, Value::integer(index));
  }
  // The value must be reachable.
  void set(Integer index, Value value) const {
    if (!value_.is_table() || !value_.as_table()->try_replace_item(index, value))
      return set_index(thread_, value_, Value::integer(index), value);
    thread_.state.heap.item_barrier(value_.as_table(), index, value);
  }
  // Sets `index` to the element of `source` at `source_index`, and charges for it.
  void copy(Integer index, const List& source, Integer source_index) const;

private:
  void check_metamethods(const NativeCall& call, int number, std::uint32_t uses) const;
  Integer length_by_metamethod() const;

  Thread& thread_;
  Value value_;
};

// table_sort.cpp
Outcome table_sort(NativeCall call);

}  // namespace ember
