// Wording the JIT's trace.
#include "jit/traces.h"

#include "bytecode/listing.h"
#include "runtime/operations.h"
#include "support/format.h"

namespace ember::jit {
namespace {

std::string place_text(const Function& function, std::size_t offset) {
  const auto& spans = function.prototype.spans;
  return formatted("{} ({}:{})", function.prototype.name,
                   function.source ? short_source_name(function.source->name) : "?",
                   spans.empty() ? 0 : spans[offset].line);
}

}  // namespace

std::string title_of(const CompiledCode& code) {
  return code.is_loop()
             ? "loop in " + place_text(code.function, code.function.offset_of(code.entry))
             : "function " + place_text(code.function, 0);
}

void trace_compiled(const State& state, const CompiledCode& code,
                    std::chrono::steady_clock::duration time) {
  if (!state.traces.jit) return;
  state.traces.write(formatted("jit: compiled {}: {} calls inlined, {} exits, {} bytes, {:.3f} ms",
                               title_of(code), code.frames.size() - 1, code.exits.size(),
                               code.pages.bytes().size(),
                               std::chrono::duration<double, std::milli>(time).count()));
}

void trace_too_large(const State& state, const CompiledCode& code) {
  if (state.traces.jit) state.traces.write(formatted("jit: {} is too large", title_of(code)));
}

void trace_exit(const State& state, const Exit& exit) {
  if (!state.traces.jit) return;
  const Function& function = *exit.cause.function;
  state.traces.write(formatted(
      "jit: exit from {} at {}: {}", title_of(*exit.owner), place_text(function, exit.cause.offset),
      format_instruction(*function.module->program, function.prototype, exit.cause.offset)));
}

void trace_discarded(const State& state, const CompiledCode& code, std::string_view reason,
                     const String* key) noexcept {
  if (!state.traces.jit) return;
  try {
    const std::string subject = key != nullptr ? brief_text(const_cast<String*>(key)) + " " : "";
    state.traces.write(formatted("jit: discarded {}: {}{}", title_of(code), subject, reason));
  } catch (const std::bad_alloc&) {
    return;  // A line of the trace matters less than the discarding of the rest.
  }
}

}  // namespace ember::jit
