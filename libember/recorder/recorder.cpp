// Puts a step together, and knows what each instruction can change.
#include "recorder/recorder.h"

#include <memory>
#include <optional>
#include <utility>

#include "engine/session.h"
#include "recorder/objects.h"
#include "support/format.h"

namespace ember {
namespace recorder {
namespace {

class Recorder {
public:
  explicit Recorder(State& state)
      : changes_(state), stacks_(changes_), objects_(changes_, stacks_) {}

  const std::string& step(Thread& thread, std::size_t offset) {
    State& state = thread.state;
    FrameLayout& layout = layouts_.of(function_of(thread.frame->base));
    changes_.text.clear();
    changes_.number_of(state.globals);
    stacks_.update_frames(thread);
    stacks_.update_registers(thread, layout, offset);
    note_thread(thread);
    note_collections(state);
    // The list grows as objects lead to new ones.
    for (std::size_t index = 0; index < changes_.stale.size(); ++index) {
      objects_.update(WeakObject(changes_.stale[index]));
    }
    changes_.stale.clear();
    expect_changes(thread, layout.prototype.code[offset]);

    line_.clear();
    append_formatted(line_, R"({{"thread":{},"depth":{},{},"changes":[{}]}})", last_thread_->number,
                     thread.depth() - hidden_frame_count(thread), layout.step_members(offset),
                     changes_.text);
    return line_;
  }

private:
  void note_thread(Thread& thread) {
    const WeakObject running(thread.state, &thread);
    if (last_thread_ && last_thread_->number != running.number) {
      changes_.stale.insert(changes_.stale.end(), {*last_thread_, running});
    }
    last_thread_ = running;
  }

  void note_collections(const State& state) {
    if (objects_.weak_tables().empty()) return;
    const std::uint64_t collections = state.heap.statistics().collections;
    if (std::exchange(collections_, collections) == collections) return;
    for (const auto& [number, table] : objects_.weak_tables()) changes_.stale.push_back(table);
  }

  // A store may land in any table along the chain of `__newindex`.
  void expect_change(Thread& thread, Value value) {
    constexpr int longest_chain = 16;
    for (int link = 0; link < longest_chain && has_identity(value); ++link) {
      stacks_.expect_change(thread, value.as_object());
      value = thread.state.metamethod(value, Metamethod::new_index);
    }
  }

  // A native function changes only what it is given. Through the debug library that includes the
  // upvalues of a closure.
  void expect_native_call(Thread& thread, const Value* callee, const Value* end) {
    if (callee->is_closure()) return;
    for (const Value* value = callee + 1; value < end; ++value) {
      expect_change(thread, *value);
      if (!value->is_closure()) continue;
      Closure& closure = *value->as_closure();
      for (int index = 0; index < closure.upvalue_count; ++index) {
        stacks_.expect_change(thread, closure.upvalues()[index]);
      }
    }
  }

  void expect_changes(Thread& thread, const Instruction& instruction) {
    const auto [opcode, a, b, c] = instruction;
    const Value* base = thread.frame->base;
    Upvalue** upvalues = base[-1].as_closure()->upvalues();
    if (opcode == Opcode::set || opcode == Opcode::init_field || opcode == Opcode::init_items ||
        opcode == Opcode::init_data) {
      expect_change(thread, base[a]);
    } else if (opcode == Opcode::set_global) {
      expect_change(thread, *upvalues[a]->location);
    } else if (opcode == Opcode::set_upvalue) {
      stacks_.expect_change(thread, upvalues[a]);
    } else if (opcode == Opcode::call || opcode == Opcode::tail_call) {
      expect_native_call(thread, base + a, b == all_values ? thread.top : base + a + 1 + b);
    } else if (opcode == Opcode::each_call) {
      expect_native_call(thread, base + a, base + a + 3);
    } else if (opcode == Opcode::close || opcode == Opcode::return_values) {
      stacks_.expect_upvalues_to_close(thread);
    }
  }

  Changes changes_;
  Stacks stacks_;
  Objects objects_;
  FrameLayouts layouts_;
  std::optional<WeakObject> last_thread_;
  std::uint64_t collections_ = 0;
  std::string line_;
};

}  // namespace
}  // namespace recorder

void start_recording(Session& session, StepSink sink) {
  // Otherwise a variable that is never assigned would be copied into closures, and never be open.
  session.export_locals();
  start_numbering_objects(session.state());
  Traces& traces = session.state().traces;
  // This is what makes the VM observe instructions.
  if (!traces.write_instruction) traces.write_instruction = [](std::string_view) {};
  traces.record_step = [&traces, sink = std::move(sink),
                        recorder = std::make_shared<recorder::Recorder>(session.state())](
                           Thread& thread, std::size_t offset) {
    if (!sink(recorder->step(thread, offset))) traces.write_instruction = nullptr;
  };
}

}  // namespace ember
