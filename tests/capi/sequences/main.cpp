// sequences PRELUDE FIRST_SEED COUNT    runs that many sequences, each in a state of its own
// sequences                             lists the steps
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "sequence.h"

namespace sequences {
namespace {

constexpr int steps_per_sequence = 200;
constexpr int most_free_slots = 10;

std::vector<const Step*> weighted_steps;
int steps_left_in_sequence = 0;

int run_steps(Activation activation) {
  lua_State* lua = activation.lua;
  while (activation.steps_left > 0 && steps_left_in_sequence > 0) {
    --activation.steps_left;
    --steps_left_in_sequence;
    luaL_checkstack(lua, 30, nullptr);
    if (activation.free_slots() > most_free_slots) {
      lua_settop(lua, activation.floor() + most_free_slots / 2);
    }
    while (activation.free_slots() < least_free_slots) push_any(lua);
    const Step& step = *weighted_steps[below(static_cast<int>(weighted_steps.size()))];
    std::printf("\n%s:", step.name);
    step.run(activation, lua);
    note_stack(lua);
  }
  const int results = below(activation.free_slots() + 1);
  std::printf("\nreturn %d", results);
  return results;
}

int note_arguments(lua_State* lua) {
  note_stack(lua);
  return 0;
}

void note_warning(void* /*data*/, const char* text, int continues) {
  // How a message is cut into pieces is the implementation's own affair.
  std::printf("%s%s", text, continues != 0 ? "" : " (end of warning)");
}

void push_activation(lua_State* lua, int first_upvalue) {
  lua_pushvalue(lua, first_upvalue);
  lua_pushvalue(lua, first_upvalue + 1);
  lua_pushcclosure(lua, activate, activation_upvalues);
}

void run_sequence(const char* prelude, std::uint64_t seed) {
  std::printf("\nseed %llu", static_cast<unsigned long long>(seed));
  seed_choices(seed);
  lua_State* lua = luaL_newstate();
  luaL_openlibs(lua);
  // The mode that a state starts in is not specified.
  lua_gc(lua, one_of({LUA_GCINC, LUA_GCGEN}), 0, 0, 0);
  lua_setwarnf(lua, note_warning, nullptr);
  std::memset(lua_getextraspace(lua), 'e', LUA_EXTRASPACE);
  start_record(lua);
  lua_newtable(lua);
  lua_pushinteger(lua, 0);
  if (luaL_loadfile(lua, prelude) != LUA_OK) lua_error(lua);
  lua_pushcfunction(lua, note_arguments);
  push_activation(lua, 1);
  lua_call(lua, 2, 1);
  lua_setfield(lua, LUA_REGISTRYINDEX, "helpers");

  // What one activation returns, the next is given.
  for (steps_left_in_sequence = steps_per_sequence; steps_left_in_sequence > 0;) {
    luaL_checkstack(lua, 4, nullptr);
    push_activation(lua, 1);
    lua_insert(lua, 3);
    note("status %d", lua_pcall(lua, lua_gettop(lua) - 3, LUA_MULTRET, 0));
    note_stack(lua);
  }
  lua_close(lua);
}

}  // namespace

int Activation::floor() const { return static_cast<int>(std::bit_width(closing_slots >> 1)); }

int activate(lua_State* lua) {
  std::printf("\nenter:");
  note_stack(lua);
  return run_steps({lua, 0, between(1, 10)});
}

// lua5.4 also calls a continuation, with LUA_YIELD, when an error was caught further in and nothing
// yielded. So the record is the same whether a call returned or was continued.
void note_call_status(int status) { note("status %d", status == LUA_YIELD ? LUA_OK : status); }

int continue_call(lua_State* lua, int status, lua_KContext context) {
  note_call_status(status);
  note_stack(lua);
  return run_steps(
      {lua, static_cast<std::uint32_t>(context >> 8), static_cast<int>(context & 0xFF)});
}

int continue_yield(lua_State* lua, int status, lua_KContext context) {
  std::printf("\ncontinue: %d", status);
  return continue_call(lua, status, context);
}

}  // namespace sequences

int main(int count, char** arguments) {
  using namespace sequences;
  for (const auto steps :
       {value_steps(), call_steps(), auxiliary_steps(), debug_steps(), state_steps()}) {
    for (const Step& step : steps) {
      weighted_steps.insert(weighted_steps.end(), step.weight, &step);
      if (count == 1) std::puts(step.name);
    }
  }
  if (count != 4) return count == 1 ? 0 : 2;
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // So that a crash shows where it was.
  const std::uint64_t first = std::strtoull(arguments[2], nullptr, 10);
  const std::uint64_t end = first + std::strtoull(arguments[3], nullptr, 10);
  for (std::uint64_t seed = first; seed < end; ++seed) run_sequence(arguments[1], seed);
  std::puts("\nfinished");
}
