// Findings are kept outside the Lua state, so nothing that a policy does later can take one back.
#include "policy/evaluation.h"

#include <algorithm>

#include "policy/given_tables.h"
#include "policy/sandbox.h"
#include "runtime/inspect.h"
#include "runtime/operations.h"
#include "support/format.h"

namespace ember::policy {
namespace {

constexpr std::size_t most_findings = 100'000;

std::size_t size_of(std::span<const Document> documents) {
  std::size_t bytes = 0;
  // The items of one list each have the size of all.
  for (const document::Tree* last = nullptr; const Document& document : documents) {
    if (std::exchange(last, document.tree.get()) != document.tree.get()) bytes += document.size;
  }
  return bytes;
}

std::string message_of(const Value& string) {
  const std::string_view text = string.as_string()->view();
  return std::string(excerpt_of(text)) + (excerpt_of(text).size() < text.size() ? "..." : "");
}

// Whether the program names the global `data`, or a way to reach the table of globals.
bool may_read_data(const Program& program) {
  const auto is_way = [](const std::string& name) {
    return name == "data" || name == "_G" || name == "load" || name == "package";
  };
  return !program.source || !program.source->text ||
         program.source->text->find("_ENV") != std::string::npos ||
         std::ranges::any_of(program.strings, is_way);
}

class Evaluation {
public:
  Evaluation(const PolicySet& set, const Script& policy, const Subject& subject,
             const Options& options)
      : policy_(policy),
        subject_(subject),
        options_(options),
        sandbox_(set, policy, options, size_of(subject.documents) + size_of(subject.data)),
        thread_(sandbox_.session().thread()),
        state_(thread_.state) {}

  // A policy passes only by returning true or nothing, with no finding made.
  Judgement run() && {
    std::optional<Finding> error = sandbox_.protect([&] {
      set_globals();
      judge_results(sandbox_.call_script());
    });
    if (!error) error = sandbox_.close();
    if (!error) error = find_replaced_function();
    if (error) findings_.push_back(std::move(*error));

    given_.place(findings_);
    for (Finding& finding : findings_) {
      finding.policy = policy_.name;
      if (finding.place || options_.combines) continue;
      finding.place = start_of(subject_.documents.front());
      finding.place->excerpt.reset();
    }
    Judgement judgement{.findings = std::move(findings_)};
    sandbox_.take_printout(judgement.printouts);
    return judgement;
  }

private:
  static Outcome deny(NativeCall call) {
    return owner_of<Evaluation>(call).add_finding(call, Severity::denial);
  }
  static Outcome warn(NativeCall call) {
    return owner_of<Evaluation>(call).add_finding(call, Severity::warning);
  }
  static constexpr LibraryFunction functions[] = {{"deny", deny}, {"warn", warn}};

  void set_globals() {
    sandbox_.open_modules(options_.combines ? "" : subject_.documents.front().file->name());
    sandbox_.add_globals(functions, this);
    options_.combines ? push_combined() : given_.push(thread_, subject_.documents.front());
    pop_into(state_.globals, "input");
    if (subject_.data.empty()) return;
    sandbox_.on_helper = std::bind_front(&Evaluation::offer_data, this);
    offer_data(thread_, *policy_.program);
  }

  void pop_into(Table* table, std::string_view name) {
    table->set_named(state_, name, thread_.top[-1]);
    thread_.pop();
  }

  void push_combined() {
    Table* list = new_table(state_, subject_.documents.size());
    thread_.push(list);
    for (Integer index = 0; const Document& document : subject_.documents) {
      Table* entry = new_table(state_, 0, 2);
      list->set_item(state_, ++index, entry);
      set_text_field(state_, entry, "path", document.file->name());
      given_.push(thread_, document);
      pop_into(entry, "contents");
    }
  }

  // Copying large data would take most of a run's time, so it waits for code that could read it.
  void offer_data(Thread& thread, const Program& program) {
    if (!data_parts_.empty() || !may_read_data(program)) return;
    for (const Document& document : subject_.data) {
      given_.push(thread, document);
      data_parts_.push_back(thread.pop().as_table());
    }
    Table* data = data_parts_.front();
    for (Table* part : std::span(data_parts_).subspan(1)) {
      Value key;
      Value value;
      for (Integer position = 0; part->advance(state_, position, key, value);) {
        data->set(state_, key, value);
      }
    }
    state_.globals->set_named(state_, "data", data);
  }

