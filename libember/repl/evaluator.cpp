// Loads an entry with the upvalues of earlier ones, and runs it under its own budgets.
#include "repl/evaluator.h"

#include "compiler/compiler.h"
#include "engine/any_chunk.h"
#include "runtime/heap/marker.h"

namespace ember {
namespace {

// Even in a full heap an entry may allocate a little, so that `big = nil` can always run.
// Half-empty pages can fill a heap too; they may exceed its limit by a quarter and a mebibyte.
std::uint64_t least_workable_limit(const Heap& heap) {
  constexpr std::uint64_t breathing_room = std::uint64_t{64} << 10;
  const std::size_t with_pages =
      heap.bytes_in_use() + heap.allocator.footprint() - heap.allocator.cell_bytes();
  const std::size_t slack = std::min(with_pages, std::size_t{1} << 20);
  return std::max(heap.bytes_in_use(), (with_pages - slack) / 5 * 4) + breathing_room;
}

}  // namespace

CompiledEntry read_dump(std::string_view bytes, std::string name) {
  AnyChunk chunk = read_any_chunk(bytes, std::move(name), SourceForm::file);
  if (auto* program = std::get_if<Program>(&chunk)) {
    return {{}, std::make_shared<Program>(std::move(*program))};
  }
  const auto tree = std::make_shared<ast::Chunk>(std::get<ast::Chunk>(std::move(chunk)));
  return {{tree}, std::make_shared<Program>(compile(*tree))};
}

// Keeps the locals alive, from the bottom of the main thread's stack.
class ReplEvaluator::Scope : public Userdata {
public:
  void trace(Marker& marker) override {
    Userdata::trace(marker);
    marker.mark_object(keeper);
    for (const auto& [name, local] : locals) marker.mark_object(local.upvalue);
  }

  ReplLocals locals;
  Upvalue* keeper = nullptr;
};

ReplEvaluator::ReplEvaluator(ReplHost& host, const SessionOptions& options)
    : host_(host), session_(options) {
  session_.keep_trees();
  session_.export_locals();
  session_.set_budgets({.instructions = {}, .memory = {}});
  scope_ = session_.state().heap.make_resource<Scope>(0);
  session_.thread().push(scope_);
  session_.set_budgets(options.budgets);
  statistics_ = session_.statistics();
}

const ReplLocals& ReplEvaluator::locals() const { return scope_->locals; }

CompiledEntry ReplEvaluator::compile(ReplEntry entry) const {
  link_entry(entry, locals());
  auto program = std::make_shared<Program>(ember::compile(*entry.tree));
  Prototype inner = std::move(program->main.children.front());
  program->main = std::move(inner);
  program->main.name = "main";
  host_.compiled(*program);
  return {std::move(entry), std::move(program)};
}

Completion ReplEvaluator::inspect(const std::function<void()>& work) {
  const Budgets budgets = session_.budgets();
  const std::size_t size = session_.thread().size();
  session_.set_budgets(
      {.instructions = budgets.instructions, .memory = {}, .depth = budgets.depth});
  session_.state().meter.reset(Meter::unlimited);
  Completion end = session_.protect(work);
  session_.thread().set_size(size);
  session_.set_budgets(budgets);
  return end;
}

Closure* ReplEvaluator::push_entry(const CompiledEntry& compiled) {
  State& state = session_.state();
  Closure* closure = session_.push_program(compiled.program, compiled.entry.tree);
  const std::vector<Capture>& captures = compiled.program->main.captures;
  for (int index = 0; index < closure->upvalue_count; ++index) {
    const std::string& name = captures[index].name;
    Upvalue* own = closure->upvalues()[index];
    if (const auto earlier = locals().find(name); earlier != locals().end()) {
      closure->join_upvalue(state, index, earlier->second.upvalue);
    } else if (name == ReplEntry::keeper_name) {
      own->overwrite(state, {});
      scope_->keeper = own;
      state.heap.remember(scope_);
    } else {
      own->overwrite(state, state.globals);
    }
  }
  return closure;
}

void ReplEvaluator::keep_locals(const ReplLocals& declared) {
  const Upvalue* holder = std::exchange(scope_->keeper, nullptr);
  if (holder == nullptr || !holder->location->is_closure()) return;
  Closure* keeper = holder->location->as_closure();
  for (int index = 0; index < keeper->upvalue_count; ++index) {
    // With the debug library, a script can put any function in the keeper's place.
    const auto found = declared.find(keeper->code->upvalue_name(index));
    if (found == declared.end()) continue;
    scope_->locals[found->first] = {keeper->upvalues()[index], found->second.constant};
  }
  session_.state().heap.remember(scope_);
}

Completion ReplEvaluator::run(const CompiledEntry& compiled,
                              const std::function<void(std::size_t)>& use_results) {
  Thread& thread = session_.thread();
  Heap& heap = session_.state().heap;
  const Budgets budgets = session_.budgets();
  const std::size_t slot = thread.size();
  Budgets granted = budgets;
  granted.memory.reset();
  session_.set_budgets(granted);
  session_.reset_budgets();
  Completion end = session_.protect([&] {
    push_entry(compiled);
    if (budgets.memory) {
      if (least_workable_limit(heap) > *budgets.memory) heap.collect(Heap::Scope::full);
      granted.memory = std::max(*budgets.memory, least_workable_limit(heap));
    }
    session_.set_budgets(granted);
    session_.reset_budgets();
    session_.call_main(slot);
    // An interrupt that broke off a read may not have been noticed yet.
    if (Meter& meter = thread.state.meter; meter.remaining() >= 0) meter.refill();
    keep_locals(compiled.entry.declared);
    use_results(slot);
  });
  // Locals that were declared before an error stay, as globals that were set before it do.
  keep_locals(compiled.entry.declared);
  statistics_ = session_.statistics();
  thread.set_size(slot);
  session_.set_budgets(budgets);
  return end;
}

}  // namespace ember
