#include "profiler/profiler.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <limits>
#include <utility>

#include "profiler/stack_sample.h"
#include "support/descriptor.h"
#include "support/format.h"
#include "support/label.h"
#include "vm/function.h"

namespace ember::profiler {
namespace {

// perf fixes the path. Anyone may have left a link there, and other engines may be writing to it.
int open_perf_map() {
  const std::string path = formatted("/tmp/perf-{}.map", getpid());
  const int descriptor =
      open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
  if (descriptor >= 0) return descriptor;
  throw DiagnosticError(
      {.kind = DiagnosticKind::usage,
       .message = formatted("cannot write '{}': {}", path, std::strerror(errno))});
}

}  // namespace

Profiler::Profiler(Options options)
    : options(options), perf_map_(options.perf_map ? open_perf_map() : -1) {}

Profiler::~Profiler() {
  assert(active != this);
  if (perf_map_ >= 0) close(perf_map_);
}

// A session may move from thread to thread between calls. A timer that began anew with each would
// never ring in a short one.
Monitor* Profiler::activate() {
  constexpr std::size_t most_timers = 64;
  if (options.time) {
    std::shared_ptr<ThreadTimer> timer = ThreadTimer::of_this_thread(on_timer);
    if (std::ranges::find(timers_, timer) == timers_.end()) timers_.push_back(std::move(timer));
    if (timers_.size() > most_timers) timers_.erase(timers_.begin());
  }
  return std::exchange(active, this);
}

void Profiler::on_timer(const Interruption& where, std::uint64_t milliseconds) noexcept {
  if (active != nullptr) static_cast<Profiler*>(active)->sample_time(where, milliseconds);
}

void Profiler::sample_time(const Interruption& where, std::uint64_t milliseconds) noexcept {
  const State* state = state_;
  if (state == nullptr || !options.time) return;
  postponed_milliseconds_ += milliseconds;
  const Phase now = phase;
  if (now == Phase::unreadable) return;
  const StackSample sample(*state, index_, now == Phase::running ? where : Interruption(),
                           calling_address());
  sample.add_to(tree_,
                now == Phase::running      ? sample.activity()
                : now == Phase::collecting ? Measure::collecting
                                           : Measure::compiling,
                std::exchange(postponed_milliseconds_, 0));
}

void Profiler::sample_allocation(std::size_t bytes) noexcept {
  const State* state = state_;
  const std::size_t weight = allocations_.weigh(bytes);
  if (state == nullptr || weight == 0) return;
  const MonitoredPhase changing(Phase::unreadable, this);
  StackSample(*state, index_, {}, calling_address()).add_to(tree_, Measure::allocated, weight);
}

std::size_t Profiler::before_grant(std::size_t size_class) noexcept {
  if (!options.allocations) return std::numeric_limits<std::size_t>::max();
  sample_allocation(allocations_.take_used_bytes(size_class));
  return allocations_.next_grant_cells(size_class);
}

void Profiler::granted(std::size_t size_class, std::ptrdiff_t bytes) noexcept {
  allocations_.count_grant(size_class, bytes);
}

void Profiler::before_large_allocation(std::size_t bytes) noexcept {
  if (options.allocations) sample_allocation(bytes);
}

void Profiler::linked(const Function& function, std::span<const VmInstruction> code) {
  const MonitoredPhase changing(Phase::unreadable, this);
  if (index_.add(function, code))
    note(Setback::refused, function, code.data(), "it ran under a debug hook");
}

void Profiler::destroyed(const Function& function) noexcept {
  const MonitoredPhase changing(Phase::unreadable, this);
  index_.remove(function);
}

void Profiler::compiled(const Function& function, std::string_view title,
                        std::span<const std::uint8_t> code, MachineCodeMap map) {
  if (perf_map_ >= 0) {
    write_all(perf_map_, formatted("{:x} {:x} {}\n", address_of(code.data()), code.size(),
                                   plain_label(title)));
  }
  const MonitoredPhase changing(Phase::unreadable, this);
  index_.add(code, std::move(map));
  if (CodeIndex::Entry* entry = index_.find_position(function.code.data()))
    setbacks_.note_compiled(index_.routine_of(*entry));
}

void Profiler::freed(const std::uint8_t* code) noexcept {
  const MonitoredPhase changing(Phase::unreadable, this);
  index_.remove(code);
}

void Profiler::note(Setback setback, const Function& function, const VmInstruction* position,
                    std::string_view reason) noexcept {
  if (!options.time) return;
  const MonitoredPhase changing(Phase::unreadable, this);
  CodeIndex::Entry* own = index_.find_code(static_cast<const Code*>(&function));
  if (own == nullptr) return;
  // A prologue is in no function's code, and stands for the line of the definition.
  CodeIndex::Entry* place = index_.find_position(position);
  const std::uint32_t line =
      place != nullptr ? place->function->current_span({nullptr, position, nullptr, 0, 0, 0}).line
                       : function.first_line;
  try {
    setbacks_.add(index_.routine_of(*own), setback,
                  {index_.routine_of(place != nullptr ? *place : *own), line}, reason);
  } catch (const std::bad_alloc&) {
    return;  // The report then has one reason fewer.
  }
}

std::string Profiler::report(Quantity quantity) {
  const MonitoredPhase reading(Phase::unreadable, this);
  return quantity == Quantity::memory
             ? memory_report(tree_)
             : time_report(tree_, helper_caller != nullptr ? &setbacks_ : nullptr);
}

std::string Profiler::folded_stacks(Quantity quantity) {
  const MonitoredPhase reading(Phase::unreadable, this);
  return profiler::folded_stacks(tree_, quantity);
}

}  // namespace ember::profiler
