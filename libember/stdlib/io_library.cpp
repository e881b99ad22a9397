// The `io` table, and the methods of files.
#include <cerrno>
#include <cstring>

#include "runtime/c_function.h"
#include "runtime/operations.h"
#include "stdlib/access.h"
#include "stdlib/file.h"
#include "support/format.h"

namespace ember {
namespace {

File& check_any_file(const NativeCall& call) {
  File* file = as_file(call.thread(), call[1]);
  if (file == nullptr) call.type_error(1, "FILE*");
  return *file;
}

File& check_file(const NativeCall& call) {
  File& file = check_any_file(call);
  if (!file.is_open()) call.fail("attempt to use a closed file");
  return file;
}

File& default_input(const NativeCall& call) {
  File& file = *environment_of(call).default_input;
  if (!file.is_open()) call.fail("default input file is closed");
  return file;
}

File& default_output(const NativeCall& call) {
  File& file = *environment_of(call).default_output;
  if (!file.is_open()) call.fail("default output file is closed");
  return file;
}

// Opening and closing. The object is made first, so that no stream is lost if memory runs out.

File& push_closed_file(const NativeCall& call, File::Kind kind = File::Kind::ordinary) {
  return *push_file(call.thread(), kind);
}

Outcome opened(const NativeCall& call, const File& file, std::optional<std::string_view> name) {
  return file.is_open() ? Outcome::values(1) : system_result(call, false, name);
}

File& push_file_or_fail(const NativeCall& call, std::string_view mode) {
  const std::string_view name = call.check_string(1)->view();
  File& file = push_closed_file(call);
  file.open(Access(call).open_file(name, mode));
  if (!file.is_open()) {
    call.fail(formatted("cannot open file '{}' ({})", excerpt_of(name), std::strerror(errno)));
  }
  return file;
}

bool is_valid_mode(std::string_view mode) {
  if (mode.find_first_of("rwa") != 0) return false;
  mode.remove_prefix(mode.substr(1).starts_with('+') ? 2 : 1);
  return mode.find_first_not_of('b') == std::string_view::npos;
}

Outcome open(NativeCall call) {
  const std::string_view name = call.check_string(1)->view();
  const std::string_view mode = excerpt_of(call.optional_text(2, "r"));
  call.state().charge(static_cast<Integer>(mode.size()));
  if (!is_valid_mode(mode)) call.argument_error(2, "invalid mode");
  File& file = push_closed_file(call);
  file.open(Access(call).open_file(name, mode));
  return opened(call, file, name);
}

Outcome open_process(NativeCall call) {
  const std::string_view command = call.check_string(1)->view();
  const std::string_view mode = call.optional_text(2, "r");
  if (mode != "r" && mode != "w") call.argument_error(2, "invalid mode");
  File& file = push_closed_file(call, File::Kind::process);
  file.open(Access(call).open_process(command, mode == "w"));
  return opened(call, file, command);
}

Outcome open_temporary(NativeCall call) {
  File& file = push_closed_file(call);
  file.open(Access(call).open_temporary_file());
  return opened(call, file, {});
}

Outcome close_stream(const NativeCall& call, File& file) {
  if (file.kind == File::Kind::standard) {
    file.open(file.stream());  // C code marks a file as closed before it asks.
    call.push({});
    call.push_text("cannot close standard file");
    return Outcome::values(2);
  }
  const int status = file.close(call.state());
  return file.kind == File::Kind::process ? command_result(call, status)
                                          : system_result(call, status == 0);
}

// A C module gives its files a function of its own to close them.
Outcome close_file(const NativeCall& call, File& file) {
  if (file.handle().close == close_file_for_c) return close_stream(call, file);
  call.push(light_c_function(call.state(), file.handle().close));
  call.push(file.value());
  file.handle().close = nullptr;
  const std::size_t slot = call.thread().size() - 2;
  call.thread().call(slot, all_results);
  return Outcome::values(static_cast<int>(call.thread().size() - slot));
}

Outcome method_close(NativeCall call) { return close_file(call, check_file(call)); }

Outcome close(NativeCall call) {
  if (call.has(1)) return method_close(call);
  File& file = *environment_of(call).default_output;
  if (!file.is_open()) call.fail("attempt to use a closed file");
  return close_file(call, file);
}

Outcome finalize(NativeCall call) {
  File& file = check_any_file(call);
  if (file.is_open()) close_file(call, file);
  return Outcome::values(0);
}

Outcome choose_default(const NativeCall& call, File*& chosen, std::string_view mode) {
  if (!call.is_absent(1)) {
    const bool is_name = call[1].is_string() || call[1].is_number();
    chosen = is_name ? &push_file_or_fail(call, mode) : &check_file(call);
    call.state().heap.remember(&environment_of(call));
  }
  return call.result(chosen->value());
}

Outcome input(NativeCall call) {
  return choose_default(call, environment_of(call).default_input, "r");
}

Outcome output(NativeCall call) {
  return choose_default(call, environment_of(call).default_output, "w");
}

// Reading.

Value read_format(const NativeCall& call, File& file, int number) {
  State& state = call.state();
  if (call.at(number).is_number()) {
    const Integer count = call.check_integer(number);
    // Lua takes a negative count for a vast one.
    if (count < 0) raise_error(call.thread(), "not enough memory");
    return file.read_bytes(state, static_cast<std::size_t>(count));
  }
  std::string_view format = call.check_string(number)->view();
  if (format.starts_with('*')) format.remove_prefix(1);
  switch (format.empty() ? '\0' : format.front()) {
    case 'n': return file.read_number(state);
    case 'l': return file.read_line(state, false);
    case 'L': return file.read_line(state, true);
    case 'a': return file.read_all(state);
    default: call.argument_error(number, "invalid format");
  }
}

// Pushes a value for each format from argument `first` on, up to the first that fails.
int push_read_values(const NativeCall& call, File& file, int first) {
  if (!call.has(first)) {
    file.begin_reading(call.state());
    call.push(file.read_line(call.state(), false));
    return 1;
  }
  int count = 0;
  for (int number = first; call.has(number); ++number) {
    file.begin_reading(call.state());
    const Value value = read_format(call, file, number);
    call.push(value);
    ++count;
    if (value.is_nil()) break;
  }
  return count;
}

Outcome read_file(const NativeCall& call, File& file, int first) {
  const int count = push_read_values(call, file, first);
  const int error = file.take_error();
  if (error == 0) return Outcome::values(count);
  errno = error;
  return system_result(call, false);
}

Outcome read(NativeCall call) { return read_file(call, default_input(call), 1); }
Outcome method_read(NativeCall call) { return read_file(call, check_file(call), 2); }

// The values that the iterator of `lines` keeps.
enum LinesValue : std::uint8_t { lines_file, lines_closes, lines_first_format };
constexpr int max_line_formats = 250;

Outcome next_line(NativeCall call) {
  Thread& thread = call.thread();
  Native& self = call.self();
  File& file = static_cast<File&>(*self.values()[lines_file].as_userdata());
  if (!file.is_open()) call.fail("file is already closed");

  // The formats become the arguments from 2 on, as they were for `lines`.
  const int format_count = self.value_count - lines_first_format;
  thread.set_size(call.slot(1));
  thread.push({});
  for (int index = 0; index < format_count; ++index) {
    thread.push(self.values()[lines_first_format + index]);
  }
  call.state().charge_values(static_cast<std::size_t>(format_count));
  const int count = push_read_values({thread, call.slot(1), 1 + format_count}, file, 2);
  if (const int error = file.take_error()) call.fail(std::strerror(error));
  if (!thread.top[-count].is_nil()) return Outcome::values(count);
  if (self.values()[lines_closes].is_truthy()) close_file(call, file);
  return Outcome::values(0);
}

void push_line_iterator(const NativeCall& call, File& file, bool closes) {
  const int format_count = std::max(call.count() - 1, 0);
  if (format_count > max_line_formats) {
    call.argument_error(max_line_formats + 2, "too many arguments");
  }
  Native* iterator = new_native(call.state(), next_line, "lines", Intrinsic::none,
                                lines_first_format + format_count);
  iterator->values()[lines_file] = &file;
  iterator->values()[lines_closes] = Value::boolean(closes);
  for (int index = 0; index < format_count; ++index) {
    iterator->values()[lines_first_format + index] = call.at(index + 2);
  }
  call.push(iterator);
}

Outcome method_lines(NativeCall call) {
  push_line_iterator(call, check_file(call), false);
  return Outcome::values(1);
}

Outcome lines(NativeCall call) {
  if (call.is_absent(1)) {
    File& file = *environment_of(call).default_input;
    if (!file.is_open()) call.fail("attempt to use a closed file");
    push_line_iterator(call, file, false);
    return Outcome::values(1);
  }
  File& file = push_file_or_fail(call, "r");
  push_line_iterator(call, file, true);
  call.push({});
  call.push({});
  call.push(&file);
  return Outcome::values(4);
}

// Writing.

Outcome write_file(const NativeCall& call, File& file, int first) {
  FileWriter writer(call.state(), file);
  for (int number = first; call.has(number); ++number) {
    const Value piece = call.at(number);
    if (!piece.is_string() && !piece.is_number()) {
      writer.finish();
      call.type_error(number, "string");
    }
    // Unlike `print`, Lua's `write` leaves off the ".0" of a whole float.
    writer.append_value(piece, /*marks_floats=*/false);
  }
  return writer.finish() ? call.result(file.value()) : system_result(call, false);
}

Outcome write(NativeCall call) { return write_file(call, default_output(call), 1); }
Outcome method_write(NativeCall call) { return write_file(call, check_file(call), 2); }

Outcome flush(NativeCall call) {
  return system_result(call, default_output(call).flush(call.state()));
}

Outcome method_flush(NativeCall call) {
  return system_result(call, check_file(call).flush(call.state()));
}

Outcome method_seek(NativeCall call) {
  static constexpr auto names = std::to_array<std::string_view>({"set", "cur", "end"});
  static constexpr std::array origins = {SEEK_SET, SEEK_CUR, SEEK_END};
  File& file = check_file(call);
  const int origin = origins[check_option(call, 2, "cur", names)];
  const Integer position = file.seek(call.state(), call.optional_integer(3, 0), origin);
  return position >= 0 ? call.result(Value::integer(position)) : system_result(call, false);
}

Outcome method_set_buffering(NativeCall call) {
  static constexpr auto names = std::to_array<std::string_view>({"no", "full", "line"});
  File& file = check_file(call);
  const auto buffering = static_cast<File::Buffering>(check_option(call, 2, {}, names));
  const auto size = static_cast<std::size_t>(call.optional_integer(3, BUFSIZ));
  return system_result(call, file.set_buffering(call.state(), buffering, size));
}

Outcome type(NativeCall call) {
  const File* file = as_file(call.thread(), call.check_any(1));
  if (file == nullptr) return call.result({});
  return call.text_result(file->is_open() ? "file" : "closed file");
}

Outcome describe(NativeCall call) {
  if (!check_any_file(call).is_open()) return call.text_result("file (closed)");
  call.state().charge(8);
  return call.text_result(formatted("file ({})", identity_text(call.state(), call.at(1))));
}

constexpr auto functions = std::to_array<LibraryFunction>({
    {"close", close},
    {"flush", flush},
    {"input", input},
    {"lines", lines},
    {"open", open},
    {"output", output},
    {"popen", open_process},
    {"read", read},
    {"tmpfile", open_temporary},
    {"type", type},
    {"write", write},
});

constexpr auto methods = std::to_array<LibraryFunction>({
    {"close", method_close},
    {"flush", method_flush},
    {"lines", method_lines},
    {"read", method_read},
    {"seek", method_seek},
    {"setvbuf", method_set_buffering},
    {"write", method_write},
});

constexpr auto metamethods = std::to_array<LibraryFunction>({
    {"__close", finalize},
    {"__gc", finalize},
    {"__tostring", describe},
});

}  // namespace

int close_file_for_c(lua_State* handle) {
  Thread& thread = thread_of(handle);
  const NativeCall call(thread, static_cast<std::size_t>(thread.frame->base - thread.stack), 1);
  return close_stream(call, check_any_file(call)).count;
}

void open_io_library(Thread& thread, Environment& environment) {
  State& state = thread.state;
  Table* library = push_library(thread, functions, 3);
  environment.file_metatable = push_registry_table(thread, "FILE*");
  state.heap.remember(&environment);
  add_functions(state, environment.file_metatable, metamethods);
  environment.file_metatable->set_named(state, "__index", push_library(thread, methods));
  set_text_field(state, environment.file_metatable, "__name", "FILE*");

  // `print` follows what `setvbuf` asks of `io.stdout`. A trusted state needs no help with that,
  // and its host may give `io.stdout` another stream.
  const auto add_standard = [&](std::string_view name, std::FILE* stream, File* shared) {
    File* file = shared != nullptr && !environment.options.trusted
                     ? shared
                     : push_standard_file(thread, stream);
    file->metatable = environment.file_metatable;
    state.heap.remember(file);
    library->set_named(state, name, file);
    return file;
  };
  File* input = add_standard("stdin", stdin, nullptr);
  File* output = add_standard("stdout", stdout, environment.standard_output);
  add_standard("stderr", stderr, environment.standard_error);
  environment.default_input = input;
  environment.default_output = output;
  state.heap.remember(&environment);
}

}  // namespace ember
