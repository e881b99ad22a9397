// The engine's stack of values, through which everything passes between C++ and a script. A host
// needs it only to teach `Convert` a type of its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <typeindex>

#include "ember/export.h"

namespace ember {

class EngineCore;
class Handle;
class Loan;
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

// How well a value suits a C++ type, at a glance. It chooses among overloads, and among the
// alternatives of a variant. Converting may still fail, as on a table's contents.
enum class Match : std::uint8_t { none, loose, exact };

// A C++ function as a script calls it. Missing arguments have been made nil.
class EMBER_API HostFunction {
public:
  // As a number of results: the task must wait for them.
  static constexpr int waits = -1;

  explicit HostFunction(std::size_t arity) : arity(arity) {}
  virtual ~HostFunction() = default;
  // Pushes its results, and says how many there are.
  virtual int call(Stack& stack, std::size_t first_argument) = 0;
  // `count` is how many arguments the script gave.
  virtual Match match(Stack& /*stack*/, std::size_t /*first_argument*/, std::size_t /*count*/) {
    return Match::loose;
  }

  const std::size_t arity;
  bool only_reads = false;  // It changes nothing, and never enters the engine.
};

// The C++ type through which an object crosses.
struct ObjectType {
  ObjectType(std::type_index declared) : declared(declared), actual(declared) {}
  ObjectType(const std::type_info& declared) : ObjectType(std::type_index(declared)) {}

  std::type_index declared;
  // The most derived class, if that can be known, and the bytes from the object's address to its.
  std::type_index actual;
  std::ptrdiff_t offset_of_actual = 0;
  bool is_const = false;
};

// An object that only one owner has, and how to destroy it.
using SoleObject = std::unique_ptr<void, void (*)(void*)>;

// Its functions fail by exceptions that belong to the engine: let them pass.
class EMBER_API Stack {
public:
  using Slot = std::size_t;
  class Step;
  // As a number of wanted results.
  static constexpr int all_results = -1;

  Stack(EngineCore& core, Thread& thread) : thread_(thread), core_(core) {}

  Slot size() const;
  void truncate(Slot size);

  // Each checks the type. A float is taken for an integer if it is a whole number.
  ValueType type(Slot slot) const;
  void expect(Slot slot, ValueType wanted) const;
  bool boolean(Slot slot) const;
  std::int64_t integer(Slot slot) const;
  double number(Slot slot) const;
  std::string_view text(Slot slot);  // Good while the value is on the stack.
  std::int64_t enumerator(Slot slot, std::type_index type) const;
  Handle handle(Slot slot) const;
  Handle named_handle(Slot slot) const;  // Its own failures will begin with the present path.
  std::string_view json(Slot slot);      // Pushes the text.
  // Says that the value cannot be converted, and why. The message begins with the path to it.
  [[noreturn]] void reject(std::string_view reason) const;
  [[noreturn]] void reject_type(Slot slot, std::string_view expected) const;
  // False, with the stack as it was and the reason in `failure`, if `read` rejects a value.
  bool attempt(void (*read)(void*), void* data, std::string& failure);
  [[noreturn]] static void repeat_failure(std::string failure);

  void push_nil();
  void push_boolean(bool value);
  void push_integer(std::int64_t value);
  void push_number(double value);
  void push_text(std::string_view text);
  void push_function(std::unique_ptr<HostFunction> function);
  Slot push_handle(const Handle& handle);
  Slot push_copy(Slot slot);
  void push_json(std::string_view text);
  Slot push_table();

  // Objects of defined classes. An object of a derived class serves for its base.
  bool has_class(std::type_index type) const;
  Match match_object(Slot slot, std::type_index type, bool is_const) const;
  void* address(Slot slot, std::type_index type, bool is_const) const;  // Good like `text`.
  std::shared_ptr<void> object(Slot slot, const ObjectType& type);
  // Checks that the script alone owns the object. With `takes`, the caller owns it afterwards.
  void* release(Slot slot, const ObjectType& type, bool may_be_derived, bool takes);
  void push_object(std::shared_ptr<void> object, const ObjectType& type);
  // `bytes` count against the memory budget. A plain value is not worth finding by its address.
  void push_sole(SoleObject object, const ObjectType& type, std::size_t bytes, bool is_plain);
  Loan push_lent(void* object, const ObjectType& type);
  // False unless it is sure to stay alive: it is on loan, or within an argument of the running
  // host function.
  bool push_known(void* object, const ObjectType& type);
  [[noreturn]] static void refuse_reference(std::type_index type);

  // Tables, without metamethods. What is pushed is at the slot returned.
  std::size_t length(Slot table) const;
  Slot push_item(Slot table, std::int64_t index);
  Slot push_field(Slot table, std::string_view name);
  // Pushes the next key and its value; false at the end. The position starts at 0.
  bool push_next(Slot table, std::int64_t& position);
  void store(Slot table);  // Pops a key and a value.

  // As a script would do them.
  void get(Slot object);                     // Replaces the key on top with its value.
  void set(Slot object);                     // Pops a key and a value.
  Slot push_length(Slot object);             // `#object`
  void call(Slot function, int results);     // The results replace the function and its arguments.
  void resume(Slot coroutine, int results);  // The same, with what it yields or returns.

  EngineCore& core() const { return core_; }
  Thread& thread() const { return thread_; }

  // Which argument of a host function is being converted, for messages; 0 for none.
  int argument = 0;

private:
  void count_copy(std::size_t bytes);
  std::string path() const;

  Thread& thread_;
  std::size_t copied_bytes_ = 0;
  const Step* step_ = nullptr;  // The innermost.
  EngineCore& core_;
};

// For one C++ scope, adds a step to the path that a failure shows: `config.windows[2].width`.
class Stack::Step {
public:
  // The slot of a key. It must stay on the stack meanwhile.
  struct Key {
    Slot slot;
  };

  Step(Stack& stack, std::string_view field) : Step(stack, Kind::field, field, 0) {}
  Step(Stack& stack, std::int64_t index) : Step(stack, Kind::index, {}, index) {}
  Step(Stack& stack, Key key) : Step(stack, Kind::key, {}, static_cast<std::int64_t>(key.slot)) {}
  // The path by which the handle was reached.
  EMBER_API Step(Stack& stack, const Handle& handle);
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;
  ~Step() { stack_.step_ = outer_; }

private:
  friend class Stack;
  enum class Kind : std::uint8_t { field, index, key, handle };
  // A table that holds itself would otherwise overflow the C++ stack.
  static constexpr int max_depth = 200;

  Step(Stack& stack, Kind kind, std::string_view field, std::int64_t number)
      : stack_(stack),
        outer_(stack.step_),
        field_(field),
        number_(number),
        depth_(outer_ != nullptr ? outer_->depth_ + 1 : 0),
        kind_(kind) {
    if (depth_ > max_depth) stack.reject("tables are nested too deeply");
    stack.step_ = this;
  }

  Stack& stack_;
  const Step* outer_;
  std::string_view field_;
  std::int64_t number_;
  int depth_;
  Kind kind_;
};

}  // namespace ember
