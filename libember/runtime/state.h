// Everything that one Lua universe shares. Two states have nothing in common.
#pragma once

#include <array>
#include <exception>
#include <functional>
#include <string_view>

#include "runtime/error.h"
#include "runtime/heap/heap.h"
#include "runtime/meter.h"
#include "runtime/string_table.h"
#include "runtime/table.h"
#include "runtime/thread.h"

namespace ember {

class RunningTask;
class WatchListener;
struct Landing;

// Set these before running anything.
struct Traces {
  bool gc = false;
  bool tables = false;
  bool upvalues = false;
  bool modules = false;
  bool host = false;
  bool inline_caches = false;
  bool jit = false;
  // Takes one line, without its newline.
  std::function<void(std::string_view)> write;
  // If set, takes a line for each instruction that the VM runs, and each node that the walker does.
  std::function<void(std::string_view)> write_instruction;
  // If this is set too, the VM calls it before each instruction, and writes no line itself.
  std::function<void(Thread& thread, std::size_t offset)> record_step;
};

// Thrown while State::speculating is set, in place of whatever needs the stack whole.
struct Retry {
  // An error or a call is likely to come again, where a collection or a refill will pass.
  bool will_recur = false;
};

class State {
public:
  static constexpr std::size_t bytes_per_instruction = 64;
  static constexpr std::size_t values_per_instruction = 8;

  // Starts with no limits and an empty globals table. Give it a backend and a loader.
  State();
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  // Charges for work inside one instruction or library call; throws Halt past the budget. A unit
  // should stand for 5 to 50 ns. Bulk work rounds down, so small operands cost nothing extra.
  void charge(std::int64_t units) {
    meter.fuel -= units;
    if (meter.fuel < 0) [[unlikely]]
      refill();
  }
  void charge_bytes(std::size_t bytes) {
    if (bytes >= bytes_per_instruction) charge(static_cast<Integer>(bytes / bytes_per_instruction));
  }
  void charge_values(std::size_t count) {
    if (count >= values_per_instruction) {
      charge(static_cast<Integer>(count / values_per_instruction));
    }
  }
  // What a backend does when fuel is negative at a back edge or call: refills, runs finalizers,
  // and checks for an interrupt. The backend then pauses, if Meter::wants_pause.
  void poll();
  // The same for a backend that can only pause in place.
  void poll_and_pause();
  // Throws whatever a pending interrupt asks for: a Halt, or the script error "interrupted!".
  void check_interrupt();
  void run_finalizers();
  // Closes the main thread's variables and runs every finalizer. It may throw Halt.
  void close();

  void set_backend(Backend& primary);
  std::size_t max_depth() const { return max_depth_; }
  void set_max_depth(std::size_t depth);

  Table* metatable_of(const Value& value) const {
    if (value.is_table()) return value.as_table()->metatable;
    if (value.is_userdata()) return value.as_userdata()->metatable;
    return type_metatables[static_cast<std::size_t>(value.tag)];
  }
  // For any type. A type's shared metatable covers both kinds of number, boolean or function.
  void set_metatable(const Value& value, Table* metatable);
  // Nil if there is none. The metatable may be null.
  Value metamethod_in(const Table* metatable, Metamethod event) const {
    if (metatable == nullptr || !metatable->may_have(event)) return {};
    return metatable->get_field(name_of(event));
  }
  Value metamethod(const Value& value, Metamethod event) const {
    return metamethod_in(metatable_of(value), event);
  }
  String* name_of(Metamethod event) const { return event_names[static_cast<std::size_t>(event)]; }
  String* character(unsigned char byte) {
    return characters[byte] != nullptr ? characters[byte] : make_character(byte);
  }

  Meter meter;
  Heap heap{*this};
  Thread* current = nullptr;
  // Counts changes to watched tables; see watch.h.
  std::uint64_t watch_epoch = 1;
  WatchListener* watch_listener = nullptr;
  // Set while compiled code is inside the runtime with values in machine registers. Anything that
  // would need to see them throws Retry before changing anything, and the interpreter does it
  // again.
  bool speculating = false;

  StringTable strings;
  ShapeTree shapes;
  std::uint64_t hash_seed;
  // How many slots the tables from each constructor went on to need, so that later ones get them
  // inline. Sites share entries once there are too many, and site 0 means none.
  std::array<std::uint8_t, 2048> slot_hints{};

  // Roots.
  Thread* main_thread = nullptr;
  Table* globals = nullptr;
  Table* registry = nullptr;  // Libraries keep their things here; "_LOADED" is `package.loaded`.
  std::array<Table*, tag_count> type_metatables{};
  std::array<String*, metamethod_names.size()> event_names{};
  std::array<String*, tag_count> type_names{};
  std::array<String*, 256> characters{};
  Resource* environment = nullptr;  // The standard library's own.
  Table* c_functions = nullptr;     // See `light_c_function`.
  Resource* c_api = nullptr;        // The C API's own.
  PendingError error;

  // For C code; see c_function.h.
  Value registry_value;  // What the registry's pseudo-index refers to.
  Landing* landing = nullptr;
  std::exception_ptr escaping_exception;
  bool escapes_by_exception = false;  // So that a C++ host's destructors run.
  void (*call_c_hook)(Thread& thread, HookEvent event, int line) = nullptr;
  MemoryPolicy* memory_policy = nullptr;
  bool shows_addresses = false;  // In place of serial numbers.

  RunningTask* task = nullptr;  // The innermost, or null.
  Backend* backend = nullptr;
  Loader* loader = nullptr;
  Traces traces;
  // If set, takes each piece of a warning. All but the last continue.
  std::function<void(std::string_view piece, bool continues)> on_warning;
  // If set, is shown a wrapped coroutine that State::error has ended, while its frames are intact.
  std::function<void(Thread& coroutine)> on_wrapped_failure;
  // Called once, when the running slice of fuel ends: output that is held back waits no longer.
  void (*at_next_refill)() = nullptr;
  bool running_finalizer = false;
  bool closing = false;

private:
  void refill();
  String* make_character(unsigned char byte);

  std::size_t max_depth_ = 200'000;
};

inline Closure* new_closure(State& state, Code* code) {
  const Pin pin(state.heap, code);
  auto* closure = new (state.heap.allocate(Closure::allocation_size(code->upvalue_count)))
      Closure(code, code->upvalue_count);
  std::fill_n(closure->upvalues(), code->upvalue_count, nullptr);
  return closure;
}

inline Upvalue* new_closed_upvalue(State& state) {
  return new (state.heap.allocate(sizeof(Upvalue))) Upvalue;
}

inline void Upvalue::set(State& state, const Value& value) {
  *location = value;
  state.heap.barrier(this, value);
}

}  // namespace ember
