// What the recording has said about the frames and registers of each thread.
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "recorder/changes.h"
#include "recorder/frame_layouts.h"

namespace ember::recorder {

class Stacks {
public:
  explicit Stacks(Changes& changes) : changes_(changes) {}

  // Reports the frames that have come and gone.
  void update_frames(Thread& thread);
  // For the running frame, whose thread must be up to date.
  void update_registers(Thread& thread, const FrameLayout& layout, std::size_t offset);
  // Reports the register that an open upvalue stands for, and gives its place as JSON.
  std::string update_open_upvalue(Upvalue& upvalue);

  // The running frame's instruction may change the object. It is looked at again whenever control
  // comes back to that frame, or to a callback of a native function that the frame called.
  void expect_change(Thread& thread, Object* object);
  void expect_upvalues_to_close(Thread& thread);

private:
  struct Register {
    std::string value = "null";  // As JSON. Null is no value.
    std::string_view name;
  };
  struct RecordedFrame {
    std::uint64_t function = 0;
    bool is_native = false;
    std::vector<Register> registers{};
    WeakObjects may_change{};
    std::map<std::size_t, WeakObject> open_upvalues{};  // By register.
  };
  using RecordedStack = std::vector<RecordedFrame>;

  RecordedStack& stack_of(Thread& thread) { return stacks_[changes_.number_of(&thread)]; }
  void pop(Thread& thread, RecordedStack& stack);
  void recheck(const RecordedFrame& frame);
  void set_register(Thread& thread, std::size_t depth, std::size_t index, Register& recorded,
                    Register now);

  Changes& changes_;
  std::unordered_map<std::uint64_t, RecordedStack> stacks_;
};

}  // namespace ember::recorder
