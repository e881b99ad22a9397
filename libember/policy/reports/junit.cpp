// JUnit's XML, in a form that both Ant's schema and Jenkins's accept. Each run of a policy on a
// document is a test case.
#include <algorithm>
#include <span>

#include "policy/reports/report.h"
#include "support/format.h"
#include "support/text.h"

namespace ember::policy {
namespace {

enum class Context : bool { text, attribute };

// XML cannot hold most control characters even as references, so those are spelt out.
std::string escaped(std::string_view bytes, Context context) {
  const std::string safe = printable(bytes);
  std::string text;
  for (std::string_view rest = safe; !rest.empty();) {
    const Character character = first_character(rest);
    const char32_t code = character.code;
    const bool is_folded = context == Context::attribute && (code == '\n' || code == '\t');
    if (code == '<' || code == '>' || code == '&' || code == '"' || is_folded) {
      append_formatted(text, "&#{};", std::uint32_t{code});
    } else if (code == 0xFFFE || code == 0xFFFF) {
      append_formatted(text, "\\u{{{:X}}}", std::uint32_t{code});
    } else {
      text += rest.substr(0, character.size);
    }
    rest.remove_prefix(character.size);
  }
  return text;
}

class Suite {
public:
  explicit Suite(const Report& report) : report_(report) {}

  void add(const Judgement& judgement) {
    std::span<const Finding> rest = judgement.findings;
    if (!judgement.ran_policies) return add_case("ember policy", judgement.subject, rest);
    for (const std::string& policy : report_.policies) {
      const auto end =
          std::ranges::find_if(rest, [&](auto& each) { return each.policy != policy; });
      add_case(policy, judgement.subject, {rest.begin(), end});
      rest = {end, rest.end()};
    }
  }

  // Ant's schema demands a host and times. They are constants, so that a report never varies.
  std::string text() const {
    return formatted(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
<testsuite name="ember policy" package="ember" id="0" tests="{}" failures="{}" errors="{}" )"
                     R"(time="0" timestamp="1970-01-01T00:00:00" hostname="localhost">
<properties/>
{}<system-out>{}</system-out>
<system-err/>
</testsuite>
</testsuites>
)",
                     tests_, failures_, errors_, cases_, escaped(warnings_, Context::text));
  }

private:
  // A case has room for one failure, so that lists all its findings.
  void add_case(std::string_view group, std::string_view name, std::span<const Finding> findings) {
    ++tests_;
    append_formatted(cases_, R"(<testcase classname="{}" name="{}" time="0")",
                     escaped(group, Context::attribute), escaped(name, Context::attribute));
    const Finding* worst = nullptr;
    std::string details;
    for (const Finding& finding : findings) {
      const bool is_failure = report_.is_failure(finding);
      (is_failure ? details : warnings_) += render_finding(finding, false);
      if (is_failure && (worst == nullptr || finding.severity > worst->severity)) worst = &finding;
    }
    if (worst == nullptr) {
      cases_ += "/>\n";
      return;
    }
    const bool is_error = worst->severity == Severity::error && !report_.tests;
    ++(is_error ? errors_ : failures_);
    append_formatted(cases_, "><{0} type=\"{1}\" message=\"{2}\">{3}</{0}></testcase>\n",
                     is_error ? "error" : "failure", severity_name(worst->severity),
                     escaped(worst->message, Context::attribute), escaped(details, Context::text));
  }

  const Report& report_;
  std::string cases_;
  std::string warnings_;  // Those that are not failures.
  std::size_t tests_ = 0;
  std::size_t failures_ = 0;
  std::size_t errors_ = 0;
};

}  // namespace

std::string render_junit(const Report& report) {
  Suite suite(report);
  for (const Judgement& judgement : report.judgements) suite.add(judgement);
  return suite.text();
}

}  // namespace ember::policy
