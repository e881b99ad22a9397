// Stack: values and tables. Host functions and objects are in api/host.cpp.
#include "api/core.h"
#include "runtime/operations.h"
#include "stdlib/json.h"
#include "support/format.h"

namespace ember {
namespace {

// About what an element of a C++ container takes, a short string included.
constexpr std::size_t bytes_per_element = 64;

Table& table_at(Thread& thread, Stack::Slot slot) {
  if (!thread.at(slot).is_table()) reject_type(thread, slot, "table");
  return *thread.at(slot).as_table();
}

[[gnu::noinline]] Integer whole_number(const Stack& stack, Stack::Slot slot) {
  const std::optional<Integer> whole = exact_integer(stack.number(slot));
  if (!whole) stack.reject("number has no integer representation");
  return *whole;
}

}  // namespace

void reject_type(Thread& thread, Stack::Slot slot, std::string_view expected) {
  throw ConversionFailure{
      formatted("{} expected, got {}", expected, message_type_name(thread.state, thread.at(slot)))};
}

void Stack::reject(std::string_view reason) const { throw ConversionFailure{std::string(reason)}; }

// A table can refer to one value many times, and the host gets a copy each time. So the copies made
// for one call are held to the memory budget too.
[[gnu::noinline]] void Stack::count_copy(std::size_t bytes) {
  State& state = thread_.state;
  state.charge_bytes(bytes);
  copied_bytes_ += bytes;
  if (copied_bytes_ > state.heap.limit()) state.meter.halt(DiagnosticKind::memory_budget);
}

Stack::Slot Stack::size() const { return thread_.size(); }
void Stack::truncate(Slot size) { thread_.set_size(size); }

ValueType Stack::type(Slot slot) const {
  switch (thread_.at(slot).tag) {
    case Tag::nil: return ValueType::nil;
    case Tag::boolean_false:
    case Tag::boolean_true: return ValueType::boolean;
    case Tag::integer: return ValueType::integer;
    case Tag::floating: return ValueType::floating;
    case Tag::string: return ValueType::string;
    case Tag::table: return ValueType::table;
    case Tag::closure:
    case Tag::native: return ValueType::function;
    case Tag::thread: return ValueType::thread;
    default: return ValueType::object;
  }
}

bool Stack::boolean(Slot slot) const {
  if (!thread_.at(slot).is_boolean()) reject_type(thread_, slot, "boolean");
  return thread_.at(slot).is_truthy();
}

std::int64_t Stack::integer(Slot slot) const {
  const Value& value = thread_.at(slot);
  if (value.is_integer()) [[likely]]
    return value.as_integer();
  return whole_number(*this, slot);
}

double Stack::number(Slot slot) const {
  if (!thread_.at(slot).is_number()) reject_type(thread_, slot, "number");
  return thread_.at(slot).number_as_float();
}

std::string_view Stack::text(Slot slot) {
  if (!thread_.at(slot).is_string()) reject_type(thread_, slot, "string");
  const String& string = *thread_.at(slot).as_string();
  if (!string.is_short()) [[unlikely]]
    count_copy(string.length);
  return string.view();
}

std::string_view Stack::json(Slot slot) {
  thread_.push(encode_json(thread_, thread_.at(slot)));
  return text(size() - 1);
}

Handle Stack::handle(Slot slot) const {
  Handle made;
  made.index_ = core_.keep(thread_.at(slot));
  made.core_ = core_.shared_from_this();
  return made;
}

void Stack::push_nil() { thread_.push({}); }
void Stack::push_boolean(bool value) { thread_.push(Value::boolean(value)); }
void Stack::push_integer(std::int64_t value) { thread_.push(Value::integer(value)); }
void Stack::push_number(double value) { thread_.push(Value::floating(value)); }

void Stack::push_text(std::string_view text) {
  thread_.state.charge_bytes(text.size());
  thread_.push(new_string(thread_.state, text));
}

Stack::Slot Stack::push_handle(const Handle& handle) {
  if (handle.core_.get() != &core_) fail_usage("the handle does not belong to this engine");
  thread_.push(core_.kept[handle.index_]);
  return thread_.size() - 1;
}

void Stack::push_json(std::string_view text) {
  push_decoded_json(thread_, std::make_shared<const Source>(Source{"=json", std::string(text)}));
}

Stack::Slot Stack::push_table() {
  thread_.push(new_table(thread_.state));
  return size() - 1;
}

std::size_t Stack::length(Slot table) const { return table_at(thread_, table).length; }

Stack::Slot Stack::push_item(Slot table, std::int64_t index) {
  thread_.state.charge(1);
  count_copy(bytes_per_element);
  thread_.push(table_at(thread_, table).get_item(index));
  return size() - 1;
}

Stack::Slot Stack::push_field(Slot table, std::string_view name) {
  thread_.state.charge(1);
  count_copy(bytes_per_element);
  thread_.push(table_at(thread_, table).get_named(thread_.state, name));
  return size() - 1;
}

bool Stack::push_next(Slot table, std::int64_t& position) {
  thread_.state.charge(2);
  count_copy(2 * bytes_per_element);
  thread_.reserve(2);
  Value key;
  Value value;
  if (!table_at(thread_, table).advance(thread_.state, position, key, value)) return false;
  thread_.push(key);
  thread_.push(value);
  return true;
}

void Stack::store(Slot table) {
  thread_.state.charge(1);
  table_at(thread_, table).set(thread_.state, Value(thread_.top[-2]), Value(thread_.top[-1]));
  thread_.top -= 2;
}

void Stack::get(Slot object) {
  const Value value = get_index(thread_, thread_.at(object), thread_.top[-1]);
  thread_.top[-1] = value;
}

void Stack::set(Slot object) {
  set_index(thread_, thread_.at(object), thread_.top[-2], thread_.top[-1]);
  thread_.top -= 2;
}

void Stack::call(Slot function, int results) { thread_.call(function, results); }

}  // namespace ember
