// The policy: how hot, how much compiling, and how many exits.
#include "jit/jit.h"

#include <algorithm>
#include <chrono>

#include "bytecode/listing.h"
#include "support/format.h"
#include "vm/control.h"
#include "vm/specialize.h"

namespace ember::jit {
namespace {

// Compiling an instruction costs about as much as interpreting it a few thousand times.
constexpr std::int32_t default_threshold = 3000;
constexpr std::size_t free_work = 20'000;
constexpr std::size_t instructions_per_node = 2000;
// Two exits cost about as much as compiling one node. Code is thrown away only once its exits have
// cost what compiling it again will, by when the interpreter has seen all that they had to show.
constexpr int exits_per_node = 2;
constexpr std::uint32_t least_convincing_exits = 8;
// Each discard doubles the wait for the next compilation, and after this many there is none.
constexpr int max_discards = 24;
constexpr std::size_t max_code_bytes = std::size_t{64} << 20;
constexpr std::size_t max_kept_nodes = 4096;
constexpr std::size_t stagger = std::size_t{11} * 64;
constexpr std::size_t buffer_size = std::size_t{1} << 20;

std::string place_text(const Function& function, std::size_t offset) {
  const std::vector<Span>& spans = function.prototype.spans;
  return formatted("{} ({}:{})", function.prototype.name,
                   function.source ? short_source_name(function.source->name) : "?",
                   spans.empty() ? 0 : spans[offset].line);
}

std::string title_of(const CompiledCode& code) {
  const Function& function = code.function;
  if (code.entry == &function.prologue) return "function " + place_text(function, 0);
  return "loop in " + place_text(function, function.offset_of(code.entry));
}

// Many a variable starts as the integer 0 and is a float ever after. An instruction that has met
// both kinds starts again, so that it is compiled for what it still meets.
void forget_mixed_numbers(Function& function, std::size_t first, std::size_t end) {
  for (std::size_t offset = first; offset < std::min(end, function.code.size()); ++offset) {
    const VmInstruction& pc = function.code[offset];
    const Opcode opcode = function.prototype.code[offset].opcode;
    const bool compares = opcode >= Opcode::if_equal && opcode <= Opcode::if_not_at_most;
    if ((compares || arithmetic_of(opcode)) &&
        (pc.first_kinds() | pc.second_kinds()) == seen::number)
      forget_feedback(function, offset);
  }
}

}  // namespace

std::unique_ptr<Optimizer> attach_optimizer(State& state, Machine& machine,
                                            const Options& options) {
  auto jit = std::make_unique<Jit>(state, options);
  machine.optimizer = jit.get();
  state.watch_listener = jit.get();
  return jit;
}

Jit::Jit(State& state, Options options)
    : state(state),
      options(std::move(options)),
      threshold_(static_cast<std::int32_t>(
          std::min<std::uint32_t>(this->options.threshold.value_or(default_threshold), 1U << 30))) {
  first_heat = threshold_ / 4;
  state.machine_scratch[stress_counter_index] = 0;
}

Profile& Jit::profile_of(Function& function) {
  if (function.optimizer_data == nullptr) {
    auto profile = std::make_unique<Profile>(function, options.exact_locals);
    const std::size_t bytes = profile->memory_size();
    function.optimizer_data = profile.get();
    state.heap.adopt(std::move(profile), bytes);
    state.heap.remember(&function);
  }
  return *static_cast<Profile*>(function.optimizer_data);
}

// Code counts against the memory budget, but must never be what exhausts it.
bool Jit::has_room() const {
  const std::size_t limit = state.heap.limit();
  return code_bytes_ < std::min(max_code_bytes, limit / 8) &&
         state.heap.bytes_in_use() + 2 * buffer_size < limit - limit / 8;
}

// Compiling may take only a share of the time that running has taken. A threshold that was asked
// for is obeyed regardless.
bool Jit::has_time() const {
  return options.threshold || work < free_work + state.meter.used_ever() / instructions_per_node;
}

void Jit::count_again(Function& function, VmInstruction* pc, std::int64_t heat) {
  pc->branch.heat = static_cast<std::int32_t>(std::min<std::int64_t>(heat, 1 << 30));
  if (pc == &function.prologue) {
    pc->handler = counting_prologue;
  } else {
    reset_back_edge(function, pc, true);
  }
}

void Jit::stop_counting(Function& function, VmInstruction* pc) {
  if (pc == &function.prologue) {
    count_again(function, pc, 1 << 30);
    function.entry = function.code.data();
  } else {
    reset_back_edge(function, pc, false);
  }
}

void Jit::became_hot(Thread& thread, Function& function, VmInstruction* pc) {
  if (refused_ || function.code.size() > Profile::max_length || state.traces.host ||
      !processor_is_supported()) {
    return stop_counting(function, pc);
  }
  // The first report comes a quarter of the way. The instruction has no other use for its payload.
  if (const bool is_warm = std::exchange(pc->payload, 1) == 0; is_warm && threshold_ > 0) {
    const bool is_loop = pc != &function.prologue;
    if (function.optimizer_data == nullptr) {
      forget_mixed_numbers(function, is_loop ? *jump_target(function.instruction_at(pc)) : 0,
                           is_loop ? function.offset_of(pc) : function.code.size());
    }
    return count_again(function, pc, threshold_ - first_heat - 1);
  }
  if (!has_room()) return count_again(function, pc, std::int64_t{100} * default_threshold);
  if (!has_time()) return count_again(function, pc, default_threshold);
  Profile& profile = profile_of(function);
  if (profile.discards > max_discards) return stop_counting(function, pc);

  auto code = std::make_unique<CompiledCode>(*this, function, pc);
  const bool compiled = compile(*code, thread.frame->base);
  if (graph_.nodes.capacity() > max_kept_nodes) graph_ = {};
  if (!compiled) return stop_counting(function, pc);
  const std::size_t bytes = code->memory_size();
  code_bytes_ += bytes;
  installed_.insert(code.get());
  profile.compiled.push_back(code.get());
  state.heap.remember(&profile);
  state.heap.adopt(std::move(code), bytes);
}

bool Jit::compile(CompiledCode& code, const Value* base) {
  const auto start = std::chrono::steady_clock::now();
  Graph& graph = graph_;
  Emitted emitted;
  Listing listing;
  buffer_.reserve(buffer_size);  // Not resized: pages that no code reaches stay untouched.
  bool fits = translate(*this, code, base, graph);
  if (fits) {
    optimize(graph);
    fits = emit(graph, code, {buffer_.data(), buffer_size}, emitted,
                options.on_compiled ? &listing : nullptr);
  }
  if (!fits) {
    if (state.traces.jit) state.traces.write(formatted("jit: {} is too large", title_of(code)));
    return false;
  }
  // If every piece began a page, they would all compete for the same few lines of each cache.
  const std::size_t offset = compilations_++ * stagger % CodePages::page_size;
  refused_ = !code.pages.install({buffer_.data(), emitted.size}, offset);
  if (refused_) return false;

  code.patience = options.threshold ? 2 + std::min(threshold_, 50)
                                    : static_cast<int>(graph.nodes.size()) * exits_per_node;
  code.frames = std::move(graph.frames);
  for (const auto& [step, place] : emitted.steps) step->handler = code.pages.handler_at(place);
  code.entry->handler = code.pages.handler_at(0);
  if (state.traces.jit) {
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    state.traces.write(formatted(
        "jit: compiled {}: {} calls inlined, {} exits, {} bytes, {:.3f} ms", title_of(code),
        code.frames.size() - 1, code.exits.size(), emitted.size, time.count()));
  }
  if (options.on_compiled) {
    listing.title = title_of(code);
    listing.code = code.pages.bytes();
    options.on_compiled(listing);
  }
  return true;
}

void Jit::note_exit(Exit& exit) {
  const Blame& blame = exit.blame;
  const int cost = std::exchange(exit_cost, 1);
  if (cost == 0 || blame.doubt == Doubt::none) return;
  Function& function = *blame.function;
  if (state.traces.jit && exit.taken == 0) {
    state.traces.write(formatted(
        "jit: exit from {} at {}: {}", title_of(*exit.owner), place_text(function, blame.offset),
        format_instruction(*function.module->program, function.prototype, blame.offset)));
  }
  exit.taken += cost;
  exit.owner->patience -= cost;
  if (exit.owner->patience >= 0) return;
  for (const Exit& each : exit.owner->exits) {
    // The first few exits teach the interpreter what changed, before anything is concluded.
    if (each.taken < std::min<std::uint32_t>(2 + threshold_, least_convincing_exits)) continue;
    const auto [blamed, offset, doubt] = each.blame;
    const bool has_learnt = each.feedback != feedback_of(*blamed, offset);
    if (!has_learnt || (doubt != Doubt::feedback && doubt != Doubt::shortcut))
      profile_of(*blamed).add_doubt(offset, doubt);
    // A load is checked for the sake of an instruction soon after it.
    if (doubt == Doubt::result_type) forget_mixed_numbers(*blamed, offset, offset + 8);
  }
  exit.owner->discard("a guard keeps failing");
}

void Jit::note_discarded(CompiledCode& code, std::string_view reason) {
  if (state.traces.jit)
    state.traces.write(formatted("jit: discarded {}: {}", title_of(code), reason));
  Profile& profile = profile_of(code.function);
  std::erase(profile.compiled, &code);
  const int doublings = std::max(0, ++profile.discards - 3);
  count_again(code.function, code.entry, (std::int64_t{threshold_} / 2 + 1) << doublings);
}

void Jit::forget(CompiledCode& code) {
  if (installed_.erase(&code) != 0) code_bytes_ -= code.charged_bytes;
}

void Jit::discard_dependents(const Object* object, const String* key, bool any_key) {
  // Sorted, so that traces do not depend on addresses.
  std::vector<std::pair<std::string, CompiledCode*>> dependents;
  for (CompiledCode* code : installed_) {
    if (code->discarded || !code->depends_on(object, key, any_key)) continue;
    dependents.emplace_back(state.traces.jit ? title_of(*code) : "", code);
  }
  std::sort(dependents.begin(), dependents.end());
  for (const auto& dependent : dependents) {
    dependent.second->discard(key != nullptr
                                  ? formatted("{} changed", brief_text(const_cast<String*>(key)))
                                  : "something that it took for constant changed");
  }
}

void Jit::watched_value_changed(const Table* table, const String* key) {
  discard_dependents(table, key, false);
}

void Jit::watched_object_changed(const Object* object) {
  discard_dependents(object, nullptr, true);
}

}  // namespace ember::jit
