// An open file: what `io.open` returns, and what `print` writes to. Its work is all charged.
#pragma once

#include <cstdio>
#include <string_view>
#include <utility>

#include "stdlib/library.h"
#include "stdlib/string_builder.h"

namespace ember {

// What C code sees of a file: the C API's `luaL_Stream`.
struct FileHandle {
  std::FILE* stream = nullptr;
  CFunction close = nullptr;  // Null once closed.
};

// The `close` of the files that Ember opens. The file is argument 1.
int close_file_for_c(lua_State* handle);

class File final : public Userdata {
public:
  enum class Kind : std::uint8_t {
    ordinary,
    process,
    standard,
    reopened_standard,  // "/dev/stdout" and the like: the same stream, but a script may close it.
    foreign,            // It stands in for a handle that a C module made, and owns nothing.
  };
  enum class Buffering : std::uint8_t { none, full, line };

  // What the C library holds for an open stream.
  static constexpr std::size_t stream_bytes = 5000;

  explicit File(Kind kind, std::FILE* stream = nullptr);
  // For a C module's userdata, which begins with a FileHandle.
  explicit File(Userdata& foreign);
  ~File() override {
    if (kind != Kind::foreign && is_open() && !is_shared()) release();
  }
  void trace(Marker& marker) override;

  // Takes over a stream. With null, the file stays closed.
  void open(std::FILE* stream);
  FileHandle& handle() const { return *static_cast<FileHandle*>(block); }
  bool is_open() const { return handle().close != nullptr && stream() != nullptr; }
  std::FILE* stream() const { return handle().stream; }
  // What scripts know the file as.
  Value value() const { return owner_; }

  // These give false, or -1, and set `errno` when they fail; except that losing standard output
  // ends the run.
  bool write(State& state, std::string_view text);
  bool flush(State& state);
  Integer seek(State& state, Integer offset, int origin);
  bool set_buffering(State& state, Buffering buffering, std::size_t size);
  // What `fclose` or `pclose` gives.
  int close(State& state);

  // These give nil at the end of the file, and after a failure, which `take_error` then reports.
  void begin_reading(State& state);
  Value read_line(State& state, bool keep_newline);
  Value read_bytes(State& state, std::size_t count);
  Value read_number(State& state);
  String* read_all(State& state);
  void read_all(State& state, StringBuilder& text);
  // The `errno` of a failed read, or zero.
  int take_error() { return std::exchange(read_error_, 0); }

  Kind kind;

private:
  // Whether it is one of the process's standard streams.
  bool is_shared() const { return kind == Kind::standard || kind == Kind::reopened_standard; }
  bool is_standard_output() const { return stream() == stdout || stream() == stderr; }
  // Whether the host keeps the stream from scripts: they read nothing, or write to a sink.
  bool is_replaced(const State& state) const;
  bool write_unshared(State& state, std::string_view text);
  void charge_for_holes(State& state, Integer offset, int origin);
  int release();
  std::size_t expected_size(State& state);
  std::string_view available(State& state);
  bool recover_from_short_read(State& state);
  void consume(std::size_t count);
  void turn(State& state, bool writing);

  FileHandle own_handle_;
  Userdata* owner_ = this;
  int read_error_ = 0;
  Buffering buffering_ = Buffering::full;
  bool writing_ = false;
  bool has_moved_ = false;  // By a seek, since the last write.
};

// Gathers small pieces on the C++ stack, so that one `print` or `write` is usually one write.
class FileWriter {
public:
  FileWriter(State& state, File& file) : state_(state), file_(file) {}

  void append(std::string_view text) {
    if (text.size() > buffer_.size() - size_) [[unlikely]] {
      finish();
      if (text.size() > buffer_.size()) return send(text);
    }
    size_ += text.copy(buffer_.data() + size_, text.size());
  }
  // A string or a number.
  void append_value(Value value, bool marks_floats = true);
  // Writes what was gathered. False, with `errno` set, if any write has failed.
  bool finish() {
    if (size_ > 0) send({buffer_.data(), std::exchange(size_, 0)});
    return succeeded_;
  }

private:
  void send(std::string_view text) { succeeded_ = succeeded_ && file_.write(state_, text); }

  State& state_;
  File& file_;
  std::array<char, 1024> buffer_;
  std::size_t size_ = 0;
  bool succeeded_ = true;
};

// Null if the value is anything else. For a C module's file, it pushes the File that it gives.
File* as_file(Thread& thread, Value value);
// Pushes a closed file with the metatable of files.
File* push_file(Thread& thread, File::Kind kind = File::Kind::ordinary);
File* push_standard_file(Thread& thread, std::FILE* stream);

// Lua's results for a system call: true; or nil, a message and `errno`.
Outcome system_result(const NativeCall& call, bool succeeded,
                      std::optional<std::string_view> name = {});
// The same for a command's wait status: true or nil, "exit" or "signal", and the number.
Outcome command_result(const NativeCall& call, int status);

}  // namespace ember
