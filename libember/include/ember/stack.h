// The engine's stack of values, through which everything passes between C++ and a script. A host
// needs it only to teach `Convert` a type of its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <typeindex>

#include "ember/export.h"

namespace ember {

class EngineCore;
class Handle;
class Stack;
class Thread;

enum class ValueType : std::uint8_t {
  nil,
  boolean,
  integer,
  floating,
  string,
  table,
  function,
  object,
  thread,
};

// A C++ function as a script calls it. Missing arguments have been made nil.
class EMBER_API HostFunction {
public:
  explicit HostFunction(std::size_t arity) : arity(arity) {}
  virtual ~HostFunction() = default;
  // Pushes its results, and says how many there are.
  virtual int call(Stack& stack, std::size_t first_argument) = 0;

  const std::size_t arity;
};

// Its functions fail by exceptions that belong to the engine: let them pass.
class EMBER_API Stack {
public:
  using Slot = std::size_t;

  Stack(EngineCore& core, Thread& thread) : thread_(thread), core_(core) {}

  Slot size() const;
  void truncate(Slot size);

  // Each checks the type. A float is taken for an integer if it is a whole number.
  ValueType type(Slot slot) const;
  bool boolean(Slot slot) const;
  std::int64_t integer(Slot slot) const;
  double number(Slot slot) const;
  std::string_view text(Slot slot);  // Good while the value is on the stack.
  const std::shared_ptr<void>& object(Slot slot, std::type_index type) const;
  Handle handle(Slot slot) const;
  std::string_view json(Slot slot);  // Pushes the text.
  // Says that the value cannot be converted, and why.
  [[noreturn]] void reject(std::string_view reason) const;

  void push_nil();
  void push_boolean(bool value);
  void push_integer(std::int64_t value);
  void push_number(double value);
  void push_text(std::string_view text);
  void push_object(std::shared_ptr<void> object, std::type_index type);
  void push_function(std::unique_ptr<HostFunction> function);
  Slot push_handle(const Handle& handle);
  void push_json(std::string_view text);
  Slot push_table();

  // Tables, without metamethods. What is pushed is at the slot returned.
  std::size_t length(Slot table) const;
  Slot push_item(Slot table, std::int64_t index);
  Slot push_field(Slot table, std::string_view name);
  // Pushes the next key and its value; false at the end. The position starts at 0.
  bool push_next(Slot table, std::int64_t& position);
  void store(Slot table);  // Pops a key and a value.

  // As a script would do them.
  void get(Slot object);                  // Replaces the key on top with its value.
  void set(Slot object);                  // Pops a key and a value.
  void call(Slot function, int results);  // The results replace the function and its arguments.

  // Which argument of a host function is being converted, for messages; 0 for none.
  int argument = 0;

private:
  void count_copy(std::size_t bytes);

  Thread& thread_;
  std::size_t copied_bytes_ = 0;
  EngineCore& core_;
};

}  // namespace ember
