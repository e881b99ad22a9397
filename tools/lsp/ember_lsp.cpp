// ember-lsp: a language server. This file frames the protocol's messages on stdin and stdout;
// language_server.cpp answers them.
#include <poll.h>
#include <strings.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <optional>
#include <string>

#include "common/tool.h"
#include "lsp/language_server.h"
#include "support/descriptor.h"
#include "support/format.h"

namespace ember::tools {
namespace {

constexpr FlagGroups flags = general_flags | check_flags;
constexpr std::string_view usage = R"(usage: ember lsp [FLAGS]

Serves an editor over stdin and stdout, with the Language Server Protocol: the
diagnostics of `ember check` as you type, their fixes, completion, signature
help, hover, definitions, references, renaming and symbols, across a workspace.
)";

// A message is header lines, an empty line, and as many bytes as Content-Length says.
class MessageReader {
public:
  // Nothing at the end of the input.
  std::optional<std::string> next() {
    std::size_t header_size = 0;
    while ((header_size = unread_.find("\r\n\r\n")) == std::string::npos) {
      if (unread_.size() > max_header_size) fail("a message's header is too long");
      if (read_more()) continue;
      if (unread_.find_first_not_of("\r\n") == std::string::npos) return std::nullopt;
      fail("the input ends inside a message");
    }
    const std::size_t size = content_length(unread_.substr(0, header_size));
    unread_.erase(0, header_size + 4);
    while (unread_.size() < size) {
      if (!read_more()) fail("the input ends inside a message");
    }
    std::string message = unread_.substr(0, size);
    unread_.erase(0, size);
    return message;
  }

  bool is_waiting() const {
    pollfd input{STDIN_FILENO, POLLIN, 0};
    return !unread_.empty() || poll(&input, 1, 0) != 0;
  }

private:
  static constexpr std::size_t max_header_size = 8192;
  static constexpr std::size_t max_message_size = std::size_t{256} << 20;

  [[noreturn]] static void fail(std::string message) {
    throw DiagnosticError({.kind = DiagnosticKind::damaged_stream, .message = std::move(message)});
  }

  static std::size_t content_length(const std::string& header) {
    const std::string field = "Content-Length:";
    const char* value = strcasestr(header.c_str(), field.c_str());
    if (value == nullptr) fail("a message has no Content-Length");
    for (value += field.size(); *value == ' ';) ++value;
    std::size_t size = 0;
    const auto result = std::from_chars(value, header.data() + header.size(), size);
    if (result.ec != std::errc() || size > max_message_size) {
      fail("a message's Content-Length must be a number, of at most 256 MiB");
    }
    return size;
  }

  bool read_more() {
    std::array<char, std::size_t{16} * 1024> buffer;
    const std::size_t count = read_some(STDIN_FILENO, buffer.data(), buffer.size());
    unread_.append(buffer.data(), count);
    return count > 0;
  }

  std::string unread_;
};

int serve(const CommandLine& line) {
  if (!line.operands.empty()) usage_error("`ember lsp` takes no files; the editor sends them");
  LanguageServer server(line, [](std::string_view message) {
    write_all(STDOUT_FILENO, formatted("Content-Length: {}\r\n\r\n{}", message.size(), message));
  });
  MessageReader reader;
  while (!server.has_exited()) {
    if (!reader.is_waiting() && server.do_idle_work()) continue;
    const std::optional<std::string> message = reader.next();
    if (!message) break;
    server.receive(*message);
  }
  return server.was_shut_down() ? 0 : 1;
}

}  // namespace
}  // namespace ember::tools

int main(int argc, char** argv) {
  using namespace ember::tools;
  CommandLine line;
  return run_tool(line, [&] {
    Words words(argv + 1, argv + argc);
    std::erase(words, "--stdio");  // Some editors add it, to choose the only transport there is.
    line.take_all(words, flags);
    return answer_help(line, usage, flags) ? 0 : serve(line);
  });
}
