// Profiles and coverage for a command that runs scripts: from its flags to its files and reports.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "engine/options.h"
#include "profiler/profiler.h"

namespace ember::tools {

class Measurements {
public:
  // Each path is that of a file to write. A profile's may be empty, for the report alone.
  struct Request {
    bool is_empty() const { return !profile && !allocations && !coverage && !perf_map; }

    std::optional<std::string> profile{};
    std::optional<std::string> allocations{};
    std::optional<std::string> coverage{};
    bool perf_map = false;
  };

  // Sets up `options` for a session that runs on this thread. A file that could not be written, or
  // whose contents would be lost, is a usage error now, before any work is done.
  Measurements(Request request, SessionOptions& options);

  // Writes the files, and the reports on stderr.
  void finish() const;

private:
  void finish_profile(const std::optional<std::string>& path, profiler::Quantity quantity) const;
  void finish_coverage() const;

  Request request_;
  std::string folder_;
  std::shared_ptr<profiler::Profiler> profiler_;
  std::shared_ptr<coverage::Coverage> coverage_;
  std::optional<profiler::Profiler::Activation> activation_;
};

}  // namespace ember::tools
