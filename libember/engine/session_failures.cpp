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

std::string halt_message(DiagnosticKind kind) {
  if (kind == DiagnosticKind::instruction_budget) return "instruction budget exhausted";
  return kind == DiagnosticKind::memory_budget ? "memory budget exhausted" : "interrupted";
}

// An error that names no place is shown at the innermost line of script.
Diagnostic with_frames(Diagnostic diagnostic, const Thread& thread, std::size_t depth) {
  diagnostic.traceback = traceback_of(thread, depth);
  for (const TracebackEntry& entry : diagnostic.traceback) {
    if (!diagnostic.location.source) diagnostic.location = entry.location;
  }
  return diagnostic;
}

Diagnostic describe(const PendingError& error) {
  return {.kind = error.kind, .location = error.location, .help = error.help};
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

Diagnostic Session::recover_from_script_error(Thread& running,
                                              const Thread::Checkpoint& checkpoint) {
  const PendingError& error = state_->error;
  const Value first_value = error.value;
  std::size_t prefix_length = error.prefix_length;
  Diagnostic diagnostic = with_frames(describe(error), running, checkpoint.depth);
  if (error.nil_origin != OriginKind::none && diagnostic.help.empty()) {
    // The search is bounded, and is not the script's to pay for.
    const std::int64_t fuel = std::exchange(state_->meter.fuel, Meter::unlimited);
    suggest_near_miss(running, error.nil_origin, diagnostic);
    state_->meter.fuel = fuel;
  }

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

Completion Session::handle_current_exception(Thread& running,
                                             const Thread::Checkpoint& checkpoint) {
  const auto halted = [&](DiagnosticKind kind) {
    return with_frames({kind, halt_message(kind)}, running, checkpoint.depth);
  };
  Completion end;
  try {
    try {
      throw;
    } catch (const ScriptError&) {
      end.diagnostic = recover_from_script_error(running, checkpoint);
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
  running.abandon(checkpoint);
  state_->error = {};
  return end;
}

}  // namespace ember
