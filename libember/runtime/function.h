// Functions. A closure is code plus upvalues, laid out alike for both backends; a native is a C++
// function plus the values it keeps.
#pragma once

#include <limits>
#include <string>
#include <vector>

#include "runtime/intrinsic.h"
#include "runtime/resource.h"
#include "support/origin.h"

struct lua_State;

namespace ember {

class Backend;
class NativeCall;
class State;
struct Frame;
struct Outcome;

// A captured variable. It is open while the variable still lives on a thread's stack; closing moves
// the value in here.
struct Upvalue : Object {
  struct Link {
    Upvalue* next;  // The thread's open upvalues, highest slot first.
    Thread* thread;
  };

  Upvalue() : Object(ObjectKind::upvalue), closed() { location = &closed; }
  bool is_open() const { return location != &closed; }
  // Both of these apply the write barrier. `overwrite` is for the debug library and for loading,
  // which may change even a variable that the program never assigns to.
  inline void set(State& state, const Value& value);
  void overwrite(State& state, const Value& value);
  void stop_being_constant(State& state);

  // Compiled code has taken the value for a constant.
  static constexpr std::uint8_t assumed_constant = 4;
  // No instruction assigns to the variable once it is captured.
  static constexpr std::uint8_t never_assigned = 8;
  // The debug library has got round that.
  static constexpr std::uint8_t tampered = 16;
  bool is_constant() const { return (flags & (never_assigned | tampered)) == never_assigned; }

  Value* location;
  union {
    Value closed;
    Link open;
  };
};

// What the runtime needs to know about a function body. Each backend derives its own.
class Code : public Resource {
public:
  explicit Code(Backend& backend) : Resource(ObjectKind::code), backend(backend) {}

  virtual std::string_view name() const = 0;  // As a listing has it.
  // The expression or statement that a frame of this code is running.
  virtual Span current_span(const Frame& frame) const = 0;
  // Where an operand of that operation came from. The table or callee is operand 0; left and right
  // are 0 and 1; a concatenation counts from the left; a `for` has start, limit and step; a
  // to-be-closed variable is 0.
  virtual Origin operand_origin(const Frame& frame, int operand) const = 0;
  // How the frame came by the function that it is now calling: a variable, a field, a
  // `for_iterator`, or a `metamethod` named like "add".
  virtual Origin callee_origin(const Frame& frame) const = 0;
  // The name of the variable in `frame->base[slot]`, or empty. With no frame, a parameter's name.
  virtual std::string_view local_name(const Frame* frame, int slot) const = 0;
  virtual std::string_view upvalue_name(int index) const = 0;  // Empty when stripped.
  virtual std::vector<std::uint32_t> active_lines() const = 0;
  // Roughly how many instructions or nodes the body has, for charging the queries above.
  virtual std::size_t extent() const = 0;
  virtual std::string dump(bool strip) const = 0;
  // Roughly how many C++ calls an exception has to unwind to leave the frame.
  virtual int native_depth(const Frame& /*frame*/) const { return 0; }

  // With at least this many arguments, the code can be entered with nothing done to them.
  std::uint32_t quick_arity = std::numeric_limits<std::uint32_t>::max();
  std::uint8_t parameter_count = 0;
  std::uint8_t upvalue_count = 0;
  bool has_varargs = false;
  bool is_quick = false;         // It can be entered by a jump, without Backend::call.
  std::uint32_t first_line = 0;  // 0 for a main chunk.
  std::uint32_t last_line = 0;
  std::uint32_t ordinal = 0;  // The function's place in its chunk, in source order.
  Backend& backend;
  SourcePointer source;
};

struct Closure : Object {
  Closure(Code* code, std::uint8_t upvalue_count)
      : Object(ObjectKind::closure), upvalue_count(upvalue_count), code(code) {}
  static std::size_t allocation_size(std::size_t upvalue_count) {
    return sizeof(Closure) + upvalue_count * sizeof(void*);
  }
  Upvalue** upvalues() { return reinterpret_cast<Upvalue**>(this + 1); }
  // Makes upvalue `index` refer to another variable, as `debug.upvaluejoin` does.
  void join_upvalue(State& state, int index, Upvalue* upvalue);

  // Compiled code has taken the upvalues' addresses for constants.
  static constexpr std::uint8_t assumed_constant = 4;

  std::uint8_t upvalue_count;
  Code* code;
};

using NativeFunction = Outcome (*)(NativeCall call);
using CFunction = int (*)(lua_State*);

struct Native : Object {
  Native(NativeFunction function, const char* name, Intrinsic intrinsic, std::uint8_t value_count)
      : Object(ObjectKind::native),
        intrinsic(intrinsic),
        value_count(value_count),
        function(function),
        name(name) {}
  // After storing an object here, call Heap::barrier.
  Value* values() { return reinterpret_cast<Value*>(this + 1); }

  Intrinsic intrinsic;
  std::uint8_t value_count;
  NativeFunction function;
  const char* name;                // For traces. It must outlive the object.
  CFunction c_function = nullptr;  // What `function` calls, if this is a C function.
};

// The upvalues start out null. Root the closure, then give each one with `join_upvalue`, since
// making an upvalue may collect.
inline Closure* new_closure(State& state, Code* code);
inline Upvalue* new_closed_upvalue(State& state);
// The values start out nil.
Native* new_native(State& state, NativeFunction function, const char* name,
                   Intrinsic intrinsic = Intrinsic::none, int value_count = 0);

}  // namespace ember
