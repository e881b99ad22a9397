// Writing, seeking in and closing files.
#include "stdlib/file.h"

#include <stdio_ext.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <typeinfo>

#include "runtime/heap/marker.h"
#include "stdlib/access.h"
#include "stdlib/standard_streams.h"
#include "support/descriptor.h"
#include "support/format.h"
#include "support/numeral.h"

namespace ember {
namespace {

constexpr Integer written_bytes_per_instruction = 8;

}  // namespace

File::File(Kind kind, std::FILE* stream) : kind(kind) {
  block = &own_handle_;
  block_size = sizeof own_handle_;
  open(stream);
}

File::File(Userdata& foreign) : kind(Kind::foreign), owner_(&foreign) { block = foreign.block; }

void File::trace(Marker& marker) { marker.mark_object(owner_); }

void File::open(std::FILE* stream) {
  handle() = {stream, stream != nullptr ? close_file_for_c : nullptr};
  if (kind == Kind::ordinary && (stream == stdout || stream == stderr)) {
    kind = Kind::reopened_standard;
  }
}

bool File::is_replaced(const State& state) const {
  if (stream() == stdin) return !environment_of(state).options.reads_standard_input;
  return sink_for(state, stream()) != nullptr;
}

// A stream that changes direction must flush or seek.
void File::turn(State& state, bool writing) {
  if (std::exchange(writing_, writing) != writing) state.charge(2 * system_call_cost);
}

bool File::write(State& state, std::string_view text) {
  turn(state, true);
  if (std::exchange(has_moved_, false)) charge_for_holes(state, ftello(stream()), SEEK_SET);
  state.charge(1 + static_cast<Integer>(text.size()) / written_bytes_per_instruction);
  if (!(is_standard_output() ? write_standard(state, stream(), text)
                             : write_unshared(state, text))) {
    state.charge(system_call_cost);
    return false;
  }
  if (stream() == stderr) state.charge(system_call_cost);  // It has no buffer.
  if (buffering_ == Buffering::full) return true;
  return (buffering_ == Buffering::line && text.find('\n') == std::string_view::npos) ||
         flush(state);
}

bool File::write_unshared(State& state, std::string_view text) {
  if (kind != Kind::foreign && try_to_buffer(stream(), text)) return true;
  before_system_call(state);
  if (std::fwrite(text.data(), 1, text.size(), stream()) == text.size()) return true;
  std::clearerr(stream());  // Or the end of a later read would look like a failure.
  if (errno == EINTR) state.check_interrupt();
  return false;
}

bool File::flush(State& state) {
  state.charge(system_call_cost);
  if (is_replaced(state)) return true;
  if (is_standard_output()) return flush_standard(state, stream());
  before_system_call(state);
  if (std::fflush(stream()) == 0) return true;
  if (errno == EINTR) state.check_interrupt();
  return false;
}

// One byte written past the end of a file may make the system fill the whole gap, and one written
// into a hole takes a block, or two if it straddles them.
void File::charge_for_holes(State& state, Integer offset, int origin) {
  constexpr Integer stat_block_size = 512;
  // More than any disk holds, and too little to wear out a budget that has no limit.
  constexpr Integer largest_gap = Integer{1} << 46;
  struct stat status{};
  if (fstat(fileno(stream()), &status) != 0 || !S_ISREG(status.st_mode)) return;
  const Integer start = origin == SEEK_SET   ? 0
                        : origin == SEEK_CUR ? ftello(stream())
                                             : status.st_size;
  const Integer to_end = status.st_size - start;
  const Integer gap =
      offset > to_end ? std::min(offset - std::max<Integer>(to_end, 0), largest_gap) : 0;
  const bool has_holes = gap > 0 || status.st_blocks * stat_block_size < status.st_size;
  if (has_holes) state.charge((gap + 2 * status.st_blksize) / written_bytes_per_instruction);
}

Integer File::seek(State& state, Integer offset, int origin) {
  state.charge(2 * system_call_cost);
  if (is_replaced(state)) {
    errno = ESPIPE;
    return -1;
  }
  // A flush would also drop what has been read ahead.
  if (__fpending(stream()) == 0) {
    state.charge(system_call_cost);
  } else {
    if (!flush(state)) return -1;
  }
  if ((origin == SEEK_SET || offset != 0) && __fwritable(stream()) != 0) {
    // Most seeks are for reading, so the next write pays, unless others write to the stream too.
    has_moved_ = !is_shared() && kind != Kind::foreign;
    if (!has_moved_) charge_for_holes(state, offset, origin);
  }
  return fseeko(stream(), offset, origin) == 0 ? ftello(stream()) : -1;
}

// Ember flushes by itself, since that is charged for, and leaves a host's streams as they are.
bool File::set_buffering(State& state, Buffering buffering, std::size_t size) {
  if (environment_of(state).options.trusted || kind == Kind::foreign) {
    static constexpr std::array modes = {_IONBF, _IOFBF, _IOLBF};
    return std::setvbuf(stream(), nullptr, modes[static_cast<std::size_t>(buffering)], size) == 0;
  }
  buffering_ = buffering;
  return flush(state);
}

int File::close(State& state) {
  if (is_shared()) {
    handle().close = nullptr;
    return flush_standard(state, stream()) ? 0 : EOF;
  }
  if (__fwritable(stream()) != 0 || kind == Kind::process) before_system_call(state);
  const int status = release();
  state.meter.check_clock();  // It may have waited for a command.
  state.charge(0);
  return status;
}

int File::release() {
  handle().close = nullptr;
  return kind == Kind::process ? pclose(stream()) : std::fclose(stream());
}

void FileWriter::append_value(Value value, bool marks_floats) {
  if (value.is_string()) return append(value.as_string()->view());
  NumeralBuffer digits;
  state_.charge(value.is_integer() ? 1 : 4);
  std::string_view text = value.is_integer() ? format_integer(value.as_integer(), digits)
                                             : format_float(value.as_float(), digits);
  if (!marks_floats && text.ends_with(".0")) text.remove_suffix(2);
  append(text);
}

File* as_file(Thread& thread, Value value) {
  if (!value.is_userdata()) return nullptr;
  Userdata& userdata = *value.as_userdata();
  if (typeid(userdata) == typeid(File)) return static_cast<File*>(&userdata);
  if (userdata.metatable != environment_of(thread.state).file_metatable ||
      userdata.block_size < sizeof(FileHandle)) {
    return nullptr;
  }
  File* stand_in = thread.state.heap.make_resource<File>(0, userdata);
  thread.push(stand_in);
  return stand_in;
}

File* push_file(Thread& thread, File::Kind kind) {
  const bool is_standard = kind == File::Kind::standard;
  File* file = thread.state.heap.make_resource<File>(is_standard ? 0 : File::stream_bytes, kind);
  file->metatable = environment_of(thread.state).file_metatable;
  thread.push(file);
  // The destructor closes a file without a charge that would depend on the collector. Waiting for a
  // command is not for the collector to do, so a process gets a finalizer.
  if (kind == File::Kind::process) thread.state.heap.mark_for_finalization(file);
  return file;
}

File* push_standard_file(Thread& thread, std::FILE* stream) {
  File* file = push_file(thread, File::Kind::standard);
  file->open(stream);
  return file;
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
