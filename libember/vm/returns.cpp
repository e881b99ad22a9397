// Handlers for returns.
#include "vm/calls.h"
#include "vm/specialize.h"

namespace ember {
namespace {

// Where operand B gives the count.
constexpr int some_values = 2;

template <int Count>
EMBER_QUICK_HANDLER(return_values) {
  VmInstruction* after =
      pop_frame(thread, base - 1, &at(base, pc->a), Count == some_values ? pc->b : Count);
  base = thread->frame->base;
  EMBER_GO(after);
}

// For an open count, or a function with varargs.
EMBER_QUICK_HANDLER(return_anything) {
  const Value* first = &at(base, pc->a);
  const std::ptrdiff_t count = pc->b == all_values ? thread->top - first : pc->b;
  EMBER_EXPECT_OR(settled_handler, pc->b != all_values || is_free(count));
  VmInstruction* after = pop_frame(thread, thread->result_slot(), first, count);
  base = thread->frame->base;
  EMBER_GO(after);
}

template <Handler Return>
EMBER_QUICK_HANDLER(closing) {
  EMBER_EXPECT_OR(close_then<Return>, has_nothing_to_close(thread, base));
  EMBER_DEFER(Return);
}

}  // namespace

EMBER_HANDLER(return_tail_results) {
  const Value* first = &at(base, pc->a);
  pc = pop_frame(thread, thread->result_slot(), first, thread->top - first);
  base = thread->frame->base;
  EMBER_DISPATCH();
}

void specialize_return(const Site& site) {
  const int count = site.instruction.b;
  if (site.function.has_varargs || count == all_values)
    return install(site, closing<return_anything>);
  if (site.function.opens_registers) {
    return install(site, count == 0   ? fusible_with_copies<closing<return_values<0>>>
                         : count == 1 ? fusible_with_copies<closing<return_values<1>>>
                                      : fusible_with_copies<closing<return_values<some_values>>>);
  }
  install(site, count == 0   ? fusible<return_values<0>>
                : count == 1 ? fusible<return_values<1>>
                             : fusible_with_copies<return_values<some_values>>);
}

}  // namespace ember
