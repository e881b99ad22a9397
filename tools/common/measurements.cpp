#include "common/measurements.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <set>

#include "common/command_line.h"
#include "common/files.h"
#include "coverage/coverage.h"
#include "support/descriptor.h"
#include "support/format.h"

namespace ember::tools {
namespace {

namespace fs = std::filesystem;

bool holds_data(const std::string& path) {
  std::error_code ignored;
  return !path.starts_with("/dev/") && fs::is_regular_file(path, ignored);
}

// The script may change the working folder, so the result is absolute.
std::string writable_path(const std::string& given) {
  if (given == "-") return "/dev/stdout";
  if (given.starts_with("/dev/")) return given;
  std::error_code error;
  const fs::path path = fs::weakly_canonical(fs::absolute(given, error), error);
  const bool exists = access(path.c_str(), F_OK) == 0;
  if (!error && fs::is_directory(path, error))
    usage_error(formatted("cannot write '{}': it is a folder", given));
  if (access(path.parent_path().c_str(), W_OK) != 0 || (exists && access(path.c_str(), W_OK) != 0))
    usage_error(formatted("cannot write '{}': {}", given, std::strerror(errno)));
  return path;
}

// As after `--profile=script.lua`, which was meant to name the script.
void refuse_to_replace_script(const std::string& path, const std::string& script_path) {
  std::error_code ignored;
  const bool is_script = path.ends_with(".lua") || path.ends_with(".ember") ||
                         path.ends_with(".embc") || fs::equivalent(path, script_path, ignored);
  if (is_script && holds_data(path))
    usage_error(formatted("writing the profile to '{}' would replace a script", path));
}

coverage::Tracefile read_tracefile(const std::string& path) {
  if (!holds_data(path)) return {};
  return {InputFile(path).read_all(), formatted("'{}'", path)};
}

// Tests that run side by side take turns at one file. That is replaced, so the lock is its
// folder's.
class FolderLock {
public:
  explicit FolderLock(const fs::path& folder)
      : descriptor_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    while (flock(descriptor_, LOCK_EX) != 0 && errno == EINTR) {
    }
  }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock() { close(descriptor_); }

private:
  int descriptor_;
};

// Opening the standard output anew would empty a file that the script has printed to.
void write_result(const std::string& path, std::string_view text) {
  if (path == "/dev/stdout") return write_all(STDOUT_FILENO, text);
  if (path == "/dev/stderr") return write_all(STDERR_FILENO, text);
  replace_file(path, text);
}

}  // namespace

Measurements::Measurements(Request request, SessionOptions& options)
    : request_(std::move(request)) {
  std::set<std::string> paths;
  for (std::optional<std::string>* path :
       {&request_.profile, &request_.allocations, &request_.coverage}) {
    if (!*path || (*path)->empty()) continue;
    *path = writable_path(**path);
    if (path != &request_.coverage) refuse_to_replace_script(**path, options.script_path);
    if (!paths.insert(**path).second && !(*path)->starts_with("/dev/"))
      usage_error(formatted("'{}' is named for two results", **path));
  }
  if (request_.coverage) {
    read_tracefile(*request_.coverage);
    std::error_code ignored;
    folder_ = fs::current_path(ignored);
    options.coverage = coverage_ =
        std::make_shared<coverage::Coverage>(coverage::Coverage::Chunks::files);
  }
  if (request_.profile || request_.allocations || request_.perf_map) {
    options.profiler = profiler_ = std::make_shared<profiler::Profiler>(profiler::Profiler::Options{
        request_.profile.has_value(), request_.allocations.has_value(), request_.perf_map});
    activation_.emplace(profiler_.get());
  }
}

void Measurements::finish() const {
  if (profiler_) profiler_->set_state(nullptr);
  if (coverage_) finish_coverage();
  finish_profile(request_.profile, profiler::Quantity::time);
  finish_profile(request_.allocations, profiler::Quantity::memory);
}

void Measurements::finish_profile(const std::optional<std::string>& path,
                                  profiler::Quantity quantity) const {
  if (!path) return;
  if (!path->empty()) write_result(*path, profiler_->folded_stacks(quantity));
  write_all(STDERR_FILENO, profiler_->report(quantity));
}

void Measurements::finish_coverage() const {
  const std::string& path = *request_.coverage;
  coverage::Tracefile tracefile;
  {
    const FolderLock lock(fs::path(path).parent_path());
    tracefile = read_tracefile(path);
    coverage_->add_to(tracefile);
    write_result(path, tracefile.text());
  }
  write_all(STDERR_FILENO, tracefile.summary(folder_));
}

}  // namespace ember::tools
