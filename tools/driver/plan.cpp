// From a subcommand and its source to a list of commands.
#include "driver/plan.h"

#include "common/memory_budget.h"
#include "support/format.h"

namespace ember::tools {
namespace {

void append(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

StreamKind kind_after(StreamKind kind) {
  return static_cast<StreamKind>(static_cast<int>(kind) + 1);
}

}  // namespace

Plan::Plan(const CommandLine& line, const Goal& goal) : line_(line), arguments_(line.operands) {
  if (!line.has(Flag::evaluate)) {
    path_ = arguments_.empty() ? "-" : arguments_.front();
    if (!arguments_.empty()) arguments_.erase(arguments_.begin());
  }
  if (!goal.runs && !arguments_.empty()) {
    usage_error(formatted("unexpected argument '{}'", arguments_[0]), "give one source");
  }
  if (path_ == "-" && line.value(Flag::input) == "-") {
    usage_error("the script and --input cannot both come from stdin");
  }
  examine_source();
  if (goal.explores) {
    add_consumer(goal);
    return;
  }
  if (source_kind_ > goal.kind) require_stream_kind(source_kind_, goal.kind);
  if (source_kind_ == goal.kind && goal.writes_dump()) add_writer(goal.kind, goal);
  for (StreamKind kind = source_kind_; kind < goal.kind;) add_writer(kind = kind_after(kind), goal);
  if (!goal.writes_dump()) add_consumer(goal);
}

void Plan::examine_source() {
  // First, so that a bad value is reported here, and not by every stage.
  const auto most_bytes = with_allowance(given_memory_budget(line_));
  if (!path_) {
    source_kind_ = detect_stream(*line_.value(Flag::evaluate)).kind;
    return;
  }
  const InputFile file(*path_);
  if (*path_ != "-" && !path_->starts_with("/dev/") && is_regular_file(file.descriptor())) {
    std::string start = file.peek();
    // JSON may name its kind anywhere.
    if (start.find('{') <= start.find_first_not_of(" \t\r\n\xEF\xBB\xBF")) {
      start = file.read_all(most_bytes);
    }
    source_kind_ = detect_stream(start).kind;
  } else if (!line_.has(Flag::print_pipeline)) {
    // A pipe can be read only once, so the first stage gets a copy.
    const std::string bytes = file.read_all(most_bytes);
    reject_failed_stream(bytes);
    source_kind_ = detect_stream(bytes).kind;
    copy_.emplace(bytes, file.chunk_name());
  }
  if (source_kind_ == StreamKind::source) file.refuse_to_overwrite(line_.value(Flag::output_file));
}

Command& Plan::add_stage(std::string_view name) {
  Command& command = pipeline_.emplace_back(Command{{sibling_executable(name)}});
  append(command.words, line_.words_for(general_flags | memory_flags));
  if (pipeline_.size() > 1 && !line_.has(Flag::print_pipeline)) {
    command.words.push_back(spelling(Flag::supervised));
  }
  return command;
}

void Plan::add_writer(StreamKind kind, const Goal& goal) {
  Command& command = add_stage(stage_that_writes(kind));
  if (kind == source_kind_) {
    command.words.push_back(spelling(Flag::reformat));
  } else if (kind == StreamKind::tokens && copy_ && path_ != "-") {
    command.words.push_back(formatted("{}={}", spelling(Flag::chunk_name), *path_));
  }
  if (kind == StreamKind::ast) append(command.words, line_.words_for(parser_flags));
  if (kind == StreamKind::bytecode) append(command.words, line_.words_for(optimizer_flags));
  if (kind == goal.kind && goal.writes_dump()) {
    append(command.words, goal.last_flags);
    append(command.words, line_.words_for(dump_flags | annotate_flags | tree_flags | file_flags));
  } else {
    command.words.push_back(spelling(Flag::binary));
  }
  if (pipeline_.size() == 1) name_input(command);
}

// The stage that runs the program, or links it.
void Plan::add_consumer(const Goal& goal) {
  Command& command = add_stage(goal.links                     ? "ember-link"
                               : goal.explores                ? "ember-explore"
                               : line_.has(Flag::native)      ? "ember-native"
                               : goal.kind == StreamKind::ast ? "ember-interp"
                                                              : "ember-vm");
  append(command.words, goal.last_flags);
  append(command.words, line_.words_for((script_flags & ~memory_flags) | file_flags | strip_flags |
                                        json_flags | measure_flags));
  if (goal.explores) append(command.words, line_.words_for(explore_flags | optimizer_flags));
  if (path_ && (pipeline_.size() > 1 || copy_)) {
    command.words.push_back(formatted("{}={}", spelling(Flag::script_name), *path_));
  }
  command.runs_script = goal.runs;
  if (goal.runs && !line_.has(Flag::print_pipeline)) {
    for (const std::string& word : goal.leading_words) {
      append(command.words, {spelling(Flag::started_by), word});
    }
  }
  if (pipeline_.size() > 1 || copy_) {
    command.input_descriptor = spare_descriptor();
    command.words.push_back(
        formatted("{}={}", spelling(Flag::program_fd), command.input_descriptor));
  } else if (!path_) {
    name_input(command);
  } else {
    arguments_.insert(arguments_.begin(), *path_);
  }
  if (!arguments_.empty()) command.words.emplace_back("--");
  append(command.words, arguments_);
}

void Plan::name_input(Command& command) const {
  if (!path_) return append(command.words, line_.words_for(source_flags));
  if (copy_) return;
  if (*path_ != "-" && path_->starts_with('-')) command.words.emplace_back("--");
  command.words.push_back(*path_);
}

}  // namespace ember::tools
