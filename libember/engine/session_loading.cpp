// Turns source and dumps into closures, for the host and for `load`.
#include "compiler/compiler.h"
#include "coverage/coverage.h"
#include "engine/any_chunk.h"
#include "engine/chunk_cache.h"
#include "engine/session.h"
#include "stdlib/library.h"
#include "stdlib/loading.h"
#include "vm/function.h"
#include "vm/machine.h"
#include "walker/dump.h"
#include "walker/walker.h"

namespace ember {
namespace {

ChunkCache& chunk_cache_of(State& state) {
  Environment& environment = environment_of(state);
  if (environment.chunk_cache == nullptr) {
    environment.chunk_cache = state.heap.make_resource<ChunkCache>(0, state);
    state.heap.remember(&environment);
  }
  return static_cast<ChunkCache&>(*environment.chunk_cache);
}

}  // namespace

Closure* Session::load(Thread& thread, std::string_view chunk, std::string_view chunk_name,
                       bool from_file) {
  const SourceForm form = from_file ? SourceForm::file : SourceForm::string;
  const ChunkCache::Key key{chunk, chunk_name, from_file};
  const bool may_share = backend_ == BackendKind::vm && !keeps_trees_;
  const auto found = may_share ? chunk_cache_of(*state_).look_up(key) : ChunkCache::Lookup{};
  if (found.main != nullptr) {
    state_->charge(found.cost);
    return machine_->instantiate(thread, *found.main);
  }
  constexpr Integer cost_per_token = 4;
  const WorkingMemory memory(state_->heap, chunk, chunk_name);
  const Integer cost = cost_per_token * static_cast<Integer>(memory.possible_tokens);
  state_->charge(cost);
  try {
    Closure* closure = instantiate(thread, chunk, chunk_name, backend_, form);
    if (found.is_worth_keeping && closure->code->backend.runs_bytecode)
      chunk_cache_of(*state_).keep(key, static_cast<Function&>(*closure->code), cost);
    return closure;
  } catch (DiagnosticError& error) {
    // The text that a dump carries need not be what it was made from.
    const SourcePointer& source = error.diagnostic.location.source;
    if (source && source->text == chunk) reword_for_load(error.diagnostic, form);
    throw;
  }
}

Closure* Session::instantiate(Thread& thread, std::string_view chunk, std::string_view name,
                              BackendKind backend, SourceForm form) {
  const bool needs_tree = backend == BackendKind::walker || keeps_trees_;
  AnyChunk read = read_any_chunk(chunk, std::string(name), form,
                                 needs_tree ? SourceBecomes::tree : SourceBecomes::bytecode);
  if (auto* tree = std::get_if<ast::Chunk>(&read)) {
    return instantiate(thread, std::move(*tree), backend);
  }
  return instantiate(thread, std::make_shared<const Program>(std::get<Program>(std::move(read))),
                     nullptr);
}

Closure* Session::instantiate(Thread& thread, ast::Chunk chunk, BackendKind backend) {
  const bool is_walkers_own = &dumped_function(chunk) != chunk.main || is_stripped_dump(chunk);
  if (backend == BackendKind::walker || is_walkers_own) {
    return walker_->instantiate(thread, std::make_shared<const ast::Chunk>(std::move(chunk)));
  }
  auto program = std::make_shared<const Program>(compile(chunk));
  return instantiate(thread, std::move(program),
                     keeps_trees_ ? std::make_shared<const ast::Chunk>(std::move(chunk)) : nullptr);
}

Closure* Session::instantiate(Thread& thread, std::shared_ptr<const Program> program,
                              SharedTree tree) {
  if (coverage_) program = coverage_->instrument(state_->heap, std::move(program));
  if (!tree) return machine_->instantiate(thread, std::move(program));
  // The tree counts against the budget for as long as the code keeps it.
  Heap& heap = state_->heap;
  const std::size_t bytes = tree->arena.size();
  heap.add_external(bytes);
  std::shared_ptr<const SharedTree> attachment(new SharedTree(std::move(tree)),
                                               [&heap, bytes](const SharedTree* kept) {
                                                 heap.remove_external(bytes);
                                                 delete kept;
                                               });
  return machine_->instantiate(thread, std::move(program), std::move(attachment));
}

Closure* Session::with_globals(Closure* closure) {
  if (closure->upvalue_count > 0) closure->upvalues()[0]->overwrite(*state_, state_->globals);
  return closure;
}

Closure* Session::push_program(std::shared_ptr<const Program> program, SharedTree tree) {
  return with_globals(instantiate(thread(), std::move(program), std::move(tree)));
}

Closure* Session::push_tree(SharedTree tree) {
  return with_globals(walker_->instantiate(thread(), std::move(tree)));
}

Closure* Session::push_chunk(std::string_view chunk, std::string_view name, BackendKind backend,
                             SourceForm form) {
  const WorkingMemory memory(state_->heap, chunk, name);
  return with_globals(instantiate(thread(), chunk, name, backend, form));
}

}  // namespace ember
