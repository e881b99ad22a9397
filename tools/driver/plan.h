// Decides which stages a subcommand needs for a given source, and what to tell each.
#pragma once

#include <optional>
#include <string>

#include "common/command_line.h"
#include "common/files.h"
#include "common/pipeline.h"
#include "support/stream.h"

namespace ember::tools {

struct Goal {
  bool writes_dump() const { return !runs && !links; }

  StreamKind kind;  // The last representation.
  bool runs = false;
  Words last_flags{};     // What the subcommand itself asks of the last stage.
  bool links = false;     // Into an executable.
  bool explores = false;  // Then one executable takes the source, whatever its kind.
  Words leading_words{};  // The user's command, up to the script.
};

class Plan {
public:
  // The line's operands are the source, unless -e gave that, and then the script's arguments.
  Plan(const CommandLine& line, const Goal& goal);

  const Pipeline& pipeline() const { return pipeline_; }
  // What the first stage must be given to read, or -1 if it opens the source itself.
  int input() const { return copy_ ? copy_->descriptor() : -1; }

private:
  void examine_source();
  Command& add_stage(std::string_view name);
  void add_writer(StreamKind kind, const Goal& goal);
  void add_consumer(const Goal& goal);
  void name_input(Command& command) const;

  const CommandLine& line_;
  std::optional<std::string> path_;
  Words arguments_;
  StreamKind source_kind_ = StreamKind::source;
  std::optional<InputFile> copy_;
  Pipeline pipeline_;
};

}  // namespace ember::tools
