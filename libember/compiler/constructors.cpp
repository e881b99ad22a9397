// Compiles table constructors. Positional items wait in registers, and are stored in batches.
#include "compiler/data_encoder.h"
#include "compiler/function_compiler.h"
#include "syntax/table_data.h"

namespace ember {
namespace {

// The items from `first` on that are plain data.
struct DataRun {
  DataRun(const ast::List<ast::Item>& items, std::size_t first) : end(first) {
    for (; end < items.size() && items[end].data_size > 0; ++end) size += items[end].data_size;
  }

  std::size_t end;
  std::size_t size = 0;
};

}  // namespace

FunctionCompiler::Operand FunctionCompiler::table(const ast::Table& table) {
  const auto& items = table.items;
  const bool ends_open = !items.empty() && items.back().packed == nullptr &&
                         items.back().key == nullptr &&
                         ast::has_multiple_values(*items.back().value);
  const ItemCounts counts = count_items(items);
  const int result = code_.reserve(table.span);
  code_.emit(table.span, Opcode::new_table, result, counts.positional - (ends_open ? 1 : 0),
             counts.keyed);

  std::int32_t stored = 0;
  const auto waiting = [&] { return code_.top() - result - 1; };
  const auto store_items = [&](int count) {
    if (count == 0) return;
    code_.emit(code_.continuing(table.span), Opcode::init_items, result, count, stored);
    stored += count;
    code_.free_from(result + 1);
  };
  const auto compile_item = [&](const ast::Item& item) {
    if (item.key != nullptr) {
      keyed_item(result, item);
    } else if (ends_open && &item == &items.back()) {
      push_values(*item.value, all_values);
      store_items(all_values);
    } else {
      push(*item.value);
      if (waiting() == items_per_batch) store_items(items_per_batch);
    }
  };
  for (std::size_t index = 0; index < items.size();) {
    const DataRun run(items, index);
    if (run.size >= long_run_size) {
      store_items(waiting());
      stored = data_items(result, stored, {{items.nodes + index, run.end - index}});
      index = run.end;
      continue;
    }
    do {
      compile_item(items[index]);
    } while (++index < run.end);
  }
  store_items(waiting());
  return {result};
}

// Gives how many positional items have been stored after these.
std::int32_t FunctionCompiler::data_items(int table, std::int32_t stored,
                                          const ast::List<ast::Item>& items) {
  DataEncoder encoder(shared_.packer, stored, [&](std::string_view operand, Span span) {
    code_.emit(span, Opcode::init_data, table, code_.constant(shared_.strings.add(operand)));
  });
  for (const ast::Item& item : items) encoder.add(item);
  return static_cast<std::int32_t>(encoder.finish());
}

void FunctionCompiler::keyed_item(int table, const ast::Item& item) {
  const int base = code_.top();
  const Operand key = evaluate(*item.key);
  const Operand value = evaluate(*item.value);
  const std::int32_t b = encode(key);
  if (key.holds<StringIndex>()) {
    code_.emit(code_.continuing(item.span), Opcode::init_field, table, b, encode(value));
  } else {
    code_.emit(item.span, Opcode::set, table, b, encode(value));
  }
  code_.free_from(base);
}

}  // namespace ember
