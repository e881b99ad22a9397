// The n-th variable that is active lives in register n.
#include "bytecode/register_names.h"

#include <algorithm>

namespace ember {

RegisterNames::RegisterNames(const Prototype& prototype) {
  std::vector<const LocalVariable*> active;
  for (const LocalVariable& local : prototype.locals) {
    while (!active.empty() && active.back()->end_offset <= local.first_offset) active.pop_back();
    if (by_register_.size() == active.size()) by_register_.emplace_back();
    by_register_[active.size()].push_back(&local);
    active.push_back(&local);
  }
}

std::string_view RegisterNames::at(std::size_t offset, int index) const {
  if (index < 0 || index >= std::ssize(by_register_)) return {};
  const auto& locals = by_register_[index];
  const auto found = std::ranges::partition_point(
      locals, [&](const LocalVariable* local) { return local->end_offset <= offset; });
  if (found == locals.end() || (*found)->first_offset > offset) return {};
  return (*found)->name;
}

}  // namespace ember
