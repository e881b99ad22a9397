// Finds living code by address. A sample trusts no pointer that is not found here.
#pragma once

#include <map>
#include <unordered_map>

#include "profiler/call_tree.h"
#include "vm/code_monitor.h"

namespace ember::profiler {

class CodeIndex {
public:
  struct Entry {
    bool holds(std::uintptr_t position) const;

    const Function* function = nullptr;
    std::span<const VmInstruction> code{};
    std::span<const VmInstruction> observed_code{};
    const Routine* routine = nullptr;  // Null until `routine_of` is asked.
  };
  struct MachinePlace {
    const MachineCodeMap* map = nullptr;  // Null outside machine code.
    const MachineCodeMap::Stretch* stretch = nullptr;
  };

  explicit CodeIndex(CallTree& tree) : tree_(tree) {}

  // Gives whether that was the function's observed code.
  bool add(const Function& function, std::span<const VmInstruction> code);
  void remove(const Function& function) noexcept;
  void add(std::span<const std::uint8_t> machine_code, MachineCodeMap map);
  void remove(const std::uint8_t* machine_code) noexcept;

  // These take any address, and are safe in a signal handler. The first two may give null.
  Entry* find_code(const void* code);
  Entry* find_position(const void* position);
  MachinePlace find_machine_code(std::uintptr_t address) const;
  const Routine* routine_of(Entry& entry);

private:
  struct MachineCode {
    std::size_t size;
    MachineCodeMap map;
  };

  CallTree& tree_;
  std::unordered_map<const void*, Entry> functions_;  // By the address of the Code.
  // Both by the address of the start, the highest first.
  std::map<std::uintptr_t, Entry*, std::greater<>> positions_;
  std::map<std::uintptr_t, MachineCode, std::greater<>> machine_code_;
};

inline std::uintptr_t address_of(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

}  // namespace ember::profiler
