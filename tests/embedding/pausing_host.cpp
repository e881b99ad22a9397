// pausing-host ENGINE SEED SCRIPT: runs a script straight through, and then as a task that is
// paused at points that the seed picks. Both must print the same, and count the same instructions.
#include <ember/engine.h>

#include <fstream>
#include <iostream>
#include <random>
#include <sstream>

namespace {

// It runs in the pauses, and uses whatever a paused task might wrongly rely on.
constexpr const char* neighbour_source = R"(
  local function deep(n) return n > 0 and 1 + deep(n - 1) or 0 end
  while true do
    pcall(error, {})
    table.sort({3, 1, 2}, function(a, b) return a < b end)
    string.gsub("some text", "%a+", function(word) return word:rep(deep(9)) end)
    coroutine.wrap(pcall)(coroutine.yield)
  end)";

struct Run {
  std::string output;
  std::uint64_t instructions = 0;
  std::uint64_t pauses = 0;
};

ember::EngineOptions options_for(std::string_view name) {
  ember::EngineOptions options{.limits = {.instructions = std::nullopt, .memory = 1 << 30}};
  options.runner = name == "walker" ? ember::Runner::tree_walker : ember::Runner::vm;
  options.jit = name != "no-jit";
  if (name == "jit-0") options.jit_threshold = 0;
  return options;
}

enum class Slices : std::uint8_t { none, brief, long_enough_for_the_jit, timed };

// Compiled code leaves the last 8,192 instructions of a slice to the interpreter. Only a slice of
// time ends while it is running.
ember::Slice random_slice(Slices slices, std::mt19937_64& random) {
  if (slices == Slices::timed) return {.time = std::chrono::microseconds(random() % 30)};
  const std::uint64_t bound = std::uint64_t{1} << random() % 12;
  return slices == Slices::brief ? ember::Slice{random() % bound}
                                 : ember::Slice{8192 + random() % 8192};
}

Run run(const ember::EngineOptions& options, const std::string& source, Slices slices,
        std::mt19937_64& random) {
  Run result;
  ember::Engine engine(options);
  engine.capture_output([&](std::string_view text) { result.output += text; });
  const ember::Handle main = engine.load(source);
  if (slices == Slices::none) {
    main.call();
    result.instructions = engine.counters().instructions;
    return result;
  }
  const ember::Task task(main);
  const ember::Task neighbour(engine.load(neighbour_source));
  while (task.run(random_slice(slices, random)) == ember::TaskStatus::paused) {
    if (++result.pauses % 4 == 0) neighbour.run({.instructions = 40});
  }
  result.instructions = task.instructions();
  return result;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  std::ostringstream source;
  source << std::ifstream(argv[3]).rdbuf();
  std::mt19937_64 random(std::stoull(argv[2]));
  const Run straight = run(options_for(argv[1]), source.str(), Slices::none, random);
  std::cout << straight.instructions << " instructions";
  bool agree = !straight.output.empty();
  for (const Slices slices : {Slices::brief, Slices::long_enough_for_the_jit, Slices::timed}) {
    const Run paused = run(options_for(argv[1]), source.str(), slices, random);
    std::cout << "; " << paused.instructions << " with " << paused.pauses << " pauses";
    agree = agree && paused.pauses > 0 && paused.output == straight.output &&
            paused.instructions == straight.instructions;
  }
  std::cout << (agree ? ": the same output and count\n" : ": they differ\n");
  return agree ? 0 : 1;
}
