// The protocol's life cycle, and which answer each message gets. answers.cpp words them.
#include "lsp/language_server.h"

#include <span>
#include <utility>
#include <vector>

#include "lsp/answers.h"
#include "support/format.h"

namespace ember::tools {
namespace {

// A change of 1 asks the editor to send the whole text each time.
constexpr std::string_view fixed_capabilities =
    R"("textDocumentSync":{"openClose":true,"change":1,"save":true},"hoverProvider":true,)"
    R"("definitionProvider":true,"referencesProvider":true,"documentSymbolProvider":true,)"
    R"("workspaceSymbolProvider":true,"completionProvider":{"triggerCharacters":[".",":","\"","'"]},)"
    R"("signatureHelpProvider":{"triggerCharacters":["(",","]})";

constexpr std::string_view watch_request =
    R"({"jsonrpc":"2.0","id":"watch","method":"client/registerCapability","params":{)"
    R"("registrations":[{"id":"watch","method":"workspace/didChangeWatchedFiles",)"
    R"("registerOptions":{"watchers":[{"globPattern":"**/*.{lua,ember}"},)"
    R"({"globPattern":"**/.luacheckrc"}]}}]}})";

std::string_view uri_of(const JsonValue& message) {
  return string_at(message, "params.textDocument.uri");
}

std::string id_text(const JsonValue* id) {
  if (id != nullptr && id->type == JsonType::number) return std::string(id->text);
  if (id != nullptr && id->type == JsonType::string) return json_string(id->text);
  return "null";
}

std::vector<std::string> roots_of(const JsonValue& initialize) {
  std::vector<std::string> roots;
  const auto add = [&](const JsonValue* uri) {
    if (uri != nullptr && uri->text.starts_with("file:/")) roots.push_back(path_of_uri(uri->text));
  };
  if (const JsonValue* folders = find(initialize, "params.workspaceFolders")) {
    for (const JsonValue& folder : std::span(folders->children, folders->count))
      add(folder.find("uri"));
  }
  if (roots.empty()) add(find(initialize, "params.rootUri"));
  return roots;
}

}  // namespace

LanguageServer::LanguageServer(const CommandLine& line, Sender send)
    : line_(line), send_(std::move(send)) {}

void LanguageServer::receive(std::string_view text) {
  const JsonTree tree(without_lone_surrogates(text));
  const JsonValue& message = tree.root();
  const JsonValue* id = find(message, "id");
  const JsonValue* method = find(message, "method");
  const bool is_notification = id == nullptr && method != nullptr;
  // A notification gets no answer, so its fault goes to the editor's log.
  const auto refuse = [&](ErrorCode code, std::string_view why) {
    if (is_notification)
      return notify("window/logMessage",
                    formatted(R"({{"type":1,"message":{}}})", json_string(why)));
    send_(formatted(R"({{"jsonrpc":"2.0","id":{},"error":{{"code":{},"message":{}}}}})",
                    id_text(id), static_cast<int>(code), json_string(why)));
  };
  try {
    if (!tree.error().empty()) throw ProtocolError{parse_error, "this is not JSON"};
    if (method == nullptr && id != nullptr && id->text == "watch") return;  // The editor's answer.
    if (method == nullptr) throw ProtocolError{invalid_request, "there is no method"};
    if (is_notification) return take_notice(string_at(message, "method"), message);
    const std::string result = answer(string_at(message, "method"), message);
    send_(formatted(R"({{"jsonrpc":"2.0","id":{},"result":{}}})", id_text(id), result));
  } catch (const ProtocolError& error) {
    refuse(error.code, error.message);
  } catch (const DiagnosticError& error) {
    if (error.diagnostic.kind != DiagnosticKind::usage) throw;
    refuse(request_failed, error.what());
  }
}

std::string LanguageServer::initialize(const JsonValue& message) {
  client_ = ClientCapabilities(message);
  editor_.emplace(line_, roots_of(message), [this](const Diagnostic& error) {
    const std::string text = lua_message(error);
    if (complaints_.insert(text).second) show_warning(text);
  });
  editor_->refresh();
  return formatted(R"({{"capabilities":{{{},"renameProvider":{},"codeActionProvider":{}}},)"
                   R"("serverInfo":{{"name":"ember","version":"{}"}}}})",
                   fixed_capabilities,
                   client_.prepare_rename ? R"({"prepareProvider":true})" : "true",
                   client_.code_action_literals ? R"({"codeActionKinds":["quickfix"]})" : "false",
                   EMBER_VERSION);
}

std::string LanguageServer::answer(std::string_view method, const JsonValue& message) {
  if (shut_down_) throw ProtocolError{invalid_request, "the server has been shut down"};
  if (method == "initialize") {
    if (editor_) throw ProtocolError{invalid_request, "`initialize` may come only once"};
    return initialize(message);
  }
  if (!editor_) throw ProtocolError{not_initialized, "`initialize` must come first"};
  if (method == "shutdown") {
    shut_down_ = true;
    unchecked_.clear();
    return "null";
  }
  // Not every editor says when files change, and an edit to a stale text would damage the file.
  if (method == "workspace/symbol" || method == "textDocument/references" ||
      method == "textDocument/rename") {
    editor_->refresh();
  }
  if (method == "workspace/symbol") {
    return Answers(*editor_, client_).workspace_symbols(string_at(message, "params.query"));
  }
  return answer_about_document(method, message);
}

