// An event loop whose scripts await timers. To a script, `sleep` is an ordinary call.
//     c++ -std=c++20 event_loop.cpp $(pkg-config --cflags --libs ember)
#include <ember/engine.h>

#include <cstdio>
#include <deque>
#include <map>
#include <thread>

using namespace std::chrono_literals;

constexpr const char* source = R"lua(
  spawn(function()
    for count = 1, 3 do
      sleep(20)
      print(now(), "tick " .. count)
    end
  end)

  -- A script can wait anywhere, even where Lua cannot yield.
  spawn(function()
    local page = ("$user has $unread messages"):gsub("%$(%a+)", fetch)
    print(now(), page)
    local _, problem = pcall(fetch, "password")
    print(now(), problem)
  end)

  local alarm = spawn(function() sleep(50) print(now(), "too late") end)
  sleep(35)
  alarm:cancel()
  print(now(), "cancelled the alarm")
)lua";

class EventLoop {
public:
  std::chrono::milliseconds now() const { return now_; }
  void start(const ember::Task& task) { ready_.push_back(task); }

  // `settle` resolves or rejects the promise, and so gives the tasks that can go on.
  using Settle = std::function<std::vector<ember::Task>(const ember::Promise&)>;
  ember::Promise after(std::chrono::milliseconds delay, Settle settle) {
    return timers_.emplace(now_ + delay, Timer{{}, std::move(settle)})->second.promise;
  }

  void run() {
    const auto start_time = std::chrono::steady_clock::now();
    for (run_ready_tasks(); !timers_.empty(); run_ready_tasks()) {
      const auto next = timers_.extract(timers_.begin());
      now_ = next.key();
      std::this_thread::sleep_until(start_time + now_);
      for (const ember::Task& task : next.mapped().settle(next.mapped().promise)) start(task);
    }
  }

private:
  struct Timer {
    ember::Promise promise;
    Settle settle;
  };

  // A task that computes for long goes to the back of the queue.
  void run_ready_tasks() {
    for (; !ready_.empty(); ready_.pop_front()) {
      const ember::Task task = ready_.front();
      try {
        if (!task.is_done() && task.run({.instructions = 10'000}) == ember::TaskStatus::paused)
          start(task);
      } catch (const ember::Error& error) {
        std::fputs(error.render().c_str(), stderr);
      }
    }
  }

  std::chrono::milliseconds now_{0};  // When the latest timer was due.
  std::deque<ember::Task> ready_;
  std::multimap<std::chrono::milliseconds, Timer> timers_;
};

int main() {
  ember::Engine engine;
  EventLoop loop;
  engine.define("now", [&] { return loop.now().count(); });
  engine.define("sleep", [&](unsigned milliseconds) {
    return loop.after(milliseconds * 1ms,
                      [](const ember::Promise& promise) { return promise.resolve(); });
  });

  // It stands for a request to a database.
  const std::map<std::string, std::string> rows = {{"user", "Ada"}, {"unread", "3"}};
  engine.define("fetch", [&](const std::string& key) {
    return loop.after(15ms, [&rows, key](const ember::Promise& promise) {
      return rows.contains(key) ? promise.resolve(rows.at(key)) : promise.reject("no row " + key);
    });
  });

  engine.define_class<ember::Task>("Task", {{"cancel", &ember::Task::cancel}});
  engine.define("spawn", [&](const ember::Handle& function) {
    ember::Task task(function);
    loop.start(task);
    return task;
  });

  loop.start(ember::Task(engine.load(source, "main")));
  loop.run();
}
