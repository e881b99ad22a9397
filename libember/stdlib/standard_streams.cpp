// Writing to the standard output and error, and what happens when that fails.
#include "stdlib/standard_streams.h"

#include <stdio_ext.h>
#include <sys/single_threaded.h>

#include <cerrno>
#include <cstring>

#include "stdlib/file.h"
#include "support/descriptor.h"
#include "support/format.h"

namespace ember {
namespace {

[[noreturn]] void lose_standard_output(int error) {
  std::clearerr(stdout);
  if (error == EPIPE) throw ExitRequest{0, false};
  throw DiagnosticError(
      {.kind = DiagnosticKind::output,
       .message = formatted("cannot write the output: {}", std::strerror(error))});
}

bool must_not_lose(const State& state, const std::FILE* stream) {
  return stream == stdout && !environment_of(state).options.trusted;
}

SignalCheck signal_check(State& state) {
  return [&state] { state.check_interrupt(); };
}

}  // namespace

void write_standard_output(std::string_view text) {
  if (!write_stream(stdout, text)) lose_standard_output(errno);
}

void flush_standard_output() {
  if (!flush_stream(stdout)) lose_standard_output(errno);
  if (std::ferror(stdout) != 0) lose_standard_output(EIO);
}

bool write_standard(State& state, std::FILE* stream, std::string_view text) {
  if (text.empty()) return true;
  if (const OutputSink* sink = sink_for(state, stream)) {
    (*sink)(text);
    return true;
  }
  Environment& environment = environment_of(state);
  if (stream == stderr) before_system_call(state);
  (stream == stdout ? environment.output_line_is_open : environment.error_line_is_open) =
      text.back() != '\n';
  const bool written = (__libc_single_threaded != 0 && try_to_buffer(stream, text)) ||
                       write_stream(stream, text, signal_check(state));
  if (!must_not_lose(state, stream)) return written;
  if (!written) lose_standard_output(errno);
  state.at_next_refill = flush_standard_output;
  return true;
}

bool flush_standard(State& state, std::FILE* stream) {
  if (sink_for(state, stream) != nullptr || flush_stream(stream, signal_check(state))) return true;
  if (must_not_lose(state, stream)) lose_standard_output(errno);
  return false;
}

void before_system_call(State& state) {
  if (must_not_lose(state, stdout) && __fpending(stdout) > 0) flush_standard(state, stdout);
}

void write_warning(State& state, std::string_view piece, bool continues) {
  using enum Warnings;
  Environment& environment = environment_of(state);
  if (environment.warnings != unfinished && !continues && piece.starts_with('@')) {
    if (piece == "@on" || piece == "@off") environment.warnings = piece == "@on" ? on : off;
    return;
  }
  if (environment.warnings == off) return;
  FileWriter writer(state, *environment.standard_error);
  if (std::exchange(environment.warnings, on) == on) writer.append("Lua warning: ");
  writer.append(piece);
  if (!continues) writer.append("\n");
  writer.finish();
  if (continues) environment.warnings = unfinished;
}

}  // namespace ember
