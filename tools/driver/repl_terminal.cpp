// Reads lines, hands them to the REPL, and gives it files, an editor and a pager.
#include "driver/repl_terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "common/files.h"
#include "common/input_flags.h"
#include "common/interrupt_route.h"
#include "common/memory_budget.h"
#include "common/pipeline.h"
#include "common/script_options.h"
#include "common/tool.h"
#include "driver/line_editor.h"
#include "repl/repl.h"
#include "support/descriptor.h"
#include "support/format.h"
#include "support/text.h"

namespace ember::tools {
namespace {

std::string setting(const char* name, std::string_view otherwise) {
  const char* value = std::getenv(name);
  return std::string(value != nullptr && *value != '\0' ? value : otherwise);
}

void flush_output() {
  if (flush_stream(stdout) && std::ferror(stdout) == 0) return;
  throw DiagnosticError(
      {.kind = DiagnosticKind::output,
       .message = formatted("cannot write the output: {}", std::strerror(errno))});
}

class TerminalHost : public ReplHost {
public:
  explicit TerminalHost(bool interactive) : interactive_(interactive) {}

  // Through stdio, as scripts print, so that the two stay in order.
  void write(std::string_view text) override { write_stream(stdout, text); }

  void page(std::string_view text) override {
    winsize window{};
    const bool measured = interactive_ && ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0;
    if (!measured || window.ws_row == 0 ||
        std::count(text.begin(), text.end(), '\n') < window.ws_row) {
      return write(text);
    }
    flush_stream(stdout);
    const InputFile copy(text, "");
    constexpr int not_found = 127;
    if (run_users_program(setting("PAGER", "less"), {}, copy.descriptor()) == not_found)
      write(text);
  }

  std::string edit(std::string_view text) override {
    constexpr std::string_view suffix = ".lua";  // For the editor's highlighting.
    std::string path = formatted("{}/ember-XXXXXX{}", setting("TMPDIR", "/tmp"), suffix);
    const int descriptor = mkstemps(path.data(), suffix.size());
    if (descriptor < 0)
      usage_error(formatted("cannot create '{}': {}", path, std::strerror(errno)));
    close(descriptor);
    const std::unique_ptr<const char, int (*)(const char*)> remover(path.c_str(), std::remove);
    replace_file(path, text);
    flush_stream(stdout);
    if (const int status = run_users_program(setting("EDITOR", "vi"), {path}, -1); status != 0) {
      usage_error(formatted("the editor exited with status {}, so nothing was run", status),
                  "$EDITOR names the editor");
    }
    return InputFile(path).read_all();
  }

  std::string read_file(const std::string& path) override {
    return InputFile(path).read_all(with_allowance(repl->budgets().memory));
  }
  void write_file(const std::string& path, std::string_view text) override {
    replace_file(path, text);
  }

  const Repl* repl = nullptr;  // Set before it reads a file.

private:
  bool interactive_;
};

// Through stdio, so that an entry which reads stdin gets the line after it.
TypedLine read_plain_line(std::string_view prompt) {
  write_stream(stdout, prompt);
  flush_output();
  std::string text;
  for (int byte = 0; (byte = getchar_unlocked()) != '\n';) {
    if (byte == EOF && std::ferror(stdin) != 0 && errno == EINTR) return {TypedLine::cancelled};
    if (byte == EOF) return {text.empty() ? TypedLine::ended : TypedLine::entered, std::move(text)};
    if (text.size() <= Repl::max_line_size) text += static_cast<char>(byte);
  }
  return {TypedLine::entered, std::move(text)};
}

void converse(Repl& repl, bool interactive) {
  std::optional<LineEditor> editor;
  if (interactive) editor.emplace([&](std::string_view line) { return repl.complete(line); });
  for (bool first = true; !repl.exit_status(); first = false) {
    flush_output();
    std::clearerr(stdin);
    const TypedLine line = editor ? editor->read(repl.prompt()) : read_plain_line(repl.prompt());
    if (line.kind == TypedLine::entered) {
      repl.feed(first ? without_byte_order_mark(line.text) : line.text);
      continue;
    }
    write_stream(stdout, "\n");
    if (line.kind == TypedLine::ended) return;
    repl.discard_pending_input();
  }
}

}  // namespace

int run_repl(const CommandLine& line) {
  if (line.operands.size() > (line.has(Flag::evaluate) ? 0 : 1)) {
    usage_error(formatted("unexpected argument '{}'", line.operands.back()), "give one source");
  }
  if (line.has(Flag::output)) usage_error("`ember repl` does not take --output");
  SessionOptions options;
  options.budgets.instructions = Repl::default_instructions;
  read_script_flags(line, options);
  std::optional<document::Input> input;
  if (line.has(Flag::input)) input = read_input_flag(line, options.budgets.memory);
  std::optional<Source> source;
  if (const auto text = line.value(Flag::evaluate)) source = {"=(command line)", text};
  if (!line.operands.empty()) {
    const InputFile file(line.operands[0]);
    source = {file.chunk_name(), file.read_all(with_allowance(options.budgets.memory))};
    options.script_path = line.operands[0];
    // Once a piped source has ended, the conversation goes on at the terminal, if there is one.
    if (line.operands[0] == "-" && isatty(STDOUT_FILENO) != 0 && isatty(STDIN_FILENO) == 0) {
      std::ignore = std::freopen("/dev/tty", "r", stdin);
    }
  }

  const bool interactive = isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0;
  TerminalHost host(interactive);
  Repl repl(host, options, render_options(line, STDOUT_FILENO));
  host.repl = &repl;
  const InterruptRoute<Repl, &Repl::interrupt> route(repl);
  host.write(formatted("Ember {} — .help for commands, Ctrl-D to exit\n", EMBER_VERSION));
  if (input) repl.set_input(*std::exchange(input, std::nullopt));
  if (source) repl.load(std::move(source->name), std::move(*source->text));
  converse(repl, interactive);
  repl.close();
  flush_output();
  if (line.has(Flag::stats)) write_all(STDERR_FILENO, repl.statistics());
  return repl.exit_status().value_or(0);
}

}  // namespace ember::tools
