// Names each frame as Lua's tracebacks do.
#include "engine/traceback.h"

#include "runtime/inspect.h"
#include "runtime/state.h"
#include "support/format.h"

namespace ember {
namespace {

constexpr std::size_t innermost_kept = 60;
constexpr std::size_t outermost_kept = 20;
constexpr std::size_t longest_name = 80;

std::string function_label(const Thread& thread, const Frame& frame) {
  const Origin origin = function_origin(thread, frame);
  if (origin.kind != OriginKind::none) {
    const bool is_plain = origin.kind == OriginKind::global || origin.kind == OriginKind::local ||
                          origin.kind == OriginKind::upvalue || origin.kind == OriginKind::field;
    return formatted("{} '{}'", is_plain ? "function" : origin_word(origin.kind),
                     origin.name.substr(0, longest_name));
  }
  const Code* code = frame.code();
  if (code == nullptr) return formatted("function '{}'", frame.function().as_native()->name);
  if (code->first_line == 0) return "main chunk";
  return formatted("function <{}:{}>", short_source_name(code->source->name), code->first_line);
}

void add_frames(std::vector<TracebackEntry>& entries, const Thread& thread, std::size_t count) {
  for (std::size_t level = 0; level < count; ++level) {
    if (level == innermost_kept && count > innermost_kept + outermost_kept) {
      level = count - outermost_kept;
      entries.back().omitted_after = static_cast<std::uint32_t>(level - innermost_kept);
    }
    const Frame& frame = *thread.frame_at_level(static_cast<Integer>(level));
    if (frame.function().is_native() && frame.function().as_native()->function == main_chunk_caller)
      continue;
    entries.push_back({function_label(thread, frame), frame_location(frame),
                       (frame.flags & Frame::tail_called) != 0});
  }
}

}  // namespace

Outcome main_chunk_caller(NativeCall /*call*/) { return Outcome::values(0); }

std::vector<TracebackEntry> traceback_of(const Thread& outermost, std::size_t depth) {
  std::vector<TracebackEntry> entries;
  for (const Thread* thread = outermost.state.current; thread != &outermost && thread != nullptr;
       thread = thread->resumer) {
    add_frames(entries, *thread, thread->depth());
  }
  add_frames(entries, outermost, outermost.depth() - depth);
  return entries;
}

std::string halt_message(DiagnosticKind kind) {
  if (kind == DiagnosticKind::instruction_budget) return "instruction budget exhausted";
  if (kind == DiagnosticKind::timeout) return "time limit exceeded";
  return kind == DiagnosticKind::memory_budget ? "memory budget exhausted" : "interrupted";
}

}  // namespace ember
