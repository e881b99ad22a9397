// Sets libedit up, and gives it Tab completion.
#include "driver/line_editor.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <cstdlib>
#include <fstream>
#include <span>

#include "common/files.h"
#include "support/format.h"

namespace ember::tools {
namespace {

constexpr int history_size = 1000;
constexpr std::size_t longest_remembered_line = 4096;

// The file that the variable names, or else the one of that name in the home folder.
std::string users_file(const char* variable, std::string_view name) {
  if (const char* path = std::getenv(variable)) return path;
  const char* home = std::getenv("HOME");
  return home != nullptr ? formatted("{}/{}", home, name) : "";
}

History* new_history() {
  History* lines = history_init();
  HistEvent event;
  history(lines, &event, H_SETSIZE, history_size);
  history(lines, &event, H_SETUNIQUE, 1);
  return lines;
}

// False if the path holds anything but history, such as a device or a file of the user's own.
bool load_history(History* lines, const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return errno == ENOENT;
  HistEvent event;
  return S_ISREG(status.st_mode) &&
         (status.st_size == 0 || history(lines, &event, H_LOAD, path.c_str()) >= 0);
}

// libedit changes the mode of whatever it saves to, so it gets a file in memory.
void save_history(History* lines, const std::string& path) {
  const InputFile copy("", "");
  HistEvent event;
  if (history(lines, &event, H_SAVE, formatted("/proc/self/fd/{}", copy.descriptor()).c_str()) <
      0) {
    return;
  }
  close(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  std::ofstream(path) << copy.read_all();
}

// Nobody types the next key this soon, so the text is being pasted.
bool more_keys_follow() {
  constexpr int milliseconds = 10;
  pollfd input{STDIN_FILENO, POLLIN, 0};
  return poll(&input, 1, milliseconds) == 1;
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
    : completer_(std::move(completer)),
      history_path_(users_file("EMBER_HISTORY", ".ember_history")),
      history_(new_history()) {
  // Source is UTF-8 whatever the locale says, and libedit drops what its locale cannot decode.
  std::setlocale(LC_CTYPE, "C.UTF-8");
  load_history(history_, history_path_);

  editor_ = el_init("ember", stdin, stdout, stderr);
  el_set(editor_, EL_CLIENTDATA, this);
  el_set(editor_, EL_PROMPT, prompt);
  el_set(editor_, EL_EDITOR, "emacs");
  el_set(editor_, EL_SIGNAL, 1);
  el_set(editor_, EL_HIST, history, history_);
  el_set(editor_, EL_ADDFN, "ember-complete", "Complete a name", on_tab);
  bind_keys();
  read_settings();
}

void LineEditor::bind_keys() {
  const char* style = nullptr;
  el_get(editor_, EL_EDITOR, &style);
  for (const auto& [key, action] : {std::pair{"^I", "ember-complete"},
                                    {"^R", "em-inc-search-prev"},
                                    {"^W", "ed-delete-prev-word"},
                                    {"\\e[3~", "ed-delete-next-char"},
                                    {"\\e[1~", "ed-move-to-beg"},
                                    {"\\e[4~", "ed-move-to-end"},
                                    {"\\e[1;5C", "em-next-word"},
                                    {"\\e[1;5D", "ed-prev-word"}}) {
    // In vi, Escape must act at once, and so can begin no sequence.
    if (*key == '^' || std::string_view(style) != "vi")
      el_set(editor_, EL_BIND, key, action, nullptr);
  }
}

// `bind -v` and `bind -e` reset every key. So this does what `el_source` would, but binds Ember's
// keys again after such a line, where the user's later lines can still change them.
void LineEditor::read_settings() {
  std::ifstream settings(users_file("EDITRC", ".editrc"));
  Tokenizer* tokenizer = tok_init(nullptr);
  for (std::string line; std::getline(settings, line); tok_reset(tokenizer)) {
    int count = 0;
    const char** words = nullptr;
    if (tok_str(tokenizer, line.c_str(), &count, &words) != 0 || count == 0) continue;
    if (words[0][0] == '#') continue;
    const std::string_view command = words[0];
    const bool resets_keys =
        (command == "bind" || command == "ember:bind") &&
        std::ranges::any_of(std::span(words, count),
                            [](std::string_view word) { return word == "-v" || word == "-e"; });
    el_parse(editor_, count, words);
    if (resets_keys) bind_keys();
  }
  tok_end(tokenizer);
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
  History* stored = new_history();
  if (load_history(stored, history_path_)) {
    history(stored, &event, H_ENTER, line.c_str());
    save_history(stored, history_path_);
  }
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
  // A tab stands for itself in pasted text, and where there is nothing to complete.
  if (line.empty() || line.ends_with(' ') || line.ends_with('\t') || more_keys_follow()) {
    return el_insertstr(editor, "\t") == 0 ? CC_REFRESH : CC_ERROR;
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
