// Turns source and dumps into closures, for the host and for `load`.
#include "bytecode/bytecode_stream.h"
#include "compiler/compiler.h"
#include "engine/session.h"
#include "support/text.h"
#include "syntax/ast_stream.h"
#include "syntax/lexer.h"
#include "vm/machine.h"
#include "walker/dump.h"
#include "walker/walker.h"

namespace ember {
namespace {

// Trees and prototypes are built outside the heap, so there must be room for them beforehand. These
// are upper bounds on what the densest input needs.
constexpr std::size_t bytes_per_token = 112;
constexpr std::size_t bytes_per_dump_byte = 32;
constexpr std::size_t copies_of_source = 4;
// Loading takes about as long as this many instructions, and one more for each byte.
constexpr Integer cost_of_loading = 200;

bool would_fit(const Heap& heap, std::size_t bytes) {
  return heap.bytes_in_use() + bytes <= heap.limit();
}

// Every byte could be a token. Only near the budget is it worth finding out how many are.
void make_room_to_parse(Heap& heap, const SourcePointer& source, SourceForm form) {
  const std::size_t size = source->text->size();
  if (would_fit(heap, size * (bytes_per_token + copies_of_source))) return;
  std::size_t tokens = 0;
  try {
    Lexer lexer(source, form);
    Token token;
    for (lexer.next(token); token.kind != TokenKind::end_of_input; lexer.next(token)) ++tokens;
  } catch (const DiagnosticError&) {  // NOLINT(bugprone-empty-catch): the parser will report it.
  }
  const std::size_t needed = tokens * bytes_per_token + size * copies_of_source;
  if (!would_fit(heap, needed)) heap.make_room(needed);
}

// A binary dump in a file may follow a `#` line.
std::string_view without_first_line_comment(std::string_view file) {
  file = without_byte_order_mark(file);
  const std::size_t newline = file.starts_with('#') ? file.find('\n') : std::string_view::npos;
  return newline != std::string_view::npos ? file.substr(newline + 1) : file;
}

}  // namespace

ast::Chunk Session::parse_within_budget(SourcePointer source, SourceForm form) {
  make_room_to_parse(state_->heap, source, form);
  return parse(std::move(source), form);
}

Closure* Session::load(Thread& thread, std::string_view chunk, std::string_view chunk_name,
                       bool from_file) {
  state_->charge(cost_of_loading + static_cast<Integer>(chunk.size()));
  state_->charge_bytes(chunk_name.size());
  return instantiate(thread, chunk, chunk_name, backend_,
                     from_file ? SourceForm::file : SourceForm::string);
}

Closure* Session::instantiate(Thread& thread, std::string_view chunk, std::string_view name,
                              BackendKind backend, SourceForm form) {
  Heap& heap = state_->heap;
  // A file may hold a dump in text form. A string may not, since `load` takes it for source.
  StreamKind kind = StreamKind::source;
  if (form == SourceForm::file && without_first_line_comment(chunk).starts_with('\033')) {
    chunk = without_first_line_comment(chunk);
  }
  if (form == SourceForm::file || chunk.starts_with('\033')) kind = detect_stream(chunk).kind;

  const std::size_t needed =
      chunk.size() * (kind == StreamKind::source ? copies_of_source : bytes_per_dump_byte);
  if (!would_fit(heap, needed)) heap.make_room(needed);
  if (kind == StreamKind::source) {
    auto source = std::make_shared<const Source>(Source{std::string(name), std::string(chunk)});
    return instantiate(thread, parse_within_budget(std::move(source), form), backend);
  }
  try {
    StreamReader reader(chunk, std::string(name));
    if (kind == StreamKind::ast) return instantiate(thread, read_ast(reader), backend);
    return machine_->instantiate(thread, std::make_shared<const Program>(read_bytecode(reader)));
  } catch (const UpstreamFailure& failure) {
    throw DiagnosticError({DiagnosticKind::damaged_stream, failure.what()});
  }
}

Closure* Session::instantiate(Thread& thread, ast::Chunk chunk, BackendKind backend) {
  const bool is_walkers_own = &dumped_function(chunk) != chunk.main || is_stripped_dump(chunk);
  if (backend == BackendKind::walker || is_walkers_own) {
    return walker_->instantiate(thread, std::make_shared<const ast::Chunk>(std::move(chunk)));
  }
  auto program = std::make_shared<const Program>(compile(chunk));
  return instantiate(thread, std::move(program),
                     keeps_trees_ ? std::make_shared<const ast::Chunk>(std::move(chunk)) : nullptr);
}

Closure* Session::instantiate(Thread& thread, std::shared_ptr<const Program> program,
                              SharedTree tree) {
  if (!tree) return machine_->instantiate(thread, std::move(program));
  // The tree counts against the budget for as long as the code keeps it.
  Heap& heap = state_->heap;
  const std::size_t bytes = tree->arena.size();
  heap.add_external(bytes);
  std::shared_ptr<const SharedTree> attachment(new SharedTree(std::move(tree)),
                                               [&heap, bytes](const SharedTree* kept) {
                                                 heap.remove_external(bytes);
                                                 delete kept;
                                               });
  return machine_->instantiate(thread, std::move(program), std::move(attachment));
}

Closure* Session::with_globals(Closure* closure) {
  if (closure->upvalue_count > 0) closure->upvalues()[0]->overwrite(*state_, state_->globals);
  return closure;
}

Closure* Session::push_program(std::shared_ptr<const Program> program, SharedTree tree) {
  return with_globals(instantiate(thread(), std::move(program), std::move(tree)));
}

Closure* Session::push_tree(SharedTree tree) {
  return with_globals(walker_->instantiate(thread(), std::move(tree)));
}

Closure* Session::push_source(SourcePointer source, BackendKind backend, SourceForm form) {
  return with_globals(instantiate(thread(), parse_within_budget(std::move(source), form), backend));
}

Closure* Session::push_chunk(std::string_view chunk, std::string_view name, BackendKind backend,
                             SourceForm form) {
  return with_globals(instantiate(thread(), chunk, name, backend, form));
}

}  // namespace ember
