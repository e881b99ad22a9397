// Chunk names and messages, worded as Lua words them.
#include "support/source.h"

#include <algorithm>

#include "support/diagnostic.h"
#include "support/format.h"

namespace ember {

std::string short_source_name(std::string_view chunk_name) {
  constexpr std::size_t longest = 59;
  constexpr std::string_view dots = "...";
  // The name may be a whole chunk, and every error comes here, so only its start is searched.
  chunk_name = chunk_name.substr(0, chunk_name.substr(0, longest + 1).find('\0'));
  if (chunk_name.starts_with('=')) return std::string(chunk_name.substr(1, longest));
  if (chunk_name.starts_with('@')) {
    const std::string_view path = chunk_name.substr(1);
    if (path.size() <= longest) return std::string(path);
    return formatted("{}{}", dots, path.substr(path.size() - (longest - dots.size())));
  }
  constexpr std::size_t room = longest - std::string_view("[string \"...\"]").size();
  const std::string_view start =
      chunk_name.substr(0, std::min(chunk_name.substr(0, room).find('\n'), room));
  const bool whole = start.size() == chunk_name.size() && start.size() < room;
  return formatted("[string \"{}{}\"]", start, whole ? "" : dots);
}

std::string lua_message(const Diagnostic& diagnostic) {
  const auto& [source, span] = diagnostic.location;
  if (!source) return diagnostic.message;
  const std::string name = short_source_name(source->name);
  if (span.line == 0) return formatted("{}: {}", name, diagnostic.message);
  return formatted("{}:{}: {}", name, span.line, diagnostic.message);
}

}  // namespace ember
