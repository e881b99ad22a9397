// JSON text to Lua values. The handler here builds the tables as the parser finds them.
#include <algorithm>
#include <array>
#include <bitset>
#include <cmath>
#include <optional>

#include "stdlib/json.h"
#include "stdlib/json_nulls.h"
#include "stdlib/string_builder.h"
#include "support/characters.h"
#include "support/format.h"
#include "support/json_parser.h"
#include "support/numeral.h"
#include "support/text.h"

namespace ember {
namespace {

enum class Purpose : std::uint8_t { decode, given_document };

// Every unfinished table is on the stack, and above an object is the key that awaits its value.
class TableBuilder final : public JsonHandler {
public:
  TableBuilder(Thread& thread, Purpose purpose)
      : thread_(thread),
        state_(thread.state),
        array_metatable_(json_array_metatable(state_)),
        is_given_(purpose == Purpose::given_document) {}

  bool keeps_views() const override { return false; }
  void null() override {
    if (is_given_) has_null_.set(depth_);
    add(is_given_ && depth_ == 0 ? Value() : json_null());
  }
  void boolean(bool truth) override { add(Value::boolean(truth)); }
  void integer(Integer value, std::string_view) override { add(Value::integer(value)); }
  bool number(std::string_view spelling) override {
    const std::optional<Number> parsed = parse_number(spelling);
    if (is_costly_numeral(spelling, parsed)) state_.charge(12);
    const Value number = Value::number(*parsed);
    if (std::isinf(number.number_as_float())) return false;
    add(number);
    return true;
  }
  void string(std::string_view bytes) override { add(new_string(state_, bytes)); }
  bool key(std::string_view bytes) override {
    state_.charge(2);
    thread_.push(new_string(state_, bytes));
    return !is_given_ || thread_.top[-2].as_table()->get(state_, thread_.top[-1]).is_nil();
  }

  void begin_array() override {
    begin();
    Table* array = new_table(state_, neighbour().size);
    array->metatable = array_metatable_;
    thread_.push(array);
  }
  void begin_object() override {
    begin();
    thread_.push(new_table(state_, 0, neighbour().size));
  }
  void end(std::size_t count) override {
    neighbour().size = static_cast<std::uint8_t>(std::min<std::size_t>(count, 16));
    if (has_null_[depth_]) {
      has_null_.reset(depth_);
      const bool is_array = thread_.top[-1].as_table()->metatable == array_metatable_;
      neighbour().note = hide_json_nulls(thread_, is_array, neighbour().note);
    }
    --depth_;
    add(thread_.pop());
  }

private:
  // Tables at one depth tend to be alike, so each starts from what the last one was like.
  struct Neighbour {
    std::uint8_t size = 0;
    Table* note = nullptr;  // Its table keeps it alive, as no part of a given document is dropped.
  };
  Neighbour& neighbour() { return neighbours_[depth_ % neighbours_.size()]; }

  void begin() {
    ++depth_;
    state_.charge(2);
  }

  void add(Value value) {
    if (depth_ == 0) {
      thread_.push(value);
    } else if (thread_.top[-1].is_table()) {
      Table* array = thread_.top[-1].as_table();
      array->set_item(state_, Integer{array->length} + 1, value);
    } else {
      const Value key = thread_.pop();
      thread_.top[-1].as_table()->set(state_, key, value);
    }
    state_.charge(1);
  }

  Thread& thread_;
  State& state_;
  Table* array_metatable_;
  bool is_given_;
  std::size_t depth_ = 0;
  std::bitset<max_json_depth + 1> has_null_;  // By depth: whether that table has nulls to hide.
  std::array<Neighbour, 8> neighbours_{};
};

std::optional<JsonProblem> decode(Thread& thread, std::string_view text, Purpose purpose) {
  thread.state.charge(static_cast<Integer>(4 + text.size() / 8));
  if (const std::size_t valid = valid_utf8_length(text); valid < text.size()) {
    return describe_bad_encoding(text, valid);
  }
  StringBuilder scratch(thread.state);
  const std::size_t scratch_size = json_scratch_size(text);
  TableBuilder builder(thread, purpose);
  return parse_json(text, scratch_size > 0 ? scratch.reserve(scratch_size) : nullptr,
                    max_json_depth, builder);
}

std::size_t line_after(std::string_view before) {
  return 1 + static_cast<std::size_t>(std::count(before.begin(), before.end(), '\n'));
}

}  // namespace

void push_decoded_json(Thread& thread, std::string_view text) {
  const auto problem = decode(thread, text, Purpose::decode);
  if (!problem) return;
  const std::string_view before = without_byte_order_mark(text.substr(0, problem->offset));
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  const auto column = 1 + std::count_if(line.begin(), line.end(), [](char byte) {
                        return !characters::is_continuation(byte);
                      });
  raise_error(thread,
              formatted("invalid JSON at line {}, column {}: {}", line_after(before), column,
                        problem->message),
              1);
}

void push_decoded_json(Thread& thread, const SourcePointer& source) {
  const std::string_view text = *source->text;
  const auto problem = decode(thread, text, Purpose::given_document);
  if (!problem) return;
  const auto offset = static_cast<std::uint32_t>(problem->offset);
  const auto line = static_cast<std::uint32_t>(line_after(text.substr(0, offset)));
  const std::size_t size = offset < text.size() ? first_character(text.substr(offset)).size : 0;
  throw DiagnosticError(
      {.kind = DiagnosticKind::syntax,
       .message = formatted("invalid JSON: {}", problem->message),
       .location = {source, {offset, offset + static_cast<std::uint32_t>(size), line}}});
}

}  // namespace ember
