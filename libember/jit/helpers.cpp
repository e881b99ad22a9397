// The functions that compiled code calls.
#include "jit/helpers.h"

#include <algorithm>

#include "jit/exits.h"
#include "runtime/substring.h"
#include "vm/calls.h"
#include "vm/control.h"
#include "vm/semantics.h"

namespace ember::jit::helpers {
namespace {

Value value_of(Word tag, Word payload) { return {static_cast<Tag>(tag), payload}; }

// Gives back the fuel, since the interpreter will charge for the same work.
[[gnu::cold]] void give_up(Workspace& workspace, std::int64_t fuel_before, bool will_recur) {
  constexpr int exception_cost = 32;
  constexpr int fuel_per_exit = 256;
  const std::int64_t wasted =
      std::min<std::int64_t>(fuel_before - workspace.state.meter.fuel, 1 << 20);
  workspace.exit_cost =
      static_cast<int>(wasted / fuel_per_exit) + (will_recur ? exception_cost : 0);
  workspace.state.meter.fuel = fuel_before;
}

// Runs a part of the runtime that may throw, and gives zero if it does.
template <typename Work>
[[gnu::always_inline]] inline auto attempt(Workspace& workspace, Work work) noexcept
    -> decltype(work()) {
  State& state = workspace.state;
  const std::int64_t fuel = state.meter.fuel;
  decltype(work()) result{};
  state.speculating = true;
  try {
    result = work();
  } catch (const Retry& retry) {
    give_up(workspace, fuel, retry.will_recur);
  } catch (const Halt&) {
    give_up(workspace, fuel, true);  // The interpreter will halt too, and says where.
  } catch (...) {
    workspace.failure = std::current_exception();
  }
  state.speculating = false;
  return result;
}

VmInstruction* operate(Thread& thread, VmInstruction* continuation) {
  const Function& function = function_of(thread.frame->base);
  thread.top = frame_end(thread.frame->base);
  const Instruction& instruction = function.instruction_at(as_instruction(thread.frame->position));
  return continue_operation(thread, begin_operation(thread, function, instruction), continuation);
}

}  // namespace

Word refuel(Workspace& workspace, Word avoids_allocating) noexcept {
  State& state = workspace.state;
  constexpr std::int64_t instructions_per_avoided_byte = 4;
  Meter& meter = state.meter;
  const bool needs_interpreter = state.heap.needs_poll() || state.at_next_refill != nullptr;
  if (needs_interpreter || !meter.try_refill(fuel_margin)) return 0;
  if (avoids_allocating == 0) return 1;
  state.heap.count_avoided(meter.fuel / instructions_per_avoided_byte);
  return state.heap.is_due(0) ? 0 : 1;
}

Word refill(Workspace& workspace, Word size) noexcept {
  State& state = workspace.state;
  Allocator& allocator = state.heap.allocator;
  const std::size_t size_class = Allocator::size_class(size);
  const bool found =
      allocator.next_run(size_class) || (!state.heap.is_due(Allocator::page_size) &&
                                         allocator.grant(size_class, Allocator::page_size));
  return found ? 1 : 0;
}

void barrier(Workspace& workspace, Object* owner, Object* stored) noexcept {
  workspace.state.heap.pointer_barrier(owner, stored);
}

void item_barrier(Workspace& workspace, Table* table, Word index) noexcept {
  workspace.state.heap.remember_items(table, index, index + 1);
}

void barrier_at(Workspace& workspace, Object* owner, const void* place) noexcept {
  workspace.state.heap.remember_place(owner, place);
}

const Value* get_field(Workspace& workspace, Word tag, Word payload, String* key) noexcept {
  return find_through_tables(workspace.state, value_of(tag, payload), key);
}

const Value* get_inherited(Workspace& workspace, Table* metatable, String* key,
                           FieldCache* cache) noexcept {
  State& state = workspace.state;
  if (!metatable->may_have(Metamethod::index)) return &nil_value;
  if (cache != nullptr && cache->megamorphic) {
    if (const Value* found = find_cached_inherited(state, *cache, *metatable)) return found;
    if (cache->learns_from_miss()) {
      workspace.exit_cost = 0;
      return nullptr;
    }
  }
  return find_inherited(state, metatable, key);
}

const Value* raw_get(Workspace& workspace, Table* table, Word key_tag, Word key) noexcept {
  const Value wanted = value_of(key_tag, key);
  if (!is_plain_key(wanted)) {
    Value& found = workspace.result;
    return attempt(workspace, [&] { return &(found = table->get(workspace.state, wanted)); });
  }
  return &(workspace.result = get_by_plain_key(table, wanted));
}

[[gnu::flatten]] const Value* get(Workspace& workspace, Table* table, Word key_tag,
                                  Word key) noexcept {
  const Value wanted = value_of(key_tag, key);
  if (lacks(table->metatable, Metamethod::index)) return raw_get(workspace, table, key_tag, key);
  if (!is_plain_key(wanted)) return nullptr;
  Value& found = workspace.result = get_by_plain_key(table, wanted);
  return !found.is_nil() || ember::get_inherited(workspace.state, table->metatable, wanted, found)
             ? &found
             : nullptr;
}

Word set(Workspace& workspace, Table* table, Word key_tag, Word key, Word tag,
         Word payload) noexcept {
  const Value new_key = value_of(key_tag, key);
  const Value value = value_of(tag, payload);
  // Only the runtime's own store tells the barrier the place.
  if (!Heap::needs_barrier(table, new_key) && !Heap::needs_barrier(table, value) &&
      try_set(table, new_key, value)) {
    return 1;
  }
  if (!lacks(table->metatable, Metamethod::new_index)) {
    if (!is_plain_key(new_key) || get_by_plain_key(table, new_key).is_nil()) return 0;
  }
  return raw_set(workspace, table, key_tag, key, tag, payload);
}

Word raw_set(Workspace& workspace, Table* table, Word key_tag, Word key, Word tag,
             Word payload) noexcept {
  return attempt(workspace, [&] {
    table->set(workspace.state, value_of(key_tag, key), value_of(tag, payload));
    return Word{1};
  });
}

Word set_field(Workspace& workspace, Table* table, String* key, Word tag, Word payload) noexcept {
  if (!lacks(table->metatable, Metamethod::new_index) && table->get_field(key).is_nil()) return 0;
  return attempt(workspace, [&] {
    table->set_field(workspace.state, key, value_of(tag, payload));
    return Word{1};
  });
}

Word initialize_field(Workspace& workspace, Table* table, String* key, Word tag,
                      Word payload) noexcept {
  return attempt(workspace, [&] {
    table->initialize_field(workspace.state, key, value_of(tag, payload));
    return Word{1};
  });
}

Word initialize_items(Workspace& workspace, Value* table, Word count, Word offset,
                      Word charged) noexcept {
  State& state = workspace.state;
  return attempt(workspace, [&] {
    if (charged != 0) state.charge_values(count);
    table->as_table()->initialize_items(state, static_cast<std::uint32_t>(offset),
                                        {table + 1, count});
    return Word{1};
  });
}

Word make_room_to_append(Workspace& workspace, Table* table) noexcept {
  return attempt(workspace,
                 [&] { return table->make_room_to_append(workspace.state) ? Word{1} : Word{0}; });
}

void trim_items(Workspace& /*workspace*/, Table* table) noexcept { table->trim_items(); }

Table* new_table(Workspace& workspace, Word items, Word fields, Word site) noexcept {
  return attempt(workspace, [&] {
    Table* table = ember::new_table(workspace.state, items, fields);
    table->site = static_cast<std::uint16_t>(site);
    return table;
  });
}

Word advance(Workspace& workspace, Value* control, Word variable_count) noexcept {
  return attempt(workspace, [&] {
    advance_traversal(workspace.state, control, static_cast<int>(variable_count));
    return Word{1};
  });
}

Word equal(Workspace& workspace, Word left_tag, Word left, Word right_tag, Word right) noexcept {
  State& state = workspace.state;
  const Value first = value_of(left_tag, left);
  const Value second = value_of(right_tag, right);
  if (left_tag == right_tag && left != right && (first.is_table() || first.is_userdata())) {
    const bool plain = lacks(state.metatable_of(first), Metamethod::equal) &&
                       lacks(state.metatable_of(second), Metamethod::equal);
    return plain ? no : 0;
  }
  return attempt(workspace, [&] { return raw_equal(state, first, second) ? Word{yes} : Word{no}; });
}

Word string_less(Workspace& workspace, String* left, String* right, Word or_equal) noexcept {
  return attempt(workspace, [&] {
    return compare_strings(workspace.state, left, right) < static_cast<int>(or_equal) ? Word{yes}
                                                                                      : Word{no};
  });
}

String* concatenate(Workspace& workspace, Value* first, Word count) noexcept {
  const auto is_joinable = [](const Value& value) {
    return value.is_string() || value.is_number();
  };
  if (!std::all_of(first, first + count, is_joinable)) return nullptr;
  return attempt(workspace, [&] { return join_values(workspace.state, {first, count}); });
}

String* substring(Workspace& workspace, String* string, Integer first, Integer last) noexcept {
  return attempt(workspace, [&] { return ember::substring(workspace.state, string, first, last); });
}

Word last_loop_value(Workspace& /*workspace*/, Integer start, Integer limit,
                     Integer step) noexcept {
  return ember::last_loop_value(start, limit, step);
}

Upvalue* share_register(Workspace& workspace, Function* function, Value* base,
                        Word index) noexcept {
  return attempt(workspace, [&] {
    return ember::share_register(*workspace.state.current, *function, base,
                                 static_cast<int>(index));
  });
}

Word random_float(Workspace& /*workspace*/, RandomGenerator* generator) noexcept {
  return std::bit_cast<Word>(RandomGenerator::fraction(generator->next()));
}

Word random_integer(Workspace& /*workspace*/, RandomGenerator* generator, Integer low,
                    Integer high) noexcept {
  return generator->between(generator->next(), low, high);
}

Word call_native(Workspace& workspace, Value* call, Integer count, Value* results,
                 Integer wanted) noexcept {
  Thread& thread = *workspace.state.current;
  thread.top = call + 1 + count;
  *++thread.frame = {call + 1, nullptr, nullptr, 0, 0, 0};
  const Word done = attempt(workspace, [&] {
    const Outcome outcome = call->as_native()->function(
        {thread, static_cast<std::size_t>(call + 1 - thread.stack), static_cast<int>(count)});
    if (outcome.action != Outcome::Action::return_values) throw Retry{.will_recur = true};
    const Value* first = thread.top - outcome.count;
    if (wanted == all_results) wanted = outcome.count;
    if (wanted == 1 && outcome.count > 0) [[likely]] {
      *results = *first;
    } else {
      adjust_values(results, wanted, first, outcome.count);
    }
    thread.top = results + wanted;
    return Word{1};
  });
  --thread.frame;
  if (done == 0) thread.top = call + 1 + count;
  return done;
}

void close_upvalues(Workspace& workspace, Value* level) noexcept {
  workspace.state.current->close_upvalues(level);
}

Word copy_varargs(Workspace& workspace, Value* first) noexcept {
  Thread& thread = *workspace.state.current;
  if (thread.stack_limit - first < thread.frame->vararg_count) return 0;
  if (const int count = thread.frame->vararg_count; is_free(count)) {
    thread.top = std::copy_n(thread.frame->varargs(), count, first);
    return 1;
  }
  return attempt(workspace, [&] {
    ember::copy_varargs(thread, static_cast<int>(first - thread.frame->base), all_values);
    return Word{1};
  });
}

EMBER_HANDLER(return_handler) {
  const Frame* frame = thread->frame--;
  for (Value* end = base - 1 + frame->wanted; thread->top < end;) *thread->top++ = Value();
  base = thread->frame->base;
  pc = as_instruction(frame->return_to);
  EMBER_DISPATCH();
}

EMBER_HANDLER(operation_handler) { EMBER_DEFER(slow_handler<operate>); }

EMBER_HANDLER(userdata_operation_handler) {
  if (Value* call = fuel >= 0 ? push_userdata_operation(*thread, pc) : nullptr)
    EMBER_TAIL enter_function(pc, thread, call, fuel);
  EMBER_DEFER(slow_handler<operate>);
}

}  // namespace ember::jit::helpers
