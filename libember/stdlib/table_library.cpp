// The `table` library, apart from `sort`. Each function moves a plain table's items in bulk where
// it can, and otherwise goes element by element, in the order that metamethods may observe.
#include <limits>

#include "stdlib/library.h"
#include "stdlib/list.h"
#include "stdlib/string_builder.h"
#include "support/format.h"

namespace ember {
namespace {

constexpr std::uint32_t every_use = List::read | List::write | List::measure;
constexpr Integer max_integer = std::numeric_limits<Integer>::max();

void move_items(State& state, Table& target, Integer to, const Table& source, Integer from,
                Integer count) {
  state.charge_values(count);
  target.copy_items(state, to, source, from, count);
}

Outcome table_insert(NativeCall call) {
  const List list(call, 1, every_use);
  Table* table = list.plain(every_use);
  if (table != nullptr && call.count() == 2) {
    table->set_item(call.state(), Integer{table->length} + 1, call[2]);
    return Outcome::values(0);
  }

  const Integer end = integer_arithmetic(Arithmetic::add, list.length(), 1);
  if (call.count() != 2 && call.count() != 3) call.fail("wrong number of arguments to 'insert'");
  const Integer position = call.count() == 3 ? call.check_integer(2) : end;
  if (call.count() == 3 && static_cast<Unsigned>(position) - 1 >= static_cast<Unsigned>(end)) {
    call.argument_error(2, "position out of bounds");
  }
  for (Integer index = end; index > position; --index) {
    if (table != nullptr && table->in_array(index)) {
      move_items(call.state(), *table, position + 1, *table, position, index - position);
      break;
    }
    list.copy(index, list, index - 1);
  }
  list.set(position, call[call.count()]);
  return Outcome::values(0);
}

Outcome table_remove(NativeCall call) {
  const List list(call, 1, every_use);
  Table* table = list.plain(every_use);
  const Integer length = list.length();
  Integer position = call.optional_integer(2, length);
  if (position != length && static_cast<Unsigned>(position) - 1 > static_cast<Unsigned>(length)) {
    call.argument_error(1, "position out of bounds");
  }
  call.push(list.get(position));
  if (table != nullptr && table->in_array(position) && table->length == length) {
    if (position < length)
      move_items(call.state(), *table, position, *table, position + 1, length - position);
    table->set_item(call.state(), length, {});
    return Outcome::values(1);
  }
  for (; position < length; ++position) list.copy(position, list, position + 1);
  list.set(position, {});
  return Outcome::values(1);
}

// Copies `count` items in one go, if they come from an array part and leave no gap in another.
bool move_in_bulk(State& state, const Table* source, Integer first, Integer count, Table* target,
                  Integer to) {
  if (source == nullptr || target == nullptr) return false;
  const Integer end = to + (count - 1);
  const auto in_reach = [&] {
    return source->in_array(first) && source->in_array(first + (count - 1)) && to >= 1 &&
           to - 1 <= target->length &&
           (end <= target->length || (target->flags & Table::has_sparse_items) == 0);
  };
  if (!in_reach() || end > Table::max_items) return false;
  if (end > target->item_capacity) {
    target->reserve_items(state, std::max<std::size_t>(end, target->length + target->length / 2));
    if (!in_reach()) return false;  // A collection can shorten a weak table.
  }
  move_items(state, *target, to, *source, first, count);
  return true;
}

Outcome table_move(NativeCall call) {
  const Integer first = call.check_integer(2);
  const Integer last = call.check_integer(3);
  const Integer to = call.check_integer(4);
  const List source(call, 1, List::read);
  const List target(call, call.is_absent(5) ? 1 : 5, List::write);
  if (last < first) return call.result(target.value());
  if (first <= 0 && last >= max_integer + first) {
    call.argument_error(3, "too many elements to move");
  }
  const Integer count = last - first + 1;
  if (to > max_integer - count + 1) call.argument_error(4, "destination wrap around");

  if (!move_in_bulk(call.state(), source.plain(List::read), first, count, target.plain(List::write),
                    to)) {
    const bool backwards =
        to > first && to <= last && (call.is_absent(5) || equal(call.thread(), call[1], call[5]));
    for (Integer done = 0; done < count; ++done) {
      const Integer step = backwards ? count - 1 - done : done;
      target.copy(to + step, source, first + step);
    }
  }
  return call.result(target.value());
}

Outcome table_concat(NativeCall call) {
  const List list(call, 1, List::read | List::measure);
  const Integer length = list.length();
  const std::string_view separator = call.optional_text(2, "");
  const Integer first = call.optional_integer(3, 1);
  const Integer last = call.optional_integer(4, length);
  const std::size_t slot = call.thread().size();
  call.push({});
  StringBuilder text(call.state());
  for (Integer index = first; index <= last; ++index) {
    call.state().charge(1);
    const Value piece = list.get(index);
    if (!piece.is_string() && !piece.is_number()) {
      call.fail(formatted("invalid value ({}) at index {} in table for 'concat'",
                          type_name(piece.tag), index));
    }
    call.thread().at(slot) = piece;  // A metamethod may have made it.
    text.append_value(piece);
    if (index == last) break;
    text.append(separator);
  }
  return call.result(text.finish());
}

Outcome table_pack(NativeCall call) {
  State& state = call.state();
  const auto count = static_cast<std::size_t>(call.count());
  state.charge_values(count);
  Table* table = new_table(state, count, 1);
  call.push(table);
  table->initialize_items(state, 0, {call.thread().stack + call.slot(1), count});
  table->set_field(state, state.character('n'), Value::integer(call.count()));
  return Outcome::values(1);
}

Outcome table_unpack(NativeCall call) {
  const List list(call, 1, 0);
  const Integer first = call.optional_integer(2, 1);
  const Integer last = call.is_absent(3) ? list.length() : call.check_integer(3);
  if (first > last) return Outcome::values(0);
  const Unsigned span = static_cast<Unsigned>(last) - static_cast<Unsigned>(first);
  if (span >= Thread::max_values) call.fail("too many results to unpack");
  const int count = static_cast<int>(span) + 1;
  Thread& thread = call.thread();
  if (const Table* table = list.plain(List::read)) {
    call.state().charge_values(count);
    // Outside the array part, each element takes a search.
    if (count >= 8 && !(table->in_array(first) && table->in_array(last)))
      call.state().charge(count / 2);
    thread.reserve(count);
    Value* results = thread.top;
    for (int index = 0; index < count; ++index) results[index] = table->get_item(first + index);
    thread.top = results + count;
  } else {
    call.state().charge(count);
    for (int index = 0; index < count; ++index) thread.push(list.get(first + index));
  }
  return Outcome::values(count);
}

constexpr LibraryFunction functions[] = {
    {"concat", table_concat, Intrinsic::read_only},
    {"insert", table_insert, Intrinsic::table_insert},
    {"move", table_move},
    {"pack", table_pack, Intrinsic::read_only},
    {"remove", table_remove, Intrinsic::table_remove},
    {"sort", table_sort},
    {"unpack", table_unpack, Intrinsic::table_unpack},
};

}  // namespace

void open_table_library(Thread& thread, Environment& /*environment*/) {
  push_library(thread, functions);
}

}  // namespace ember
