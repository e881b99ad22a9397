// The steps store items in the same order, and in the same batches, as instructions would.
#include "compiler/data_encoder.h"

#include <utility>

#include "syntax/packer.h"
#include "syntax/table_data.h"

namespace ember {

template <typename Action>
void DataEncoder::for_each_item(const ast::Item& item, Action action) {
  if (item.packed == nullptr) return action(item);
  const Arena::Mark start = unpacked_.mark();
  for (const ast::Item& each : packer_->unpack_items(*item.packed, unpacked_)) action(each);
  unpacked_.rewind(start);
}

void DataEncoder::add(const ast::Item& item) {
  // An operand's strings all lie on the stack while it runs, so it is kept short.
  constexpr std::size_t items_per_operand = 8192;
  for_each_item(item, [&](const ast::Item& each) {
    if (item_count_ == 0) first_item_ = each.span;
    write(each, batch_);
    if (item_count_ >= items_per_operand && batch_.waiting == 0) end_operand();
  });
}

std::size_t DataEncoder::finish() {
  store(batch_);
  if (item_count_ > 0) end_operand();
  return batch_.stored;
}

void DataEncoder::write(const ast::Item& item, Batch& batch) {
  ++item_count_;
  if (item.key != nullptr) write(*item.key);
  write(*item.value);
  if (item.key != nullptr) {
    write(DataStep::store_keyed);
    writer_.varint(batch.waiting);
  } else if (++batch.waiting == items_per_batch) {
    store(batch);
  }
}

void DataEncoder::write(const ast::Expression& value) {
  if (const auto* table = value.try_as<ast::Table>()) {
    const ItemCounts counts = count_items(table->items);
    write(DataStep::push_table);
    writer_.varint(counts.positional);
    writer_.varint(counts.keyed);
    Batch batch;
    for (const ast::Item& item : table->items)
      for_each_item(item, [&](const ast::Item& each) { write(each, batch); });
    return store(batch);
  }
  const Literal literal = *plain_literal(value);
  if (const auto* text = std::get_if<std::string_view>(&literal)) {
    write(DataStep::push_string);
    writer_.varint(static_cast<std::size_t>(strings_.add(*text)));
  } else if (const auto* integer = std::get_if<Integer>(&literal)) {
    write(DataStep::push_integer);
    writer_.signed_varint(*integer);
  } else if (const auto* number = std::get_if<double>(&literal)) {
    write(DataStep::push_float);
    writer_.float_bits(*number);
  } else if (const auto* truth = std::get_if<bool>(&literal)) {
    write(*truth ? DataStep::push_true : DataStep::push_false);
  } else {
    write(DataStep::push_nil);
  }
}

void DataEncoder::store(Batch& batch) {
  if (batch.waiting == 0) return;
  write(DataStep::store_items);
  writer_.varint(batch.waiting);
  writer_.varint(batch.stored);
  batch = {batch.stored + batch.waiting};
}

void DataEncoder::end_operand() {
  writer_.flush();
  const std::string steps = std::exchange(steps_, {});
  const std::vector<std::string> strings = std::exchange(strings_, {}).take();
  writer_.varint(strings.size());
  for (const std::string& text : strings) writer_.string(text);
  writer_.write(steps);
  writer_.flush();
  item_count_ = 0;
  emit_(std::exchange(steps_, {}), first_item_);
}

}  // namespace ember
