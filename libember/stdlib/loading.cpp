// `load`, `loadfile` and `dofile`, and what they cost.
#include "stdlib/loading.h"

#include <cerrno>
#include <cstring>

#include "runtime/heap/malloc_holes.h"
#include "stdlib/access.h"
#include "stdlib/string_builder.h"
#include "support/format.h"
#include "support/text.h"

namespace ember {
namespace {

constexpr char binary_signature = '\x1b';
constexpr int load_cost = 200;

// About the most tokens that the text could hold: each word or number, and each other visible byte.
std::size_t count_possible_tokens(std::string_view text) {
  // It has no branches, so that the compiler can test many bytes at once.
  const auto is_word = [](std::uint8_t byte) -> std::uint8_t {
    return (static_cast<std::uint8_t>((byte | 0x20) - 'a') < 26) |
           (static_cast<std::uint8_t>(byte - '0') < 10) | (byte == '_') | (byte >> 7);
  };
  const auto starts_token = [&](std::size_t index) -> std::uint8_t {
    const auto byte = static_cast<std::uint8_t>(text[index]);
    return (byte > ' ') & ((is_word(byte) & is_word(text[index - 1])) ^ 1);
  };
  constexpr std::size_t block_size = 64;
  std::size_t count = 1;
  std::size_t index = 1;
  for (; index + block_size <= text.size(); index += block_size) {
    std::uint8_t in_block = 0;
    for (std::size_t step = 0; step < block_size; ++step) in_block += starts_token(index + step);
    count += in_block;
  }
  for (; index < text.size(); ++index) count += starts_token(index);
  return count;
}

void set_first_upvalue(State& state, Closure& closure, const Value& value) {
  if (closure.upvalue_count > 0) closure.upvalues()[0]->overwrite(state, value);
}

// The results of `load` and `loadfile`, given the function or message on top.
Outcome load_result(const NativeCall& call, bool loaded, int environment_number) {
  Thread& thread = call.thread();
  if (!loaded) {
    call.push(thread.top[-1]);
    thread.top[-2] = {};
    return Outcome::values(2);
  }
  if (call.has(environment_number)) {
    set_first_upvalue(call.state(), *thread.top[-1].as_closure(), call.at(environment_number));
  }
  return Outcome::values(1);
}

// Calls argument 1 for pieces until it has no more. Pushes the text, or an error and gives false.
bool push_pieces(const NativeCall& call) {
  Thread& thread = call.thread();
  StringBuilder text(call.state());
  while (true) {
    const std::size_t slot = thread.size();
    call.state().charge(4);
    call.push(call.at(1));
    if (!thread.protected_call(slot, 1)) return false;
    const Value piece = thread.at(slot);
    if (piece.is_nil() || (piece.is_string() && piece.as_string()->length == 0)) break;
    if (!piece.is_string() && !piece.is_number()) {
      set_error_message(thread, "reader function must return a string", 1);
      call.push(call.state().error.value);
      return false;
    }
    text.append_value(piece);
    thread.set_size(slot);
  }
  call.push(text.finish());
  return true;
}

bool load_named_file(const NativeCall& call, std::string_view mode) {
  const auto path = call.is_absent(1) ? std::nullopt : std::optional(call.check_string(1)->view());
  return load_file_at(call, path, mode) == FileLoading::loaded;
}

}  // namespace

std::string_view file_body(std::string_view text) {
  text = without_byte_order_mark(text);
  if (!text.starts_with('#')) return text;
  const std::size_t newline = text.find('\n');
  return newline == std::string_view::npos ? std::string_view() : text.substr(newline + 1);
}

WorkingMemory::WorkingMemory(Heap& heap, std::string_view chunk, std::string_view chunk_name)
    : possible_tokens(file_body(chunk).starts_with(binary_signature)
                          ? chunk.size() / 2
                          : count_possible_tokens(chunk)),
      heap_(heap) {
  // The most that one token was measured to take, as syntax tree and bytecode together.
  constexpr std::size_t bytes_per_token = 160;
  constexpr std::size_t copies_of_text = 4;
  bytes_ = bytes_per_token * possible_tokens + copies_of_text * (chunk.size() + chunk_name.size());
  heap.add_external(bytes_);
}

WorkingMemory::~WorkingMemory() {
  heap_.remove_external(bytes_);
  // What a large chunk's tree took lies between what is kept, where the heap cannot use it.
  constexpr std::size_t many_tokens = 1'000'000;
  if (possible_tokens >= many_tokens) release_malloc_holes();
}

bool load_chunk(const NativeCall& call, std::string_view chunk, std::string_view chunk_name,
                std::string_view mode, bool from_file) {
  State& state = call.state();
  mode = excerpt_of(mode);
  state.charge(load_cost + static_cast<Integer>((chunk.size() + chunk_name.size()) / 4));
  const bool is_binary = (from_file ? file_body(chunk) : chunk).starts_with(binary_signature);
  if (mode.find(is_binary ? 'b' : 't') == std::string_view::npos) {
    call.push_text(formatted("attempt to load a {} chunk (mode is '{}')",
                             is_binary ? "binary" : "text", mode));
    return false;
  }

  try {
    Closure* closure = state.loader->load(call.thread(), chunk, chunk_name, from_file);
    set_first_upvalue(state, *closure, state.globals);
    return true;
  } catch (const DiagnosticError& error) {
    if (error.diagnostic.kind == DiagnosticKind::output) throw;
    state.charge(load_cost);
    call.push_text(lua_message(error.diagnostic));
    return false;
  }
}

FileLoading load_open_file(const NativeCall& call, File& file, std::optional<std::string_view> path,
                           std::string_view mode) {
  const std::string_view name = excerpt_of(path.value_or("stdin"));
  StringBuilder text(call.state());  // A string would stay until the next full collection.
  file.read_all(call.state(), text);
  if (file.kind != File::Kind::standard) file.close(call.state());
  if (const int error = file.take_error()) {
    call.push_text(formatted("cannot read {}: {}", name, std::strerror(error)));
    return FileLoading::unreadable;
  }
  return load_chunk(call, text.view(), formatted("{}{}", path ? "@" : "=", name), mode, true)
             ? FileLoading::loaded
             : FileLoading::bad_chunk;
}

FileLoading load_file_at(const NativeCall& call, std::optional<std::string_view> path,
                         std::string_view mode, FileOpener opener) {
  if (!path) return load_open_file(call, *push_standard_file(call.thread(), stdin), path, mode);
  File& file = *push_file(call.thread());
  file.open(opener == FileOpener::script ? Access(call).open_file(*path, "r")
                                         : std::fopen(std::string(*path).c_str(), "re"));
  if (file.is_open()) return load_open_file(call, file, path, mode);
  call.push_text(formatted("cannot open {}: {}", excerpt_of(*path), std::strerror(errno)));
  return FileLoading::unreadable;
}

Outcome load(NativeCall call) {
  const std::string_view mode = call.optional_text(3, "bt");
  if (call[1].is_string() || call[1].is_number()) {
    const std::string_view chunk = call.check_string(1)->view();
    return load_result(call, load_chunk(call, chunk, call.optional_text(2, chunk), mode), 4);
  }
  const std::string_view name = call.optional_text(2, "=(load)");
  call.check_function(1);
  const bool loaded =
      push_pieces(call) && load_chunk(call, call.thread().top[-1].as_string()->view(), name, mode);
  return load_result(call, loaded, 4);
}

Outcome load_file(NativeCall call) {
  return load_result(call, load_named_file(call, call.optional_text(2, "bt")), 3);
}

Outcome do_file(NativeCall call) {
  if (load_named_file(call, "bt")) return Outcome::call(0, all_results);
  set_error_value(call.thread(), call.thread().top[-1]);
  return Outcome::raise();
}

}  // namespace ember
