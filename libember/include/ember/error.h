// The one exception that the embedding API throws. Branch on its members, never on its text.
#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "ember/export.h"

namespace ember {

class Handle;
class RaisedValue;
struct Diagnostic;

enum class ErrorKind : std::uint8_t {
  syntax,
  runtime,
  instruction_budget,
  memory_budget,
  interrupted,
  permission,
  damaged_stream,  // Bad bytecode or bad JSON.
  output,          // A write failed.
  usage,           // The host's mistake, such as using a handle whose engine is gone.
  internal,        // Ember's mistake.
  conversion,      // A value is not of the type that the host asked for.
  exit,            // The script called `os.exit`, which never ends the host.
  timeout,
};

// Lines and columns count from 1, and 0 means unknown.
struct SourcePlace {
  std::string chunk;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  std::uint32_t begin = 0;  // The bytes of the source to blame are [begin, end).
  std::uint32_t end = 0;
};

// A note's message, or the name of a function in a traceback.
struct Remark {
  std::string text;
  SourcePlace place;
};

// `what()` is Lua's "chunk:line: message".
class EMBER_API Error : public std::runtime_error {
public:
  enum class Format : std::uint8_t { human, json, github };

  explicit Error(const Diagnostic& diagnostic);
  // As the command line prints it, with the source line and a caret.
  std::string render(Format format = Format::human) const;
  // What the script raised, such as the table of `error{code = 404}`. The handle is empty if the
  // error was not raised in a script, or the engine is gone. Only the engine's thread may ask.
  Handle value() const;

  ErrorKind kind;
  std::string message;
  SourcePlace place;
  std::vector<Remark> notes;
  std::string help;
  std::vector<Remark> traceback;  // Innermost first.
  bool input_ran_out;             // More source could have made it right.
  int exit_status = 0;            // For ErrorKind::exit.

private:
  friend class EngineCore;

  std::shared_ptr<const Diagnostic> diagnostic_;
  std::shared_ptr<const RaisedValue> raised_;
};

}  // namespace ember
