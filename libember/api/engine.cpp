// Engine and Script.
#include "api/core.h"
#include "api/host_function.h"
#include "api/task_core.h"
#include "bytecode/bytecode_stream.h"
#include "compiler/compiler.h"
#include "stdlib/library.h"
#include "stdlib/loading.h"
#include "support/format.h"

namespace ember {

struct CompiledScript {
  ast::Chunk tree;
  Program program;
};

namespace {

// "=" asks Lua to show the name as it is.
std::string chunk_name(std::string_view name) { return "=" + std::string(name); }

Handle top_handle(Stack& stack) { return stack.handle(stack.size() - 1); }

// An exception from the host's receiver becomes a script error.
OutputSink guarded_sink(EngineCore& core, const OutputSink& receiver) {
  if (!receiver) return nullptr;
  return [&core, &receiver](std::string_view text) {
    try {
      receiver(text);
    } catch (...) {
      turn_exception_into_error(core, core.session->thread());
      throw ScriptError();
    }
  };
}

}  // namespace

std::string Script::bytecode() const {
  std::string bytes;
  StreamWriter writer(bytes, StreamForm::binary);
  write_bytecode(writer, compiled_->program);
  return bytes;
}

Engine::Engine(const EngineOptions& options) : core_(std::make_shared<EngineCore>(options)) {
  Thread& thread = core_->session->thread();
  thread.push(thread.state.globals);
  globals_ = Stack(*core_, thread).handle(thread.size() - 1);
}

Engine::~Engine() {
  if (core_) core_->shut_down();
}

Engine Engine::fresh() const {
  EngineCore& core = EngineCore::alive(core_.get());
  Engine engine(core.options);
  LibraryOptions& library = engine.core_->session->library_options();
  library.modules = core.session->library_options().modules;
  engine.capture_output(core.definitions.output, core.definitions.errors);
  engine.core_->definitions.enums = core.definitions.enums;
  for (const auto& definition : core.definitions.classes) engine.add_class(definition);
  for (const auto& [name, members] : core.definitions.modules) engine.define_module(name, members);
  for (const auto& [name, global] : core.definitions.globals) engine.define_global(global);
  // It may replace what it has inherited.
  engine.core_->own_functions.clear();
  engine.core_->own_classes.clear();
  return engine;
}

Script Engine::compile(std::string_view source, std::string_view name) {
  return globals_.with_value<Script>([&](Stack&, Stack::Slot) {
    const WorkingMemory memory(core_->session->state().heap, source, name);
    auto compiled = std::make_shared<CompiledScript>();
    compiled->tree =
        parse(std::make_shared<const Source>(Source{chunk_name(name), std::string(source)}),
              SourceForm::file);
    compiled->program = ember::compile(compiled->tree);
    return Script(std::move(compiled));
  });
}

Handle Engine::load(const Script& script) {
  return globals_.with_value<Handle>([&](Stack& stack, Stack::Slot) {
    Session& session = *core_->session;
    const auto& compiled = script.compiled_;
    if (session.backend() == BackendKind::vm) {
      session.push_program({compiled, &compiled->program});
    } else {
      session.push_tree({compiled, &compiled->tree});
    }
    return top_handle(stack);
  });
}

Handle Engine::load(std::string_view chunk, std::string_view name) {
  return globals_.with_value<Handle>([&](Stack& stack, Stack::Slot) {
    Session& session = *core_->session;
    session.push_chunk(chunk, chunk_name(name), session.backend(), SourceForm::file);
    return top_handle(stack);
  });
}

void Engine::define_global(Member global) {
  globals_.with_value<void>([&](Stack& stack, Stack::Slot table) {
    stack.push_text(global.name);
    global.push(stack);
    if (stack.type(table + 2) != ValueType::function) {
      core_->own_functions.erase(global.name);
    } else if (!core_->own_functions.insert(global.name).second) {
      fail_usage(formatted(
          "the function '{}' is already defined; ember::overload makes one function of several",
          global.name));
    }
    stack.store(table);
    core_->definitions.globals.insert_or_assign(std::string(global.name), std::move(global));
  });
}

void Engine::define_class(ClassDefinition definition) {
  add_class(std::make_shared<const ClassDefinition>(std::move(definition)));
}

void Engine::add_class(std::shared_ptr<const ClassDefinition> definition) {
  globals_.with_value<void>([&](Stack& stack, Stack::Slot) {
    if (core_->own_classes.contains(definition->type))
      fail_usage(formatted("the class {} is already defined", name_of(definition->type)));
    core_->classes.define(stack, *definition);
    core_->own_classes.insert(definition->type);
    core_->definitions.classes.push_back(std::move(definition));
  });
}

void Engine::define_enum(std::type_index type, EnumDefinition definition) {
  Members constants;
  for (const auto& [name, value] : definition.values) constants.emplace_back(name, value);
  define(definition.name, std::move(constants));
  core_->definitions.enums.insert_or_assign(type, std::move(definition));
}

Task Engine::current_task() const { return TaskCore::current(EngineCore::alive(core_.get())); }

void Engine::define_module(std::string name, Members members) {
  globals_.with_value<void>([&](Stack& stack, Stack::Slot) {
    Session& session = *core_->session;
    check_plain_members(members);
    push_value(stack, [members] { return members; });
    session.environment().preload->set_named(session.state(), name, session.thread().pop());
    core_->definitions.modules.insert_or_assign(std::move(name), std::move(members));
  });
}

void Engine::define_script_module(std::string name, std::string chunk) {
  EngineCore::alive(core_.get())
      .session->library_options()
      .modules.insert_or_assign(std::move(name), std::move(chunk));
}

void Engine::capture_output(OutputSink receiver) {
  if (!receiver) return capture_output(nullptr, nullptr);
  // One receiver gets both streams, so it is not copied: it may keep state.
  const auto both = [shared = std::make_shared<OutputSink>(std::move(receiver))](
                        std::string_view text) { (*shared)(text); };
  capture_output(both, both);
}

void Engine::capture_output(OutputSink output, OutputSink errors) {
  EngineCore& core = EngineCore::alive(core_.get());
  core.definitions.output = std::move(output);
  core.definitions.errors = std::move(errors);
  LibraryOptions& library = core.session->library_options();
  library.output = guarded_sink(core, core.definitions.output);
  library.errors = guarded_sink(core, core.definitions.errors);
}

void Engine::set_limits(const Limits& limits) { EngineCore::alive(core_.get()).set_limits(limits); }

Counters Engine::counters() const {
  const RunStatistics counted = EngineCore::alive(core_.get()).session->statistics();
  using Seconds = std::chrono::duration<double>;
  return {.instructions = counted.instructions,
          .allocations = counted.allocations,
          .live_objects = counted.live_objects,
          .collections = counted.collections,
          .bytes_in_use = counted.bytes_in_use,
          .peak_bytes = counted.peak_bytes,
          .total_pause = Seconds(counted.pauses.total_seconds),
          .longest_pause = Seconds(counted.pauses.longest_seconds),
          .pause_counts = counted.pauses.counts};
}

bool Engine::collect_for(std::chrono::nanoseconds duration) {
  EngineCore& core = EngineCore::alive(core_.get());
  const EngineCore::Visit visit(core);
  Thread& thread = core.session->thread();
  const Thread::Checkpoint checkpoint = thread.checkpoint(thread.size());
  try {
    return thread.state.heap.collect_for(duration);
  } catch (...) {
    core.rethrow_as_error(thread, checkpoint);
  }
}

void Engine::interrupt() const { EngineCore::alive(core_.get()).session->interrupt(); }

}  // namespace ember
