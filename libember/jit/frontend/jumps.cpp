// Jumps within a function, and the ways out of compiled code that are not exits.
#include "jit/frontend/instructions.h"
#include "jit/frontend/loop_headers.h"
#include "jit/monitoring.h"

namespace ember::jit {

void go_to(Walk& walk, int offset) {
  if (!walk.flow.is_reachable()) return;
  drop_dead_slots(walk, offset);
  Activation& activation = walk.here.activation();
  if (const OpenLoop* loop = walk.loops.headed_by(activation, offset))
    return close_loop(walk, *loop);
  walk.flow.suspend(activation.jumps[offset]);
}

void go_to_if(Walk& walk, Test test, int offset) {
  Paths taken;
  walk.flow.divert(test, taken, walk.guards.offer_exit());
  send_forward(walk, taken, offset);
}

void send_forward(Walk& walk, Paths& paths, int offset) {
  assert(offset > walk.here.offset());
  for (Path& path : paths) {
    walk.flow.peek(path, [&] { drop_dead_slots(walk, offset); });
    walk.here.activation().jumps[offset].push_back(std::move(path));
  }
  paths.clear();
}

void resume_jumps_to(Walk& walk, int offset) {
  if (auto waiting = walk.here.activation().jumps.extract(offset))
    walk.flow.resume(waiting.mapped());
}

void branch_on(Walk& walk, Test test) {
  const Instruction& instruction = walk.here.instruction();
  go_to_if(walk, jumps_if_true(instruction.opcode) ? test : !test, instruction.c);
}

void leave(Walk& walk, Ref pc, Ref base, Handler handler) {
  walk.ir.append(
      {.operation = Operation::charge_fuel, .immediate = walk.flow.fuel().uncharged - fuel_margin});
  walk.ir.append({.operation = Operation::leave,
                  .inputs = {pc, base, current_thread},
                  .immediate = reinterpret_cast<std::int64_t>(handler)});
  walk.flow.end_path();
}

void leave_to_interpreter(Walk& walk) {
  if (!walk.flow.is_reachable()) return;
  if (walk.here.returns_to_compiled_code()) {
    // The interpreter would go on to run the caller too, where a call that is not inlined returns.
    walk.findings.forbid_inlining(walk.here.activation().call_site);
    return walk.guards.exit(Speculation::none);
  }
  if (!walk.code.is_loop() || walk.loop_nesting > 0)
    report_handover(walk.code, walk.here.function(), walk.here.offset());
  walk.frame.flush_all();
  walk.frame.store_top();
  count_instructions(walk, -1);  // The interpreter will count this one.
  leave(walk, walk.ir.word(&walk.here.feedback()), frame_base);
}

}  // namespace ember::jit
