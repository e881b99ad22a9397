// Setting a State up, polling it, and closing it.
#include "runtime/state.h"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "runtime/count_hook.h"
#include "runtime/running_task.h"

namespace ember {
namespace {

std::uint64_t random_seed() {
  std::uint64_t seed = 0;
  if (getentropy(&seed, sizeof seed) != 0) {
    throw DiagnosticError({DiagnosticKind::internal, "the system gives no random bytes"});
  }
  return seed;
}

Value value_of(Object* object) {
  return object->kind == ObjectKind::table ? Value(static_cast<Table*>(object))
                                           : Value(static_cast<Userdata*>(object));
}

void report_finalizer_error(State& state, const Value& error) {
  const std::string_view text =
      error.is_string() ? excerpt_of(error.as_string()->view()) : "error object is not a string";
  if (!state.on_warning) return;
  for (const std::string_view piece : {"error in ", "__gc", " ("}) state.on_warning(piece, true);
  state.on_warning(text, true);
  state.on_warning(")", false);
}

void close_what_is_left(State& state) {
  Thread& thread = *state.main_thread;
  const Thread::Checkpoint bottom{0, 0, 0, false, false};
  thread.unwind(bottom);
  if (thread.has_variable_to_close(0)) {
    set_error_value(thread, {});
    thread.recover(bottom);
  }
  state.closing = true;
  state.heap.finalizers.release_reachable_too();
  state.run_finalizers();
}

}  // namespace

State::State() : hash_seed(random_seed() | 1) {
  shapes.create_roots(*this);
  current = main_thread = new_thread(*this);
  main_thread->status = Thread::Status::running;
  main_thread->resumable = false;
  main_thread->started = true;
  for (std::size_t index = 0; index < event_names.size(); ++index) {
    event_names[index] = new_string(*this, metamethod_names[index]);
    event_names[index]->flags |= String::metamethod_name;
  }
  for (std::size_t index = 0; index < type_names.size(); ++index) {
    type_names[index] = new_string(*this, type_name(static_cast<Tag>(index)));
  }
  globals = new_table(*this);
  registry_value = registry = new_table(*this);
}

void State::set_backend(Backend& primary) { main_thread->backend = backend = &primary; }

void State::set_max_depth(std::size_t depth) {
  max_depth_ = std::min<std::size_t>(depth, std::numeric_limits<std::int32_t>::max());
  main_thread->update_depth_limit();
}

void State::set_metatable(const Value& value, Table* metatable) {
  if (value.is_table()) return value.as_table()->set_metatable(*this, metatable);
  if (value.is_userdata()) return value.as_userdata()->set_metatable(*this, metatable);
  for (std::size_t index = 0; index < type_metatables.size(); ++index) {
    const auto tag = static_cast<Tag>(index);
    if (type_name(tag) == type_name(value.tag)) type_metatables[index] = metatable;
  }
}

void State::refill() {
  if (speculating) throw Retry{};
  meter.refill();
  if (at_next_refill != nullptr) std::exchange(at_next_refill, nullptr)();
  // Script code cannot run or fail in the middle of a library function, so these still need a poll.
  if ((heap.needs_poll() || meter.has_request()) && !running_finalizer) {
    meter.request_poll();
  }
}

void State::poll() {
  if (!meter.has_alarm() || meter.until_alarm() < 0) {
    if (has_sleeping_hook(*current)) wake_hook(*current);
    meter.clear_alarm();
  }
  meter.refill();
  if (at_next_refill != nullptr) std::exchange(at_next_refill, nullptr)();
  meter.forget_interpreter_request();
  current->shrink();
  heap.shrink_idle_stacks();
  run_finalizers();
  if (meter.has_request()) check_interrupt();
}

void State::poll_and_pause() {
  poll();
  if (meter.wants_pause()) task->pause_in_place();
}

void State::check_interrupt() {
  meter.check_clock();
  refill();
  // An error in a finalizer would be only a warning.
  if (!running_finalizer && meter.take_error_request()) raise_error(*current, "interrupted!", 1);
}

void State::run_finalizers() {
  Thread& thread = *current;
  if (running_finalizer || thread.is_nested_too_deeply()) return;
  struct Running {
    ~Running() {
      thread.state.running_finalizer = false;
      thread.hook.running = hook_was_running;
    }
    Thread& thread;
    bool hook_was_running;
  } const running{thread, std::exchange(thread.hook.running, true)};
  running_finalizer = true;

  while (heap.has_pending_finalizers()) {
    charge(4);
    thread.reserve(2);
    const Value object = value_of(heap.finalizers.take_due());
    const Value finalizer = metamethod(object, Metamethod::gc);
    if (finalizer.is_nil()) continue;
    const std::size_t slot = thread.size();
    thread.push(finalizer);
    thread.push(object);
    if (!thread.protected_call(slot, 0, Frame::called_as_finalizer)) {
      report_finalizer_error(*this, thread.at(slot));
    }
    thread.set_size(slot);
  }
}

// What is being closed may call `os.exit(status, true)`. The rest is still closed, and the last
// such status holds.
void State::close() {
  constexpr int exit_charge = 256;
  std::optional<ExitRequest> exit;
  while (true) {
    try {
      close_what_is_left(*this);
      break;
    } catch (const ExitRequest& request) {
      if (!request.close_state) throw;
      exit = request;
    }
    charge(exit_charge);
  }
  if (exit) throw ExitRequest(*exit);
}

}  // namespace ember
