// Shows how far judging has got, if stderr is a terminal and it takes long enough to matter.
#pragma once

#include <future>
#include <thread>

#include "policy/judge.h"

namespace ember::tools {

class ProgressLine {
public:
  ProgressLine(const policy::Progress& progress, std::size_t file_count);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  // Erases the line.
  ~ProgressLine();

private:
  std::promise<void> finished_;
  std::thread thread_;
};

}  // namespace ember::tools