  // A member of `data` is shown in the document that it came from.
  Value origin_of(const Value& table, const Value& key) const {
    if (data_parts_.empty() || !table.is_table() || table.as_table() != data_parts_.front())
      return table;
    for (Table* part : std::span(data_parts_).subspan(1)) {
      if (!part->get(state_, key).is_nil()) return part;
    }
    return table;
  }

  // It raises no script error, which `pcall` could turn into a pass.
  Outcome add_finding(const NativeCall& call, Severity severity) {
    constexpr Integer finding_charge = 200;
    if (findings_.size() == most_findings) {
      throw DiagnosticError({.message = formatted("more than {} findings", most_findings)});
    }
    Finding finding{.severity = severity, .rule = find_rule(call.thread(), severity)};
    if (call[1].is_string() || call[1].is_number()) {
      finding.message = message_of(call.check_string(1));
    } else {
      finding.severity = Severity::error;
      finding.message = formatted("bad argument #1 to '{}' (string expected, got {})",
                                  call.self().name, type_name(call[1].tag));
    }
    const std::size_t key_size =
        call[3].is_string() ? excerpt_of(call[3].as_string()->view()).size() : 0;
    const std::size_t bytes = sizeof finding + finding.message.size() + key_size;
    findings_.push_back(std::move(finding));
    given_.point(state_, findings_.size() - 1, origin_of(call[2], call[3]), call[3]);
    state_.charge(finding_charge);
    state_.charge_bytes(bytes);
    state_.heap.add_external(bytes);
    return Outcome::values(0);
  }

  // The innermost line of the policy itself, since a helper may deny for many rules.
  Place find_rule(const Thread& caller, Severity severity) const {
    constexpr int most_frames = 200;
    Location rule;
    int frames = 0;
    for (const Thread* thread = &caller; thread != nullptr; thread = thread->resumer) {
      for (const Frame* frame = thread->frame; frame > thread->frames; --frame) {
        if (++frames > most_frames) break;
        const Location location = frame_location(*frame);
        if (!location.source) continue;
        if (options_.on_denial && severity == Severity::denial) options_.on_denial(location);
        const SourcePointer& own = policy_.program->source;
        if (!rule.source || (rule.source != own && location.source == own)) rule = location;
      }
    }
    return {rule.source ? file_name_of(*rule.source) : policy_.path, {rule.span.line, 0}};
  }

  void judge_results(std::size_t first) {
    for (std::size_t slot = first; slot < thread_.size(); ++slot) {
      const Value result = thread_.at(slot);
      if (result.is_nil() || result.tag == Tag::boolean_true) continue;
      Finding& finding = findings_.emplace_back(Finding{.rule = Place{policy_.path}});
      if (result.is_boolean()) {
        const bool has_reason = slot + 1 < thread_.size() && thread_.at(slot + 1).is_string();
        finding.severity = Severity::denial;
        finding.message =
            has_reason ? message_of(thread_.at(slot + 1)) : "the policy returned false";
      } else {
        finding.message =
            formatted("the policy returned {}", result.is_table() || result.is_function()
                                                    ? formatted("a {}", type_name(result.tag))
                                                    : brief_text(result));
        finding.help = "call `deny` for each violation, and return nothing, true or false";
        if (result.is_table() || result.is_function())
          finding.help += "; a helper's name begins with `_`";
      }
      return;
    }
  }

  // In Rego a rule is a definition of `deny`. Here that would judge nothing, and pass.
  std::optional<Finding> find_replaced_function() const {
    for (const LibraryFunction& function : functions) {
      const Value value = state_.globals->get_named(state_, function.name);
      if (value.is_native() && value.as_native()->function == function.function) continue;
      return Finding{.message = formatted("the policy replaced `{}`", function.name),
                     .help = formatted("call it instead: `{}(\"what is wrong\")`", function.name),
                     .rule = Place{policy_.path}};
    }
    return std::nullopt;
  }

  const Script& policy_;
  const Subject& subject_;
  const Options& options_;
  Sandbox sandbox_;
  Thread& thread_;
  State& state_;
  GivenTables given_;
  // The table of each data document, which `given_` keeps alive. The first is the global `data`,
  // and has the members of the others too.
  std::vector<Table*> data_parts_;
  std::vector<Finding> findings_;
};

}  // namespace

Judgement evaluate(const PolicySet& set, const Script& policy, const Subject& subject,
                   const Options& options) {
  return Evaluation(set, policy, subject, options).run();
}

}  // namespace ember::policy
