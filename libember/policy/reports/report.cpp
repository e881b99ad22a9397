// The formats for people, for GitHub Actions and for programs.
#include "policy/reports/report.h"

#include <array>

#include "support/format.h"
#include "support/render_parts.h"
#include "support/text.h"

namespace ember::policy {
namespace {

std::string counted(std::size_t count, std::string_view one, std::string_view many) {
  return formatted("{} {}", grouped_digits(count), count == 1 ? one : many);
}

std::string summary(const Report& report, bool uses_color) {
  const bool passed = report.passed();
  std::string text =
      styled(passed ? "passed:" : "failed:", passed ? Color::bold : Color::red, uses_color);
  append_formatted(text, " {}, {}",
                   report.tests ? counted(*report.tests, "test", "tests")
                                : counted(report.documents(), "document", "documents"),
                   counted(report.policies.size(), "policy", "policies"));
  const auto add = [&](std::size_t count, std::string_view one, std::string_view many) {
    if (count > 0) text += ", " + counted(count, one, many);
  };
  add(report.count(Severity::denial), "denial", "denials");
  add(report.count(Severity::warning), "warning", "warnings");
  add(report.count(Severity::error), "error", "errors");
  add(report.empty_files, "empty file", "empty files");
  add(report.excluded, "path excluded", "paths excluded");
  add(report.other_files, "file of another kind not read", "files of other kinds not read");
  return text + "\n";
}

std::string render_lines(const Report& report, ReportFormat format, bool uses_color) {
  std::string text;
  for (const Judgement& judgement : report.judgements) {
    for (const Finding& finding : judgement.findings) {
      text += format == ReportFormat::human
                  ? render_finding(finding, uses_color)
                  : render_annotation(!report.is_failure(finding), main_place(finding),
                                      finding.policy.empty() ? "ember policy" : finding.policy,
                                      full_message(finding));
    }
  }
  return text + summary(report, uses_color);
}

// Its members, each with a comma in front.
void append_place(std::string& text, const Place& place) {
  append_json_member(text, "file", place.file);
  if (place.start.line != 0) append_formatted(text, R"(,"line":{})", place.start.line);
  if (place.start.column == 0) return;
  append_formatted(text, R"(,"column":{},"end_line":{},"end_column":{})", place.start.column,
                   place.end.line, place.end.column);
}

void append_finding(std::string& text, const Judgement& judgement, const Finding& finding) {
  append_formatted(text, R"({{"severity":"{}")", severity_name(finding.severity));
  append_json_member(text, "message", finding.message);
  if (!finding.help.empty()) append_json_member(text, "help", finding.help);
  if (!finding.policy.empty()) append_json_member(text, "policy", finding.policy);
  append_json_member(text, "subject", judgement.subject);
  if (finding.place) append_place(text, *finding.place);
  if (!finding.path.empty()) append_json_member(text, "path", finding.path);
  if (finding.rule) {
    text += R"(,"rule":)";
    const std::size_t first_comma = text.size();
    append_place(text, *finding.rule);
    text[first_comma] = '{';
    text += '}';
  }
  text += '}';
}

std::string render_json(const Report& report) {
  std::string text = formatted(
      R"({{"passed":{},"{}":{},"policies":{},"denials":{},"warnings":{},"errors":{},)"
      R"("empty_files":{},"excluded":{},"other_files":{},"findings":[)",
      report.passed(), report.tests ? "tests" : "documents",
      report.tests.value_or(report.documents()), report.policies.size(),
      report.count(Severity::denial), report.count(Severity::warning),
      report.count(Severity::error), report.empty_files, report.excluded, report.other_files);
  for (const Judgement& judgement : report.judgements) {
    for (const Finding& finding : judgement.findings) {
      text += text.back() == '[' ? "\n" : ",\n";
      append_finding(text, judgement, finding);
    }
  }
  return inert_json(text + "]}\n");
}

}  // namespace

std::optional<ReportFormat> report_format_named(std::string_view name) {
  constexpr std::array<std::string_view, 5> names = {"human", "json", "github", "sarif", "junit"};
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (names[index] == name) return static_cast<ReportFormat>(index);
  }
  return std::nullopt;
}

std::string render(const Report& report, ReportFormat format, bool uses_color) {
  switch (format) {
    case ReportFormat::json: return render_json(report);
    case ReportFormat::sarif: return render_sarif(report);
    case ReportFormat::junit: return render_junit(report);
    case ReportFormat::human:
    case ReportFormat::github: break;
  }
  return render_lines(report, format, uses_color);
}

std::string render_printouts(const Report& report) {
  std::string text;
  for (const Judgement& judgement : report.judgements) {
    for (const auto& [script, printed] : judgement.printouts) {
      const std::string mark = formatted("printed by {} for {}: ", quoted_string(script),
                                         quoted_string(judgement.subject));
      for (std::string_view rest = printed; !rest.empty();) {
        const std::string_view line = rest.substr(0, rest.find('\n'));
        text.append(printable(mark + std::string(line))).push_back('\n');
        rest.remove_prefix(std::min(line.size() + 1, rest.size()));
      }
    }
  }
  return text;
}

std::string render_finding(const Finding& finding, bool uses_color) {
  const bool is_error = finding.severity == Severity::error;
  const bool is_warning = finding.severity == Severity::warning;
  std::vector<Paragraph> paragraphs = {{is_error     ? "error"
                                        : is_warning ? "warning"
                                                     : "denied",
                                        is_warning ? Color::yellow : Color::red, finding.message,
                                        main_place(finding)}};
  if (finding.place && finding.rule) {
    paragraphs.push_back(
        {"note", Color::blue, is_error ? "in this policy" : "by this rule", finding.rule});
  }
  if (!finding.help.empty()) paragraphs.push_back({"help", Color::cyan, finding.help});
  return render_paragraphs(paragraphs, uses_color);
}

std::string full_message(const Finding& finding) {
  std::string text = finding.message;
  if (finding.place && finding.rule) {
    append_formatted(text, "\nrule: {}", finding.rule->file);
    if (finding.rule->start.line != 0) append_formatted(text, ":{}", finding.rule->start.line);
  }
  if (!finding.help.empty()) append_formatted(text, "\nhelp: {}", finding.help);
  return text;
}

const std::optional<Place>& main_place(const Finding& finding) {
  return finding.place ? finding.place : finding.rule;
}

}  // namespace ember::policy
