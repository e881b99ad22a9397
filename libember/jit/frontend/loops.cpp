// The copies of a loop's body that the walk makes: a peeled first pass, the loop proper, and
// perhaps a second loop for when its variables have become floats.
#include "jit/frontend/instructions.h"
#include "jit/frontend/loop_headers.h"

namespace ember::jit {
namespace {

constexpr int max_peeled_length = 250;
constexpr std::size_t max_nodes_for_peeling = 3000;
constexpr int max_loop_nesting = 64;

// While a loop has no header yet, each back edge is just a jump to the next walk over its body.
// That serves for a way into the middle of the loop, and for the peeled first pass.
class LoopCopies {
public:
  LoopCopies(Walk& walk, int header, int last) : walk_(walk), header_(header), last_(last) {}

  void walk() {
    const auto& jumps = walk_.here.activation().jumps;
    go_to(walk_, header_);
    const auto inside = jumps.upper_bound(header_);
    if (inside != jumps.end() && inside->first <= last_) walk_loop_body(walk_, header_, last_);
    resume_jumps_to(walk_, header_);
    if (!walk_.flow.is_reachable()) return;

    LoopFindings& findings = walk_.findings.loop(walk_.here.site(header_));
    inlined_before_ = walk_.inlined_instructions;
    const bool peels = should_peel(findings);
    if (peels) peel(findings);
    if (!walk_.flow.is_reachable()) return;
    findings.stays_mixed |= !peels || findings.has_call || !walk_.may(Optimization::float_loops);
    if (findings.becomes_float.any() && !findings.stays_mixed)
      return walk_with_float_copy(findings);
    walk_proper(findings, peels, [] {});
  }

private:
  bool should_peel(const LoopFindings& findings) const {
    return walk_.may(Optimization::loop_peeling) && !findings.has_call &&
           last_ - header_ <= max_peeled_length &&
           walk_.ir.graph.node_count() < max_nodes_for_peeling &&
           walk_.here.analysis().is_innermost_loop(header_);
  }

  // Every copy should inline the same calls.
  void walk_body(LoopFindings& findings, const LoopHeader* header) {
    walk_.inlined_instructions = inlined_before_;
    walk_.loops.inside(
        {walk_.here.activation(), header_, findings, walk_.ir.graph.node_count(), header},
        [&] { walk_loop_body(walk_, header_, last_); });
    findings.was_walked = true;
  }

  void peel(LoopFindings& findings) {
    const BlockIndex start = walk_.ir.current_block();
    walk_body(findings, nullptr);
    resume_jumps_to(walk_, header_);
    findings.has_call |= walk_.flow.is_reachable() && !walk_.flow.is_dominated_by(start);
  }

  template <typename InHeader>
  void walk_proper(LoopFindings& findings, bool follows_peeled_pass, InHeader in_header) {
    // To find out what it writes would take another walk. Hoisting wins most of that back.
    const MemorySet changing = findings.was_walked ? findings.written : all_mutable_memory;
    const LoopHeader header =
        open_loop(walk_, header_, last_, findings, changing, follows_peeled_pass);
    in_header();
    walk_body(findings, &header);
    walk_.ir.graph.loops.push_back({header.block, header.fuel_check, findings.written,
                                    (findings.written & set_of({Memory::upvalue})) != 0});
  }

  // Code that was written for one kind of number starts with integers, and has floats from its
  // first division on. The first loop tests for that in each pass, and leaves for the second.
  void walk_with_float_copy(LoopFindings& findings) {
    const RegisterSet variables = findings.becomes_float;
    Paths floats;
    walk_proper(findings, false, [&] {
      Paths mixed;
      for (int number = 0; number < walk_.here.function().prototype.register_count; ++number) {
        if (variables[number]) walk_.flow.divert(!is(operand(walk_, number), Tag::floating), mixed);
      }
      walk_.flow.suspend(floats);
      walk_.flow.resume(mixed);
    });
    walk_.flow.resume(floats);
    if (!walk_.flow.is_reachable()) return;
    LoopFindings& of_floats = walk_.findings.loop(~walk_.here.site(header_));
    of_floats.written |= findings.written;
    of_floats.was_walked = of_floats.stays_mixed = true;
    walk_proper(of_floats, false, [] {});
    findings.stays_mixed |= (of_floats.changes_type & variables).any();
  }

  Walk& walk_;
  const int header_;
  const int last_;
  int inlined_before_ = 0;
};

}  // namespace

void walk_loop(Walk& walk, int header) {
  if (++walk.loop_nesting > max_loop_nesting) throw OverBudget{};
  const int last = *walk.here.analysis().loop_end(header);
  walk.here.frequencies().through_loop(header, last,
                                       [&] { LoopCopies(walk, header, last).walk(); });
  --walk.loop_nesting;
}

}  // namespace ember::jit
