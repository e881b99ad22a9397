// Reads the parts of messages, and spells URIs.
#include "lsp/protocol.h"

#include <algorithm>
#include <charconv>
#include <limits>
#include <optional>
#include <span>

#include "analysis/module_locator.h"
#include "support/characters.h"
#include "support/format.h"
#include "support/text.h"

namespace ember::tools {
namespace {

constexpr std::string_view file_scheme = "file://";

// Of exactly `count` digits that follow `prefix` at the start of the text.
std::optional<unsigned> hexadecimal_after(std::string_view prefix, std::string_view text,
                                          std::size_t count) {
  if (!text.starts_with(prefix) || text.size() < prefix.size() + count) return std::nullopt;
  const char* digits = text.data() + prefix.size();
  unsigned value = 0;
  if (std::from_chars(digits, digits + count, value, 16).ptr != digits + count) return std::nullopt;
  return value;
}

std::uint32_t number_at(const JsonValue& message, const std::string& path) {
  const JsonValue* value = find(message, path);
  const auto number =
      value == nullptr ? std::nullopt : value->bounded(std::numeric_limits<std::uint32_t>::max());
  if (!number)
    throw ProtocolError{invalid_parameters, formatted("{} must be a whole number", path)};
  return *number;
}

}  // namespace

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

analysis::EditorPosition position_at(const JsonValue& message, const std::string& path) {
  return {number_at(message, path + ".line"), number_at(message, path + ".character")};
}

std::string without_lone_surrogates(std::string_view json) {
  constexpr unsigned high = 0xD800, low = 0xDC00;
  constexpr std::size_t escape_size = 6;
  const auto half_at = [&](std::size_t offset) {
    return hexadecimal_after("\\u", json.substr(offset), 4).value_or(0) & 0xFC00;
  };
  std::string result(json);
  for (std::size_t at = 0; (at = json.find('\\', at)) != json.npos; at += 2) {
    const unsigned half = half_at(at);
    if (half == high && half_at(at + escape_size) == low) {
      at += escape_size;
    } else if (half == high || half == low) {
      result.replace(at, escape_size, "\\uFFFD");
    }
  }
  return result;
}

std::string json_string(std::string_view bytes) {
  std::string text;
  append_json_string(text, bytes);
  return text;
}

std::string path_of_uri(std::string_view uri) {
  if (!uri.starts_with("file:/")) return std::string(uri);
  // There may be a host's name before the path.
  const std::size_t start = uri.find('/', uri.starts_with(file_scheme) ? file_scheme.size() : 0);
  std::string path;
  for (std::size_t at = start; at < uri.size(); ++at) {
    const std::optional<unsigned> byte = hexadecimal_after("%", uri.substr(at), 2);
    path += byte ? static_cast<char>(*byte) : uri[at];
    if (byte) at += 2;
  }
  return analysis::absolute_path(path.empty() ? "/" : path);
}

std::string uri_of_path(std::string_view path) {
  std::string uri(file_scheme);
  for (const char byte : path) {
    if (characters::continues_name(byte) || std::string_view("/.-~").find(byte) != path.npos) {
      uri += byte;
    } else {
      append_formatted(uri, "%{:02X}", static_cast<unsigned char>(byte));
    }
  }
  return uri;
}

ClientCapabilities::ClientCapabilities(const JsonValue& initialize) {
  const auto member = [&](std::string_view path) {
    return find(initialize, formatted("params.capabilities.{}", path));
  };
  const auto has = [&](std::string_view path) {
    return member(path) != nullptr && member(path)->text != "false";
  };
  related_information = has("textDocument.publishDiagnostics.relatedInformation");
  diagnostic_tags = has("textDocument.publishDiagnostics.tagSupport");
  code_action_literals = has("textDocument.codeAction.codeActionLiteralSupport");
  nested_symbols = has("textDocument.documentSymbol.hierarchicalDocumentSymbolSupport");
  parameter_offsets = has(
      "textDocument.signatureHelp.signatureInformation.parameterInformation.labelOffsetSupport");
  prepare_rename = has("textDocument.rename.prepareSupport");
  watches_files = has("workspace.didChangeWatchedFiles.dynamicRegistration");
  if (const JsonValue* formats = member("textDocument.hover.contentFormat")) {
    markdown_hover = std::ranges::count(std::span(formats->children, formats->count), "markdown",
                                        &JsonValue::text) > 0;
  }
}

}  // namespace ember::tools
