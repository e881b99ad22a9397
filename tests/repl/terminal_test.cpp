// `ember repl` behind a real pseudo-terminal. EMBER names the driver.
#include <poll.h>
#include <pty.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utmp.h>

#include <array>
#include <boost/test/unit_test.hpp>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <string>
#include <utility>

namespace {

class Terminal {
public:
  Terminal() {
    const winsize window{24, 80, 0, 0};
    BOOST_REQUIRE(openpty(&master_, &slave_, nullptr, nullptr, &window) == 0);
    close(mkstemp(history_.data()));
    original_ = settings();
    start();
  }
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() {
    if (child_ > 0 && kill(child_, SIGKILL) == 0) waitpid(child_, nullptr, 0);
    close(master_);
    close(slave_);
    unlink(history_.c_str());
    unlink(settings_path().c_str());
  }

  void start(const char* subcommand = nullptr, std::string_view banner = "Ctrl-D to exit") {
    const char* driver = std::getenv("EMBER");
    BOOST_REQUIRE(driver != nullptr);
    child_ = fork();
    if (child_ == 0) {
      login_tty(slave_);
      setenv("EMBER_HISTORY", history_.c_str(), 1);
      setenv("EDITRC", settings_path().c_str(), 1);
      setenv("TERM", "xterm", 1);
      setenv("LC_ALL", "C", 1);
      setenv("PAGER", "echo paged; wc -l", 1);
      setenv("EDITOR", "sed -i s/old/new/", 1);
      unsetenv("NO_COLOR");
      execl(driver, driver, subcommand, nullptr);
      _exit(127);
    }
    await(std::string(banner) + "\r\n> ");
  }

  // Keys typed while the terminal is not yet in libedit's hands would be echoed and edited by the
  // kernel, so this waits for that.
  void type(std::string_view keys) {
    for (int tries = 0; (settings().c_lflag & ICANON) != 0 && tries < patience; ++tries)
      usleep(1000);
    press(keys);
  }
  void press(std::string_view keys) const {
    BOOST_REQUIRE(write(master_, keys.data(), keys.size()) == static_cast<ssize_t>(keys.size()));
  }

  // Reads until the text has appeared, and forgets the screen up to there.
  void await(std::string_view text) {
    while (screen_.find(text) == std::string::npos) {
      pollfd input{master_, POLLIN, 0};
      std::array<char, 4096> buffer{};
      BOOST_REQUIRE_MESSAGE(
          poll(&input, 1, patience) == 1 && read(master_, buffer.data(), buffer.size() - 1) > 0,
          "waited for `" << text << "`, saw `" << screen_ << "`");
      screen_ += buffer.data();
    }
    screen_.erase(0, screen_.find(text) + text.size());
  }

  void enter(std::string_view keys, const std::string& result) {
    type(keys);
    await("\n" + result + "\r\n> ");
  }

