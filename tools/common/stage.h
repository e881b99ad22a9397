// The frame around a stage: its input, its output, and how a failure travels down the pipe.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/command_line.h"
#include "common/files.h"
#include "support/stream_reader.h"
#include "support/stream_writer.h"

namespace ember::tools {

class Stage {
public:
  struct Description {
    std::string_view usage;
    FlagGroups flags;  // With `writer_flags` it writes a stream.
    int (*work)(Stage& stage);
    bool runs_script = false;  // Then the words after its input are the script's.
  };

  static int main(int argc, char** argv, const Description& description);

  const CommandLine& line() const { return line_; }
  // Empty when the input is stdin, a descriptor, or -e.
  const std::string& input_path() const { return input_path_; }
  bool reads_stdin() const { return reads_stdin_; }
  // The command's words, less the script's path and arguments.
  const Words& leading_words() const { return leading_words_; }

  InputFile& input() { return *input_; }
  StreamReader& reader() { return *reader_; }
  StreamWriter& writer() { return *writer_; }
  Annotations annotations() const {
    return line_.has(Flag::annotate) ? Annotations::included : Annotations::left_out;
  }
  // For output that is no stream, and so has no framing.
  void write_picture(std::string picture);
  // Delivers the output and exits, without the time it would take to free a large program.
  [[noreturn]] void finish();

private:
  int run(Words words, const Description& description);
  void take_arguments(Words words, FlagGroups flags, bool runs_script);
  int work(const Description& description);
  void open_input();
  void open_output();

  CommandLine line_;
  Words leading_words_;
  std::string input_operand_ = "-";
  std::string input_path_;
  bool reads_stdin_ = false;
  std::optional<InputFile> input_;
  std::optional<StreamReader> reader_;
  std::optional<StreamWriter> writer_;
  std::optional<std::string> output_path_;
  std::vector<std::string> output_;  // In pieces, so that it never has to be moved.
};

// Tells the stage that reads stdout, if there is one, to exit with `status` in silence.
void pass_failure_on(StreamWriter& writer, int status);

}  // namespace ember::tools
