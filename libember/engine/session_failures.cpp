// Turns whatever ended a piece of work into a diagnostic, and makes the session usable again.
#include <algorithm>
#include <new>

#include "engine/near_miss.h"
#include "engine/session.h"
#include "engine/traceback.h"
#include "runtime/operations.h"
#include "support/format.h"

namespace ember {
namespace {

// Nobody reads more of a message than this, and a script can make it as long as it likes.
constexpr std::size_t longest_message = std::size_t{64} * 1024;

// An error that names no place is shown at the innermost line of script.
Diagnostic with_frames(Diagnostic diagnostic, const Thread& thread, std::size_t depth) {
  const std::vector<TracebackEntry> entries = traceback_of(thread, depth);
  diagnostic.traceback.insert(diagnostic.traceback.end(), entries.begin(), entries.end());
  for (const TracebackEntry& entry : diagnostic.traceback) {
    if (!diagnostic.location.source) diagnostic.location = entry.location;
  }
  return diagnostic;
}

Diagnostic describe(const PendingError& error) {
  return {.kind = error.kind, .location = error.location, .help = error.help};
}

// The error in flight, with the frames that are above `depth` and those of coroutines it has left.
Diagnostic describe_with_frames(Thread& thread, std::size_t depth) {
  State& state = thread.state;
  const PendingError& error = state.error;
  if (error.from_coroutines) return with_frames(*error.from_coroutines, thread, depth);
  Diagnostic diagnostic = with_frames(describe(error), thread, depth);
  if (error.nil_origin != OriginKind::none && diagnostic.help.empty()) {
    // The search is bounded, and is not the script's to pay for.
    const std::int64_t fuel = std::exchange(state.meter.fuel, Meter::unlimited);
    suggest_near_miss(thread, error.nil_origin, diagnostic);
    state.meter.fuel = fuel;
  }
  return diagnostic;
}

bool catches(const Frame& frame) {
  const Value& function = frame.function();
  return (frame.flags & Frame::called_protected) != 0 ||
         (function.is_native() && (function.as_native()->intrinsic == Intrinsic::pcall ||
                                   function.as_native()->intrinsic == Intrinsic::xpcall));
}

// Whether the error that has ended a coroutine will be caught on its way to the host.
bool will_be_caught(const Thread& coroutine) {
  for (const Thread* inner = &coroutine; inner->resumable && inner->resumer != nullptr;
       inner = inner->resumer) {
    if (!inner->wrapped) return true;
    const Thread& outer = *inner->resumer;
    for (const Frame* frame = outer.frame; frame > outer.frames; --frame) {
      if (catches(*frame)) return true;
    }
  }
  return false;
}

std::string shortened(std::string_view text) {
  return std::string(text.substr(0, longest_message)) +
         (text.size() > longest_message ? "..." : "");
}

// The message for the error value on top of the stack. It may run `__tostring`.
std::string error_text(Thread& thread, std::size_t prefix_length) {
  const Value value = thread.top[-1];
  if (value.is_string()) {
    const std::string_view text = value.as_string()->view();
    return shortened(text.substr(std::min(prefix_length, text.size())));
  }
  if (value.is_number()) return std::string(to_string(thread, value)->view());
  if (const Value handler = thread.state.metamethod(value, Metamethod::to_string);
      !handler.is_nil()) {
    const std::size_t slot = thread.size();
    thread.push(handler);
    thread.push(value);
    if (thread.protected_call(slot, 1) && thread.at(slot).is_string()) {
      return shortened(thread.at(slot).as_string()->view());
    }
  }
  return formatted("(error object is a {} value)", type_name(value.tag));
}

}  // namespace

// A wrapped coroutine is closed before its error goes on, so it must be described now.
void Session::note_wrapped_failure(Thread& coroutine) {
  if (!will_be_caught(coroutine)) describe_failure(coroutine);
}

void Session::describe_failure(Thread& coroutine) {
  state_->error.from_coroutines = std::make_shared<Diagnostic>(describe_with_frames(coroutine, 0));
}

Diagnostic Session::recover_from_script_error(Thread& running,
                                              const Thread::Checkpoint& checkpoint) {
  const PendingError& error = state_->error;
  const Value first_value = error.value;
  std::size_t prefix_length = error.prefix_length;
  Diagnostic diagnostic = describe_with_frames(running, checkpoint.depth);

  // Closing the variables runs script code, which may raise another error in place of this one.
  running.recover(checkpoint);
  const Value last_value = running.at(checkpoint.slot);
  if (last_value.tag != first_value.tag ||
      (last_value.has_payload() && last_value.payload != first_value.payload)) {
    diagnostic = describe(error);
    prefix_length = error.prefix_length;
  }
  diagnostic.message = error_text(running, prefix_length);
  return diagnostic;
}

Completion Session::handle_current_exception(Thread& running, const Thread::Checkpoint& checkpoint,
                                             const std::function<void(const Value&)>& on_raised) {
  const auto halted = [&](DiagnosticKind kind) {
    return with_frames({kind, halt_message(kind)}, running, checkpoint.depth);
  };
  // Even if there is no memory for the diagnostic, the session must be usable afterwards.
  struct Recovery {
    ~Recovery() {
      running.abandon(checkpoint);
      running.state.error = {};
    }
    Thread& running;
    const Thread::Checkpoint& checkpoint;
  } const recovery{running, checkpoint};
  Completion end;
  try {
    try {
      throw;
    } catch (const ScriptError&) {
      end.diagnostic = recover_from_script_error(running, checkpoint);
      if (on_raised) on_raised(running.at(checkpoint.slot));
    }
  } catch (const Halt& halt) {
    end.diagnostic = halted(halt.kind);
  } catch (const ExitRequest& request) {
    end.exit = request;
  } catch (DiagnosticError& error) {
    end.diagnostic = std::move(error.diagnostic);
  } catch (const std::bad_alloc&) {
    end.diagnostic = halted(DiagnosticKind::memory_budget);
  } catch (const std::exception& fault) {
    end.diagnostic = {DiagnosticKind::internal, fault.what()};
  } catch (...) {
    end.diagnostic = {DiagnosticKind::internal, "an unknown exception was thrown"};
  }
  return end;
}

}  // namespace ember
