// `table.sort`: quicksort with the median of three as its pivot, which leaves equal elements where
// Lua programmers find them elsewhere. It only ever exchanges elements and checks its own bounds,
// so no order function, and no error on the way, can lose one or lead it astray.
//
// The algorithm is written once, over an `Elements` that can hold three values at a time.
#include <algorithm>
#include <limits>

#include "stdlib/callback.h"
#include "stdlib/list.h"

namespace ember {
namespace {

enum Held : std::uint8_t { pivot, left, right, held_count };

// An array of one type under `<`: no script code runs, and nothing is allocated.
template <typename Less>
class PlainElements {
public:
  PlainElements(std::uint64_t* items, Less less) : items_(items), less_(less) {}

  void load(Held held, Integer index) { held_[held] = items_[index]; }
  void store(Integer index, Held held) { items_[index] = held_[held]; }
  bool less(Held first, Held second) { return less_(held_[first], held_[second]); }

private:
  std::uint64_t* items_;
  Less less_;
  std::array<std::uint64_t, held_count> held_{};
};

// Any list under any order. Script code may change the list at every step.
class AnyElements {
public:
  AnyElements(Thread& thread, const List& list, Value order)
      : thread_(thread), list_(list), order_(order), first_slot_(thread.size()) {
    for (int count = 0; count < held_count; ++count) thread.push({});
  }

  [[gnu::always_inline]] void load(Held held, Integer index) {
    const Value value = list_.get(index);
    at(held) = value;
  }
  [[gnu::always_inline]] void store(Integer index, Held held) { list_.set(index, at(held)); }
  [[gnu::always_inline]] bool less(Held first, Held second) {
    thread_.state.charge(1);
    if (order_.is_nil()) return ember::less(thread_, at(first), at(second));
    thread_.reserve(3);
    Value* top = thread_.top;
    top[0] = order_;
    top[1] = at(first);
    top[2] = at(second);
    thread_.top = top + 3;
    call_back(thread_, first_slot_ + held_count);
    return thread_.pop().is_truthy();
  }

private:
  Value& at(Held held) { return thread_.at(first_slot_ + held); }

  Thread& thread_;
  const List list_;
  Value order_;
  std::size_t first_slot_;
};

// Puts the elements at `low` and `high` in order, and says whether that moved them.
template <typename Elements>
bool order_pair(Elements& elements, Integer low, Integer high) {
  elements.load(left, low);
  elements.load(right, high);
  if (!elements.less(right, left)) return false;
  elements.store(low, right);
  elements.store(high, left);
  return true;
}

// Gives the pivot's final place. The ends of the range are on the correct sides already, so they
// stop both scans unless the order contradicts itself.
template <typename Elements>
Integer partition(const NativeCall& call, Elements& elements, Integer low, Integer middle,
                  Integer high) {
  constexpr std::string_view invalid_order = "invalid order function for sorting";
  const Integer parked = high - 1;
  elements.load(pivot, middle);
  elements.load(right, parked);
  elements.store(middle, right);
  elements.store(parked, pivot);
  for (Integer up = low, down = parked;;) {
    for (elements.load(left, ++up); elements.less(left, pivot); elements.load(left, ++up)) {
      if (up == parked) call.fail(invalid_order);
    }
    for (elements.load(right, --down); elements.less(pivot, right); elements.load(right, --down)) {
      if (down < up) call.fail(invalid_order);
    }
    if (down < up) {
      elements.store(parked, left);
      elements.store(up, pivot);
      return up;
    }
    elements.store(up, right);
    elements.store(down, left);
  }
}

// `scatter` is zero until a partition comes out lopsided. From then on it picks the middle sample,
// differently each time but the same on every run.
template <typename Elements>
void sort_range(const NativeCall& call, Elements elements, Integer low, Integer high,
                Unsigned scatter = 0) {
  while (low < high) {
    const Integer span = high - low;
    call.state().charge(1 + span / 2);
    order_pair(elements, low, high);
    if (span == 1) return;
    Integer middle = low + span / 2;
    if (scatter != 0 && span >= 100) {
      middle = low + span / 4 + static_cast<Integer>(scatter >> 32) % (span / 2);
    }
    if (!order_pair(elements, low, middle)) order_pair(elements, middle, high);
    if (span == 2) return;

    // Recursing into the smaller side keeps the depth logarithmic.
    const Integer split = partition(call, elements, low, middle, high);
    const Integer smaller = std::min(split - low, high - split);
    if (split - low < high - split) {
      sort_range(call, elements, low, split - 1, scatter);
      low = split + 1;
    } else {
      sort_range(call, elements, split + 1, high, scatter);
      high = split - 1;
    }
    if ((high - low) / 128 > smaller) scatter = (scatter + span) * 0x9E37'79B9'7F4A'7C15;
  }
}

bool sort_plainly(const NativeCall& call, Table& table) {
  const std::span tags(table.item_tags() + 1, table.length);
  const Tag tag = tags[0];
  const auto sort = [&](auto less) {
    if (table.may_have_object_items()) call.state().heap.remember(&table);
    sort_range(call, PlainElements(table.items, less), 1, table.length);
    return true;
  };
  call.state().charge_values(table.length);
  if (!item_type::only_tag(table.item_types) &&
      std::any_of(tags.begin(), tags.end(), [tag](Tag each) { return each != tag; })) {
    return false;
  }
  switch (tag) {
    case Tag::integer: return sort([](Unsigned x, Unsigned y) { return Integer(x) < Integer(y); });
    case Tag::floating:
      return sort([](Unsigned x, Unsigned y) {
        return std::bit_cast<double>(x) < std::bit_cast<double>(y);
      });
    case Tag::string:
      return sort([&state = call.state()](Unsigned x, Unsigned y) {
        return compare_strings(state, reinterpret_cast<String*>(x), reinterpret_cast<String*>(y)) <
               0;
      });
    default: return false;
  }
}

}  // namespace

Outcome table_sort(NativeCall call) {
  const List list(call, 1, List::read | List::write | List::measure);
  const Integer length = list.length();
  if (length < 2) return Outcome::values(0);
  if (length >= std::numeric_limits<int>::max()) call.argument_error(1, "array too big");
  const Value order = call.is_absent(2) ? Value() : call.check_function(2);
  Table* table = list.plain(List::measure);
  if (!order.is_nil() || table == nullptr || table->length != length ||
      !sort_plainly(call, *table)) {
    sort_range(call, AnyElements(call.thread(), list, order), 1, length);
  }
  return Outcome::values(0);
}

}  // namespace ember
