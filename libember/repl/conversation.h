// The state behind a Repl. repl.cpp turns lines into entries; repl/commands.cpp has the commands.
#pragma once

#include <deque>
#include <span>

#include "repl/evaluator.h"
#include "repl/names.h"
#include "repl/script.h"

namespace ember {

class Repl::Conversation {
public:
  Conversation(ReplHost& host, const SessionOptions& options, RenderOptions rendering);

  // Shows whatever `work` throws, and drops the pending input if it does.
  void guarded(const std::function<void()>& work);
  void take_line(std::string_view line);
  void run_file(std::string chunk_name, std::string text);
  void close();
  Completions complete(std::string_view line);
  std::string statistics();

  ReplEvaluator evaluator;
  std::string pending;
  std::optional<int> exit_status;

private:
  struct Command {
    std::string_view name;
    std::string_view operand;  // In brackets if it is optional.
    std::string_view summary;
    void (Conversation::*run)(std::string_view operand);
  };
  static std::span<const Command> commands();

  bool is_command(std::string_view line) const;
  void run_command(std::string_view line);
  void run_pending(bool more_may_come);
  // The source of the next entry. It takes its number for good only when it is kept.
  std::shared_ptr<Source> next_source(std::string text) const;
  void keep(std::shared_ptr<Source> source);
  ReplEntry entry_for(std::string_view text);
  void run_entry(ReplEntry entry, const std::function<void()>& before_results = {});
  bool run(const CompiledEntry& compiled, const std::function<void()>& before_results);
  void conclude(const Completion& end);
  void show(Diagnostic diagnostic);

  void help(std::string_view operand);
  void exit(std::string_view operand);
  void tokens(std::string_view operand);
  void ast(std::string_view operand);
  void disassemble(std::string_view operand);
  void trace(std::string_view operand);
  void interp(std::string_view operand);
  void stats(std::string_view operand);
  void collect(std::string_view operand);
  void heap(std::string_view operand);
  void globals(std::string_view operand);
  void limits(std::string_view operand);
  void edit(std::string_view operand);
  void save(std::string_view operand);
  void load(std::string_view operand);

  ReplHost& host_;
  RenderOptions rendering_;
  NameSet predefined_;
  ReplScript script_;
  std::string last_entry_;
  std::uint64_t entry_count_ = 0;
  std::deque<std::shared_ptr<Source>> kept_sources_;
  std::size_t kept_bytes_ = 0;
};

}  // namespace ember
