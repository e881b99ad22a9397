// Calls of C functions, their escapes and their continuations.
#include "runtime/c_function.h"

#include <algorithm>
#include <exception>
#include <new>

namespace ember {
namespace {

// Closes the slots that the running C function marked, keeping its `count` results on top. It is
// also its own continuation, since a `__close` may yield.
int close_marked_slots(lua_State* handle, int /*status*/, std::intptr_t count) {
  Thread& thread = thread_of(handle);
  while (thread.has_variable_to_close(thread.frame->base - thread.stack)) {
    const std::size_t slot = thread.size();
    thread.push_close_call({});
    if (!thread.is_yieldable()) {
      thread.call(slot, 0);
    } else if (const auto outcome =
                   call_with_continuation(thread, {close_marked_slots, count, slot, 0}, false)) {
      escape(thread.state, *outcome);
    }
  }
  return static_cast<int>(count);
}

[[gnu::always_inline]] inline int finish_c_function(Thread& thread, int count) {
  assert(count >= 0 && count <= thread.top - thread.frame->base);
  if (thread.to_close_count == 0) [[likely]]
    return count;
  return close_marked_slots(lua_state_of(thread), 0, count);
}

Outcome call_c_function(NativeCall call) {
  return run_c_code(call.thread(), [](Thread& thread) {
    const CFunction function = thread.frame->function().as_native()->c_function;
    return finish_c_function(thread, function(lua_state_of(thread)));
  });
}

auto find_depth(std::vector<Continuation>& continuations, std::size_t depth) {
  return std::ranges::lower_bound(continuations, depth, {}, &Continuation::depth);
}

}  // namespace

Native* new_c_closure(State& state, CFunction function, int upvalue_count) {
  Native* native = new_native(state, call_c_function, "?", {}, upvalue_count);
  native->c_function = function;
  return native;
}

Native* light_c_function(State& state, CFunction function) {
  if (Native* known = find_light_c_function(state, function)) return known;
  Native* native = new_c_closure(state, function, 0);
  set_light_c_function(state, function, native);
  return native;
}

void set_light_c_function(State& state, CFunction function, Native* native) {
  const Pin pin(state.heap, native);
  if (state.c_functions == nullptr) state.c_functions = new_table(state);
  state.c_functions->set(state, c_function_key(function), native);
}

void escape(State& state, Outcome outcome) {
  assert(state.landing != nullptr);
  state.landing->outcome = outcome;
  if (state.escapes_by_exception) throw Escape{};
  EMBER_LONG_JUMP(state.landing->registers);
}

Outcome finish_escape(Landing& landing) {
  State& state = landing.thread->state;
  state.landing = landing.outer;
  landing.thread->unyieldable_calls = landing.unyieldable_calls;
  if (state.escaping_exception) std::rethrow_exception(std::exchange(state.escaping_exception, {}));
  return landing.outcome;
}

// What a C++ host's own function throws becomes a script error. Ember's exceptions pass.
void translate_c_exception(Landing& landing) {
  landing.thread->state.landing = landing.outer;
  try {
    throw;
  } catch (const DiagnosticError&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const ScriptError&) {
    throw;
  } catch (const Halt&) {
    throw;
  } catch (const ExitRequest&) {
    throw;
  } catch (const std::exception& exception) {
    set_error_message(*landing.thread, exception.what(), 1);
  } catch (...) {
    if (!std::current_exception()) throw;  // It is not C++'s: the system is ending this thread.
    set_error_message(*landing.thread, "a C++ exception of unknown type was thrown", 1);
  }
  landing.outcome = Outcome::raise();
}

CallStatus status_of(const PendingError& error) {
  if (error.kind == DiagnosticKind::memory_budget) return CallStatus::memory_error;
  return error.handler_failed ? CallStatus::handler_error : CallStatus::runtime_error;
}

void set_continuation(Thread& thread, std::size_t depth, Continuation continuation) {
  Heap& heap = thread.state.heap;
  if (thread.continuations == nullptr) {
    thread.continuations = heap.make_resource<Continuations>(0);
    heap.remember(&thread);
  }
  auto& holder = static_cast<Continuations&>(*thread.continuations);
  continuation.depth = depth;
  const auto place = find_depth(holder.by_depth, depth);
  if (place != holder.by_depth.end() && place->depth == depth) {
    *place = continuation;
  } else {
    heap.resize_resource(holder, holder.charged_bytes + 2 * sizeof(Continuation));
    holder.by_depth.insert(place, continuation);
  }
  thread.frames[depth].flags |= Frame::has_continuation;
}

Continuation& continuation_at(const Thread& thread, std::size_t depth) {
  assert((thread.frames[depth].flags & Frame::has_continuation) != 0);
  return *find_depth(static_cast<Continuations&>(*thread.continuations).by_depth, depth);
}

Outcome continue_c_function(Thread& thread) {
  const Continuation next = continuation_at(thread, thread.depth());
  thread.frame->flags &= ~(Frame::has_continuation | Frame::catches_errors);
  if (next.status == CallStatus::yielded) adjust_results(thread, next.slot, next.wanted);
  return run_c_code(thread, [&next](Thread& running) {
    return finish_c_function(
        running, next.function(lua_state_of(running), static_cast<int>(next.status), next.context));
  });
}

std::optional<Outcome> call_with_continuation(Thread& thread, const Continuation& continuation,
                                              bool is_protected) {
  State& state = thread.state;
  assert(thread.is_yieldable() && state.landing->thread == &thread);
  const std::size_t depth = thread.depth();
  const int wanted = results_to_ask_for(thread, continuation.wanted);

  // A backend may suspend the C function where it stands, and another resumer may wake it. So its
  // landing is out of the list while the call lasts.
  struct Unlinked {
    ~Unlinked() {
      landing->outer = std::exchange(landing->thread->state.landing, landing);
      --landing->thread->continuable_calls;
    }
    Landing* landing;
  };
  CallEnd end = CallEnd::failed;
  if (thread.is_nested_too_deeply()) {
    set_error_message(thread, "C stack overflow");
  } else {
    const Unlinked unlinked{std::exchange(state.landing, state.landing->outer)};
    ++thread.continuable_calls;
    end = thread.backend->try_call(thread, continuation.slot, wanted,
                                   is_protected ? Frame::called_protected : 0);
  }

  if (end == CallEnd::returned) {
    adjust_results(thread, continuation.slot, continuation.wanted);
    return std::nullopt;
  }
  if (end == CallEnd::failed && !is_protected) return Outcome::raise();
  set_continuation(thread, depth, continuation);
  if (is_protected) thread.frames[depth].flags |= Frame::catches_errors;
  if (end == CallEnd::failed) return Outcome{Outcome::Action::recover, 0, static_cast<int>(depth)};
  if (end == CallEnd::suspended) return Outcome{Outcome::Action::yield, 0, thread.transfer_count};
  return Outcome{Outcome::Action::proceed, 0, 0};
}

}  // namespace ember
