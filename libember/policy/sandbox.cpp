// A new session takes about as long as a small policy's run, so none is ever used twice.
#include "policy/sandbox.h"

#include "policy/policy_module.h"
#include "support/format.h"

namespace ember::policy {
namespace {

constexpr std::size_t longest_printout = std::size_t{64} * 1024;

SessionOptions session_options(const Options& options, std::size_t document_bytes) {
  SessionOptions session = options.session;
  if (auto& instructions = session.budgets.instructions) {
    *instructions += options.instructions_per_byte * document_bytes;
  }
  session.grants = {};
  session.module_path = session.native_module_path = "";
  session.seed = 0;  // So that a verdict can be repeated.
  return session;
}

Value handle_of(void* owner) {
  return Value::light_userdata(reinterpret_cast<std::uint64_t>(owner));
}

std::string help_for(const Diagnostic& diagnostic) {
  if (diagnostic.kind == DiagnosticKind::instruction_budget) {
    return "raise it with `--max-instructions`";
  }
  if (diagnostic.kind == DiagnosticKind::memory_budget) return "raise it with `--max-memory`";
  if (diagnostic.kind == DiagnosticKind::permission) return "no flag gives a policy permissions";
  return diagnostic.help;
}

}  // namespace

Sandbox::Sandbox(const PolicySet& set, const Script& script, const Options& options,
                 std::size_t document_bytes)
    : set_(set), script_(script), session_(session_options(options, document_bytes)) {
  LibraryOptions& library = session_.library_options();
  library.reads_standard_input = false;
  library.output = library.errors = [this](std::string_view text) {
    printed_ += text.substr(0, longest_printout + 1 - printed_.size());
  };
  // Lua's `warn` is gone, so the only warnings are those about finalizers.
  State& state = session_.state();
  state.globals->set_named(state, "warn", {});
  state.on_warning = [this](std::string_view piece, bool /*continues*/) {
    if (!finalizer_error_.ends_with(')')) finalizer_error_ += piece;
  };
}

std::optional<Finding> Sandbox::protect(const std::function<void()>& work) {
  const Completion end = session_.protect(work);
  if (end.succeeded()) return std::nullopt;
  if (end.exit) return Finding{.message = "os.exit ended it early", .rule = Place{script_.path}};
  const Diagnostic& diagnostic = *end.diagnostic;
  if (diagnostic.kind == DiagnosticKind::internal) throw DiagnosticError(diagnostic);
  return Finding{.message = diagnostic.message,
                 .help = help_for(diagnostic),
                 .rule = find_place(diagnostic.location).value_or(Place{script_.path})};
}

void Sandbox::open_modules(std::string_view file) {
  State& state = session_.state();
  const Environment& environment = session_.environment();
  preload_policy_module(session_.thread(), file);
  Table* searchers = environment.package->get_named(state, "searchers").as_table();
  Native* searcher = new_native(state, search_helpers, "helper searcher", Intrinsic::none, 1);
  searcher->values()[0] = handle_of(this);
  searchers->set_item(state, Integer{searchers->length} + 1, searcher);
}

void Sandbox::add_globals(std::span<const LibraryFunction> functions, void* owner) {
  add_functions(session_.state(), session_.state().globals, functions, handle_of(owner));
}

std::size_t Sandbox::call_script() {
  const std::size_t slot = session_.thread().size();
  session_.push_program(script_.program);
  session_.call_main(slot);
  return slot;
}

std::optional<Finding> Sandbox::close() {
  std::optional<Finding> error = protect([&] { session_.state().close(); });
  if (error || finalizer_error_.empty()) return error;
  return Finding{.message = finalizer_error_, .rule = Place{script_.path}};
}

void Sandbox::take_printout(std::vector<Printout>& printouts) {
  if (printed_.size() > longest_printout) printed_ += "\n(the rest is left out)";
  if (!printed_.empty()) printouts.push_back({script_.path, std::exchange(printed_, {})});
}

Outcome Sandbox::search_helpers(NativeCall call) {
  // The same whether or not another run has found the file already, so that counts never vary.
  constexpr Integer search_charge = 2000;
  Sandbox& sandbox = owner_of<Sandbox>(call);
  const std::string_view name = excerpt_of(call.check_string(1)->view());
  call.state().charge(search_charge);
  SharedProgram program = sandbox.set_.find_helper(sandbox.script_, name);
  if (!program) return call.text_result(formatted("no helper '{}' in the policy's folder", name));
  if (sandbox.on_helper) sandbox.on_helper(call.thread(), *program);
  sandbox.session_.push_program(std::move(program));
  return Outcome::values(1);
}

}  // namespace ember::policy
