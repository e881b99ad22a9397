// The engine's profiles and coverage.
#include "api/core.h"
#include "coverage/coverage.h"
#include "support/format.h"

namespace ember {
namespace {

void require_option(bool is_set, std::string_view option) {
  if (!is_set) fail_usage(formatted("the engine was made without the option `{}`", option));
}

Measurement profile_of(EngineCore& core, profiler::Quantity quantity) {
  return {core.profiler->report(quantity), core.profiler->folded_stacks(quantity)};
}

}  // namespace

void EngineCore::set_up_measurements(SessionOptions& session_options) {
  const bool profiles = options.profile || options.profile_heap || options.perf_map;
  if ((profiles || options.coverage) && options.runner != Runner::vm)
    fail_usage("profiles and coverage need the VM, not the tree walker");
  if (options.coverage) {
    session_options.coverage = coverage =
        std::make_shared<coverage::Coverage>(coverage::Coverage::Chunks::files_and_named);
  }
  if (!profiles) return;
  try {
    session_options.profiler = profiler = std::make_shared<profiler::Profiler>(
        profiler::Profiler::Options{options.profile, options.profile_heap, options.perf_map});
  } catch (const DiagnosticError& error) {
    throw Error(error.diagnostic);
  }
}

void EngineCore::activate_profiler(
    std::optional<profiler::Profiler::Activation>& activation) const {
  // A visit from within a host function may be on a task's stack, and end at any time.
  if (Monitor::active == profiler.get()) return;
  try {
    activation.emplace(profiler.get());
  } catch (const DiagnosticError& error) {
    throw Error(error.diagnostic);
  }
}

Measurement Engine::profile() const {
  EngineCore& core = EngineCore::alive(core_.get());
  require_option(core.options.profile, "profile");
  return profile_of(core, profiler::Quantity::time);
}

Measurement Engine::heap_profile() const {
  EngineCore& core = EngineCore::alive(core_.get());
  require_option(core.options.profile_heap, "profile_heap");
  return profile_of(core, profiler::Quantity::memory);
}

Measurement Engine::coverage(std::string_view earlier) const {
  const EngineCore& core = EngineCore::alive(core_.get());
  require_option(core.options.coverage, "coverage");
  try {
    coverage::Tracefile tracefile(earlier, "the earlier text");
    core.coverage->add_to(tracefile);
    return {tracefile.summary(""), tracefile.text()};
  } catch (const DiagnosticError& error) {
    throw Error(error.diagnostic);
  }
}

}  // namespace ember
