// What stands behind an Engine and its handles. It outlives the session if a handle does.
#pragma once

#include <map>
#include <optional>
#include <typeindex>
#include <vector>

#include "ember/engine.h"
#include "engine/session.h"

namespace ember {

class EngineCore : public std::enable_shared_from_this<EngineCore> {
public:
  // What `Engine::fresh` repeats.
  struct Definitions {
    std::map<std::string, Member> globals;
    std::map<std::string, Members> modules;
    std::map<std::type_index, Member> classes;
    OutputSink output;
    OutputSink errors;
  };
  struct Class {
    std::string name;
    Table* metatable;  // Kept by a handle that is never released.
  };

  explicit EngineCore(const EngineOptions& options);
  // Throws a usage error unless there is a core with a session.
  static EngineCore& alive(EngineCore* core);

  void enter(std::size_t handle_index, void (*work)(void*, Stack&, Stack::Slot), void* data);
  // Ends the session now, or as soon as the call in progress is over.
  void shut_down();
  void set_limits(const Limits& limits);

  // The values of handles.
  std::size_t keep(const Value& value);
  void release(std::size_t index);

  EngineOptions options;
  Definitions definitions;
  std::map<std::type_index, Class> classes;
  std::vector<Value> kept;
  std::optional<Session> session;

private:
  void leave();
  [[noreturn]] void rethrow_as_error(Thread& thread, const Thread::Checkpoint& checkpoint);
  void grant_reserve();
  void take_back_reserve();

  std::vector<std::size_t> free_indexes_;
  Resource* roots_ = nullptr;
  int depth_ = 0;  // Of calls from the host.
  bool has_reserve_ = false;
  std::shared_ptr<EngineCore> waiting_to_shut_down_;
};

// Thrown by Stack. It becomes a script error in a host function, and an Error elsewhere.
struct ConversionFailure {
  std::string reason;
};

[[noreturn, gnu::cold, gnu::noinline]] void reject_type(Thread& thread, Stack::Slot slot,
                                                        std::string_view expected);
[[noreturn, gnu::cold, gnu::noinline]] void fail_usage(const char* message);
// Call it while handling an exception from the host's code. It sets State::error from that, unless
// the exception is one that no script may catch, which it throws on.
void turn_exception_into_error(Thread& thread);
// Pops a table of methods, and makes it that of the type's objects.
void register_class(EngineCore& core, std::type_index type, const std::string& name);

}  // namespace ember
