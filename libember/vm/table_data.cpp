// Carries out `init_data`. The verifier does not look inside its operand, so every step is checked.
#include <limits>

#include "bytecode/data_steps.h"
#include "support/stream_reader.h"
#include "vm/semantics.h"

namespace ember {
namespace {

// The strings lie on the thread's stack, and the steps work above them.
class DataLoader {
public:
  DataLoader(Thread& thread, std::string_view data)
      : thread_(thread),
        state_(thread.state),
        reader_(StreamReader::Bare(), data),
        first_string_(thread.size()) {}

  void run(Table& table) {
    for (std::size_t count = reader_.bounded(); count > 0; --count) {
      const std::string_view text = reader_.string();
      state_.charge(1);
      state_.charge_bytes(text.size());
      thread_.push(new_string(state_, text));
    }
    bottom_ = thread_.size();
    thread_.push(&table);
    while (!reader_.at_hand().empty()) take_step(static_cast<DataStep>(reader_.byte()));
    thread_.set_size(first_string_);
  }

private:
  void take_step(DataStep step) {
    state_.charge(1);
    switch (step) {
      case DataStep::push_nil: return thread_.push({});
      case DataStep::push_false: return thread_.push(Value::boolean(false));
      case DataStep::push_true: return thread_.push(Value::boolean(true));
      case DataStep::push_integer: return thread_.push(Value::integer(reader_.signed_varint()));
      case DataStep::push_float: return thread_.push(Value::floating(reader_.float_bits()));
      case DataStep::push_string: return push_string();
      case DataStep::push_table: return push_table();
      case DataStep::store_keyed: return store_keyed();
      case DataStep::store_items: return store_items();
    }
    reader_.fail("unknown step");
  }

  void push_string() {
    const std::size_t slot = first_string_ + reader_.bounded();
    if (slot >= bottom_) reader_.fail("no such string");
    thread_.push(thread_.at(slot));
  }

  void push_table() {
    const std::size_t items = reader_.bounded(Table::max_items);
    const std::size_t fields = reader_.bounded(Table::max_items);
    state_.charge_values(items + fields);
    thread_.push(new_table(state_, items, fields));
  }

  void store_keyed() {
    Table& table = table_below(std::size_t{reader_.bounded()} + 2);
    const Value key = thread_.top[-2];
    const Value value = thread_.top[-1];
    key.is_string() ? table.initialize_field(state_, key.as_string(), value)
                    : table.set(state_, key, value);
    thread_.top -= 2;
  }

  void store_items() {
    const std::size_t count = reader_.bounded();
    Table& table = table_below(count);
    table.initialize_items(state_, reader_.bounded(std::numeric_limits<std::int32_t>::max()),
                           {thread_.top - count, count});
    thread_.top -= count;
  }

  Table& table_below(std::size_t count) const {
    if (count >= thread_.size() - bottom_ || !(thread_.top - count)[-1].is_table())
      reader_.fail("no table is there");
    return *(thread_.top - count)[-1].as_table();
  }

  Thread& thread_;
  State& state_;
  StreamReader reader_;
  std::size_t first_string_;
  std::size_t bottom_ = 0;
};

}  // namespace

void store_data(Thread& thread, Table& table, std::string_view data) {
  try {
    DataLoader(thread, data).run(table);
  } catch (const DiagnosticError& error) {
    if (error.diagnostic.kind != DiagnosticKind::damaged_stream) throw;
    raise_error(thread, "the data of a constructor is damaged");
  }
}

}  // namespace ember
