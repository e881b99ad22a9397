// A file's main chunk declares its tests, and then each is called with new budgets.
#include "policy/test_run.h"

#include <algorithm>
#include <set>

#include "policy/test_functions.h"
#include "support/format.h"

namespace ember::policy {
namespace {

class TestFile {
public:
  TestFile(TestContext context, Report& report)
      : context_(std::move(context)),
        report_(report),
        sandbox_(context_.set, context_.file, context_.options, 0) {}

  void run() {
    const std::string& path = context_.file.path;
    Thread& thread = sandbox_.session().thread();
    std::optional<Finding> error = sandbox_.protect([&] {
      functions_ = push_registry_table(thread, "tests");
      sandbox_.open_modules("");
      sandbox_.add_globals(std::to_array<LibraryFunction>({{"test", declare}}), this);
      add_test_functions(sandbox_, context_);
      refuse_false(thread, sandbox_.call_script());
    });
    if (!error && names_.empty()) {
      error = {.message = "this file has no tests",
               .help = "declare each with `test(\"name\", function() ... end)`",
               .rule = Place{path}};
    }
    for (std::size_t index = 0; !error && index < names_.size(); ++index) {
      sandbox_.session().reset_budgets();
      std::optional<Finding> failure = sandbox_.protect([&] {
        const std::size_t slot = thread.size();
        thread.push(functions_->get_item(static_cast<Integer>(index) + 1));
        thread.call(slot, all_results);
        refuse_false(thread, slot);
      });
      if (failure) failure->message = formatted("{}: {}", names_[index], failure->message);
      conclude(formatted("{}: {}", path, names_[index]), std::move(failure));
      ++*report_.tests;
    }
    sandbox_.session().reset_budgets();
    if (!error) error = sandbox_.close();
    if (error) conclude(path, std::move(error));
  }

private:
  static Outcome declare(NativeCall call) {
    constexpr std::size_t most_tests = 100'000;
    TestFile& file = owner_of<TestFile>(call);
    const std::string_view name = excerpt_of(call.check_string(1)->view());
    if (file.names_.size() == most_tests) call.fail("too many tests");
    file.functions_->set_item(call.state(), std::ssize(file.names_) + 1, call.check_function(2));
    file.names_.emplace_back(name);
    return Outcome::values(0);
  }

  // Drops the results. `return #findings == 1` must not pass for want of an `assert`.
  static void refuse_false(Thread& thread, std::size_t slot) {
    if (thread.size() > slot && thread.at(slot).tag == Tag::boolean_false) {
      throw DiagnosticError({.message = "it returned false"});
    }
    thread.set_size(slot);
  }

  void conclude(std::string subject, std::optional<Finding> error) {
    Judgement judgement{.subject = std::move(subject)};
    sandbox_.take_printout(judgement.printouts);
    std::ranges::move(std::exchange(context_.printouts, {}),
                      std::back_inserter(judgement.printouts));
    if (error) {
      error->place = std::exchange(error->rule, std::nullopt);
      judgement.findings.push_back(std::move(*error));
    }
    report_.judgements.push_back(std::move(judgement));
  }

  TestContext context_;
  Report& report_;
  Sandbox sandbox_;
  std::vector<std::string> names_;
  Table* functions_ = nullptr;  // One for each name.
};

// The calls of anything named `deny`.
void find_denials(const Program& program, const Prototype& function, std::vector<Span>& spans) {
  for (const OperandOrigin& origin : function.origins) {
    const Opcode opcode = function.code[origin.offset].opcode;
    const bool is_call = opcode == Opcode::call || opcode == Opcode::tail_call;
    if (is_call && origin.kind != OriginKind::none && !function.spans.empty() &&
        program.strings[static_cast<std::size_t>(origin.name)] == "deny") {
      spans.push_back(function.spans[origin.offset]);
    }
  }
  for (const Prototype& child : function.children) find_denials(program, child, spans);
}

// A source's name, and a span of it.
using Sites = std::set<std::tuple<std::string, std::uint32_t, std::uint32_t>>;

void add_unreached_denials(const Program& program, Sites& settled, Report& report) {
  std::vector<Span> spans;
  find_denials(program, program.main, spans);
  std::ranges::sort(spans, {}, &Span::begin);
  for (const Span& span : spans) {
    if (!settled.emplace(program.source->name, span.begin, span.end).second) continue;
    report.judgements.push_back(
        failure_of(formatted("{}:{}", file_name_of(*program.source), span.line),
                   {.severity = Severity::warning,
                    .message = "no test reaches this `deny`",
                    .place = find_place({program.source, span})}));
  }
}

}  // namespace

Report run_tests(const PolicySet& set, std::span<const Document> data, Options options) {
  Sites reached;
  options.on_denial = [&](const Location& call) {
    reached.emplace(call.source->name, call.span.begin, call.span.end);
  };
  Report report{.tests = 0};
  for (const Script& file : set.tests) TestFile({set, file, options, data}, report).run();
  for (const Script& policy : set.policies) {
    report.policies.push_back(policy.name);
    add_unreached_denials(*policy.program, reached, report);
  }
  for (const SharedProgram& helper : set.helpers()) add_unreached_denials(*helper, reached, report);
  if (set.tests.empty() && set.failures.empty()) {
    report.judgements.push_back(failure_of(
        "tests", {.message = "there are no tests",
                  .help = "those of `rules.ember` go beside it, in `rules_test.ember`"}));
  }
  return report;
}

}  // namespace ember::policy
