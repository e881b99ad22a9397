// Error: a diagnostic in terms that need no internal header.
#include "api/core.h"
#include "support/excerpt.h"
#include "support/render.h"

namespace ember {
namespace {

ErrorKind kind_of(DiagnosticKind kind) {
  switch (kind) {
    case DiagnosticKind::syntax: return ErrorKind::syntax;
    case DiagnosticKind::runtime: return ErrorKind::runtime;
    case DiagnosticKind::instruction_budget: return ErrorKind::instruction_budget;
    case DiagnosticKind::memory_budget: return ErrorKind::memory_budget;
    case DiagnosticKind::interrupted: return ErrorKind::interrupted;
    case DiagnosticKind::timeout: return ErrorKind::timeout;
    case DiagnosticKind::permission: return ErrorKind::permission;
    case DiagnosticKind::damaged_stream: return ErrorKind::damaged_stream;
    case DiagnosticKind::output: return ErrorKind::output;
    case DiagnosticKind::usage: return ErrorKind::usage;
    case DiagnosticKind::internal: break;
  }
  return ErrorKind::internal;
}

SourcePlace place_of(const Location& location) {
  if (!location.source) return {};
  const auto position = start_position(location);
  return {short_source_name(location.source->name), position.line, position.column,
          location.span.begin, location.span.end};
}

}  // namespace

Error::Error(const Diagnostic& diagnostic)
    : std::runtime_error(lua_message(diagnostic)),
      kind(kind_of(diagnostic.kind)),
      message(diagnostic.message),
      place(place_of(diagnostic.location)),
      help(diagnostic.help),
      input_ran_out(diagnostic.input_ran_out),
      diagnostic_(std::make_shared<const Diagnostic>(diagnostic)) {
  for (const Note& note : diagnostic.notes)
    notes.push_back({note.message, place_of(note.location)});
  for (const TracebackEntry& entry : diagnostic.traceback) {
    const auto& [source, span] = entry.location;
    traceback.push_back(
        {entry.function, {source ? short_source_name(source->name) : "", span.line}});
  }
}

Handle Error::value() const {
  const std::shared_ptr<EngineCore> core = raised_ ? raised_->core.lock() : nullptr;
  return core && core->session ? core->handle_of(core->kept[raised_->index]) : Handle();
}

std::string Error::render(Format format) const {
  return ember::render(*diagnostic_, {format == Format::human  ? ErrorFormat::human
                                      : format == Format::json ? ErrorFormat::json
                                                               : ErrorFormat::github});
}

}  // namespace ember
