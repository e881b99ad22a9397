// Why each function spent time in the interpreter, as the JIT told it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "profiler/call_tree.h"
#include "vm/code_monitor.h"

namespace ember::profiler {

class Setbacks {
public:
  // `place` is the routine itself, or one that is inlined in it.
  void add(const Routine* routine, Setback setback, const Step& place, std::string_view reason);
  void note_compiled(const Routine* routine) { routines_[routine].was_compiled = true; }

  // Sentences, the weightiest first. None if the function just never became hot.
  std::vector<std::string> explain(const Routine* routine) const;

private:
  struct Event {
    Setback setback;
    const Routine* place;
    std::uint32_t line;
    std::string reason;
    std::uint64_t count;
  };
  struct History {
    bool was_compiled = false;
    std::vector<Event> events;
  };

  std::map<const Routine*, History> routines_;
};

}  // namespace ember::profiler
