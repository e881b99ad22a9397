// Test runners end with `os.exit`, which never returns to `main`. So the results are written by a
// handler of `exit`, which can reach nothing but globals.
#include "lua/measuring.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "support/descriptor.h"

namespace ember::standalone {
namespace {

const tools::Measurements* measurements = nullptr;  // Never destroyed, as the state may not be.
const char* program_name = nullptr;
pid_t measured_process = 0;

void report(const DiagnosticError& error) {
  std::fprintf(stderr, "%s: %s\n", program_name, error.what());
}

void finish_measuring() {
  if (getpid() != measured_process) return;  // A child that a module forked would count all again.
  flush_stream(stdout);
  try {
    measurements->finish();
  } catch (const DiagnosticError& error) {
    report(error);
    std::fflush(nullptr);
    std::_Exit(EXIT_FAILURE);
  }
}

}  // namespace

bool start_measuring(const Options& options, const char* program, SessionOptions& session_options) {
  if (options.measurements.is_empty()) return true;
  program_name = program;
  measured_process = getpid();
  if (options.script != 0) session_options.script_path = options.words[options.script];
  try {
    measurements = new tools::Measurements(options.measurements, session_options);
  } catch (const DiagnosticError& error) {
    report(error);
    return false;
  }
  return std::atexit(finish_measuring) == 0;
}

}  // namespace ember::standalone
