// The entries that succeeded, as one script for `.save`.
#pragma once

#include <cstddef>
#include <cstdio>
#include <memory>
#include <string>

#include "repl/entry.h"

namespace ember {

class ReplScript {
public:
  // An entry as statements that others can follow.
  struct Part {
    std::string text;
    std::size_t locals = 0;
    bool has_label = false;
  };

  // Call it before the entry's tree is rewritten.
  static Part part_for(const ReplEntry& entry);

  void add(const Part& part);
  std::string text() const;

private:
  struct Closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  // A file, so that a long session takes no more memory than a short one.
  std::unique_ptr<std::FILE, Closer> file_{std::tmpfile()};
  std::size_t locals_ = 0;
  bool has_label_ = false;
  std::size_t open_functions_ = 0;
};

}  // namespace ember
