// A seeded generator of valid C API calls, which makes each call as it chooses it and prints what
// came of it. Two implementations that agree make the same choices, and so print the same.
//
// Errors and yields may leave any function here by longjmp, so none has a variable with a
// destructor.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <lua.hpp>
#include <span>

namespace sequences {

// Choices.
void seed_choices(std::uint64_t seed);
int below(int limit);
inline int between(int low, int high) { return low + below(high - low + 1); }
inline bool one_in(int count) { return below(count) == 0; }
template <typename Option>
Option one_of(std::initializer_list<Option> options) {
  return options.begin()[below(static_cast<int>(options.size()))];
}
lua_Integer any_integer();
lua_Number any_float();
const char* any_text();
const char* any_field();
void* any_pointer();

// These leave one more value on the stack.
void push_new(lua_State* lua, int type);
void push_any(lua_State* lua);
void push_key(lua_State* lua);
// A member of the table that prelude.lua returns, or a random item of such a member.
void push_helper(lua_State* lua, const char* name);
void push_helper_from(lua_State* lua, const char* list);

// The absolute index of a value of this type, which is pushed if the stack has none.
int slot_of(lua_State* lua, int type);
// The same slot, counted from the bottom or from the top.
int spelt(lua_State* lua, int slot);
int valid_index(lua_State* lua);
// It may be above the top, or an upvalue that the function lacks.
int acceptable_index(lua_State* lua);

// In lua5.4 (5.4.4), `lua_concat` and `lua_settop` use freed memory if a metamethod moves the
// stack.
inline void keep_stack_in_place(lua_State* lua) { luaL_checkstack(lua, 200, nullptr); }

// The record. Objects are shown by the order in which they were first seen, never by address.
[[gnu::format(printf, 1, 2)]] void note(const char* format, ...);
void note_text(const char* text, std::size_t length);
void note_text(const char* text);  // Takes null too.
void note_value(lua_State* lua, int index);
void note_stack(lua_State* lua);
void start_record(lua_State* lua);

// A running C function that makes random calls. It fits in a continuation's context.
struct Activation {
  // Slots up to this one must stay as they are, because the last of them is to be closed.
  int floor() const;
  int free_slots() const { return lua_gettop(lua) - floor(); }
  int free_slot() const { return between(floor() + 1, lua_gettop(lua)); }
  lua_KContext context() const { return lua_KContext{closing_slots} << 8 | steps_left; }

  lua_State* lua;
  std::uint32_t closing_slots;  // A bit for each.
  int steps_left;
};
inline constexpr int activation_upvalues = 2;
int activate(lua_State* lua);
int continue_call(lua_State* lua, int status, lua_KContext context);
int continue_yield(lua_State* lua, int status, lua_KContext context);
void note_call_status(int status);

// Each step may count on this many free slots, and on room for twenty more values.
inline constexpr int least_free_slots = 3;
struct Step {
  const char* name;
  void (*run)(Activation& activation, lua_State* lua);
  int weight = 1;
};
std::span<const Step> value_steps();
std::span<const Step> call_steps();
std::span<const Step> auxiliary_steps();
std::span<const Step> debug_steps();
std::span<const Step> state_steps();

}  // namespace sequences
