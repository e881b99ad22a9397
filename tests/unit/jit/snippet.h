// Runs a piece of Lua with the JIT on, and keeps the IR of the last code that was compiled.
#pragma once

#include <boost/test/unit_test.hpp>

#include "engine/session.h"
#include "jit/compiler.h"
#include "runtime/operations.h"

namespace ember::jit::testing {

inline boost::test_tools::assertion_result has_jit(boost::unit_test::test_unit_id /*test*/) {
  return processor_is_supported();
}

class Snippet {
public:
  // The source returns a string or a number. `without` is as for --jit-without.
  explicit Snippet(std::string_view source, std::string without = "", SessionOptions options = {}) {
    options.jit_threshold = options.jit_threshold.value_or(20);
    options.jit_without = std::move(without);
    options.on_compiled = [this](const Listing& listing) {
      ++compilations;
      lines_.clear();
      for (const Listing::Line& line : listing.lines) {
        lines_.push_back(line.ir);
        // A label lists its phis. Each gets a line here, so that it can be counted.
        if (line.ir.starts_with('b') && line.ir.find(": v") != std::string::npos)
          lines_.insert(lines_.end(), std::count(line.ir.begin(), line.ir.end(), 'v'), "(phi)");
      }
    };
    Session session(options);
    const Completion completion = session.protect([&] {
      Thread& thread = session.thread();
      const std::size_t slot = thread.size();
      session.push_chunk(source, "=snippet", BackendKind::vm);
      thread.call(slot, 1);
      result = brief_text(thread.pop());
    });
    BOOST_TEST_REQUIRE(completion.succeeded(),
                       (completion.diagnostic ? completion.diagnostic->message : ""));
    instructions = session.statistics().instructions;
  }

  // How many lines of the IR hold this text: in all, and within the last loop.
  int count(std::string_view text) const { return count_in(0, lines_.size(), text); }
  int count_in_loop(std::string_view text) const {
    const auto [header, end] = last_loop();
    return count_in(header, end, text);
  }
  // Of the first such line.
  std::size_t position_in_loop(std::string_view text) const {
    auto [line, end] = last_loop();
    while (line < end && !holds(line, text)) ++line;
    BOOST_TEST_REQUIRE(line < end, text << " is not in the loop");
    return line;
  }

  std::string result;
  std::uint64_t instructions = 0;
  int compilations = 0;

private:
  std::pair<std::size_t, std::size_t> last_loop() const {
    BOOST_TEST_REQUIRE(!lines_.empty(), "nothing was compiled");
    std::size_t header = lines_.size() - 1;
    while (header > 0 && !holds(header, " loop:")) --header;
    BOOST_TEST_REQUIRE(header > 0, "no loop was compiled");
    const std::string jump_back =
        "jump -> " + lines_[header].substr(0, lines_[header].find(' ')) + " ";
    std::size_t end = lines_.size();
    while (end > header && !(lines_[end - 1] + " ").starts_with(jump_back)) --end;
    return {header, end};
  }
  bool holds(std::size_t line, std::string_view text) const {
    return lines_[line].find(text) != std::string::npos;
  }
  int count_in(std::size_t first, std::size_t end, std::string_view text) const {
    int total = 0;
    for (std::size_t line = first; line < end; ++line) total += holds(line, text) ? 1 : 0;
    return total;
  }

  std::vector<std::string> lines_;
};

// The same run on the interpreter alone.
inline Snippet interpreted(std::string_view source) {
  SessionOptions options;
  options.jit = false;
  return Snippet(source, "", options);
}

}  // namespace ember::jit::testing
