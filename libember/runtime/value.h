// A Lua value: eight bytes of payload and a tag. Start here to read the runtime.
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

#include "support/arithmetic.h"

namespace ember {

// The order matters: the two false values come first, and the collectable ones last.
enum class Tag : std::uint8_t {
  nil,
  boolean_false,
  boolean_true,
  integer,
  floating,
  light_userdata,
  string,
  table,
  closure,
  native,
  userdata,
  thread,
};
inline constexpr int tag_count = static_cast<int>(Tag::thread) + 1;

enum class ObjectKind : std::uint8_t {
  string,
  table,
  closure,
  native,
  userdata,
  thread,
  upvalue,
  shape,
  key_list,
  code,
  resource,
};
inline constexpr int object_kind_count = static_cast<int>(ObjectKind::resource) + 1;

// What every collectable object begins with.
struct Object {
  // The low bits of `flags`. Strings and tables give meanings to the rest.
  static constexpr std::uint8_t finalizable = 1;
  static constexpr std::uint8_t awaited = 2;  // An ephemeron's value waits for this key.

  explicit Object(ObjectKind kind) : kind(kind) {}

  ObjectKind kind;
  std::uint8_t mark = 0;  // Zero until the collector first reaches it; see heap/marker.h.
  // Set when the collector traces the object, and cleared when it has to trace all of it again.
  bool needs_barrier = false;
  std::uint8_t flags = 0;
};

struct String;
struct Table;
struct Closure;
struct Native;
class Userdata;
class Thread;

class Value {
public:
  constexpr Value() = default;
  constexpr Value(Tag tag, std::uint64_t payload) : payload(payload), tag(tag) {}
  constexpr Value(const Value&) = default;
  // Copying field by field lets the processor forward a fresh tag from its store to this load, and
  // leaves the padding alone, where a dictionary keeps its own data.
  constexpr Value& operator=(const Value& other) {  // NOLINT(modernize-use-equals-default)
    payload = other.payload;
    tag = other.tag;
    return *this;
  }

  // Objects convert implicitly; booleans and numbers say which they mean.
  Value(String* string) : Value(Tag::string, address(string)) {}
  Value(Table* table) : Value(Tag::table, address(table)) {}
  Value(Closure* closure) : Value(Tag::closure, address(closure)) {}
  Value(Native* native) : Value(Tag::native, address(native)) {}
  Value(Thread* thread) : Value(Tag::thread, address(thread)) {}
  Value(Userdata* userdata);
  static constexpr Value boolean(bool truth) {
    return {truth ? Tag::boolean_true : Tag::boolean_false, 0};
  }
  static constexpr Value integer(Integer number) {
    return {Tag::integer, static_cast<std::uint64_t>(number)};
  }
  static constexpr Value floating(double number) {
    return {Tag::floating, std::bit_cast<std::uint64_t>(number)};
  }
  static constexpr Value number(Number number) {
    const auto* whole = std::get_if<Integer>(&number);
    return whole != nullptr ? integer(*whole) : floating(*std::get_if<double>(&number));
  }
  // An identity that scripts can compare and nothing more, as `debug.upvalueid` gives.
  static Value light_userdata(std::uint64_t identity) { return {Tag::light_userdata, identity}; }

  bool is_nil() const { return tag == Tag::nil; }
  bool is_truthy() const { return tag > Tag::boolean_false; }
  bool is_boolean() const { return tag == Tag::boolean_false || tag == Tag::boolean_true; }
  bool is_integer() const { return tag == Tag::integer; }
  bool is_float() const { return tag == Tag::floating; }
  bool is_number() const { return is_integer() || is_float(); }
  bool is_string() const { return tag == Tag::string; }
  bool is_table() const { return tag == Tag::table; }
  bool is_closure() const { return tag == Tag::closure; }
  bool is_native() const { return tag == Tag::native; }
  bool is_function() const { return is_closure() || is_native(); }
  bool is_userdata() const { return tag == Tag::userdata; }
  bool is_thread() const { return tag == Tag::thread; }
  bool is_object() const { return tag >= Tag::string; }
  // The payload of nil and of the booleans is whatever was there before.
  bool has_payload() const { return tag >= Tag::integer; }

  Integer as_integer() const { return static_cast<Integer>(payload); }
  double as_float() const { return std::bit_cast<double>(payload); }
  Number as_number() const { return is_integer() ? Number(as_integer()) : Number(as_float()); }
  double number_as_float() const {
    return is_integer() ? static_cast<double>(as_integer()) : as_float();
  }
  Object* as_object() const { return reinterpret_cast<Object*>(payload); }
  String* as_string() const { return reinterpret_cast<String*>(payload); }
  Table* as_table() const { return reinterpret_cast<Table*>(payload); }
  Closure* as_closure() const { return reinterpret_cast<Closure*>(payload); }
  Native* as_native() const { return reinterpret_cast<Native*>(payload); }
  Thread* as_thread() const { return reinterpret_cast<Thread*>(payload); }
  Userdata* as_userdata() const;  // In resource.h.

  std::uint64_t payload = 0;
  Tag tag = Tag::nil;

private:
  static std::uint64_t address(const void* object) {
    return reinterpret_cast<std::uint64_t>(object);
  }
};

// The same tag and the same bits: stricter than `==`, and with no conversions.
inline bool is_same_value(const Value& left, const Value& right) {
  return left.tag == right.tag && (left.payload == right.payload || !left.has_payload());
}

// What `type` returns.
constexpr std::string_view type_name(Tag tag) {
  switch (tag) {
    case Tag::nil: return "nil";
    case Tag::boolean_false:
    case Tag::boolean_true: return "boolean";
    case Tag::integer:
    case Tag::floating: return "number";
    case Tag::string: return "string";
    case Tag::table: return "table";
    case Tag::closure:
    case Tag::native: return "function";
    case Tag::light_userdata:
    case Tag::userdata: return "userdata";
    case Tag::thread: return "thread";
  }
  return "";
}

}  // namespace ember
