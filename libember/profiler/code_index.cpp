#include "profiler/code_index.h"

#include <algorithm>

#include "vm/function.h"

namespace ember::profiler {

bool CodeIndex::Entry::holds(std::uintptr_t position) const {
  return std::ranges::any_of(std::array{code, observed_code}, [&](const auto& instructions) {
    const std::uintptr_t offset = position - address_of(instructions.data());
    return offset < instructions.size_bytes() && offset % sizeof(VmInstruction) == 0;
  });
}

bool CodeIndex::add(const Function& function, std::span<const VmInstruction> code) {
  Entry& entry = functions_[static_cast<const Code*>(&function)];
  const bool is_observed = function.is_observed(code.data());
  entry.function = &function;
  (is_observed ? entry.observed_code : entry.code) = code;
  positions_[address_of(code.data())] = &entry;
  return is_observed;
}

void CodeIndex::remove(const Function& function) noexcept {
  const auto found = functions_.find(static_cast<const Code*>(&function));
  if (found == functions_.end()) return;
  positions_.erase(address_of(found->second.code.data()));
  positions_.erase(address_of(found->second.observed_code.data()));
  functions_.erase(found);
}

void CodeIndex::add(std::span<const std::uint8_t> machine_code, MachineCodeMap map) {
  assert(!map.stretches.empty() && map.stretches[0].offset == 0);
  machine_code_[address_of(machine_code.data())] = {machine_code.size(), std::move(map)};
}

void CodeIndex::remove(const std::uint8_t* machine_code) noexcept {
  machine_code_.erase(address_of(machine_code));
}

CodeIndex::Entry* CodeIndex::find_code(const void* code) {
  const auto found = functions_.find(code);
  return found != functions_.end() ? &found->second : nullptr;
}

CodeIndex::Entry* CodeIndex::find_position(const void* position) {
  const auto found = positions_.lower_bound(address_of(position));
  return found != positions_.end() && found->second->holds(address_of(position)) ? found->second
                                                                                 : nullptr;
}

CodeIndex::MachinePlace CodeIndex::find_machine_code(std::uintptr_t address) const {
  const auto found = machine_code_.lower_bound(address);
  if (found == machine_code_.end() || address - found->first >= found->second.size) return {};
  const MachineCodeMap& map = found->second.map;
  const auto after = std::ranges::upper_bound(map.stretches, address - found->first, {},
                                              &MachineCodeMap::Stretch::offset);
  return {&map, &after[-1]};
}

const Routine* CodeIndex::routine_of(Entry& entry) {
  if (entry.routine != nullptr) return entry.routine;
  const Function& function = *entry.function;
  return entry.routine = tree_.intern(
             {Routine::Kind::script, function.first_line, function.ordinal, function.prototype.name,
              function.source ? std::string_view(function.source->name) : "=?"});
}

}  // namespace ember::profiler
