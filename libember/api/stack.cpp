// Stack: values and tables. Its functions, objects and coroutines are in files of their own.
#include <algorithm>

#include "api/core.h"
#include "runtime/c_function.h"
#include "runtime/operations.h"
#include "stdlib/json.h"
#include "support/characters.h"
#include "support/format.h"

namespace ember {
namespace {

// About what an element of a C++ container takes, a short string included.
constexpr std::size_t bytes_per_element = 64;

// Walking a linked list must not make ever longer paths.
constexpr std::size_t longest_path = 200;

Table& table_at(const Stack& stack, Stack::Slot slot) {
  const Value& value = stack.thread().at(slot);
  if (!value.is_table()) stack.reject_type(slot, "table");
  return *value.as_table();
}

std::string_view name_of(ValueType type) {
  constexpr std::array names = {"nil",   "boolean",  "number",   "number", "string",
                                "table", "function", "userdata", "thread"};
  return names[static_cast<std::size_t>(type)];
}

bool is_name(std::string_view text) {
  return !text.empty() && text.size() <= String::max_short_length &&
         !characters::is_digit(text[0]) && std::ranges::all_of(text, characters::continues_name);
}

// The steps of a path are kept with their dot, as in ".width".
std::string step_for(const Value& key) {
  if (key.is_string() && is_name(key.as_string()->view()))
    return "." + std::string(key.as_string()->view());
  return "[" + brief_text(key) + "]";
}

[[gnu::noinline]] Integer whole_number(const Stack& stack, Stack::Slot slot) {
  const std::optional<Integer> whole = exact_integer(stack.number(slot));
  if (!whole) stack.reject("number has no integer representation");
  return *whole;
}

}  // namespace

Stack::Step::Step(Stack& stack, const Handle& handle)
    : Step(stack, Kind::handle, {}, static_cast<std::int64_t>(handle.index_)) {}

std::string Stack::path() const {
  std::string text;
  for (const Step* step = step_; step != nullptr; step = step->outer_) {
    switch (step->kind_) {
      case Step::Kind::field: text.insert(0, formatted(".{}", step->field_)); break;
      case Step::Kind::index: text.insert(0, formatted("[{}]", step->number_)); break;
      case Step::Kind::key: text.insert(0, step_for(thread_.at(step->number_))); break;
      case Step::Kind::handle: text.insert(0, core_.path_of(step->number_)); break;
    }
  }
  if (text.size() > longest_path) return "..." + text.substr(text.size() - longest_path / 2);
  if (text.starts_with('.') && !text.starts_with("...")) text.erase(0, 1);
  return text;
}

void Stack::reject(std::string_view reason) const {
  const std::string where = path();
  throw ConversionFailure{where.empty() ? std::string(reason) : formatted("{}: {}", where, reason)};
}

[[gnu::cold, gnu::noinline]] void Stack::reject_type(Slot slot, std::string_view expected) const {
  reject(formatted("{} expected, got {}", expected,
                   message_type_name(thread_.state, thread_.at(slot))));
}

bool Stack::attempt(void (*read)(void*), void* data, std::string& failure) {
  const Slot top = size();
  try {
    read(data);
    return true;
  } catch (ConversionFailure& caught) {
    if (failure.empty()) failure = std::move(caught.reason);
  }
  truncate(top);
  thread_.state.charge(exception_cost);
  return false;
}

void Stack::repeat_failure(std::string failure) { throw ConversionFailure{std::move(failure)}; }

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

void Stack::expect(Slot slot, ValueType wanted) const {
  if (type(slot) != wanted) reject_type(slot, name_of(wanted));
}

bool Stack::boolean(Slot slot) const {
  if (!thread_.at(slot).is_boolean()) reject_type(slot, "boolean");
  return thread_.at(slot).is_truthy();
}

std::int64_t Stack::integer(Slot slot) const {
  const Value& value = thread_.at(slot);
  if (value.is_integer()) [[likely]]
    return value.as_integer();
  return whole_number(*this, slot);
}

double Stack::number(Slot slot) const {
  if (!thread_.at(slot).is_number()) reject_type(slot, "number");
  return thread_.at(slot).number_as_float();
}

std::string_view Stack::text(Slot slot) {
  if (!thread_.at(slot).is_string()) reject_type(slot, "string");
  const String& string = *thread_.at(slot).as_string();
  if (!string.is_short()) [[unlikely]]
    count_copy(string.length);
  return string.view();
}

std::string_view Stack::json(Slot slot) {
  thread_.push(encode_json(thread_, thread_.at(slot)));
  return text(size() - 1);
}

std::int64_t Stack::enumerator(Slot slot, std::type_index type) const {
  const auto known = core_.definitions.enums.find(type);
  if (known == core_.definitions.enums.end()) return integer(slot);
  const EnumDefinition& definition = known->second;
  const Value& given = thread_.at(slot);
  if (!given.is_string() && !given.is_number()) reject_type(slot, definition.name);
  for (const auto& [name, value] : definition.values) {
    if (given.is_string() ? given.as_string()->view() == name : integer(slot) == value)
      return value;
  }
  reject(formatted("{} expected, got {}", definition.name, brief_text(given)));
}

Handle Stack::handle(Slot slot) const { return core_.handle_of(thread_.at(slot)); }

Handle Stack::named_handle(Slot slot) const {
  Handle made = handle(slot);
  core_.set_path(made.index_, path());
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
  if (!handle.core_) fail_usage("the handle is empty, or its loan has ended");
  if (handle.core_.get() != &core_) fail_usage("the handle does not belong to this engine");
  thread_.push(core_.kept[handle.index_]);
  return thread_.size() - 1;
}

Stack::Slot Stack::push_copy(Slot slot) {
  thread_.push(thread_.at(slot));
  return size() - 1;
}

void Stack::push_json(std::string_view text) {
  push_decoded_json(thread_, std::make_shared<const Source>(Source{"=json", std::string(text)}));
}

Stack::Slot Stack::push_table() {
  thread_.push(new_table(thread_.state));
  return size() - 1;
}

std::size_t Stack::length(Slot table) const { return table_at(*this, table).length; }

Stack::Slot Stack::push_item(Slot table, std::int64_t index) {
  thread_.state.charge(1);
  count_copy(bytes_per_element);
  thread_.push(table_at(*this, table).get_item(index));
  return size() - 1;
}

Stack::Slot Stack::push_field(Slot table, std::string_view name) {
  thread_.state.charge(1);
  count_copy(bytes_per_element);
  thread_.push(table_at(*this, table).get_named(thread_.state, name));
  return size() - 1;
}

bool Stack::push_next(Slot table, std::int64_t& position) {
  thread_.state.charge(2);
  count_copy(2 * bytes_per_element);
  thread_.reserve(2);
  Value key;
  Value value;
  if (!table_at(*this, table).advance(thread_.state, position, key, value)) return false;
  thread_.push(key);
  thread_.push(value);
  return true;
}

void Stack::store(Slot table) {
  thread_.state.charge(1);
  table_at(*this, table).set(thread_.state, Value(thread_.top[-2]), Value(thread_.top[-1]));
  thread_.top -= 2;
}

void Stack::get(Slot object) {
  if (thread_.at(object).is_nil() && !path().empty()) reject_type(object, "table");
  const Value value = get_index(thread_, thread_.at(object), thread_.top[-1]);
  thread_.top[-1] = value;
}

void Stack::set(Slot object) {
  if (thread_.at(object).is_nil() && !path().empty()) reject_type(object, "table");
  set_index(thread_, thread_.at(object), thread_.top[-2], thread_.top[-1]);
  thread_.top -= 2;
}

Stack::Slot Stack::push_length(Slot object) {
  thread_.push(length_of(thread_, thread_.at(object)));
  return size() - 1;
}

void Stack::call(Slot function, int results) {
  thread_.call(function, results_to_ask_for(thread_, results));
  if (results > Thread::spare_slots) adjust_results(thread_, function, results);
}

void Convert<Members>::push(Stack& stack, const Members& members) {
  check_plain_members(members);
  const Stack::Slot table = stack.push_table();
  for (const Member& member : members) {
    stack.push_text(member.name);
    member.push(stack);
    stack.store(table);
  }
}

}  // namespace ember
