// What stands behind an Engine and its handles. It outlives the session if a handle does.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <typeindex>
#include <vector>

#include "api/host_class.h"
#include "api/task_stacks.h"
#include "ember/engine.h"
#include "engine/session.h"
#include "profiler/profiler.h"

namespace ember {

class EngineCore : public std::enable_shared_from_this<EngineCore> {
public:
  // What `Engine::fresh` repeats.
  struct Definitions {
    std::map<std::string, Member> globals;
    std::map<std::string, Members> modules;
    std::vector<std::shared_ptr<const ClassDefinition>> classes;  // Bases come first.
    std::map<std::type_index, EnumDefinition> enums;
    OutputSink output;
    OutputSink errors;
  };

  // For one C++ scope, the host is inside the engine.
  class Visit {
  public:
    explicit Visit(EngineCore& core) : core_(core) {
      if (core.profiler) [[unlikely]]
        core.activate_profiler(activation_);
      ++core.depth;
    }
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;
    ~Visit() {
      activation_.reset();  // The chores may destroy the profiler.
      if (--core_.depth == 0 && core_.has_chores_) [[unlikely]]
        core_.do_chores();
    }

  private:
    EngineCore& core_;
    std::optional<profiler::Profiler::Activation> activation_;
  };

  explicit EngineCore(const EngineOptions& options);
  // Throws a usage error unless there is a core with a session.
  static EngineCore& alive(EngineCore* core);

  void enter(std::size_t handle_index, void (*work)(void*, Stack&, Stack::Slot), void* data);
  // To be called inside a `catch`. It cuts the thread back to the checkpoint, and throws the Error
  // that the exception stands for.
  [[noreturn]] void rethrow_as_error(Thread& thread, const Thread::Checkpoint& checkpoint);
  // What a script raised, if it was one of this engine's.
  const Value* value_raised_by(const Error& error) const;
  // Ends the session now, or as soon as the call in progress is over.
  void shut_down();
  void set_limits(const Limits& limits);

  // The values of handles.
  std::size_t keep(const Value& value);
  void replace(std::size_t index, const Value& value);
  void release(std::size_t index);
  void release_from_any_thread(std::size_t index);
  Handle handle_of(const Value& value);
  std::string_view path_of(std::size_t index) const {
    return index < paths.size() ? paths[index] : std::string_view();
  }
  void set_path(std::size_t index, std::string path);

  // Cancels a task that nothing refers to. That may be found out inside the collector, and then it
  // has to wait for `cancel_dropped_tasks`, or for the host to leave the engine.
  void drop(std::unique_ptr<TaskCore> task);
  void cancel_dropped_tasks();

  EngineOptions options;
  Definitions definitions;
  // What was defined on this engine itself, and so must not be defined again.
  std::set<std::string> own_functions;
  std::set<std::type_index> own_classes;
  HostClasses classes;
  std::vector<Value> kept;
  std::vector<std::string> paths;  // By which each of those was reached, if that is known.
  TaskStacks task_stacks;
  int depth = 0;  // Of visits, on the C++ stack that is in use.
  std::shared_ptr<profiler::Profiler> profiler;
  std::shared_ptr<coverage::Coverage> coverage;
  std::optional<Session> session;

private:
  void run(Thread& thread, std::size_t handle_index, void (*work)(void*, Stack&, Stack::Slot),
           void* data);
  void set_up_measurements(SessionOptions& session_options);
  void activate_profiler(std::optional<profiler::Profiler::Activation>& activation) const;
  void do_chores();
  void release_those_of_other_threads();
  void grant_reserve();
  void take_back_reserve();

  std::vector<std::size_t> free_indexes_;
  std::mutex mutex_;  // Guards the next member.
  std::vector<std::size_t> to_release_;
  std::atomic<bool> must_release_ = false;
  std::vector<TaskCore*> dropped_tasks_;  // Owned.
  Resource* roots_ = nullptr;
  bool has_reserve_ = false;
  bool has_chores_ = false;  // There are dropped tasks, or it is waiting to shut down.
  std::shared_ptr<EngineCore> waiting_to_shut_down_;
};

// Keeps an Error's value. Unlike a handle, it may be destroyed on any thread.
class RaisedValue {
public:
  RaisedValue(EngineCore& core, const Value& value)
      : core(core.weak_from_this()), index(core.keep(value)) {}
  RaisedValue(const RaisedValue&) = delete;
  RaisedValue& operator=(const RaisedValue&) = delete;
  ~RaisedValue() {
    if (const auto owner = core.lock()) owner->release_from_any_thread(index);
  }

  const std::weak_ptr<EngineCore> core;
  const std::size_t index;
};

// Thrown by Stack. It becomes a script error in a host function, and an Error elsewhere.
struct ConversionFailure {
  std::string reason;
};

// Throwing and catching take as long as this many instructions.
inline constexpr int exception_cost = 500;

[[noreturn, gnu::cold, gnu::noinline]] void fail_usage(std::string_view message);

}  // namespace ember
