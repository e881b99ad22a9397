// Handlers for registers, upvalues, closures and varargs; and the fusing of the simplest of them
// with whatever comes next.
#include <algorithm>

#include "vm/semantics.h"
#include "vm/specialize.h"

namespace ember {
namespace {

template <Prefix Kind>
EMBER_QUICK_HANDLER(copy) {
  run_prefix<Kind>(pc, base);
  EMBER_NEXT();
}

EMBER_HANDLER(clear) {
  for (int index = 0; index < pc->b; ++index) (&at(base, pc->a))[index].tag = Tag::nil;
  EMBER_NEXT();
}

EMBER_QUICK_HANDLER(set_upvalue) {
  Upvalue* upvalue = upvalue_at(base, pc->a);
  const Value& value = at(base, pc->b);
  EMBER_EXPECT(!needs_barrier(upvalue, value));
  *upvalue->location = value;
  EMBER_NEXT();
}

EMBER_HANDLER(close) {
  const Upvalue* open = thread->open_upvalues;
  if (thread->to_close_count != 0 || (open != nullptr && open->location >= &at(base, pc->a))) {
    EMBER_DEFER(settled_handler);
  }
  EMBER_NEXT();
}

Linked* closure(Thread& thread, Linked* pc) {
  begin_slow_path(thread, pc, thread.top);
  make_closure(thread, function_of(thread.frame->base).instruction_at(pc));
  return pc + 1;
}

Linked* varargs(Thread& thread, Linked* pc) {
  begin_slow_path(thread, pc, &at(thread.frame->base, pc->a));
  copy_varargs(thread, pc->a / static_cast<int>(sizeof(Value)), pc->b);
  return pc + 1;
}

std::optional<Prefix> prefix_of(const Instruction& instruction) {
  if (instruction.opcode == Opcode::get_upvalue) return Prefix::upvalue;
  if (instruction.opcode != Opcode::move) return std::nullopt;
  return is_constant(instruction.b) ? Prefix::constant : Prefix::move;
}

constexpr std::array<Variants, 3> copies = {
    fusible<copy<Prefix::move>>, fusible<copy<Prefix::constant>>, fusible<copy<Prefix::upvalue>>};

}  // namespace

void install(const Site& site, const Variants& variants) {
  Linked* pc = site.pc;
  pc->handler = variants.plain;
  if (pc == site.function.code.data() || !pc[-1].has_seen(seen::executed)) return;
  const auto prefix = prefix_of((&site.instruction)[-1]);
  if (!prefix) return;
  const auto index = static_cast<std::size_t>(*prefix);
  pc[-1].handler =
      variants.prefixed[index] != nullptr ? variants.prefixed[index] : copies[index].plain;
}

void specialize_variable(const Site& site) {
  if (const auto prefix = prefix_of(site.instruction)) {
    if (!site.first_run) return;  // The next instruction may have fused with it since.
    if (prefix == Prefix::constant) {
      const Value constant = site.operand(site.instruction.b);
      site.pc->payload = constant.payload;
      site.pc->c = static_cast<std::int16_t>(constant.tag);
    }
    return install(site, copies[static_cast<std::size_t>(*prefix)]);
  }
  switch (site.instruction.opcode) {
    case Opcode::clear: return install(site, clear);
    case Opcode::set_upvalue: return install(site, fusible<set_upvalue>);
    case Opcode::closure: return install(site, slow_handler<closure>);
    case Opcode::varargs: return install(site, slow_handler<varargs>);
    default: return install(site, close);
  }
}

}  // namespace ember
