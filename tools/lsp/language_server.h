// Answers the messages of the Language Server Protocol, from what libember/analysis knows.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "lsp/editor_file.h"
#include "syntax/formats/json_tree.h"

namespace ember::tools {

class LanguageServer {
public:
  using Sender = std::function<void(std::string_view message)>;

  LanguageServer(analysis::Names known_globals, Sender send);

  // Takes one message, as JSON text. Whatever is wrong with it, the server goes on.
  void receive(std::string_view text);

  bool was_shut_down() const { return shut_down_; }
  bool has_exited() const { return exited_; }

private:
  std::string answer(std::string_view method, const JsonValue& message);
  void take_notice(std::string_view method, const JsonValue& message);
  void open(const std::string& uri, std::string_view text);
  void publish(std::string_view uri, std::string_view diagnostics) const;
  const EditorFile& file_of(const JsonValue& message) const;

  analysis::Names known_globals_;
  Sender send_;
  std::map<std::string, EditorFile, std::less<>> files_;
  bool initialized_ = false;
  bool shut_down_ = false;
  bool exited_ = false;
};

}  // namespace ember::tools
