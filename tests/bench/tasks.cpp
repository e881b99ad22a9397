// Measures tasks: the memory of paused ones, the cost of a pause, and how far a time slice
// overruns.
#include <ember/engine.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <fstream>

namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

struct Place {
  const char* name;
  const char* source;
};

// Where a task pauses. Under a library function, it keeps its C++ stack.
constexpr std::array places = {
    Place{"a loop", "local n = 0 while true do n = n + 1 end"},
    Place{"pcall in a coroutine", "coroutine.wrap(pcall)(function() while true do end end)"},
    Place{"a sort callback", "table.sort({1, 2}, function() while true do end end)"},
};

constexpr std::array workloads = {
    Place{"arithmetic", "local x = 0.5 while true do x = math.sin(x) + x % 3 end"},
    Place{"calls", "local function f(n) return n < 2 and n or f(n - 1) + f(n - 2) end f(90)"},
    Place{"allocation", "local t = {} for i = 1, 1e18 do t[i % 1000] = {i, ('%d'):format(i)} end"},
    Place{"sorting", R"(
      local t = {}
      while true do
        for i = 1, 5000 do t[i] = math.random(1e6) end
        table.sort(t, function(a, b) return a < b end)
      end)"},
};

const ember::EngineOptions unlimited{.limits = {.instructions = 1ULL << 60, .memory = 4ULL << 30}};

// Page tables count too, since stacks that are far apart need many.
double megabytes_held() {
  std::ifstream status("/proc/self/status");
  double kibibytes = 0;
  for (std::string word; status >> word;) {
    if (double amount = 0; (word == "VmRSS:" || word == "VmPTE:") && status >> amount)
      kibibytes += amount;
  }
  return kibibytes * 1024 / 1e6;
}

// The best turn of half a second's. Each task gets the shortest slice there is.
double nanoseconds_to_pause(const std::vector<ember::Task>& tasks) {
  const std::size_t rounds = std::max<std::size_t>(5000 / tasks.size(), 1);
  std::chrono::duration<double, std::nano> best = 1h;
  for (const Clock::time_point end = Clock::now() + 500ms; Clock::now() < end;) {
    const Clock::time_point start = Clock::now();
    for (std::size_t round = 0; round < rounds; ++round) {
      for (const ember::Task& task : tasks) task.run({.instructions = 0});
    }
    best = std::min<decltype(best)>(best, Clock::now() - start);
  }
  return best.count() / static_cast<double>(rounds * tasks.size());
}

void measure_pauses(const Place& place) {
  ember::Engine engine(unlimited);
  const ember::Handle function = engine.load(place.source);
  std::vector<ember::Task> tasks;
  std::printf("%-22s", place.name);
  for (const std::size_t count : {1, 1000, 100'000}) {
    while (tasks.size() < count) tasks.emplace_back(function).run({.instructions = 100});
    std::printf(" %12.0f", nanoseconds_to_pause(tasks));
  }
  std::printf(" %12.0f\n", megabytes_held());
  std::fflush(stdout);
  _exit(0);
}

long preemptions() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_nivcsw;
}

// A slice in which the system ran another process says nothing of Ember, and is left out.
void measure_overrun(const Place& workload) {
  constexpr auto slice = 500us;
  ember::Engine engine(unlimited);
  const ember::Task task(engine.load(workload.source));
  std::vector<double> overruns;
  while (overruns.size() < 1000) {
    const long before = preemptions();
    const Clock::time_point end = Clock::now() + slice;
    task.run({.time = slice});
    const std::chrono::duration<double, std::micro> overrun = Clock::now() - end;
    if (preemptions() == before) overruns.push_back(overrun.count());
  }
  std::ranges::sort(overruns);
  std::printf("%-22s %12.1f %12.1f %12.1f\n", workload.name, overruns[500], overruns[990],
              overruns.back());
}

}  // namespace

int main() {
  std::printf("%-22s %12s %12s %12s %12s\n", "ns to resume and pause", "1 task", "of 1,000",
              "of 100,000", "MB for all");
  std::fflush(stdout);
  for (const Place& place : places) {
    // A process for each, so that none is charged for memory that an earlier one freed.
    if (fork() == 0) measure_pauses(place);
    if (int status = 0; wait(&status) < 0 || status != 0) return 1;
  }
  std::printf("\n%-22s %12s %12s %12s\n", "us past a 500 us slice", "median", "99%", "worst");
  for (const Place& workload : workloads) measure_overrun(workload);
}
