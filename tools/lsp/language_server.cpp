// The protocol's life cycle, and the taking apart of its messages. editor_file.cpp words the
// answers.
#include "lsp/language_server.h"

#include <limits>
#include <utility>

#include "support/format.h"

namespace ember::tools {
namespace {

// The codes are the protocol's.
enum ErrorCode {
  parse_error = -32700,
  invalid_request = -32600,
  method_not_found = -32601,
  invalid_parameters = -32602,
  not_initialized = -32002,
};

struct ProtocolError {
  ErrorCode code;
  std::string message;
};

// A change of 1 asks the editor to send the whole text each time.
constexpr std::string_view capabilities =
    R"({"capabilities":{"textDocumentSync":{"openClose":true,"change":1},"hoverProvider":true,)"
    R"("definitionProvider":true,"documentSymbolProvider":true,)"
    R"("codeActionProvider":{"codeActionKinds":["quickfix"]}},)"
    R"("serverInfo":{"name":"ember","version":")" EMBER_VERSION R"("}})";

// `path` is member names joined by dots.
const JsonValue* find(const JsonValue& message, std::string_view path) {
  const std::size_t dot = path.find('.');
  const JsonValue* member = message.find(path.substr(0, dot));
  return member == nullptr || dot == std::string_view::npos ? member
                                                            : find(*member, path.substr(dot + 1));
}

std::string_view string_at(const JsonValue& message, const std::string& path) {
  const JsonValue* value = find(message, path);
  if (value == nullptr || value->type != JsonType::string) {
    throw ProtocolError{invalid_parameters, formatted("{} must be a string", path)};
  }
  return value->text;
}

std::uint32_t number_at(const JsonValue& message, const std::string& path) {
  const JsonValue* value = find(message, path);
  const auto number =
      value == nullptr ? std::nullopt : value->bounded(std::numeric_limits<std::uint32_t>::max());
  if (!number)
    throw ProtocolError{invalid_parameters, formatted("{} must be a whole number", path)};
  return *number;
}

analysis::EditorPosition position_at(const JsonValue& message, const std::string& path) {
  return {number_at(message, path + ".line"), number_at(message, path + ".character")};
}

std::string_view uri_of(const JsonValue& message) {
  return string_at(message, "params.textDocument.uri");
}

std::string id_text(const JsonValue* id) {
  if (id != nullptr && id->type == JsonType::number) return std::string(id->text);
  if (id != nullptr && id->type == JsonType::string) return json_string(id->text);
  return "null";
}

}  // namespace

LanguageServer::LanguageServer(analysis::Names known_globals, Sender send)
    : known_globals_(std::move(known_globals)), send_(std::move(send)) {}

void LanguageServer::receive(std::string_view text) {
  const JsonTree tree{std::string(text)};
  const JsonValue& message = tree.root();
  const JsonValue* id = find(message, "id");
  const JsonValue* method = find(message, "method");
  const bool is_notification = id == nullptr && method != nullptr;
  try {
    if (!tree.error().empty()) throw ProtocolError{parse_error, "this is not JSON"};
    if (method == nullptr) throw ProtocolError{invalid_request, "there is no method"};
    if (is_notification) return take_notice(string_at(message, "method"), message);
    const std::string result = answer(string_at(message, "method"), message);
    send_(formatted(R"({{"jsonrpc":"2.0","id":{},"result":{}}})", id_text(id), result));
  } catch (const ProtocolError& error) {
    // A notification gets no answer, so its fault goes to the editor's log.
    send_(is_notification
              ? formatted(R"({{"jsonrpc":"2.0","method":"window/logMessage",)"
                          R"("params":{{"type":1,"message":{}}}}})",
                          json_string(error.message))
              : formatted(R"({{"jsonrpc":"2.0","id":{},"error":{{"code":{},"message":{}}}}})",
                          id_text(id), static_cast<int>(error.code), json_string(error.message)));
  }
}

std::string LanguageServer::answer(std::string_view method, const JsonValue& message) {
  if (shut_down_) throw ProtocolError{invalid_request, "the server has been shut down"};
  if (method == "initialize") {
    initialized_ = true;
    return std::string(capabilities);
  }
  if (!initialized_) throw ProtocolError{not_initialized, "`initialize` must come first"};
  if (method == "shutdown") {
    shut_down_ = true;
    return "null";
  }
  if (method == "textDocument/hover") {
    return file_of(message).hover(position_at(message, "params.position"));
  }
  if (method == "textDocument/definition") {
    return file_of(message).definitions(position_at(message, "params.position"));
  }
  if (method == "textDocument/documentSymbol") return file_of(message).symbols();
  if (method == "textDocument/codeAction") {
    return file_of(message).fixes(position_at(message, "params.range.start").line,
                                  position_at(message, "params.range.end").line);
  }
  throw ProtocolError{method_not_found, formatted("there is no method {}", method)};
}

void LanguageServer::take_notice(std::string_view method, const JsonValue& message) {
  if (method == "exit") exited_ = true;
  if (!initialized_ || shut_down_) return;
  if (method == "textDocument/didOpen") {
    open(std::string(uri_of(message)), string_at(message, "params.textDocument.text"));
  } else if (method == "textDocument/didChange") {
    const JsonValue* changes = find(message, "params.contentChanges");
    if (changes == nullptr || changes->count == 0) return;
    const JsonValue& last = changes->children[changes->count - 1];
    if (last.find("range") != nullptr) {
      throw ProtocolError{invalid_parameters, "a change must hold the whole text"};
    }
    open(std::string(uri_of(message)), string_at(last, "text"));
  } else if (method == "textDocument/didClose") {
    files_.erase(std::string(uri_of(message)));
    publish(uri_of(message), "[]");
  }
}

void LanguageServer::open(const std::string& uri, std::string_view text) {
  files_.erase(uri);
  publish(uri, files_.try_emplace(uri, uri, text, known_globals_).first->second.diagnostics());
}

void LanguageServer::publish(std::string_view uri, std::string_view diagnostics) const {
  send_(formatted(R"({{"jsonrpc":"2.0","method":"textDocument/publishDiagnostics",)"
                  R"("params":{{"uri":{},"diagnostics":{}}}}})",
                  json_string(uri), diagnostics));
}

const EditorFile& LanguageServer::file_of(const JsonValue& message) const {
  const auto file = files_.find(uri_of(message));
  if (file == files_.end()) throw ProtocolError{invalid_parameters, "the document is not open"};
  return file->second;
}

}  // namespace ember::tools
