// Sets a stage up from its command line, and sees that a failure is reported exactly once.
#include "common/stage.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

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
      run_tool(stage.line_, [&] { return stage.run(Words(argv + 1, argv + argc), description); });
  if (status != 0 && (description.flags & writer_flags) != 0 && !stage.output_path_) {
    if (!stage.writer_) stage.writer_.emplace(STDOUT_FILENO, StreamForm::text);
    pass_failure_on(*stage.writer_, status);
  }
  return status;
}

int Stage::run(Words words, const Description& description) {
  const FlagGroups flags = description.flags | general_flags | source_flags;
  take_arguments(std::move(words), flags, description.runs_script);
  if (answer_help(line_, description.usage, flags)) return 0;
  if ((flags & writer_flags) != 0) open_output();
  open_input();
  try {
    return description.work(*this);
  } catch (const DiagnosticError&) {
    reader_->drain();
    throw;
  } catch (const UpstreamFailure& failure) {
    if (is_pipe(input_->descriptor())) throw;
    // The report went to whoever made the file, perhaps long ago.
    reader_->fail(failure.what());
  }
}

void Stage::take_arguments(Words words, FlagGroups flags, bool runs_script) {
  if (runs_script) {
    line_.take_flags(words, flags);
    line_.operands = std::move(words);
  } else {
    line_.take_all(std::move(words), flags);
  }
  Words& operands = line_.operands;
  if (!line_.has(Flag::evaluate) && !operands.empty()) {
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
  } else {
    input_.emplace(input_operand_);
    reads_stdin_ = input_operand_ == "-";
    if (!reads_stdin_ && input_operand_ != program_path) input_path_ = input_operand_;
  }
  reader_.emplace(input_->descriptor(), input_->chunk_name());
}

void Stage::open_output() {
  prefer_huge_pages();
  if (line_.has(Flag::binary) + line_.has(Flag::json) + line_.has(Flag::dot) > 1) {
    usage_error("choose one of --binary, --json and --dot");
  }
  const StreamForm form = line_.has(Flag::binary) ? StreamForm::binary
                          : line_.has(Flag::json) ? StreamForm::json
                                                  : StreamForm::text;
  if (const auto path = line_.value(Flag::output_file); path && *path != "-") {
    output_path_ = path;
    writer_.emplace(output_, form, line_.has(Flag::strip));
  } else if (form == StreamForm::binary && isatty(STDOUT_FILENO) != 0) {
    usage_error("binary output would garble the terminal", "name a file with `-o FILE`");
  } else {
    writer_.emplace(STDOUT_FILENO, form, line_.has(Flag::strip));
  }
}

void Stage::write_picture(std::string picture) {
  output_ = std::move(picture);
  if (!output_path_) write_all(STDOUT_FILENO, output_);
}

void Stage::finish() {
  if (output_path_) {
    replace_file(*output_path_, output_);
  } else {
    close_output(STDOUT_FILENO, "stdout");
  }
  std::exit(0);
}

}  // namespace ember::tools
