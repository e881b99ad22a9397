// The Language Server Protocol's small parts: errors, JSON in and out, URIs, and what a client can
// do.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "analysis/editing/line_index.h"
#include "support/json_tree.h"

namespace ember::tools {

// The codes are the protocol's.
enum ErrorCode {
  parse_error = -32700,
  invalid_request = -32600,
  method_not_found = -32601,
  invalid_parameters = -32602,
  not_initialized = -32002,
  request_failed = -32803,
};

struct ProtocolError {
  ErrorCode code;
  std::string message;
};

// `path` is member names joined by dots. All but the first throw if the member is wrong.
const JsonValue* find(const JsonValue& message, std::string_view path);
std::string_view string_at(const JsonValue& message, const std::string& path);
analysis::EditorPosition position_at(const JsonValue& message, const std::string& path);

// An editor's text is UTF-16, and may hold half of a pair, which JSON cannot give as UTF-8. U+FFFD
// takes its place, and is as long, so that positions still agree.
std::string without_lone_surrogates(std::string_view json);

std::string json_string(std::string_view bytes);

// `word` gives an element's JSON, or nothing to leave it out.
template <typename Elements, typename Word>
std::string json_array(const Elements& elements, Word word) {
  std::string text = "[";
  for (const auto& element : elements) {
    const std::string next = word(element);
    if (!next.empty() && text.size() > 1) text += ',';
    text += next;
  }
  return text += ']';
}

// The absolute path of a `file:` URI. Any other URI stands for itself.
std::string path_of_uri(std::string_view uri);
std::string uri_of_path(std::string_view path);

struct ClientCapabilities {
  ClientCapabilities() = default;
  explicit ClientCapabilities(const JsonValue& initialize);

  bool related_information = false;
  bool diagnostic_tags = false;
  bool code_action_literals = false;
  bool nested_symbols = false;
  bool markdown_hover = false;
  bool parameter_offsets = false;
  bool prepare_rename = false;
  bool watches_files = false;
};

}  // namespace ember::tools
