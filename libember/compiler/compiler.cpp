// Compiles whole functions, and the closures that hold them.
#include "compiler/compiler.h"

#include "bytecode/verifier.h"
#include "compiler/function_compiler.h"

namespace ember {

Prototype FunctionCompiler::compile(const ast::Function& function) {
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
  code_.finish(prototype);
  return prototype;
}

FunctionCompiler::Operand FunctionCompiler::closure(const ast::Function& function) {
  if (!inner_) inner_ = std::make_unique<FunctionCompiler>(strings_, source_, depth_ + 1);
  const std::int32_t child = code_.add_child(inner_->compile(function));
  const int result = code_.reserve(function.span);
  code_.emit(on_line(function.span, function.body->end_line), Opcode::closure, result, child);
  return {result};
}

Program compile(const ast::Chunk& chunk) {
  StringPool strings;
  Prototype main = FunctionCompiler(strings, chunk.source).compile(*chunk.main);
  return {chunk.source, strings.take(), std::move(main)};
}

}  // namespace ember
