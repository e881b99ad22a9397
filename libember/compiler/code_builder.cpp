// Emitting instructions, patching jumps, and the one pass that improves finished code.
#include "compiler/code_builder.h"

#include <algorithm>
#include <cassert>
#include <iterator>
#include <utility>

#include "bytecode/flow.h"
#include "support/diagnostic.h"

namespace ember {
namespace {

// The result has no spare capacity, and `items` keeps its own for the next function.
template <typename T>
std::vector<T> take(std::vector<T>& items) {
  constexpr std::size_t too_long_to_copy = 1 << 14;
  if (items.size() >= too_long_to_copy) return std::exchange(items, {});
  std::vector<T> taken(std::make_move_iterator(items.begin()),
                       std::make_move_iterator(items.end()));
  items.clear();
  return taken;
}

}  // namespace

CodeBuilder::CodeBuilder(StringPool& strings, SourcePointer source)
    : strings_(strings), source_(std::move(source)) {
  // Growing from nothing would be much of the work of loading a one-line chunk.
  code_.reserve(32);
  spans_.reserve(32);
  origins_.reserve(16);
  locals_.reserve(8);
  active_locals_.reserve(8);
}

void CodeBuilder::emit(Span span, Opcode opcode, std::int32_t a, std::int32_t b, std::int32_t c) {
  code_.push_back({opcode, a, b, c});
  spans_.push_back(span);
  reachable_ = falls_through(opcode);
}

void CodeBuilder::blame(int operand, const Origin& origin) {
  assert(!code_.empty());
  const StringIndex name = origin.kind == OriginKind::none ? StringIndex{} : string(origin.name);
  origins_.push_back({static_cast<std::uint32_t>(offset() - 1), static_cast<std::uint8_t>(operand),
                      origin.kind, name, origin.span});
}

std::int32_t CodeBuilder::add_child(Prototype child) {
  children_.push_back(std::move(child));
  return static_cast<std::int32_t>(children_.size() - 1);
}

Span CodeBuilder::continuing(Span span) const {
  if (!spans_.empty()) span.line = std::max(span.line, spans_.back().line);
  return span;
}

void CodeBuilder::emit_jump(JumpList& list, Span span, Opcode opcode, std::int32_t a,
                            std::int32_t b) {
  emit(span, opcode, a, b, std::exchange(list.last, offset()));
  assert(describe(opcode).operands[2] == OperandKind::forward);
}

void CodeBuilder::land(JumpList& list) {
  while (list.last != JumpList::none) {
    assert(code_[list.last].c < list.last && "a waiting jump links to the one before it");
    list.last = std::exchange(code_[list.last].c, offset());
    reachable_ = true;
  }
}

std::int32_t CodeBuilder::loop_start() {
  reachable_ = true;
  return offset();
}

int CodeBuilder::reserve(Span span, std::size_t count) {
  if (top_ + count > max_registers) fail(span, "function or expression needs too many registers");
  const int first = std::exchange(top_, top_ + static_cast<int>(count));
  register_count_ = std::max(register_count_, top_);
  return first;
}

void CodeBuilder::declare(std::string_view name) {
  assert(std::ssize(active_locals_) < top_ && "a variable takes the lowest temporary");
  active_locals_.push_back(locals_.size());
  locals_.push_back({std::string(name), static_cast<std::uint32_t>(offset())});
}

void CodeBuilder::end_scope(int level) {
  for (; std::ssize(active_locals_) > level; active_locals_.pop_back()) {
    locals_[active_locals_.back()].end_offset = offset();
  }
  top_ = level;
}

// A jump to a jump goes straight to where that one goes, and a plain jump to a `loop` or a return
// becomes a copy of it. Working from the end means that every target is already as short as it
// gets.
void CodeBuilder::shorten_jumps() {
  for (std::int32_t at = offset() - 1; at >= 0; --at) {
    Instruction& jump = code_[at];
    if (describe(jump.opcode).operands[2] != OperandKind::forward) continue;
    assert(jump.c > at && jump.c < offset() && "every jump has landed");
    if (code_[jump.c].opcode == Opcode::jump) jump.c = code_[jump.c].c;
    if (jump.opcode != Opcode::jump) continue;

    const Instruction target = code_[jump.c];
    if (target.opcode == Opcode::loop && target.c <= at) {
      jump = target;
    } else if (target.opcode == Opcode::return_values && at > 0 &&
               spans_[at].line == spans_[at - 1].line) {
      // The copy takes the return's line, so a jump that has a line to itself stays, for hooks.
      spans_[at] = spans_[jump.c];
      jump = target;
    }
  }
}

void CodeBuilder::finish(Prototype& prototype) {
  assert(spans_.size() == code_.size() && !falls_through(code_.back().opcode));
  end_scope(0);
  prototype.register_count = std::exchange(register_count_, 0);
  prototype.code = take(code_);
  prototype.constants = constants_.take();
  prototype.children = take(children_);
  prototype.spans = take(spans_);
  prototype.locals = take(locals_);
  prototype.origins = take(origins_);
  reachable_ = true;
}

void CodeBuilder::fail(Span span, std::string_view message) const {
  throw DiagnosticError({.kind = DiagnosticKind::syntax,
                         .message = std::string(message),
                         .location = {source_, span},
                         .lookahead = Lookahead{span.begin, true}});
}

}  // namespace ember