std::string LanguageServer::answer_about_document(std::string_view method,
                                                  const JsonValue& message) {
  const auto is = [&](std::string_view name) {
    return method == formatted("textDocument/{}", name);
  };
  const auto document = [&]() -> const analysis::Document& {
    const analysis::Document* open = editor_->find_open(uri_of(message));
    if (open == nullptr) throw ProtocolError{invalid_parameters, "the document is not open"};
    return *open;
  };
  const auto position = [&] { return position_at(message, "params.position"); };
  Answers answers(*editor_, client_);
  if (is("hover")) return answers.hover(document(), position());
  if (is("completion")) return answers.completions(document(), position());
  if (is("signatureHelp")) return answers.signature(document(), position());
  if (is("definition")) return answers.definitions(document(), position());
  if (is("documentSymbol")) return answers.document_symbols(document());
  if (is("prepareRename")) return answers.renamed_range(document(), position());
  if (is("codeAction")) {
    return answers.fixes(document(), position_at(message, "params.range.start").line,
                         position_at(message, "params.range.end").line);
  }
  if (is("references")) {
    const JsonValue* declarations = find(message, "params.context.includeDeclaration");
    return answers.references(document(), position(),
                              declarations == nullptr || declarations->text == "true");
  }
  if (is("rename")) {
    std::size_t untraced = 0;
    std::string edit =
        answers.renaming(document(), position(), string_at(message, "params.newName"), untraced);
    if (untraced > 0) {
      show_warning(formatted(
          "fields of the old name on tables that cannot be traced were left as they are: {}",
          untraced));
    }
    return edit;
  }
  throw ProtocolError{method_not_found, formatted("there is no method {}", method)};
}

void LanguageServer::take_notice(std::string_view method, const JsonValue& message) {
  if (method == "exit") exited_ = true;
  if (!editor_ || shut_down_) return;
  if (method == "initialized") {
    if (client_.watches_files) send_(watch_request);
    if (!editor_->is_complete()) show_warning("the workspace is too large to be read whole");
  } else if (method == "textDocument/didOpen") {
    open(uri_of(message), string_at(message, "params.textDocument.text"));
  } else if (method == "textDocument/didChange") {
    const JsonValue* changes = find(message, "params.contentChanges");
    if (changes == nullptr || changes->count == 0) return;
    const JsonValue& last = changes->children[changes->count - 1];
    if (last.find("range") != nullptr) {
      throw ProtocolError{invalid_parameters, "a change must hold the whole text"};
    }
    open(uri_of(message), string_at(last, "text"));
  } else if (method == "textDocument/didClose") {
    editor_->close(uri_of(message));
    publish(uri_of(message), "[]");
    published_.erase(std::string(uri_of(message)));
    check_all_later();
  } else if (method == "textDocument/didSave" || method == "workspace/didChangeWatchedFiles") {
    editor_->reload_settings();
    editor_->refresh();
    check_all_later();
  }
}

void LanguageServer::open(std::string_view uri, std::string_view text) {
  editor_->open(uri, text);
  check_all_later();
  unchecked_.erase(std::string(uri));
  publish(uri, diagnostics_of(uri));
}

void LanguageServer::check_all_later() {
  const std::vector<std::string> uris = editor_->open_uris();
  unchecked_ = {uris.begin(), uris.end()};
}

bool LanguageServer::do_idle_work() {
  if (unchecked_.empty()) return false;
  const std::string uri = unchecked_.extract(unchecked_.begin()).value();
  std::string diagnostics = diagnostics_of(uri);
  if (diagnostics != published_[uri]) publish(uri, std::move(diagnostics));
  return true;
}

std::string LanguageServer::diagnostics_of(std::string_view uri) {
  try {
    return Answers(*editor_, client_).diagnostics(*editor_->find_open(uri));
  } catch (const DiagnosticError& bad_flag) {
    if (complaints_.insert(bad_flag.what()).second) show_warning(bad_flag.what());
    return "[]";
  }
}

void LanguageServer::publish(std::string_view uri, std::string diagnostics) {
  notify("textDocument/publishDiagnostics",
         formatted(R"({{"uri":{},"diagnostics":{}}})", json_string(uri), diagnostics));
  published_[std::string(uri)] = std::move(diagnostics);
}

void LanguageServer::notify(std::string_view method, std::string_view parameters) const {
  send_(formatted(R"({{"jsonrpc":"2.0","method":"{}","params":{}}})", method, parameters));
}

void LanguageServer::show_warning(std::string_view message) const {
  notify("window/showMessage", formatted(R"({{"type":2,"message":{}}})", json_string(message)));
}

}  // namespace ember::tools
