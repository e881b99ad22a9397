// A thread of its own redraws the line, so the workers only count.
#include "policy/progress_line.h"

#include <unistd.h>

#include <chrono>
#include <cstdio>

#include "support/format.h"
#include "support/text.h"

namespace ember::tools {
namespace {

void show_until(const std::future<void>& finished, const policy::Progress& progress,
                std::size_t file_count) {
  constexpr std::chrono::milliseconds interval(200);
  std::string line;  // It never gets shorter, so each covers the one before.
  while (finished.wait_for(interval) == std::future_status::timeout) {
    line = formatted("files: {} of {}  documents judged: {}", grouped_digits(progress.files),
                     grouped_digits(file_count), grouped_digits(progress.documents));
    std::fprintf(stderr, "\r%s", line.c_str());
  }
  if (!line.empty()) std::fprintf(stderr, "\r%*s\r", static_cast<int>(line.size()), "");
}

}  // namespace

ProgressLine::ProgressLine(const policy::Progress& progress, std::size_t file_count) {
  if (isatty(STDERR_FILENO) == 0) return;
  thread_ = std::thread(show_until, finished_.get_future(), std::cref(progress), file_count);
}

ProgressLine::~ProgressLine() {
  if (!thread_.joinable()) return;
  finished_.set_value();
  thread_.join();
}

}  // namespace ember::tools
