// Answers the messages of the Language Server Protocol, from what libember/analysis knows.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "lsp/editor_workspace.h"
#include "lsp/protocol.h"

namespace ember::tools {

class LanguageServer {
public:
  using Sender = std::function<void(std::string_view message)>;

  // The command line must outlive the server.
  LanguageServer(const CommandLine& line, Sender send);

  // Takes one message, as JSON text. Whatever is wrong with it, the server goes on.
  void receive(std::string_view text);
  // Checks one open file that a change to another may have affected. False if none is left.
  bool do_idle_work();

  bool was_shut_down() const { return shut_down_; }
  bool has_exited() const { return exited_; }

private:
  std::string initialize(const JsonValue& message);
  std::string answer(std::string_view method, const JsonValue& message);
  std::string answer_about_document(std::string_view method, const JsonValue& message);
  void take_notice(std::string_view method, const JsonValue& message);
  void open(std::string_view uri, std::string_view text);
  void check_all_later();
  std::string diagnostics_of(std::string_view uri);
  void publish(std::string_view uri, std::string diagnostics);
  void notify(std::string_view method, std::string_view parameters) const;
  void show_warning(std::string_view message) const;

  const CommandLine& line_;
  Sender send_;
  ClientCapabilities client_;
  std::optional<EditorWorkspace> editor_;                      // From `initialize` on.
  std::map<std::string, std::string, std::less<>> published_;  // By URI.
  std::set<std::string, std::less<>> unchecked_;               // URIs.
  std::set<std::string> complaints_;                           // Each is shown only once.
  bool shut_down_ = false;
  bool exited_ = false;
};

}  // namespace ember::tools
