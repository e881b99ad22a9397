// Calling a host function, choosing among overloads, and catching what the host throws.
#include "api/host_function.h"

#include "api/core.h"
#include "runtime/inspect.h"
#include "support/format.h"

namespace ember {
namespace {

// What the host holds for a function cannot be known; this is a modest guess.
constexpr std::size_t host_bytes = 64;

Outcome call_host_function(NativeCall call) {
  return HostClosure::of(call.self()).invoke(call.thread(), call.slot(1));
}

void pad_arguments(Thread& thread, std::size_t first, const HostFunction& function) {
  while (thread.size() < first + function.arity) thread.push({});
}

class OverloadSet final : public HostFunction {
public:
  explicit OverloadSet(std::span<std::unique_ptr<HostFunction>> functions)
      : HostFunction(0),
        functions_(std::move_iterator(functions.begin()), std::move_iterator(functions.end())) {}

  int call(Stack& stack, std::size_t first) override {
    const std::size_t count = stack.size() - first;
    std::optional<ConversionFailure> first_failure;
    int failed_argument = 0;
    for (const Match quality : {Match::exact, Match::loose}) {
      for (const auto& function : functions_) {
        if (match_one(*function, stack, first, count) != quality) continue;
        pad_arguments(stack.thread(), first, *function);
        try {
          return function->call(stack, first);
        } catch (ConversionFailure& failure) {
          if (stack.argument == 0) throw;  // It has been called, so no other may be.
          if (!first_failure) first_failure = std::move(failure), failed_argument = stack.argument;
        }
        stack.argument = 0;
        stack.truncate(first + count);
        stack.thread().state.charge(exception_cost);
      }
    }
    stack.argument = failed_argument;
    throw first_failure.value_or(ConversionFailure{describe_mismatch(stack.thread(), first)});
  }

  Match match(Stack& stack, std::size_t first, std::size_t count) override {
    Match best = Match::none;
    for (const auto& function : functions_)
      best = std::max(best, match_one(*function, stack, first, count));
    return best;
  }

private:
  static Match match_one(HostFunction& function, Stack& stack, std::size_t first,
                         std::size_t count) {
    pad_arguments(stack.thread(), first, function);
    const Match match = function.match(stack, first, count);
    stack.truncate(first + count);
    return match;
  }

  static std::string describe_mismatch(Thread& thread, std::size_t first) {
    constexpr std::size_t most_shown = 16;
    std::string types;
    for (std::size_t slot = first; slot < thread.size(); ++slot) {
      if (slot > first) types += ", ";
      if (slot == first + most_shown) {
        types += "...";
        break;
      }
      types += message_type_name(thread.state, thread.at(slot));
    }
    const std::string_view name = function_origin(thread, *thread.frame).name;
    return formatted("no overload of '{}' takes ({})", name.empty() ? "?" : name, types);
  }

  std::vector<std::unique_ptr<HostFunction>> functions_;
};

}  // namespace

std::unique_ptr<HostFunction> detail::join_overloads(
    std::span<std::unique_ptr<HostFunction>> functions) {
  return std::make_unique<OverloadSet>(functions);
}

HostClosure* HostClosure::from(const Value& value) {
  const bool is_one = value.is_native() && value.as_native()->function == call_host_function;
  return is_one ? &of(*value.as_native()) : nullptr;
}

Outcome HostClosure::invoke(Thread& thread, std::size_t first) {
  pad_arguments(thread, first, *function);
  Stack stack(core, thread);
  try {
    const int count = function->call(stack, first);
    State& state = thread.state;
    if (!function->only_reads) state.meter.check_clock();
    // The host may have caught the error for a budget that ran out inside it.
    state.charge(0);
    return count != HostFunction::waits ? Outcome::values(count)
                                        : Outcome{Outcome::Action::wait, 0, 0};
  } catch (const ConversionFailure& failure) {
    report(thread, first, stack.argument, failure.reason);
  } catch (...) {
    turn_exception_into_error(core, thread);
    return Outcome::raise();
  }
}

void HostClosure::report(Thread& thread, std::size_t first, int argument,
                         const std::string& reason) const {
  if (!property.empty()) raise_error(thread, formatted("{}: {}", property, reason), 1);
  if (argument == 0) raise_error(thread, reason, 1);
  // In `Class:new(...)` the class has been skipped, and a method's numbering will skip it again.
  const std::size_t base = thread.frame->base - thread.stack;
  if (function_origin(thread, *thread.frame).kind == OriginKind::method)
    argument += static_cast<int>(first - base);
  NativeCall(thread, base, 0).argument_error(argument, reason);
}

void turn_exception_into_error(EngineCore& core, Thread& thread) {
  thread.state.meter.check_clock();
  thread.state.charge(exception_cost);
  try {
    throw;
  } catch (const ScriptError&) {
    return;
  } catch (const Halt&) {
    throw;
  } catch (const ExitRequest&) {
    throw;
  } catch (const Retry&) {
    throw;
  } catch (const ConversionFailure& failure) {
    set_error_message(thread, failure.reason, 1);
  } catch (const Error& error) {
    if (error.kind == ErrorKind::exit) throw ExitRequest{error.exit_status, false};
    if (error.kind == ErrorKind::output)
      throw DiagnosticError({DiagnosticKind::output, error.message});
    if (const Value* raised = core.value_raised_by(error);
        raised != nullptr && !raised->is_string())
      return set_error_value(thread, *raised);
    set_error_message(thread, error.what(), error.place.chunk.empty() ? 1 : 0);
    if (error.kind == ErrorKind::permission) thread.state.error.kind = DiagnosticKind::permission;
  } catch (const DiagnosticError& error) {
    if (error.diagnostic.kind == DiagnosticKind::output) throw;
    set_error_message(thread, lua_message(error.diagnostic), 1);
  } catch (const std::exception& exception) {
    set_error_message(thread, exception.what(), 1);
  } catch (...) {
    set_error_message(thread, "the host threw an exception", 1);
  }
}

void Stack::push_function(std::unique_ptr<HostFunction> function) {
  State& state = thread_.state;
  const Intrinsic effects = function->only_reads ? Intrinsic::read_only : Intrinsic::none;
  thread_.push(state.heap.make_resource<HostClosure>(host_bytes, core_, std::move(function)));
  Native* native = new_native(state, call_host_function, "host function", effects, 1);
  native->values()[0] = std::exchange(thread_.top[-1], native);
}

}  // namespace ember
