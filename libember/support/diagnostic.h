// An error as data. Code branches on these fields, never on the message.
#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "support/source.h"

namespace ember {

enum class DiagnosticKind : std::uint8_t {
  syntax,
  runtime,
  instruction_budget,
  memory_budget,
  interrupted,
  permission,
  damaged_stream,
  output,  // A write failed.
  usage,
  internal,
  timeout,
};

struct Location {
  SourcePointer source;  // Null when there is no place to point at.
  Span span;
};

struct Note {
  std::string message;
  Location location;
};

// An edit that a tool may apply without asking.
struct Fix {
  Span span;
  std::string replacement;
};

// Lua finds some errors in the source only once it has read on, and reports them on the line that
// it has then reached.
struct Lookahead {
  std::uint32_t offset = 0;       // Lua is at the first token from here on.
  bool is_quoted = false;         // Its message ends with "near" and that token.
  std::uint8_t tokens_later = 0;  // Or it is this many tokens further on.
};

struct TracebackEntry {
  std::string function;  // "function 'f'", "main chunk", "method 'push'"
  Location location;     // No source for a native function.
  bool tail_called = false;
  std::uint32_t omitted_after = 0;  // Frames left out below this one, in a very deep stack.
};

struct Diagnostic {
  DiagnosticKind kind = DiagnosticKind::runtime;
  // Lua's wording, without the "chunk:line:" prefix.
  std::string message{};
  Location location{};
  std::vector<Note> notes{};
  std::string help{};
  std::optional<Fix> fix{};
  std::vector<TracebackEntry> traceback{};  // Innermost first.
  // More input could make the chunk right, so a REPL asks for another line.
  bool input_ran_out = false;
  std::optional<Lookahead> lookahead{};
};

// How the lexer, parser, compiler, verifier and stream readers fail.
class DiagnosticError : public std::exception {
public:
  explicit DiagnosticError(Diagnostic diagnostic) : diagnostic(std::move(diagnostic)) {}
  const char* what() const noexcept override { return diagnostic.message.c_str(); }

  Diagnostic diagnostic;
};

// "chunk:line: message", which is what `load` hands a script.
std::string lua_message(const Diagnostic& diagnostic);

}  // namespace ember
