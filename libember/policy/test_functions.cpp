// A test's document goes through the same reading and judging as a file, each run in its own state.
#include "policy/test_functions.h"

#include <algorithm>

#include "policy/judge.h"
#include "stdlib/json.h"
#include "support/format.h"
#include "support/text.h"

namespace ember::policy {
namespace {

constexpr std::size_t most_findings_shown = 20;

// The options of a call, from its table in argument `number`.
class Request {
public:
  Request(const NativeCall& call, int number)
      : call_(call),
        context_(owner_of<TestContext>(call)),
        table_(call.is_absent(number) ? nullptr : call.check_table(number)) {
    Value key;
    Value value;
    for (Integer position = 0; table_ && table_->advance(call.state(), position, key, value);) {
      const std::string_view name = key.is_string() ? key.as_string()->view() : "";
      if (name == "policy" || name == "format" || name == "data" || name == "combine") continue;
      call.argument_error(number, "the options are policy, format, data and combine");
    }
  }

  // A policy that does not run to its end raises an error.
  std::vector<Finding> judge_document() {
    constexpr Integer judging_charge = 10'000;
    call_.state().charge(judging_charge);
    SharedData data;
    if (const Value given = option("data"); !given.is_nil()) {
      data = read_shared_data(files_, options_for(given, "=data", {}));
      if (!data.failures.empty()) fail_for(data.failures[0].findings[0]);
    }
    Options options = options_for(call_.check_any(1), "=document", format());
    options.combines = option("combine").is_truthy();
    Workers workers(1);
    Progress progress;
    Report report = judge({context_.set, policies(), files_,
                           option("data").is_nil() ? context_.data : data.documents},
                          options, workers, progress);
    if (report.judgements.empty()) call_.argument_error(1, "the document is empty");

    std::vector<Finding> findings;
    for (const Judgement& judgement : report.judgements) {
      std::ranges::copy(judgement.printouts, std::back_inserter(context_.printouts));
      std::ranges::copy(judgement.findings, std::back_inserter(findings));
    }
    const auto error = std::ranges::find(findings, Severity::error, &Finding::severity);
    if (error != findings.end()) fail_for(*error);
    return findings;
  }

private:
  Value option(std::string_view name) const {
    return table_ != nullptr ? table_->get_named(call_.state(), name) : Value();
  }

  std::optional<document::Format> format() const {
    const Value name = option("format");
    if (name.is_nil()) return std::nullopt;
    const auto format =
        name.is_string() ? document::format_named(name.as_string()->view()) : std::nullopt;
    if (!format) call_.fail("the format must be json, jsonl, yaml or toml");
    return format;
  }

  // Makes a table or a text the contents of the one file.
  Options options_for(const Value& document, std::string name,
                      std::optional<document::Format> format) const {
    if (!document.is_string() && !document.is_table())
      call_.fail("a document is a table or a text");
    const String* text =
        document.is_string() ? document.as_string() : encode_json(call_.thread(), document);
    SourcePointer source =
        std::make_shared<Source>(Source{std::move(name), std::string(text->view())});
    call_.state().charge_bytes(source->text->size());
    Options options = context_.options;
    options.format = document.is_string() ? format : document::Format::json;
    options.read_document = [source](const std::string&) { return source; };
    return options;
  }

  // The one that is named, or else the one that the test's file is named after, or else all.
  std::span<const Script> policies() const {
    const Value named = option("policy");
    if (!named.is_nil() && !named.is_string()) call_.fail("a policy's name is a string");
    std::string_view stem =
        stem_of(named.is_nil() ? context_.file.name : named.as_string()->view());
    if (named.is_nil()) stem = stem.substr(0, stem.rfind('_'));
    for (const Script& policy : context_.set.policies) {
      if (stem_of(policy.name) == stem) return {&policy, 1};
    }
    if (named.is_nil()) return context_.set.policies;
    call_.fail(formatted("there is no policy {}", quoted_string(excerpt_of(stem))));
  }

  [[noreturn]] void fail_for(const Finding& error) const {
    const Place& place = error.rule ? *error.rule : *error.place;
    const std::string line = place.start.line != 0 ? formatted(":{}", place.start.line) : "";
    call_.fail(formatted("{}{}: {}", place.file, line, error.message));
  }

  const NativeCall& call_;
  TestContext& context_;
  Table* table_;
  const std::vector<ListedFile> files_{{"-"}};
};

void push_finding(const NativeCall& call, const Finding& finding) {
  State& state = call.state();
  Table* table = new_table(state);
  call.push(table);
  set_text_field(state, table, "severity", severity_name(finding.severity));
  set_text_field(state, table, "message", finding.message);
  set_text_field(state, table, "policy", finding.policy);
  set_text_field(state, table, "path", finding.path);
  if (!finding.place) return;
  table->set_named(state, "line", Value::integer(finding.place->start.line));
  table->set_named(state, "column", Value::integer(finding.place->start.column));
}

[[noreturn]] void fail_assertion(const NativeCall& call, std::string_view expected,
                                 const std::vector<Finding>& findings) {
  std::string message =
      formatted("expected {}, but got{}", expected, findings.empty() ? " no finding" : ":");
  for (std::size_t index = 0; index < std::min(findings.size(), most_findings_shown); ++index) {
    append_formatted(message, "\n{}: {}", severity_name(findings[index].severity),
                     findings[index].message);
  }
  call.fail(message);
}

Outcome judge_document(NativeCall call) {
  const std::vector<Finding> findings = Request(call, 2).judge_document();
  Table* list = new_table(call.state(), findings.size());
  call.push(list);
  for (Integer index = 0; const Finding& finding : findings) {
    push_finding(call, finding);
    list->set_item(call.state(), ++index, call.thread().pop());
  }
  return Outcome::values(1);
}

Outcome assert_finding(const NativeCall& call, Severity severity) {
  const std::string_view text = call.optional_text(2, "");
  const std::vector<Finding> findings = Request(call, 3).judge_document();
  for (const Finding& finding : findings) {
    if (finding.severity != severity || finding.message.find(text) == text.npos) continue;
    push_finding(call, finding);
    return Outcome::values(1);
  }
  std::string expected = severity == Severity::denial ? "a denial" : "a warning";
  if (!text.empty()) expected += " that says " + quoted_string(excerpt_of(text));
  fail_assertion(call, expected, findings);
}

Outcome assert_denies(NativeCall call) { return assert_finding(call, Severity::denial); }
Outcome assert_warns(NativeCall call) { return assert_finding(call, Severity::warning); }

Outcome assert_passes(NativeCall call) {
  const std::vector<Finding> findings = Request(call, 2).judge_document();
  if (!findings.empty()) fail_assertion(call, "no finding", findings);
  return Outcome::values(0);
}

constexpr LibraryFunction functions[] = {
    {"assert_denies", assert_denies},
    {"assert_passes", assert_passes},
    {"assert_warns", assert_warns},
    {"judge", judge_document},
};

}  // namespace

void add_test_functions(Sandbox& sandbox, TestContext& context) {
  sandbox.add_globals(functions, &context);
}

}  // namespace ember::policy
