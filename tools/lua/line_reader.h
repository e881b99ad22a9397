// The lines of the interactive mode: edited on a terminal, and otherwise read from stdin and
// echoed.
#pragma once

#include <string>

namespace ember::standalone {

class LineReader {
public:
  // The next line without its newline, valid until the next call; or null at the end of the input.
  const std::string* read(const char* prompt);

private:
  bool read_edited(const char* prompt);
  bool read_plain(const char* prompt);

  std::string line_;
};

}  // namespace ember::standalone
