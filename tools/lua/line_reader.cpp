// libedit is loaded only once a terminal needs it. Linked in, it and its own libraries would double
// the start-up of every script, and its `readline` would stand in for the one that a module wants.
#include "lua/line_reader.h"

#include <dlfcn.h>
#include <editline/readline.h>
#include <unistd.h>

#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "support/descriptor.h"

namespace ember::standalone {
namespace {

template <typename Pointer>
Pointer from_libedit(const char* name) {
  static void* const library = dlopen(EMBER_LIBEDIT, RTLD_NOW | RTLD_LOCAL);
  void* symbol = library != nullptr ? dlsym(library, name) : nullptr;
  if (symbol == nullptr) {
    std::fprintf(stderr, "ember-lua: cannot load %s, which edits lines\n", EMBER_LIBEDIT);
    std::exit(EXIT_FAILURE);
  }
  return reinterpret_cast<Pointer>(symbol);
}

#define EMBER_FROM_LIBEDIT(name) (*from_libedit<decltype(&(name))>(#name))

void start_libedit() {
  EMBER_FROM_LIBEDIT(rl_readline_name) = "lua";
  EMBER_FROM_LIBEDIT(rl_initialize)();
  // A pasted tab is part of the program.
  EMBER_FROM_LIBEDIT(rl_bind_key)('\t', &EMBER_FROM_LIBEDIT(rl_insert));
}

}  // namespace

const std::string* LineReader::read(const char* prompt) {
  const bool is_terminal = isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0;
  flush_stream(stdout);
  return (is_terminal ? read_edited(prompt) : read_plain(prompt)) ? &line_ : nullptr;
}

bool LineReader::read_edited(const char* prompt) {
  // libedit drops what its locale cannot decode. The script's own locale is put back afterwards.
  const std::string scripts_locale = std::setlocale(LC_CTYPE, nullptr);
  std::setlocale(LC_CTYPE, "C.UTF-8");
  [[maybe_unused]] static const bool started = (start_libedit(), true);
  char* typed = EMBER_FROM_LIBEDIT(readline)(prompt);
  const bool has_line = typed != nullptr;
  if (has_line) line_ = typed;
  if (has_line && !line_.empty()) EMBER_FROM_LIBEDIT(add_history)(typed);
  std::free(typed);
  std::setlocale(LC_CTYPE, scripts_locale.c_str());
  return has_line;
}

// Through stdio, so that an entry which reads stdin gets the line after it.
bool LineReader::read_plain(const char* prompt) {
  write_stream(stdout, prompt);
  flush_stream(stdout);
  line_.clear();
  int byte = 0;
  while ((byte = std::getchar()) != EOF && byte != '\n') line_ += static_cast<char>(byte);
  if (byte == EOF && line_.empty()) return false;
  if (line_.ends_with('\r')) line_.pop_back();
  if (isatty(STDIN_FILENO) == 0) write_stream(stdout, line_ + '\n');
  return true;
}

}  // namespace ember::standalone