  // Ctrl-C does nothing until the editor is asleep, waiting for a key.
  void cancel() {
    type("");
    usleep(100'000);
    press("\x03");
    await("\n> ");
  }

  int leave(std::string_view keys) {
    type(keys);
    int status = 0;
    waitpid(std::exchange(child_, 0), &status, 0);
    const termios now = settings();
    BOOST_CHECK(now.c_lflag == original_.c_lflag && now.c_iflag == original_.c_iflag &&
                now.c_oflag == original_.c_oflag &&
                std::memcmp(now.c_cc, original_.c_cc, NCCS) == 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
  }

  void terminate() {
    type("");
    kill(child_, SIGTERM);
  }

  void restart_with_settings(const char* text) {
    BOOST_CHECK_EQUAL(leave(".exit\r"), 0);
    std::ofstream(settings_path()) << text;
    start();
  }

protected:
  std::string history_ = "/tmp/ember-history-XXXXXX";

private:
  static constexpr int patience = 30'000;  // Milliseconds.

  std::string settings_path() const { return history_ + ".editrc"; }

  termios settings() const {
    termios now{};
    tcgetattr(master_, &now);
    return now;
  }

  int master_ = -1;
  int slave_ = -1;
  pid_t child_ = 0;
  termios original_{};
  std::string screen_;
};

BOOST_FIXTURE_TEST_SUITE(terminal, Terminal)

BOOST_AUTO_TEST_CASE(arrows_edit_and_history_outlives_the_session) {
  enter("6 * 7\033[D\033[D\033[D\033[D0\r", "420");
  enter("1 + 1\r", "2");
  enter("\033[A\033[A + 1\r", "421");
  BOOST_CHECK_EQUAL(leave("\x04"), 0);
  start();
  enter("\033[A\r", "421");
  enter(
      "\x12"
      "1 + 1\r",
      "2");
}

BOOST_AUTO_TEST_CASE(tab_completes_and_lists) {
  type("stri\t");
  await("ng");
  type(".up\t");
  await("per");
  enter("('a')\r", "A");
  type("math.max\t");
  await("maxinteger");
}

BOOST_AUTO_TEST_CASE(pasted_tabs_stay_tabs) {
  enter("local\tas\t=\t'a\tb'\ras:byte(2)\r", "9");
  enter("s = [[\r\t \tstri\t]]\rs == '\\t \\tstri\\t'\r", "true");
}

BOOST_AUTO_TEST_CASE(settings_keep_completion_unless_they_rebind_it) {
  for (const char* text : {"bind -v\n", "# Emacs's keys\n\nember:bind -e\n"}) {
    restart_with_settings(text);
    type("stri\t");
    await("ng");
    enter(".len 'ab'\r", "2");
  }
  restart_with_settings("bind -v\nbind ^I ed-move-to-beg\n");
  enter("2\t4\r", "42");
  enter("13\033i2\r", "123");
}

BOOST_AUTO_TEST_CASE(history_changes_no_mode_and_replaces_no_other_file) {
  namespace fs = std::filesystem;
  const auto mode = [&] { return static_cast<int>(fs::status(history_).permissions()); };
  fs::remove(history_);
  enter("1\r", "1");
  BOOST_CHECK_EQUAL(mode(), 0600);
  fs::permissions(history_, fs::perms(0664));
  enter("2\r", "2");
  BOOST_CHECK_EQUAL(mode(), 0664);

  std::ofstream(history_) << "notes\n";
  enter("3\r", "3");
  BOOST_CHECK_EQUAL(fs::file_size(history_), 6);

  fs::remove(history_);
  BOOST_REQUIRE(mkfifo(history_.c_str(), 0400) == 0);
  enter("4\r", "4");
  BOOST_CHECK_EQUAL(mode(), 0400);
}

BOOST_AUTO_TEST_CASE(a_pasted_function_and_utf8_arrive_whole) {
  enter("function size(s)\r\tlocal n = utf8.len(s)\r\treturn n\rend\rsize 'é日本'\r", "3");
  enter("'é日x\x7F\x7F'\r", "é");
}

BOOST_AUTO_TEST_CASE(control_c_clears_input_or_interrupts) {
  cancel();
  type("half a line");
  await("half a line");
  cancel();
  type("function f()\r");
  await(">> ");
  cancel();
  enter(".limits instructions=none\r", "instructions: none  memory: 2,147,483,648  depth: 200,000");
  type("x = 5 print(x * 111) while true do end\r");
  await("555");
  press("\x03");
  await("interrupted");
  await("\n> ");
  enter("x\r", "5");
  type("print(x * 222) io.read()\r");
  await("1110");
  usleep(100'000);
  press("\x03");
  await("interrupted");
}

BOOST_AUTO_TEST_CASE(long_output_is_paged_and_errors_are_coloured) {
  enter(".tokens 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\r", "paged\r\n30");
  type("error 'x'\r");
  await("\033[1;31merror:");
}

BOOST_AUTO_TEST_CASE(edit_uses_the_editor) {
  enter("'old'\r", "old");
  enter(".edit\r", "new");
}

BOOST_AUTO_TEST_CASE(the_standalone_interpreter_edits_lines_too) {
  BOOST_CHECK_EQUAL(leave("\x04"), 0);
  start("lua", "PUC-Rio");
  enter("6 * 7\033[D\033[D\033[D\033[D0\r", "420");
  enter("\033[A + 1\r", "421");
  enter("#'é\t日', os.setlocale()\r", "6\tC");
  type("print(111 * 5) while true do end\r");
  await("555");
  press("\x03");
  await("interrupted!");
  await("\n> ");
  BOOST_CHECK_EQUAL(leave("\x04"), 0);
}

BOOST_AUTO_TEST_CASE(every_way_out_restores_the_terminal) {
  BOOST_CHECK_EQUAL(leave(".exit\r"), 0);
  start();
  BOOST_CHECK_EQUAL(leave("os.exit(3)\r"), 3);
  start();
  terminate();
  BOOST_CHECK_EQUAL(leave(""), -SIGTERM);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
