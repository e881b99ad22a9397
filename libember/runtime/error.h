// The two ways a run goes wrong. A script error can be caught by the script; a halt cannot.
//
// Neither pops frames on its way out. Whoever catches it sees the stack as it was, runs a message
// handler or builds a traceback, and only then unwinds.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "runtime/value.h"
#include "support/diagnostic.h"
#include "support/origin.h"

namespace ember {

class State;

// The error itself is in State::error.
struct ScriptError {};

// False if `action` raises a script error. Handle that afterwards, never in a `catch` block: C++
// keeps one list of caught exceptions for all fibers.
template <typename Action>
bool succeeds(Action action) {
  try {
    action();
    return true;
  } catch (const ScriptError&) {
    return false;
  }
}

// A budget ran out, or the host interrupted.
struct Halt {
  DiagnosticKind kind;
};

// `os.exit`. Like a halt, it passes through every handler.
struct ExitRequest {
  int status;
  bool close_state;
};

// The error in flight: the value that a script would see, and what a diagnostic needs besides.
struct PendingError {
  Value value;
  DiagnosticKind kind = DiagnosticKind::runtime;
  Location location;              // No source if the error has no position.
  std::size_t prefix_length = 0;  // Of the "chunk:line: " at the start of a string value.
  // For an operand that was nil, its kind of origin; `location` is then that operand.
  OriginKind nil_origin = OriginKind::none;
  bool handler_failed = false;  // The value reports a message handler that kept failing.
  std::string help;
  // The traceback and suggestion from the wrapped coroutines that the error has left, or null.
  std::shared_ptr<Diagnostic> from_coroutines;
};

// These set State::error and return, for callers that pass an error on without a C++ exception.
void set_error_value(Thread& thread, const Value& value);
// Prefixes the position of the function at `level`, if it is a script's: 0 is the running function.
void set_error_message(Thread& thread, std::string_view message, int level = 0);
// "attempt to ACTION a TYPE value (ORIGIN)", blaming an operand as Code::operand_origin numbers
// them; or none, with -1.
void set_type_error(Thread& thread, std::string_view action, const Value& value, int operand);
void set_type_error(Thread& thread, std::string_view action, const Value& value,
                    const Origin& origin);
// BEFORE, the operand's origin in brackets if it is known, then AFTER.
void set_operand_error(Thread& thread, std::string_view before, std::string_view after,
                       int operand);

[[noreturn]] void raise_error(Thread& thread, std::string_view message, int level = 0);
// Throws for the error already set. Use this, not `throw`: it charges for the unwinding.
[[noreturn]] void raise_pending_error(Thread& thread);

// For whoever has caught a ScriptError that passed through C++ calls for the frames above `depth`.
void charge_for_unwinding(Thread& thread, std::size_t depth);

// As much of a script's text as a message should repeat.
constexpr std::string_view excerpt_of(std::string_view text) { return text.substr(0, 4096); }

// The type's name for messages: `__name` if the value has one.
std::string_view message_type_name(State& state, const Value& value);

}  // namespace ember
