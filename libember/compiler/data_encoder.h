// Turns a run of a constructor's items, all plain data, into operands for `init_data`.
#pragma once

#include <functional>
#include <string>

#include "bytecode/data_steps.h"
#include "bytecode/pools.h"
#include "support/stream_writer.h"
#include "syntax/ast.h"

namespace ember {

// A constructor's positional items wait, and are stored this many at a time.
inline constexpr int items_per_batch = 50;

class DataEncoder {
public:
  using Emit = std::function<void(std::string_view operand, Span first_item)>;

  // The run comes after `stored` positional items.
  DataEncoder(Packer* packer, std::size_t stored, Emit emit)
      : packer_(packer), batch_{stored}, emit_(std::move(emit)) {}

  void add(const ast::Item& item);
  // Gives how many positional items have then been stored.
  std::size_t finish();

private:
  struct Batch {
    std::size_t stored = 0;
    std::size_t waiting = 0;
  };

  template <typename Action>
  void for_each_item(const ast::Item& item, Action action);
  void write(DataStep step) { writer_.byte(static_cast<std::uint8_t>(step)); }
  void write(const ast::Item& item, Batch& batch);
  void write(const ast::Expression& value);
  void store(Batch& batch);
  void end_operand();

  Packer* packer_;
  Arena unpacked_;
  Batch batch_;
  Emit emit_;
  // For the operand that is being written.
  StringPool strings_;
  std::string steps_;
  StreamWriter writer_{steps_, StreamForm::text};  // That form adds no framing.
  std::size_t item_count_ = 0;                     // At every depth.
  Span first_item_;
};

}  // namespace ember
