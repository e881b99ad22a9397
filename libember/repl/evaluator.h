// Runs the REPL's entries one after another in one session, and keeps their top-level locals.
#pragma once

#include <string>

#include "bytecode/prototype.h"
#include "engine/session.h"
#include "repl/entry.h"
#include "repl/repl.h"

namespace ember {

struct CompiledEntry {
  ReplEntry entry;
  std::shared_ptr<const Program> program;
};

// Tokens, a tree or bytecode, as an entry that neither sees nor leaves locals.
CompiledEntry read_dump(std::string_view bytes, std::string name);

class ReplEvaluator {
public:
  ReplEvaluator(ReplHost& host, const SessionOptions& options);

  Session& session() { return session_; }
  const ReplLocals& locals() const;
  // As the last entry left them.
  const RunStatistics& statistics() const { return statistics_; }

  // Throws DiagnosticError.
  CompiledEntry compile(ReplEntry entry) const;

  // Runs it on fresh budgets, then calls `use_results` with the stack slot of its first result.
  Completion run(const CompiledEntry& compiled,
                 const std::function<void(std::size_t)>& use_results);

  // Does the REPL's own work on the heap, whatever the budgets are, and leaves the stack as it was.
  Completion inspect(const std::function<void()>& work);

private:
  class Scope;

  Closure* push_entry(const CompiledEntry& compiled);
  void keep_locals(const ReplLocals& declared);

  ReplHost& host_;
  Session session_;
  Scope* scope_ = nullptr;
  RunStatistics statistics_;
};

}  // namespace ember
