// Sets a stage up from its command line, and sees that a failure is reported exactly once.
#include "common/stage.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <climits>
#include <csignal>
#include <cstdlib>

#include "common/memory_budget.h"
#include "common/script_arguments.h"
#include "common/script_options.h"
#include "common/tool.h"
#include "support/descriptor.h"
#include "support/format.h"

namespace ember::tools {
namespace {

// For a large program, faulting memory in page by page takes longer than parsing it. So this grows
// malloc's heap in one step, and asks for huge pages beyond the part that a small program touches.
void prefer_huge_pages() {
  constexpr int reserved = 256 << 20;
  constexpr int small_part = 1 << 20;
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  char* begin = static_cast<char*>(sbrk(0));
  mallopt(M_TOP_PAD, reserved);
  void* volatile block = std::malloc(small_part / 4);
  std::free(block);
  mallopt(M_TOP_PAD, small_part);  // The system may have refused so much.
  if (sbrk(0) > begin + small_part)
    madvise(begin + small_part, reserved - small_part, MADV_HUGEPAGE);
}

}  // namespace

void pass_failure_on(StreamWriter& writer, int status) {
  if (!is_pipe(STDOUT_FILENO)) return;
  std::signal(SIGPIPE, SIG_IGN);
  try {
    writer.fail(status);
  } catch (const DiagnosticError&) {
    return;  // The next stage has gone, so it needs no telling.
  }
}

int Stage::main(int argc, char** argv, const Description& description) {
  Stage stage;
  const int status =
      run_tool(stage.line_, [&] { return stage.run(Words(argv, argv + argc), description); });
  if (status != 0 && (description.flags & writer_flags) != 0 && !stage.output_path_) {
    if (!stage.writer_) stage.writer_.emplace(STDOUT_FILENO, StreamForm::text);
    pass_failure_on(*stage.writer_, status);
  }
  return status;
}

int Stage::run(Words words, const Description& description) {
  const FlagGroups flags =
      description.flags | general_flags | source_flags | memory_flags | stage_flags;
  take_arguments(std::move(words), flags, description.runs_script);
  if (answer_help(line_, description.usage, flags)) return 0;
  if ((flags & writer_flags) != 0) open_output();
  open_input();
  try {
    return work(description);
  } catch (const DiagnosticError&) {
    reader_->drain();
    if (writer_ && !output_path_ && writer_->has_sent_anything()) {
      end_open_line(line_, STDOUT_FILENO);
    }
    throw;
  } catch (const UpstreamFailure& failure) {
    if (is_pipe(input_->descriptor())) throw;
    // The report went to whoever made the file, perhaps long ago.
    reader_->fail(failure.what());
  }
}

// A stage that goes on to run or link its input chooses for itself what the budget covers.
int Stage::work(const Description& description) {
  if (!writer_) return description.work(*this);
  return within_memory_budget(line_, [&] { return description.work(*this); });
}

void Stage::take_arguments(Words words, FlagGroups flags, bool runs_script) {
  const Words command = words;
  words.erase(words.begin());
  if (runs_script) {
    line_.take_flags(words, flags);
    leading_words_.assign(command.begin(), command.end() - std::ssize(words));
    take_script_arguments(line_, std::move(words), flags);
  } else {
    line_.take_all(std::move(words), flags);
  }
  line_.refuse_repeats();
  Words& operands = line_.operands;
  if (!line_.has(Flag::evaluate) && !line_.has(Flag::program_fd) && !operands.empty()) {
    input_operand_ = operands.front();
    operands.erase(operands.begin());
  }
  if (!runs_script && !operands.empty()) {
    usage_error(formatted("unexpected argument '{}'", operands[0]), "a stage reads one input");
  }
}

void Stage::open_input() {
  if (const auto text = line_.value(Flag::evaluate)) {
    input_.emplace(*text, "=(command line)");
  } else if (const auto descriptor = read_integer(line_, Flag::program_fd)) {
    if (*descriptor < 0 || *descriptor > INT_MAX) usage_error("--program-fd is out of range");
    input_.emplace(static_cast<int>(*descriptor),
                   chunk_name_for(line_.value(Flag::script_name).value_or("-")));
    reads_stdin_ = *descriptor == STDIN_FILENO;
  } else {
    input_.emplace(input_operand_);
    reads_stdin_ = input_operand_ == "-";
    if (!reads_stdin_) input_path_ = input_operand_;
  }
  reader_.emplace(input_->descriptor(), input_->chunk_name());
  if (line_.has(Flag::supervised)) reader_->blame_writer_for_truncation();
}

void Stage::open_output() {
  // What it reserves would count against a budget.
  if (!given_memory_budget(line_)) prefer_huge_pages();
  if (line_.has(Flag::binary) + line_.has(Flag::json) + line_.has(Flag::dot) +
          line_.has(Flag::lua) >
      1) {
    usage_error("choose one of --binary, --json, --dot and --lua");
  }
  for (const Flag other : {Flag::binary, Flag::dot, Flag::lua, Flag::strip}) {
    if (line_.has(Flag::annotate) && line_.has(other)) {
      usage_error(formatted("--annotate does not go with {}", spelling(other)));
    }
  }
  if (line_.has(Flag::lua) && line_.has(Flag::strip)) usage_error("--lua does not go with --strip");
  const StreamForm form = line_.has(Flag::binary) ? StreamForm::binary
                          : line_.has(Flag::json) ? StreamForm::json
                                                  : StreamForm::text;
  if (const auto path = line_.value(Flag::output_file); path && *path != "-") {
    output_path_ = path;
    writer_.emplace([this](std::string_view bytes) { output_.emplace_back(bytes); }, form,
                    line_.has(Flag::strip));
  } else if (form == StreamForm::binary && isatty(STDOUT_FILENO) != 0) {
    usage_error("binary output would garble the terminal", "name a file with `-o FILE`");
  } else {
    writer_.emplace(STDOUT_FILENO, form, line_.has(Flag::strip));
  }
}

void Stage::write_picture(std::string picture) {
  output_.push_back(std::move(picture));
  if (!output_path_) write_all(STDOUT_FILENO, output_.back());
}

void Stage::finish() {
  if (output_path_) {
    replace_file(*output_path_, std::vector<std::string_view>(output_.begin(), output_.end()));
  } else {
    close_output(STDOUT_FILENO, "stdout");
  }
  std::exit(0);
}

}  // namespace ember::tools
