// Writing and closing files.
//
// Standard output is buffered even for `print`, yet nobody waits long for a line: it is flushed
// before anything that may block, and when the running slice of fuel ends.
#include "stdlib/file.h"

#include <sys/wait.h>

#include <cerrno>
#include <cstring>
#include <typeinfo>

#include "stdlib/access.h"
#include "support/format.h"
#include "support/numeral.h"

namespace ember {
namespace {

constexpr std::size_t written_bytes_per_instruction = 8;

[[noreturn]] void lose_standard_output(int error) {
  std::clearerr(stdout);
  if (error == EPIPE) throw ExitRequest{0, false};
  throw DiagnosticError(
      {.kind = DiagnosticKind::output,
       .message = formatted("cannot write the output: {}", std::strerror(error))});
}

}  // namespace

void flush_standard_output() {
  if (std::fflush(stdout) != 0) lose_standard_output(errno);
  if (std::ferror(stdout) != 0) lose_standard_output(EIO);
}

// A stream that changes direction must flush or seek.
void File::turn(State& state, bool writing) {
  if (std::exchange(writing_, writing) != writing) state.charge(2 * system_call_cost);
}

bool File::write(State& state, std::string_view text) {
  turn(state, true);
  state.charge(1 + static_cast<Integer>(text.size() / written_bytes_per_instruction));
  if (is_captured()) {
    (*sink)(text);
    return true;
  }
  if (stream == stderr || kind == Kind::process) flush_standard_output();
  if (std::fwrite(text.data(), 1, text.size(), stream) != text.size()) {
    if (stream == stdout) lose_standard_output(errno);
    state.charge(system_call_cost);
    return false;
  }
  if (stream == stdout) state.at_next_refill = flush_standard_output;
  if (buffering == Buffering::full) return true;
  return (buffering == Buffering::line && text.find('\n') == std::string_view::npos) ||
         flush(state);
}

bool File::flush(State& state) {
  state.charge(system_call_cost);
  if (is_captured()) return true;
  if (stream != stdout) return std::fflush(stream) == 0;
  flush_standard_output();
  return true;
}

int File::close() {
  std::FILE* closing = std::exchange(stream, nullptr);
  return kind == Kind::process ? pclose(closing) : std::fclose(closing);
}

void FileWriter::append_value(const Value& value, bool marks_floats) {
  if (value.is_string()) return append(value.as_string()->view());
  NumeralBuffer digits;
  state_.charge(value.is_integer() ? 1 : 4);
  std::string_view text = value.is_integer() ? format_integer(value.as_integer(), digits)
                                             : format_float(value.as_float(), digits);
  if (!marks_floats && text.ends_with(".0")) text.remove_suffix(2);
  append(text);
}

File* as_file(const Value& value) {
  if (!value.is_userdata()) return nullptr;
  Userdata& userdata = *value.as_userdata();
  return typeid(userdata) == typeid(File) ? static_cast<File*>(&userdata) : nullptr;
}

File* push_file(Thread& thread, Environment& environment, File::Kind kind) {
  const bool is_standard = kind == File::Kind::standard;
  File* file = thread.state.heap.make_resource<File>(is_standard ? 0 : File::stream_bytes, kind);
  file->metatable = environment.file_metatable;
  thread.push(file);
  // The destructor closes a file without a charge that would depend on the collector. Waiting for a
  // command is not for the collector to do, so a process gets a finalizer.
  if (kind == File::Kind::process) thread.state.heap.mark_for_finalization(file);
  return file;
}

void write_warning(State& state, std::string_view message) {
  File errors(File::Kind::standard, stderr);
  errors.buffering = File::Buffering::none;
  FileWriter writer(state, errors);
  writer.append("Lua warning: ");
  writer.append(message);
  writer.append("\n");
  writer.finish();
}

Outcome system_result(const NativeCall& call, bool succeeded,
                      std::optional<std::string_view> name) {
  const int error = errno;
  if (succeeded) return call.result(Value::boolean(true));
  call.push({});
  call.push_text(
      formatted("{}{}{}", excerpt_of(name.value_or("")), name ? ": " : "", std::strerror(error)));
  call.push(Value::integer(error));
  return Outcome::values(3);
}

Outcome command_result(const NativeCall& call, int status) {
  if (status == -1) return system_result(call, false);
  const bool signalled = WIFSIGNALED(status);
  call.push(status == 0 ? Value::boolean(true) : Value());
  call.push_text(signalled ? "signal" : "exit");
  call.push(Value::integer(signalled ? WTERMSIG(status) : WEXITSTATUS(status)));
  return Outcome::values(3);
}

}  // namespace ember
