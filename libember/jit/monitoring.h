// What the JIT tells a profiler; see vm/code_monitor.h. None of it does anything if there is none.
#pragma once

#include "jit/compiled_code.h"
#include "jit/ir/graph.h"

namespace ember::jit {

// Fills in CompiledCode::map while the machine code is written.
class CodeMapper {
public:
  CodeMapper(const Graph& graph, CompiledCode& code);

  // The node's code starts at `offset`. A block's nodes must come together, and in order.
  void add(Ref ref, std::size_t offset) {
    if (is_wanted_) [[unlikely]]
      add_node(ref, offset);
  }
  // The same for a way round that the node seldom takes.
  void add_side_path(Ref ref, std::size_t offset) {
    if (is_wanted_) [[unlikely]]
      add_stretch(ref, offset, 0);
  }

private:
  void add_node(Ref ref, std::size_t offset);
  void add_stretch(Ref ref, std::size_t offset, int frames_above);

  const Graph& graph_;
  CompiledCode& code_;
  const bool is_wanted_;
  BlockIndex block_ = root_block;
  int frames_above_ = 0;
};

enum class Refusal : std::uint8_t {
  no_machine_code,
  too_long,
  too_large,
  traced,
  no_room,
  no_time,
  unstable,
};

// Once the code has its pages.
void report_compiled(CompiledCode& code);
void report_refusal(const Function& function, const VmInstruction* entry, Refusal refusal);
void report_exit(const Exit& exit);
void report_discard(const CompiledCode& code, std::string_view reason,
                    const String* changed_key) noexcept;
// The code will leave the instruction to the interpreter each time that it gets there.
void report_handover(const CompiledCode& code, const Function& function, std::size_t offset);

}  // namespace ember::jit
