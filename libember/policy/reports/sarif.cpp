// SARIF 2.1.0, which code scanning services read. Each policy is a rule. The numbers in comments
// are sections of the standard.
#include "policy/reports/report.h"
#include "support/characters.h"
#include "support/format.h"
#include "support/render_parts.h"
#include "support/text.h"

namespace ember::policy {
namespace {

// For a finding that concerns no policy.
constexpr std::string_view general_rule = "ember-policy";

std::string uri_of(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char byte : path) {
    if (characters::continues_name(byte) || byte == '/' || byte == '.' || byte == '-') {
      uri += byte;
    } else {
      append_formatted(uri, "%{:02X}", static_cast<unsigned char>(byte));
    }
  }
  return uri;
}

// Braces would be placeholders (3.11.5), and `[text](target)` a link (3.11.6).
void append_message(std::string& text, std::string_view message) {
  const bool may_hold_link = message.find("](") != message.npos;
  std::string escaped;
  for (const char byte : message) {
    if (byte == '{' || byte == '}') escaped += byte;
    if (may_hold_link && (byte == '[' || byte == ']' || byte == '\\')) escaped += '\\';
    escaped += byte;
  }
  text += R"("message":{"text":)";
  append_json_string(text, escaped);
  text += '}';
}

void append_location(std::string& text, const Place& place) {
  append_formatted(text, R"("physicalLocation":{{"artifactLocation":{{"uri":"{}"}})",
                   uri_of(place.file));
  if (place.start.line != 0) {
    append_formatted(text, R"(,"region":{{"startLine":{})", place.start.line);
    if (place.start.column != 0) {
      append_formatted(text, R"(,"startColumn":{},"endLine":{},"endColumn":{})", place.start.column,
                       place.end.line, place.end.column);
    }
    text += '}';
  }
  text += '}';
}

void append_result(std::string& text, const Report& report, const Finding& finding) {
  append_formatted(text, R"({{"level":"{}")", report.is_failure(finding) ? "error" : "warning");
  append_json_member(text, "ruleId", finding.policy.empty() ? general_rule : finding.policy);
  text += ',';
  append_message(text, finding.help.empty()
                           ? finding.message
                           : formatted("{}\nhelp: {}", finding.message, finding.help));
  if (const std::optional<Place>& place = main_place(finding)) {
    text += R"(,"locations":[{)";
    append_location(text, *place);
    text += "}]";
  }
  if (finding.place && finding.rule) {
    text += R"(,"relatedLocations":[{"id":1,"message":{"text":"The rule"},)";
    append_location(text, *finding.rule);
    text += "}]";
  }
  text += '}';
}

}  // namespace

std::string render_sarif(const Report& report) {
  std::string text = formatted(
      R"({{"$schema":"https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/)"
      R"(sarif-schema-2.1.0.json","version":"2.1.0","runs":[{{"tool":{{"driver":{{)"
      R"("name":"ember policy","version":"{}","rules":[{{"id":"{}"}})",
      EMBER_VERSION, general_rule);
  for (const std::string& policy : report.policies) {
    if (policy == general_rule) continue;
    text += R"(,{"id":)";
    append_json_string(text, policy);
    text += '}';
  }
  append_formatted(text,
                   R"(]}}}},"invocations":[{{"executionSuccessful":{}}}],)"
                   R"("columnKind":"unicodeCodePoints","results":[)",
                   report.count(Severity::error) == 0);
  for (const Judgement& judgement : report.judgements) {
    for (const Finding& finding : judgement.findings) {
      text += text.back() == '[' ? "\n" : ",\n";
      append_result(text, report, finding);
    }
  }
  return inert_json(text + "]}]}\n");
}

}  // namespace ember::policy
