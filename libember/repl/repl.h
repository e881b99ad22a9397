// The REPL, apart from any terminal: lines go in, and text comes out through a host.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "document/tree.h"
#include "engine/options.h"
#include "support/render.h"

namespace ember {

struct Program;
class Session;

// The world outside the REPL. Any of these may throw a DiagnosticError, which is shown.
class ReplHost {
public:
  virtual ~ReplHost() = default;

  virtual void write(std::string_view text) = 0;
  // For a listing, which may be longer than the screen.
  virtual void page(std::string_view text) { write(text); }
  virtual std::string edit(std::string_view text) = 0;
  virtual std::string read_file(const std::string& path) = 0;
  virtual void write_file(const std::string& path, std::string_view text) = 0;
  // Sees each entry's bytecode before it runs. A test plants faults here for `.interp` to find.
  virtual void compiled(Program& /*program*/) {}
};

struct Completions {
  std::size_t typed = 0;  // How many bytes of each name are there already.
  std::vector<std::string> names;
};

class [[gnu::visibility("default")]] Repl {
public:
  static constexpr std::uint64_t default_instructions = 10'000'000;
  static constexpr std::size_t max_line_size = std::size_t{16} << 20;

  Repl(ReplHost& host, const SessionOptions& options, RenderOptions rendering = {});
  ~Repl();

  std::string_view prompt() const;
  // Takes one line, without its newline. Nothing that the line holds or does makes this throw.
  void feed(std::string_view line);
  // Runs the whole text of a file as one entry.
  void load(std::string chunk_name, std::string text);
  // Sets the global `input`. Throws DiagnosticError if it is malformed.
  void set_input(const document::Input& input);
  void discard_pending_input();
  // Set once `.exit` or `os.exit` has asked to leave.
  std::optional<int> exit_status() const;
  // Reports an entry that was left unfinished, and runs the finalizers.
  void close();

  // Stops the running entry. Safe from another thread and from a signal handler.
  void interrupt();
  // What could follow the start of a line. It runs no script code.
  Completions complete(std::string_view line);
  // The text of `.stats`.
  std::string statistics() const;
  const Budgets& budgets() const;

  Session& session();

private:
  class [[gnu::visibility("hidden")]] Conversation;
  std::unique_ptr<Conversation> conversation_;
};

}  // namespace ember
