// Compiles whole functions, and the closures that hold them.
#include "compiler/compiler.h"

#include "bytecode/verifier.h"
#include "compiler/function_compiler.h"
#include "syntax/packer.h"

namespace ember {

Prototype FunctionCompiler::compile(const ast::Function& function, int depth) {
  depth_ = depth;
  if (depth_ > max_function_depth) code_.fail(function.span, "too many nested functions");
  const std::uint32_t end_line = function.body->end_line;

  Prototype prototype;
  prototype.name = function.name;
  prototype.parameter_count = function.parameters.size();
  prototype.has_varargs = function.has_varargs;
  prototype.first_line = function.span.line;
  prototype.last_line = depth_ == 1 ? 0 : end_line;
  prototype.ordinal = function.ordinal;
  prototype.captures.reserve(function.captures.size());
  for (const ast::Capture& capture : function.captures) {
    prototype.captures.push_back({capture.from_slot, capture.index, std::string(capture.name)});
  }

  labels_.assign(function.label_count, {});
  code_.reserve(function.span, function.parameters.size());
  for (const ast::Variable& parameter : function.parameters) code_.declare(parameter.name);
  statements(*function.body);
  // A return closes the whole frame, so the body needs no `close`.
  code_.emit({function.span.end, function.span.end, end_line}, Opcode::return_values, 0, 0);
  if (shared_.optimizes) code_.shorten_jumps();
  code_.finish(prototype);
  return prototype;
}

FunctionCompiler::Operand FunctionCompiler::closure(const ast::Function& function) {
  const bool is_compiled = function.body->packed != nullptr;
  if (!is_compiled && !inner_) inner_ = std::make_unique<FunctionCompiler>(shared_);
  const std::int32_t child = code_.add_child(
      is_compiled ? std::move(shared_.compiled_early.extract(function.ordinal).mapped())
                  : inner_->compile(function, depth_ + 1));
  const int result = code_.reserve(function.span);
  code_.emit(on_line(function.span, function.body->end_line), Opcode::closure, result, child);
  return {result};
}

namespace {

Program compile_main(ChunkCompilation& shared, const ast::Chunk& chunk) {
  shared.source = chunk.source;
  Prototype main = FunctionCompiler(shared).compile(*chunk.main, 1);
  return {chunk.source, shared.strings.take(), std::move(main)};
}

}  // namespace

Program compile(const ast::Chunk& chunk, Optimize optimize) {
  assert(chunk.packer == nullptr);
  ChunkCompilation shared{nullptr, nullptr, optimize == Optimize::yes};
  return compile_main(shared, chunk);
}

Program compile_in_pieces(Packer& packer, const std::function<ast::Chunk()>& read,
                          const std::function<void(Prototype&)>& on_compiled, Optimize optimize) {
  ChunkCompilation shared{nullptr, &packer, optimize == Optimize::yes};
  std::optional<FunctionCompiler> compiler;
  const auto compile_early = [&](const ast::Chunk& chunk, const ast::Function& function,
                                 int depth) {
    shared.source = chunk.source;
    if (!compiler) compiler.emplace(shared);
    Prototype& prototype = shared.compiled_early[function.ordinal] =
        compiler->compile(function, depth);
    shared.strings.forget_addresses();
    if (on_compiled) on_compiled(prototype);
  };
  packer.on_resolved = std::cref(compile_early);
  return compile_main(shared, read());
}

}  // namespace ember
