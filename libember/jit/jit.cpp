// The policy: how hot, how much compiling, and how many exits.
#include "jit/jit.h"

#include <algorithm>
#include <utility>

#include "jit/monitoring.h"
#include "jit/traces.h"
#include "runtime/monitor.h"
#include "vm/control.h"

namespace ember::jit {
namespace {

// Compiling an instruction costs about as much as interpreting it a few thousand times.
constexpr std::int32_t default_threshold = 3000;
constexpr std::int32_t max_heat = 1 << 30;
constexpr std::size_t max_function_length = 10'000;
// For one compilation: about a twentieth of a second.
constexpr Budget::Allowance allowance = {.work = 40'000'000, .bytes = 16 << 20};

// All compiling together may take so much work, and more as the script's instructions earn it.
struct Share {
  std::int64_t free_work;
  double work_per_instruction;
};
constexpr Share default_share = {4'000'000, 0.1};
// Whoever gives a threshold wants to see code compiled. Still, a budget must bound the time.
constexpr Share generous_share = {200'000'000, 10};
constexpr std::int64_t work_of_installing = 5'000;

// Two exits cost about as much as compiling one node. Code is thrown away only once its exits have
// cost what compiling it again will, by when the interpreter has seen all that they had to show.
constexpr int exits_per_node = 2;
constexpr std::uint32_t least_convincing_exits = 8;
// Exits that are further apart than this cost little, however many there are.
constexpr std::uint64_t instructions_per_harmless_exit = 2000;
// The same reckoning for the calls that a first compilation leaves out of line.
constexpr int calls_per_node = 20;
// Below this threshold, the first compilation is the full one.
constexpr std::int32_t least_threshold_for_tiers = 100;
// After the first few, each discard doubles the wait for the next compilation.
constexpr int free_discards = 3;
constexpr int max_discards = 24;

constexpr std::size_t max_code_bytes = std::size_t{64} << 20;
constexpr std::size_t buffer_size = std::size_t{1} << 20;
constexpr std::size_t max_kept_nodes = 4096;
// If every piece began a page, they would all compete for the same few lines of each cache.
constexpr std::size_t stagger = std::size_t{11} * 64;

void count_again(Function& function, VmInstruction* pc, std::int64_t heat) {
  pc->branch.heat = static_cast<std::int32_t>(std::min<std::int64_t>(heat, max_heat));
  if (pc == &function.prologue) {
    pc->handler = counting_prologue;
  } else {
    reset_back_edge(function, pc, true);
  }
}

void stop_counting(Function& function, VmInstruction* pc) {
  if (pc == &function.prologue) {
    count_again(function, pc, max_heat);
    function.entry = function.code.data();
  } else {
    reset_back_edge(function, pc, false);
  }
}

// Feedback points at objects weakly, so nothing may be collected while it is being read. A
// collection that is merely due waits, or a lookup that could not allocate would stay unoptimised.
class NoCollections {
public:
  explicit NoCollections(State& state)
      : state_(state), was_automatic_(std::exchange(state.heap.automatic, false)) {
    state.speculating = true;
  }
  NoCollections(const NoCollections&) = delete;
  NoCollections& operator=(const NoCollections&) = delete;
  ~NoCollections() {
    state_.speculating = false;
    state_.heap.automatic = was_automatic_;
  }

private:
  State& state_;
  bool was_automatic_;
};

}  // namespace

std::unique_ptr<Optimizer> attach_optimizer(State& state, Machine& machine,
                                            const Options& options) {
  auto jit = std::make_unique<Jit>(state, options);
  machine.optimizer = jit.get();
  machine.trampoline = trampoline_for(jit->workspace);
  state.watch_listener = jit.get();
  jit->monitor = machine.monitor;
  jit->workspace.notes_helper_calls = machine.monitor != nullptr;
  if (machine.monitor != nullptr) machine.monitor->helper_caller = &jit->workspace.helper_caller;
  return jit;
}

Jit::Jit(State& state, Options given_options)
    : state(state),
      options(std::move(given_options)),
      optimizations(Optimizations::without(options.without)),
      workspace(state),
      threshold_(static_cast<std::int32_t>(
          std::min<std::uint32_t>(options.threshold.value_or(default_threshold), max_heat))),
      can_run_code_(processor_is_supported()) {
  first_heat = threshold_ / 4;
}

Profile& Jit::profile_of(Function& function) {
  if (function.optimizer_data == nullptr) {
    auto profile = std::make_unique<Profile>(function, options.exact_locals);
    Profile* made = profile.get();
    state.heap.adopt(std::move(profile), made->memory_size());
    function.optimizer_data = made;
    state.heap.remember(&function);
  }
  return *static_cast<Profile*>(function.optimizer_data);
}

StackSizes Jit::room_of(const Resource& owner) const {
  const auto [slots, frames] = static_cast<const CompiledCode&>(owner).room;
  return {static_cast<std::size_t>(slots), static_cast<std::size_t>(frames)};
}

// Code counts against the memory budget, but must never be what exhausts it.
bool Jit::has_room() const {
  const std::size_t limit = state.heap.limit();
  return code_bytes_ < std::min(max_code_bytes, limit / 8) &&
         state.heap.bytes_in_use() + 2 * buffer_size < limit - limit / 8;
}

bool Jit::has_time() const {
  const Share share = options.threshold ? generous_share : default_share;
  return static_cast<double>(work_ - share.free_work) <
         static_cast<double>(state.meter.used_ever()) * share.work_per_instruction;
}

void Jit::became_hot(Thread& thread, Function& function, VmInstruction* pc) {
  if (!can_run_code_ || function.code.size() > max_function_length || state.traces.host) {
    report_refusal(function, pc,
                   !can_run_code_      ? Refusal::no_machine_code
                   : state.traces.host ? Refusal::traced
                                       : Refusal::too_long);
    return stop_counting(function, pc);
  }
  if (function.optimizer_data != nullptr) {
    // An exit may have set the code aside, for the last stretch before a stop.
    for (const CompiledCode* code : profile_of(function).compiled) {
      if (code->entry != pc) continue;
      pc->handler = code->pages.handler_at(0);
      return;
    }
  }
  // The first report comes a quarter of the way.
  if (!std::exchange(pc->is_warm, true) && threshold_ > 0) {
    const bool is_loop = pc != &function.prologue;
    const std::size_t first = is_loop ? *jump_target(function.instruction_at(pc)) : 0;
    const std::size_t end = is_loop ? function.offset_of(pc) : function.code.size();
    work_ += static_cast<std::int64_t>(end - first);
    if (function.optimizer_data == nullptr && has_time())
      forget_mixed_numbers(function, first, end);
    return count_again(function, pc, threshold_ - first_heat - 1);
  }
  if (monitor != nullptr && !(has_room() && has_time()))
    report_refusal(function, pc, has_room() ? Refusal::no_time : Refusal::no_room);
  if (!has_room()) return count_again(function, pc, std::int64_t{100} * default_threshold);
  if (!has_time()) return count_again(function, pc, default_threshold);
  if (!try_to_compile(function, pc, thread.frame->base)) stop_counting(function, pc);
}

bool Jit::try_to_compile(Function& function, VmInstruction* entry, const Value* base) {
  if (function.optimizer_data != nullptr && profile_of(function).discards > max_discards) {
    report_refusal(function, entry, Refusal::unstable);
    return false;
  }
  const MonitoredPhase compiling(Monitor::Phase::compiling);
  const auto start = std::chrono::steady_clock::now();
  std::unique_ptr<CompiledCode> code;
  try {
    code = std::make_unique<CompiledCode>(*this, function, entry);
    Listing listing;
    const MachineCode machine_code =
        compile_within_budget(*code, base, options.on_compiled ? &listing : nullptr);
    can_run_code_ =
        code->pages.install(machine_code.bytes, compilations_++ * stagger % CodePages::page_size);
    if (!can_run_code_) return false;
    report_compiled(*code);
    trace_compiled(state, *code, std::chrono::steady_clock::now() - start);
    if (options.on_compiled) {
      listing.title = title_of(*code);
      listing.code = code->pages.bytes();
      options.on_compiled(listing);
    }
    install(std::move(code), machine_code);
    return true;
  } catch (const OverBudget&) {
    trace_too_large(state, *code);
    report_refusal(function, entry, Refusal::too_large);
    return false;
  } catch (const std::bad_alloc&) {
    return false;
  }
}

MachineCode Jit::compile_within_budget(CompiledCode& code, const Value* base, Listing* listing) {
  // Not zeroed: pages that no code reaches stay untouched.
  if (!buffer_) buffer_ = std::make_unique_for_overwrite<std::uint8_t[]>(buffer_size);
  Graph graph = graph_ ? *std::exchange(graph_, std::nullopt) : Graph();
  const NoCollections no_collections(state);
  const Budget budget(allowance, &work_);
  Budget::spend(work_of_installing);
  MachineCode result = compile(code, base, graph, {buffer_.get(), buffer_size}, listing);
  if (graph.node_count() <= max_kept_nodes) graph_ = std::move(graph);
  return result;
}

// All that can fail comes before anything leads to the code.
void Jit::install(std::unique_ptr<CompiledCode> owned_code, const MachineCode& machine_code) {
  CompiledCode& code = *owned_code;
  Profile& profile = profile_of(code.function);
  profile.compiled.reserve(profile.compiled.size() + 1);
  dependents_.add(code);
  state.heap.adopt(std::move(owned_code), code.memory_size());

  code.is_installed = true;
  code_bytes_ += code.charged_bytes;
  profile.compiled.push_back(&code);
  state.heap.remember(&profile);
  const auto nodes = static_cast<int>(machine_code.node_count);
  code.full_exit_allowance =
      options.threshold ? 2 + std::min(threshold_, 50) : nodes * exits_per_node;
  renew_exit_allowance(code);
  code.call_allowance = std::int64_t{nodes} * calls_per_node * threshold_ / default_threshold;
  for (const auto [continuation, offset] : machine_code.entries)
    continuation->handler = code.pages.handler_at(offset);
  code.entry->handler = code.pages.handler_at(0);
}

void Jit::renew_exit_allowance(CompiledCode& code) const {
  code.exit_allowance = code.full_exit_allowance;
  code.allowance_given_at = state.meter.used_ever();
}

bool Jit::deserves_full_inlining(const Profile& profile) const {
  return profile.is_very_hot || threshold_ < least_threshold_for_tiers;
}

void Jit::compile_again_with_inlining(CompiledCode& code) {
  if (code.is_discarded()) return;
  Profile& profile = profile_of(code.function);
  profile.is_very_hot = true;
  discard(code, "it is hot enough for more inlining");
  --profile.discards;
  count_again(code.function, code.entry, 0);
}

void Jit::set_aside(const CompiledCode& code, std::int64_t instructions) {
  constexpr std::int64_t fewest_passes = 8;
  if (code.is_discarded()) return;
  const std::int64_t length =
      code.is_loop() ? code.entry - branch_target(code.entry) + 1 : std::ssize(code.function.code);
  count_again(code.function, code.entry, std::max(instructions / length, fewest_passes));
}

void Jit::note_failed_guard(Exit& exit, int cost) {
  CompiledCode& code = *exit.owner;
  if (exit.cost_so_far == 0) trace_exit(state, exit);
  report_exit(exit);
  exit.cost_so_far += cost;
  code.exit_allowance -= cost;
  if (code.exit_allowance >= 0) return;
  if (exit.cause.speculation == Speculation::rare_call &&
      state.meter.used_ever() - code.allowance_given_at >
          code.full_exit_allowance * instructions_per_harmless_exit) {
    return renew_exit_allowance(code);
  }
  for (const Exit& each : code.exits) {
    // The first few exits teach the interpreter what changed, before anything is concluded.
    if (each.cost_so_far < std::min<std::uint32_t>(2 + threshold_, least_convincing_exits))
      continue;
    const auto [function, offset, speculation] = each.cause;
    // New feedback may well be enough to mend these.
    const bool is_mended =
        (speculation == Speculation::feedback || speculation == Speculation::fast_path ||
         speculation == Speculation::item_types || speculation == Speculation::hoisting) &&
        each.feedback != feedback_of(*function, offset);
    if (!is_mended) profile_of(*function).note_failure(offset, speculation);
    // A load is checked for the sake of an instruction soon after it.
    if (speculation == Speculation::loaded_type)
      forget_mixed_numbers(*function, offset, offset + 8);
  }
  discard(code, "a guard keeps failing");
}

void Jit::discard(CompiledCode& code, std::string_view reason, const String* changed_key) noexcept {
  if (code.is_discarded()) return;
  code.mark_discarded();
  trace_discarded(state, code, reason, changed_key);
  report_discard(code, reason, changed_key);
  Profile& profile = profile_of(code.function);
  std::erase(profile.compiled, &code);
  const int doublings = std::clamp(++profile.discards - free_discards, 0, 30);
  count_again(code.function, code.entry, (std::int64_t{threshold_} / 2 + 1) << doublings);
}

void Jit::forget(CompiledCode& code) noexcept {
  dependents_.remove(code);
  if (monitor != nullptr) monitor->freed(code.pages.bytes().data());
  if (code.is_installed) code_bytes_ -= code.charged_bytes;
}

void Jit::watched_value_changed(const Table* table, const String* key) {
  const auto has_changed = [&](const Dependency& each) {
    return each.object == table && each.key == key;
  };
  for (CompiledCode* code : dependents_.of(table)) {
    const Dependencies& dependencies = code->assumptions.dependencies;
    if (!code->is_discarded() && std::any_of(dependencies.begin(), dependencies.end(), has_changed))
      discard(*code, key != nullptr ? "changed" : "a metatable changed", key);
  }
}

void Jit::watched_object_changed(const Object* object) {
  for (CompiledCode* code : dependents_.of(object))
    discard(*code, "something that it took for constant changed");
}

}  // namespace ember::jit
