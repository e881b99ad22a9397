// Types each input into one long-lived REPL, pressing Tab on every line.
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "engine/session.h"
#include "repl/repl.h"

namespace ember {
namespace {

constexpr Budgets budgets{.instructions = 20'000, .memory = 8 << 20, .depth = 300};

// It has one file, in memory.
class FuzzedRepl : ReplHost {
public:
  FuzzedRepl() { restart(); }

  void type(std::string_view input) {
    // A diagnostic would quote the words, and be taken for the fault that they report.
    if (input.find("of a fault") != input.npos) return;
    while (!input.empty()) {
      const std::string_view line = input.substr(0, input.find('\n'));
      input.remove_prefix(std::min(input.size(), line.size() + 1));
      repl_->session().set_budgets(budgets);
      repl_->complete(line);
      repl_->feed(line);
      // The script for `.save` grows with every entry, and `.load` would double it.
      if (repl_->exit_status() || file_.size() > 100'000) restart();
    }
    repl_->discard_pending_input();
  }

private:
  void restart() {
    file_.clear();
    SessionOptions options;
    options.jit_threshold = 0;
    options.budgets = budgets;
    options.module_path = "";
    repl_.emplace(static_cast<ReplHost&>(*this), options, RenderOptions{ErrorFormat::json});
    repl_->session().library_options().output = [](std::string_view) {};
  }

  void write(std::string_view text) override {
    const bool fault =
        text.starts_with(R"({"kind":"internal")") || text.find("died of a fault") != text.npos;
    if (!fault) return;
    std::fwrite(text.data(), 1, text.size(), stderr);
    std::abort();
  }
  std::string edit(std::string_view text) override { return std::string(text); }
  std::string read_file(const std::string& /*path*/) override { return file_; }
  void write_file(const std::string& /*path*/, std::string_view text) override { file_ = text; }

  std::string file_;
  std::optional<Repl> repl_;
};

}  // namespace
}  // namespace ember

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  [[maybe_unused]] static const auto* no_input = std::freopen("/dev/null", "r", stdin);
  static ember::FuzzedRepl repl;
  repl.type({reinterpret_cast<const char*>(data), size});
  return 0;
}
