// What the VM and its optimizer tell a profiler about code: where it is, and why it is slow.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "vm/instruction.h"

namespace ember {

class Function;

// What each part of one piece of machine code stands for.
struct MachineCodeMap {
  // It reaches to the next one.
  struct Stretch {
    std::uint32_t offset;
    std::int16_t frame;  // In `frames`.
    // How far Thread::frame is above the frame that the code was entered for. Around calls and
    // returns that is not zero.
    std::int16_t frames_above;
    const VmInstruction* position;
  };
  // The frame that the code was entered for, or that of an inlined call.
  struct Frame {
    int caller;
    const VmInstruction* call;  // The caller's position. Null unless the frame is inlined.
  };

  std::vector<Stretch> stretches;  // In order, and the first is at offset 0.
  std::vector<Frame> frames;
};

// A reason for time spent in the interpreter.
enum class Setback : std::uint8_t {
  refused,      // Hot code was not compiled.
  exited,       // A guard failed.
  discarded,    // Compiled code was thrown away.
  handed_over,  // Compiled code leaves an instruction to the interpreter.
};

class CodeMonitor {
public:
  virtual ~CodeMonitor() = default;

  // Called again for the function's observed code.
  virtual void linked(const Function& function, std::span<const VmInstruction> code) = 0;
  virtual void destroyed(const Function& function) noexcept = 0;
  virtual void compiled(const Function& function, std::string_view title,
                        std::span<const std::uint8_t> code, MachineCodeMap map) = 0;
  virtual void freed(const std::uint8_t* code) noexcept = 0;
  // The position is in the function, or in one that is inlined in it. The reason is for users.
  virtual void note(Setback setback, const Function& function, const VmInstruction* position,
                    std::string_view reason) noexcept = 0;

  // Null if there is no optimizer. While machine code is calling C++, it points to an address in
  // that code, and otherwise to zero.
  const volatile std::uint64_t* helper_caller = nullptr;
};

}  // namespace ember
