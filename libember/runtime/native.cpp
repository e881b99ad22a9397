// Checking a native function's arguments, and carrying out its outcome by C++ recursion.
#include "runtime/native.h"

#include <algorithm>

#include "runtime/c_function.h"
#include "runtime/coroutine.h"
#include "runtime/inspect.h"
#include "runtime/operations.h"
#include "runtime/running_task.h"
#include "support/format.h"

namespace ember {
namespace {

int call_protected(Thread& thread, bool has_handler) {
  const Thread::Checkpoint start = begin_protection(thread, has_handler);
  const bool succeeded = succeeds([&] { thread.call_yieldable(start.slot, all_results); });
  return end_protection(thread, start, has_handler, succeeded);
}

void recover_for_continuation(Thread& thread, std::size_t depth) {
  const Continuation waiting = continuation_at(thread, depth);
  if (waiting.handler_slot) thread.run_message_handler(*waiting.handler_slot);
  continuation_at(thread, depth).status = status_of(thread.state.error);
  thread.recover({waiting.slot, depth, 0, false, false}, waiting.handler_slot, true);
}

void trace_crossing(Thread& thread, std::string_view verb, const Value* first) {
  std::string line = formatted("host: {} {} (", thread.frame->function().as_native()->name, verb);
  for (const Value* value = first; value < thread.top; ++value) {
    if (value > first) line += ", ";
    line += type_name(value->tag);
    if (value->is_number() || value->is_string() || value->is_boolean()) {
      line += " " + brief_text(*value);
    }
  }
  thread.state.traces.write(line + ")");
}

}  // namespace

Value NativeCall::convert_number(int number) const {
  const Value converted = to_number(state(), (*this)[number]);
  if (converted.is_nil()) type_error(number, "number");
  return converted;
}

Integer NativeCall::convert_integer(int number) const {
  const auto converted = to_integer(state(), check_number(number));
  if (!converted) argument_error(number, "number has no integer representation");
  return *converted;
}

String* NativeCall::convert_string(int number) const {
  if (!(*this)[number].is_number()) type_error(number, "string");
  String* converted = join_values(state(), {&at(number), 1});
  at(number) = converted;
  return converted;
}

void NativeCall::argument_error(int number, std::string_view message) const {
  if (state().speculating) throw Retry{.will_recur = true};
  const Origin origin = function_origin(*thread_, *thread_->frame);
  if (origin.kind == OriginKind::method && --number == 0) {
    fail(formatted("calling '{}' on bad self ({})", origin.name, message));
  }
  const std::string name = origin.kind != OriginKind::none
                               ? std::string(origin.name)
                               : library_function_name(state(), &self());
  fail(formatted("bad argument #{} to '{}' ({})", number, name.empty() ? "?" : name, message));
}

void NativeCall::type_error(int number, std::string_view expected) const {
  std::string_view actual = "no value";
  if (has(number)) {
    actual = at(number).tag == Tag::light_userdata ? "light userdata"
                                                   : message_type_name(state(), at(number));
  }
  argument_error(number, formatted("{} expected, got {}", expected, actual));
}

int finish_protected_call(Thread& thread, std::size_t slot, bool succeeded) {
  thread.state.charge_values(thread.size() - slot);
  thread.push({});
  std::copy_backward(&thread.at(slot), thread.top - 1, thread.top);
  thread.at(slot) = Value::boolean(succeeded);
  return static_cast<int>(thread.size() - slot);
}

Thread::Checkpoint begin_protection(Thread& thread, bool has_handler) {
  return thread.checkpoint(thread.frame->base - thread.stack + (has_handler ? 1 : 0));
}

int end_protection(Thread& thread, const Thread::Checkpoint& start, bool has_handler,
                   bool succeeded) {
  if (!succeeded) {
    charge_for_unwinding(thread, start.depth);
    if (has_handler) thread.run_message_handler(start.slot - 1);
    thread.recover(start, has_handler ? std::optional(start.slot - 1) : std::nullopt, true);
  }
  return finish_protected_call(thread, start.slot, succeeded);
}

std::size_t begin_final_call(Thread& thread, int argument_count) {
  const Value* callee = thread.top - argument_count - 1;
  Value* destination = thread.frame->base;
  assert(callee >= destination);
  while (callee != thread.top) *destination++ = *callee++;
  thread.top = destination;
  return thread.frame->base - thread.stack;
}

int complete_outcome(Thread& thread, Outcome outcome) {
  while (true) {
    switch (outcome.action) {
      case Outcome::Action::return_values: return outcome.count;
      case Outcome::Action::raise: raise_pending_error(thread);
      case Outcome::Action::call: {
        const std::size_t slot = begin_final_call(thread, outcome.count);
        thread.call_yieldable(slot, outcome.wanted);
        return static_cast<int>(thread.size() - slot);
      }
      case Outcome::Action::protect: return call_protected(thread, false);
      case Outcome::Action::protect_with_handler: return call_protected(thread, true);
      case Outcome::Action::resume: {
        Thread& coroutine = *thread.state.current;
        outcome = finish_resume(coroutine, coroutine.backend->resume(coroutine, outcome.count));
        continue;
      }
      case Outcome::Action::yield: {
        const int count = thread.backend->yield(thread, outcome.count);
        if ((thread.frame->flags & Frame::has_continuation) == 0) return count;
        break;
      }
      case Outcome::Action::wait:
        thread.state.task->pause_in_place();
        outcome = thread.state.task->take_answer(thread);
        continue;
      case Outcome::Action::recover: recover_for_continuation(thread, outcome.count); break;
      case Outcome::Action::proceed: break;
    }
    outcome = thread.backend->continue_native(thread);
  }
}

void observe_native_call(Thread& thread) {
  const Value* base = thread.frame->base;
  if (thread.state.traces.host) trace_crossing(thread, "receives", base);
  if (!thread.hooked || !thread.hook.on_call) return;
  thread.run_transfer_hook(HookEvent::call, base, static_cast<int>(thread.top - base));
}

void observe_native_return(Thread& thread, int count) {
  if (thread.state.traces.host) trace_crossing(thread, "returns", thread.top - count);
  if (!thread.hooked || !thread.hook.on_return) return;
  thread.run_transfer_hook(HookEvent::return_from, thread.top - count, count);
}

}  // namespace ember
