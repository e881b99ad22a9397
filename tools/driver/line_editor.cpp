// Sets libedit up, and gives it Tab completion.
#include "driver/line_editor.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <cstdlib>

#include "support/format.h"

namespace ember::tools {
namespace {

constexpr int history_size = 1000;
constexpr std::size_t longest_remembered_line = 4096;

std::string history_path() {
  if (const char* path = std::getenv("EMBER_HISTORY")) return path;
  const char* home = std::getenv("HOME");
  return home != nullptr ? formatted("{}/.ember_history", home) : "";
}

std::string in_columns(const std::vector<std::string>& names) {
  winsize window{};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
  std::size_t width = 0;
  for (const std::string& name : names) width = std::max(width, name.size() + 2);
  const std::size_t columns =
      std::max<std::size_t>(1, (window.ws_col != 0 ? window.ws_col : 80) / width);
  std::string text;
  for (std::size_t index = 0; index < names.size(); ++index) {
    append_formatted(text, "{}{:<{}}", index % columns == 0 ? "\n" : "", names[index], width);
  }
  return text + "\n";
}

}  // namespace

LineEditor::LineEditor(Completer completer)
    : completer_(std::move(completer)), history_path_(history_path()), history_(history_init()) {
  // Source is UTF-8 whatever the locale says, and libedit drops what its locale cannot decode.
  std::setlocale(LC_CTYPE, "C.UTF-8");
  HistEvent event;
  history(history_, &event, H_SETSIZE, history_size);
  history(history_, &event, H_SETUNIQUE, 1);
  history(history_, &event, H_LOAD, history_path_.c_str());

  editor_ = el_init("ember", stdin, stdout, stderr);
  el_set(editor_, EL_CLIENTDATA, this);
  el_set(editor_, EL_PROMPT, prompt);
  el_set(editor_, EL_EDITOR, "emacs");
  el_set(editor_, EL_SIGNAL, 1);
  el_set(editor_, EL_HIST, history, history_);
  el_set(editor_, EL_ADDFN, "ember-complete", "Complete a name", on_tab);
  for (const auto& [key, action] : {std::pair{"^I", "ember-complete"},
                                    {"^R", "em-inc-search-prev"},
                                    {"^W", "ed-delete-prev-word"},
                                    {"\\e[3~", "ed-delete-next-char"},
                                    {"\\e[1~", "ed-move-to-beg"},
                                    {"\\e[4~", "ed-move-to-end"},
                                    {"\\e[1;5C", "em-next-word"},
                                    {"\\e[1;5D", "ed-prev-word"}}) {
    el_set(editor_, EL_BIND, key, action, nullptr);
  }
  el_source(editor_, nullptr);
}

LineEditor::~LineEditor() {
  el_end(editor_);
  history_end(history_);
}

TypedLine LineEditor::read(std::string_view prompt) {
  prompt_ = prompt;
  int count = 0;
  errno = 0;
  const char* line = el_gets(editor_, &count);
  if (line == nullptr)
    return {count < 0 && errno == EINTR ? TypedLine::cancelled : TypedLine::ended};
  std::string text = line;
  if (text.ends_with('\n')) text.pop_back();
  remember(text);
  return {TypedLine::entered, std::move(text)};
}

// The file is read again first, so that two REPLs do not undo each other's history.
void LineEditor::remember(const std::string& line) {
  if (line.find_first_not_of(' ') == std::string::npos || line.size() > longest_remembered_line)
    return;
  HistEvent event;
  history(history_, &event, H_ENTER, line.c_str());
  History* stored = history_init();
  history(stored, &event, H_SETSIZE, history_size);
  history(stored, &event, H_SETUNIQUE, 1);
  history(stored, &event, H_LOAD, history_path_.c_str());
  history(stored, &event, H_ENTER, line.c_str());
  history(stored, &event, H_SAVE, history_path_.c_str());
  history_end(stored);
}

LineEditor& LineEditor::of(EditLine* editor) {
  void* self = nullptr;
  el_get(editor, EL_CLIENTDATA, &self);
  return *static_cast<LineEditor*>(self);
}

char* LineEditor::prompt(EditLine* editor) { return of(editor).prompt_.data(); }

unsigned char LineEditor::on_tab(EditLine* editor, int /*key*/) {
  const LineInfo* info = el_line(editor);
  const std::string_view line(info->buffer, info->cursor);
  // With nothing to complete, as in pasted code, a tab indents.
  if (line.empty() || line.ends_with(' ')) {
    return el_insertstr(editor, "  ") == 0 ? CC_REFRESH : CC_ERROR;
  }
  const auto [typed, names] = of(editor).completer_(line);
  if (names.empty()) return CC_ERROR;
  std::string_view common = names[0];
  for (const std::string& name : names) {
    while (!name.starts_with(common)) common.remove_suffix(1);
  }
  if (common.size() > typed) {
    return el_insertstr(editor, std::string(common.substr(typed)).c_str()) == 0 ? CC_REFRESH
                                                                                : CC_ERROR;
  }
  if (names.size() == 1) return CC_NORM;
  std::fputs(in_columns(names).c_str(), stdout);
  return CC_REDISPLAY;
}

}  // namespace ember::tools
