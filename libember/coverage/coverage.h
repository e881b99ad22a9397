// The coverage of one session: which chunks are counted, and which files they stand for. Start here
// to read this folder; vm/probes.h has how the counting is done.
#pragma once

#include <deque>
#include <memory>
#include <unordered_map>

#include "coverage/instrument.h"

namespace ember {
class Heap;
}

namespace ember::coverage {

class Coverage {
public:
  // A file's chunk is named "@path". A host's is named "=name", and may have no file.
  enum class Chunks : std::uint8_t { files, files_and_named };
  explicit Coverage(Chunks chunks) : chunks_(chunks) {}

  // Gives the program to run in place of this one. Its counters are kept to the end, and so stay
  // charged to the heap. It may collect.
  std::shared_ptr<const Program> instrument(Heap& heap, std::shared_ptr<const Program> program);
  // Adds all that has been counted so far.
  void add_to(Tracefile& tracefile);

  Probes probes;

private:
  struct Chunk {
    std::string path;  // Absolute for a file, since the working folder may change.
    std::shared_ptr<const InstrumentedProgram> instrumented;
  };

  const Chunks chunks_;
  std::deque<Chunk> loaded_;
  // By path and bytecode, so that a chunk that is loaded again and again takes no more memory.
  std::unordered_map<std::string, const Chunk*> known_;
};

}  // namespace ember::coverage
