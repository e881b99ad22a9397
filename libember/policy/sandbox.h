// The clean state in which one policy, or one file of tests, runs. It has budgets, no permissions,
// no standard streams, and no modules but Ember's own and the helpers.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "engine/session.h"
#include "policy/policy_set.h"
#include "stdlib/library.h"

namespace ember::policy {

class Sandbox {
public:
  // `document_bytes` is the size of what the script will be given.
  Sandbox(const PolicySet& set, const Script& script, const Options& options,
          std::size_t document_bytes);
  // Its functions hold its address.
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;

  Session& session() { return session_; }

  // Runs `work` as Session::protect does. Any end but a normal one is an error, whose `rule` is the
  // place in the script.
  std::optional<Finding> protect(const std::function<void()>& work);
  // The rest are for `work`. This one opens the modules; `file` is for `ember.policy`, if not
  // empty.
  void open_modules(std::string_view file);
  // Sets globals to functions that find `owner` through `owner_of`.
  void add_globals(std::span<const LibraryFunction> functions, void* owner);
  // Calls the script, and leaves its results on the stack, from the slot that this returns.
  std::size_t call_script();

  // Runs the finalizers. An error in any that ever ran is an error here, where Lua only warns.
  std::optional<Finding> close();
  // Adds what the script has printed since the last time.
  void take_printout(std::vector<Printout>& printouts);

  // If set, is shown each helper before it runs, on the thread that requires it.
  std::function<void(Thread&, const Program&)> on_helper;

private:
  static Outcome search_helpers(NativeCall call);

  const PolicySet& set_;
  const Script& script_;
  std::string printed_;
  std::string finalizer_error_;
  Session session_;
};

template <typename Owner>
Owner& owner_of(const NativeCall& call) {
  return *reinterpret_cast<Owner*>(call.self().values()[0].payload);
}

}  // namespace ember::policy
