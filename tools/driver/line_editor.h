// Line editing, search, completion and lasting history, through libedit.
#pragma once

#include <histedit.h>

#include <functional>
#include <string>
#include <string_view>

#include "repl/repl.h"

namespace ember::tools {

struct TypedLine {
  enum Kind : std::uint8_t { entered, cancelled, ended } kind;
  std::string text{};
};

class LineEditor {
public:
  using Completer = std::function<Completions(std::string_view line)>;

  explicit LineEditor(Completer completer);
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;
  ~LineEditor();

  TypedLine read(std::string_view prompt);

private:
  static LineEditor& of(EditLine* editor);
  static char* prompt(EditLine* editor);
  static unsigned char on_tab(EditLine* editor, int key);
  void bind_keys();
  void read_settings();
  void remember(const std::string& line);

  Completer completer_;
  std::string prompt_;
  std::string history_path_;
  History* history_;
  EditLine* editor_;
};

}  // namespace ember::tools
